#include <dynsurf/surface/segment.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"

#include <set>

namespace segment_test {

using namespace figures;

TEST_CASE("two parts are skin and cloth, the stiller first", "[segment]") {
  const Sample& figure = sample(Outfit::shirt_and_trousers);
  Labelling found = segment(figure.measured.signals).vertices;
  for (int& part : found.classes) part = part == 0 ? skin : cloth;
  CHECK(accuracy(figure.labels.classes, found) >= 0.85);
}

TEST_CASE("every part has a patch, and smoothness shortens the borders", "[segment]") {
  const PatchSignals& signals = sample(Outfit::skirt).measured.signals;
  const auto borders = [&](double smoothness) {
    const Segmentation result = segment(signals, {.parts = 6, .smoothness = smoothness});
    const std::vector<int>& parts = result.patches.classes;
    CHECK(std::set(parts.begin(), parts.end()).size() == 6);
    CHECK(std::is_sorted(result.amplitudes.begin(), result.amplitudes.end()));
    int count = 0;
    for (Index p = 0; p < signals.layout.size(); ++p) {
      for (const int q : signals.layout.patches.neighbours[p])
        count += parts[p] != parts[q] ? 1 : 0;
    }
    return count;
  };
  CHECK(borders(5) < borders(0));
  CHECK_THROWS_WITH(segment(signals, {.parts = 5000}), says("5000 parts"));
}

}  // namespace segment_test
