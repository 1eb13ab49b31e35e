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

TEST_CASE("confidence is high for parts that repeat, and at chance for noise", "[segment]") {
  const auto confidence = [](const PatchSignals& signals) {
    const std::vector<double> each = segment(signals).patches.confidence;
    return std::reduce(each.begin(), each.end()) / static_cast<double>(each.size());
  };
  const Sample& figure = sample(Outfit::skirt);
  CHECK(confidence(figure.measured.signals) > 0.8);
  CHECK(confidence(patch_signals(frozen(figure.sequence.mesh(9), 0.0005))) < 0.6);
  CHECK_THROWS_WITH(segment(patch_signals(frozen(figure.sequence.mesh(9), 0))),
                    says("never deforms"));

  PatchSignals alike = figure.measured.signals;  // It moves, but in the same way everywhere.
  alike.values = Random(1).normal<float>(alike.values.rows(), alike.values.cols());
  CHECK(confidence(alike) < 0.7);
}

TEST_CASE("a graph cut finds the cheapest two labels", "[segment]") {
  constexpr int count = 12;
  IndexLists ring;
  for (int p = 0; p < count; ++p) {
    for (const int step : {1, 3, count - 3, count - 1}) ring.items.push_back((p + step) % count);
    ring.close_list();
  }
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Matrix<double> costs = Random(seed).normal(count, 2);
    const auto energy = [&](const auto& label) {
      double sum = 0;
      for (int p = 0; p < count; ++p) {
        sum += costs(p, label(p));
        for (const int q : ring[p]) sum += label(p) != label(q) ? 0.2 : 0;
      }
      return sum;
    };
    double least = 1e9;
    for (int bits = 2; bits < 1 << count; bits += 4)
      least = std::min(least, energy([=](int p) { return bits >> p & 1; }));
    const std::vector<int> found = detail::potts_labels(ring, costs, 0.4, std::vector<Index>{0, 1});
    CHECK(energy([&](int p) { return found[p]; }) == Approx(least));
  }
}

}  // namespace segment_test
