#include <dynsurf/series/classifier.hpp>
#include <dynsurf/surface/train.hpp>

#include "support/catch.hpp"
#include "support/fabrics.hpp"

namespace materials_test {

using namespace figures;

/// Two runs of each fabric to learn from, then two to test on.
const std::vector<LabelledSignals>& runs() {
  static const std::vector<LabelledSignals> all = fabric_runs(12, {});
  return all;
}

TEST_CASE("the default method tells three whole sheets apart, on unseen runs", "[materials]") {
  const Model<> trained = train(std::span(runs()).first(6), {"silk", "denim", "leather"});
  double mean = 0;
  for (const LabelledSignals& run : std::span(runs()).last(6)) {
    mean += accuracy(run.classes, classify(trained, run.signals).vertices, 3) / 6;
  }
  CHECK(mean >= 0.9);
}

TEST_CASE("systems tell the fabric of a single patch, where amplitude cannot", "[materials]") {
  CHECK(single_patch_accuracy(runs()) >= 0.85);
  CHECK(single_patch_accuracy(runs(), SeriesOptions<Amplitudes>{}) < 0.85);
  CHECK(single_patch_accuracy(with_frames_shuffled(runs())) < 0.85);
}

TEST_CASE("a patch's series has its own outputs, its sizes, its load and gaps", "[materials]") {
  PatchSignals signals = runs()[0].signals;
  const Matrix<float> series = patch_series(signals)[7];
  REQUIRE(series.cols() == 6);
  CHECK(series.col(2) == signals.signal(7).col(2));
  CHECK(series(3, 3) == Approx(signals.areas(7, 3) / signals.areas.row(7).mean()));
  CHECK(series(3, 4) == Approx(signals.spans(7, 3) / signals.spans.row(7).mean()));
  for (Index t = 0; t < signals.frames(); ++t) {
    const auto time = static_cast<float>(t);
    for (const Index axis : {0, 1, 2})
      signals.positions(7, axis * signals.frames() + t) = axis == 1 ? time * time / 64 : time;
  }
  CHECK(patch_series(signals)[7](0, 5) == Approx(std::log(1.0 / 32)).epsilon(1e-4));
  signals.lost[3] = true;
  CHECK(patch_series(signals)[7].array().isNaN().count() == 6);
}

}  // namespace materials_test
