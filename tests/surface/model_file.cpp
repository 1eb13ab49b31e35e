#include <dynsurf/io/model_file.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"

namespace model_file_test {

using namespace figures;

TEST_CASE("every method learns its own capture, and its file predicts the same", "[model_file]") {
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
      CHECK(accuracy(capture.classes, result.vertices) > 0.6);
      CHECK(classify(loaded, capture.signals, {.regions = capture.regions}).probabilities ==
            result.probabilities);
    }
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
  CHECK_THROWS_WITH(with("/codebook/words/3/A/1/0", "x"),
                    says("codebook.words[3].A is not a number"));
  CHECK_THROWS_WITH(with("/codebook/words/0/gain/0/0", -1), says("gains must be positive"));
  CHECK_THROWS_WITH(with("/learner/counts/0", 1), says("support vectors"));
  CHECK_THROWS_WITH(with("/method/hybrid/modes", 1'000'000), says("modes is 1000000"));
  CHECK_THROWS_WITH(with("/method/kernel", "cubic"), says("method.kernel is 'cubic'"));
}

}  // namespace model_file_test
