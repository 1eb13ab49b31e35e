#include <dynsurf/surface/evaluate.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"

namespace evaluate_test {

using namespace figures;

TEST_CASE("a score counts vertices, patches and regions", "[evaluate]") {
  PatchLayout layout;
  layout.patches.patch_of = {0, 0, 0, 1, 1, 1};
  layout.patches.members = group_by(layout.patches.patch_of, 2);
  layout.patches.centres = {0, 3};
  layout.to_vertices.resize(6, 2);
  const std::vector<int> truth{0, 0, 1, 1, 1, -1};
  Score total = score({{0, 1, 0, 1, 1, 0}, std::vector(6, 0.85)}, {{0, 0}, {1, 1}}, layout, truth,
                      std::vector{0, -1, 1, 1, 1, 0}, 2);
  CHECK(total.vertices.balanced_accuracy() == Approx((1.0 / 2 + 2.0 / 3) / 2));
  CHECK(total.patches.balanced_accuracy() == 0.5);
  CHECK(total.regions.counts.isIdentity());
  CHECK(total.reliability.expected_error == Approx(0.85 - 0.6));
  total +=
      score({{0, 0, 1, 1, 1, 0}, std::vector(6, 0.85)}, {{0, 1}, {1, 1}}, layout, truth, {}, 2);
  CHECK(total.reliability.expected_error == Approx(0.85 - 0.8));
}

TEST_CASE("a summary weighs subjects equally and spreads over seeds", "[evaluate]") {
  const auto trial = [](Index subject, std::uint64_t seed, double right) {
    const Confusion counts{Eigen::Matrix2d{{right, 1 - right}, {0, 0}}};
    return Trial{subject, seed, {counts, counts, counts, {}}};
  };
  const TrialSummary summary = summarise(std::vector{
      trial(0, 0, 1), trial(0, 0, 0.8), trial(1, 0, 0.5), trial(0, 1, 0.9), trial(1, 1, 0.9)});
  CHECK(summary.vertices.mean == Approx(0.8));
  CHECK(summary.vertices.deviation == Approx(std::sqrt(0.02)));
}

TEST_CASE("an unseen subject's own labels never reach its model", "[evaluate]") {
  std::vector<Subject> subjects;
  for (const Outfit outfit : {Outfit::skirt, Outfit::sleeves}) {
    subjects.push_back({sample(outfit).measured, {sample(outfit).measured.signals}});
  }
  for (int& label : subjects[1].training.classes) label = label < 0 ? label : 1 - label;
  const auto mean = [&](Protocol protocol) {
    return summarise(evaluate(subjects, {"a", "b"}, default_method(), protocol)).vertices.mean;
  };
  CHECK(mean(Protocol::same_sequence) > 0.95);
  CHECK(mean(Protocol::unseen_subject) < 0.15);
}

TEST_CASE("a class that no other subject has is named, and is not scored", "[evaluate]") {
  std::vector<Subject> subjects;
  for (const Outfit outfit : {Outfit::skirt, Outfit::sleeves}) {
    subjects.push_back({sample(outfit).measured, {sample(outfit).measured.signals}});
  }
  std::fill_n(subjects[0].training.classes.begin(), 3, 2);
  const std::vector<Trial> trials =
      evaluate(subjects, {"a", "b", "c"}, default_method(), Protocol::unseen_subject);
  REQUIRE(trials.size() == 2);
  CHECK(trials[0].unlearnt == std::vector{2});
  CHECK(trials[0].score.vertices.counts.row(2).isZero());
  CHECK(summarise(trials).vertices.mean > 0.85);
}

}  // namespace evaluate_test
