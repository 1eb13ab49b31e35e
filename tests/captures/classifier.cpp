// The classifier on real captures: trained on frames 0:59, tested on the three windows after.

#include <dynsurf/io/capture.hpp>

#include "support/captures.hpp"
#include "support/catch.hpp"
#include "support/scenes.hpp"

namespace classifier_captures_test {

using namespace figures;

struct People {
  std::vector<Subject> subjects;
  std::vector<MeshSequence<float>> windows;  // The first test window of each.
  std::vector<Model<>> strangers;            // For each, a model of the other two.
  std::vector<std::string> classes{"non-rigid", "rigid"};

  People() {
    for (const std::string name : {"samba", "crane", "bouncing"}) {
      const FileSequence<float> files(capture(name));
      const VertexLabels labels =
          read_labels(capture(name + ".labels.csv"), files.origin().vertices.rows());
      const auto measure = [&](Index begin, Index end) {
        return patch_signals(files.with_frames({begin, end}));
      };
      subjects.push_back({{measure(0, 59), labels.classes, labels.regions},
                          {measure(59, 99), measure(99, 139), measure(139, 174)}});
      windows.push_back(film(files.faces(), 40, [&](Index t) { return files.vertices(59 + t); }));
    }
    for (int s = 0; s < 3; ++s) {
      strangers.push_back(train(
          std::vector{subjects[(s + 1) % 3].training, subjects[(s + 2) % 3].training}, classes));
    }
  }
};

const People& people() {
  static const People all;
  return all;
}

TEST_CASE("the default method is right on unseen and on known subjects", "[captures]") {
  const std::vector<Trial> unseen =
      evaluate(people().subjects, people().classes, default_method(), Protocol::unseen_subject);
  const TrialSummary summary = summarise(unseen);
  CHECK(summary.vertices.mean >= 0.93);
  CHECK(summary.regions.mean == 1);
  CHECK(summary.total.reliability.expected_error < 0.05);
  for (const std::size_t first : {0, 3, 6})
    CHECK(summarise(std::span(unseen).subspan(first, 3)).vertices.mean >= 0.9);
  CHECK(summarise(evaluate(people().subjects, people().classes, default_method(),
                           Protocol::same_sequence))
            .vertices.mean >= 0.97);
}

TEST_CASE("the built-in model is right on people, whatever happens in the take", "[captures]") {
  for (int s = 0; s < 3; ++s) {
    CAPTURE(s);
    const Film& take = people().windows[s];
    const std::vector<int>& truth = people().subjects[s].training.classes;
    const double plain = accuracy(truth, classify(built_in_model(), take).vertices);
    CHECK(plain >= 0.93);
    for (const Film& changed : {glitched(take, 9, 0.05), held(take, 200), with_cards(take, 300)}) {
      CHECK(accuracy_from(truth, classify(built_in_model(), changed).vertices) >= plain - 0.02);
    }
    const Film bare = cut_out(take, truth, skin);
    CHECK(area_share(bare, labels_at(built_in_model(), bare, 1), skin) >= 0.9);
  }
}

TEST_CASE("visual hulls are classified through the tracker", "[captures]") {
  Capture hulls(capture("crane-hulls"));
  const PatchSignals signals = hulls.measure(tag_of(CurvatureFeature{}));
  const std::vector<int> truth =
      nearest_labels(FileSequence<float>(capture("crane")).origin().vertices,
                     people().subjects[1].training.classes, hulls.reference().vertices);
  CHECK(accuracy(truth, classify(built_in_model(), signals).vertices) >= 0.9);
  CHECK(accuracy(truth, classify(people().strangers[1], signals).vertices) >= 0.9);
}

TEST_CASE("flesh that shakes is learnt as skin, at little cost to clothed people", "[captures]") {
  const FileSequence<float> jump(capture("bare-jump"));
  const LabelledSignals lesson{patch_signals(jump.with_frames({0, 59})),
                               std::vector(jump.origin().vertices.rows(), skin)};
  const Film later = in_memory(jump.with_frames({59, jump.size()}));
  for (int s = 0; s < 3; ++s) {
    CAPTURE(s);
    const std::vector<Subject>& all = people().subjects;
    const Model<> trained =
        train(std::vector{lesson, all[(s + 1) % 3].training, all[(s + 2) % 3].training},
              people().classes);
    CHECK(area_share(later, classify(trained, later).vertices, skin) >= 0.9);
    double loss = 0;
    for (const PatchSignals& window : all[s].tests) {
      loss += (accuracy(all[s].training.classes, classify(people().strangers[s], window).vertices) -
               accuracy(all[s].training.classes, classify(trained, window).vertices)) /
              3;
    }
    CHECK(loss <= 0.03);
  }
}

TEST_CASE("two parts found without labels are skin and cloth", "[captures]") {
  double mean = 0;
  for (const Subject& subject : people().subjects) {
    for (const PatchSignals& window : subject.tests) {
      Labelling found = segment(window).vertices;
      for (int& part : found.classes) part = part == 0 ? skin : cloth;
      mean += accuracy(subject.training.classes, found) / 9;
    }
  }
  CHECK(mean >= 0.85);
}

TEST_CASE("a real capture's labels survive changes that are not motion", "[captures]") {
  for (int s = 0; s < 3; ++s) {
    CAPTURE(s);
    const Model<>& stranger = people().strangers[s];
    const MeshSequence<float>& window = people().windows[s];
    for (const double noise : {0.0, 0.0005}) {
      CHECK(share_of(classify(stranger, frozen(window.mesh(20), noise)).vertices, skin) >= 0.99);
    }
    CHECK(invariance(stranger, window) >= 0.97);

    CHECK(std::abs(decimation_loss(stranger, window, people().subjects[s].training.classes)) <=
          0.03);
    CHECK_FALSE(classify(stranger, window).unfamiliar());
  }
}

TEST_CASE("a heart is segmented, and is no person", "[captures]") {
  const PatchSignals heart = patch_signals(FileSequence<float>(capture("heart")));
  const Labelling parts = segment(heart, {.parts = 3}).vertices;
  for (const int part : {0, 1, 2}) CHECK(share_of(parts, part) > 0.05);
  CHECK(classify(people().strangers[0], heart).unfamiliar());
}

}  // namespace classifier_captures_test
