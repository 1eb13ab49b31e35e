#pragma once
/// @file
/// Compares a labelling of a surface with the truth: by vertex, by patch and by region.

#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/surface/patch_layout.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf {

/// How a labelling agrees with the truth.
struct Score {
  Confusion vertices;       ///< Over labelled vertices that are in a face.
  Confusion patches;        ///< Over patches, against the commonest label in each.
  Confusion regions;        ///< Over regions: the commonest label against the commonest prediction.
  Reliability reliability;  ///< Of the vertices' confidence.

  /// Pools another's counts with these. An empty score is a valid start.
  Score& operator+=(const Score& other) {
    if (vertices.counts.size() == 0) return *this = other;
    for (const auto level : {&Score::vertices, &Score::patches, &Score::regions}) {
      Matrix<double>& counts = (this->*level).counts;
      for (Index i = 0; i < counts.size(); ++i) counts(i) += (other.*level).counts(i);
    }
    const double total =
        std::reduce(vertices.counts.data(), vertices.counts.data() + vertices.counts.size());
    reliability.expected_error = 0;
    for (std::size_t i = 0; ReliabilityBin & bin : reliability.bins) {
      const ReliabilityBin& more = other.reliability.bins[i++];
      if (more.count > 0) {
        bin.count += more.count;
        const double part = static_cast<double>(more.count) / static_cast<double>(bin.count);
        bin.confidence = std::lerp(bin.confidence, more.confidence, part);
        bin.accuracy = std::lerp(bin.accuracy, more.accuracy, part);
      }
      reliability.expected_error +=
          std::abs(bin.accuracy - bin.confidence) * static_cast<double>(bin.count) / total;
    }
    return *this;
  }
};

/// Scores the labellings of the `vertices` and `patches` of `layout`.
///
/// `truth` has a class or -1 for each vertex, and `regions` a region or -1; it may be empty.
/// @throws InvalidInput if the sizes differ or a class is not below `class_count`.
[[nodiscard]] inline Score score(const Labelling& vertices, const Labelling& patches,
                                 const PatchLayout& layout, std::span<const int> truth,
                                 std::span<const int> regions, int class_count) {
  const std::vector<int> patch_truth = patch_majorities(layout, truth);
  require(vertices.classes.size() == truth.size() &&
              (regions.empty() || regions.size() == truth.size()),
          "there are ", vertices.classes.size(), " predictions and ", regions.size(),
          " regions for ", truth.size(), " vertices");
  std::vector<int> known(truth.begin(), truth.end());
  std::vector<int> region_of(regions.begin(), regions.end());
  for (std::size_t v = 0; v < known.size(); ++v) {
    if (vertices.classes[v] < 0) known[v] = -1;
    if (known[v] < 0 && !regions.empty()) region_of[v] = -1;
  }
  const IndexLists members =
      group_by(region_of, regions.empty() ? 0 : std::ranges::max(region_of) + 1);
  return {confusion(known, vertices.classes, class_count),
          confusion(patch_truth, patches.classes, class_count),
          confusion(detail::majorities(members, known),
                    detail::majorities(members, vertices.classes), class_count),
          reliability(known, vertices.classes, vertices.confidence)};
}

}  // namespace dynsurf
