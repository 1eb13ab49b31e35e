#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/model_file.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"

namespace model_file_test {

using namespace figures;

TEST_CASE("every method is saved whole, and its file predicts the same", "[model_file]") {
  const Sample& figure = sample(Outfit::skirt);
  for (const std::string_view name : method_names) {
    for (const bool per_region : {false, true}) {
      CAPTURE(name, per_region);
      auto [method, feature] = named_method(name);
      method.per_region = per_region;
      const LabelledSignals capture{patch_signals(figure.sequence, feature, {.patches = 80}),
                                    figure.labels.classes, figure.labels.regions};
      const Model<> trained = train(std::span(&capture, 1), {"cloth", "=skin \"é\""}, method);
      const std::string text = model_text(trained);
      const Model<> loaded = parse_model(text, "m.json");
      CHECK(model_text(loaded) == text);
      const Classification result =
          classify(trained, capture.signals, {.regions = capture.regions});

      CHECK(classify(loaded, capture.signals, {.regions = capture.regions}).probabilities ==
            result.probabilities);
    }
  }
}

TEST_CASE("every method tells slow motion from fast in a capture that it has not seen",
          "[model_file]") {
  // The paper's methods are blind to amplitude, so the classes differ in their poles.
  const auto capture = [](std::uint64_t seed) {
    LabelledSignals made = sample(Outfit::skirt).measured;
    const std::vector<int> classes = patch_majorities(made.signals.layout, made.classes);
    Random random(seed);
    for (Index p = 0; p < made.signals.layout.size(); ++p) {
      const double pole = classes[p] == cloth ? 0.9 : -0.5;
      double state = 0;
      for (float& value : made.signals.values.row(p))
        value = static_cast<float>(state = pole * state + random.normal());
    }
    return made;
  };
  const LabelledSignals known = capture(1);
  const LabelledSignals unseen = capture(2);
  for (const std::string_view name : method_names) {
    CAPTURE(name);
    const Model<> trained =
        train(std::span(&known, 1), {"slow", "fast"}, named_method(name).method);
    CHECK(accuracy(unseen.classes, classify(trained, unseen.signals).vertices) > 0.9);
  }
}

TEST_CASE("a version-1 model of each kind opens whole, and gives its labels", "[model_file]") {
  const Path fixtures = DYNSURF_TESTS_DIR "/fixtures";
  const FileSequence<float> figure(fixtures / "figure/frames.npy");
  for (const std::string name :
       {"model-v1", "model-v1-d-nn", "model-v1-d-svm", "model-v1-sw-5nn", "model-v1-amplitude"}) {
    CAPTURE(name);
    const Model<> old = read_model(fixtures / (name + ".json"));
    const Classification result = classify(old, figure);
    CHECK(result.vertices.classes ==
          read_labels(fixtures / (name + ".labels.csv"), figure.origin().vertices.rows()).classes);
    CHECK(classify(parse_model(model_text(old), "m.json"), figure).probabilities ==
          result.probabilities);
  }
}

TEST_CASE("a damaged or newer model is refused by name", "[model_file]") {
  const std::string text = model_text(model());
  const auto with = [&](const char* place, const nlohmann::json& value) {
    nlohmann::json document = nlohmann::json::parse(text);
    document[nlohmann::json::json_pointer(place)] = value;
    return parse_model(document.dump(), "m.json");
  };
  CHECK_THROWS_WITH(parse_model(text.substr(0, 5000), "m.json"),
                    says("m.json: the model is damaged"));
  CHECK_THROWS_WITH(parse_model("[1]", "m.json"), says("not a dynsurf model"));
  CHECK_THROWS_WITH(parse_model<MartinDistance>(text, "m.json"), says("'gain', not"));
  CHECK_THROWS_WITH(with("/version", model_version + 1), says("newer"));
  CHECK_THROWS_WITH(with("/describer/codebook/words/3/A/1/0", "x"),
                    says("codebook.words[3].A is not a number"));
  CHECK_THROWS_WITH(with("/describer/codebook/words/0/gain/0/0", -1),
                    says("gains must be positive"));
  CHECK_THROWS_WITH(with("/classifier/counts/0", 1), says("support vectors"));
  CHECK_THROWS_WITH(with("/describer/source/modes", 1'000'000), says("modes is 1000000"));
  CHECK_THROWS_WITH(with("/classifier/vectors/kernel", "cubic"), says("vectors.kernel is 'cubic'"));
}

}  // namespace model_file_test
