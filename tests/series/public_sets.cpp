// The classifier of signals on public sets, with their makers' splits.

#include <dynsurf/series/classifier.hpp>

#include "support/catch.hpp"
#include "support/series_sets.hpp"

namespace series_captures_test {

using namespace dynsurf;

TEST_CASE("the default classifier beats MiniRocket on public sets, and knows how often",
          "[captures]") {
  double accuracy = 0;
  double miscalibration = 0;
  for (const char* name : SeriesSet::names) {
    const auto [training, test] = SeriesSet(name);
    const SeriesClassification found =
        classify(train(training.signals, training.labels), test.signals);
    const ReliabilityBin all = reliability(test.labels, found.classes, found.confidence, 1).bins[0];
    accuracy += all.accuracy / SeriesSet::names.size();
    miscalibration += std::abs(all.accuracy - all.confidence) / SeriesSet::names.size();
  }
  CHECK(accuracy > 0.93);  // MiniRocket has 0.917.
  CHECK(miscalibration < 0.04);
}

}  // namespace series_captures_test
