#pragma once
/// @file
/// The patches of a surface, and the weights that carry values between them and the vertices.

#include <dynsurf/mesh/patches.hpp>

#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Weights that average rows: `blend * values`. Each row of it sums to 1, or is empty.
using Blend = Eigen::SparseMatrix<float, Eigen::RowMajor>;

/// Patches on a surface whose bodies each have an area of 1.
struct PatchLayout {
  Patches patches;            ///< Vertices that were welded share a patch.
  Vertices<float> centroids;  ///< #P × 3, in the first frame.
  Blend to_vertices;          ///< #V × #P: interpolates smoothly between patches.
  IndexLists
      bodies{};  ///< The patches of each body. Those of fragments, such as hair cards, are in none.

  [[nodiscard]] Index size() const { return patches.size(); }              ///< #P.
  [[nodiscard]] Index vertex_count() const { return to_vertices.rows(); }  ///< #V.
};

namespace detail {

using BlendRow = std::vector<std::pair<int, float>>;

/// A blend whose row r holds the (column, weight) pairs that `fill(r, pairs)` appends, normalised.
template <class Result = Blend>
[[nodiscard]] Result make_blend(Index rows, Index cols,
                                const std::function<void(int, BlendRow&)>& fill) {
  Result blend(rows, cols);
  BlendRow pairs;
  for (int row = 0; row < rows; ++row) {
    pairs.clear();
    fill(row, pairs);
    std::sort(pairs.begin(), pairs.end());
    float sum = 0;
    for (const auto& [column, weight] : pairs) sum += weight;
    blend.startVec(row);
    for (const auto& [column, weight] : pairs) blend.insertBack(row, column) = weight / sum;
  }
  blend.finalize();
  return blend;
}

/// Between row `i` of `a` and row `j` of `b`.
[[nodiscard]] inline float square_distance(const Vertices<float>& a, Index i,
                                           const Vertices<float>& b, Index j) {
  const float x = a(i, 0) - b(j, 0);
  const float y = a(i, 1) - b(j, 1);
  const float z = a(i, 2) - b(j, 2);
  return x * x + (y * y + z * z);
}

/// A patch's area, as a weight that is never 0.
[[nodiscard]] inline float patch_weight(const PatchLayout& layout, Index p) {
  return static_cast<float>(layout.patches.areas[p]) + 1e-12F;
}

/// For each group, the commonest of its members' `values` that are not negative, or else -1.
[[nodiscard]] inline std::vector<int> majorities(const IndexLists& groups,
                                                 std::span<const int> values) {
  std::vector<int> winners(groups.size(), -1);
  std::vector<int> votes;
  for (Index g = 0; g < groups.size(); ++g) {
    votes.clear();
    for (const int member : groups[g]) {
      if (values[member] >= 0) votes.push_back(values[member]);
    }
    std::ranges::sort(votes);
    Index most = 0;
    for (auto run = votes.begin(); run != votes.end();) {
      const auto end = std::upper_bound(run, votes.end(), *run);
      if (end - run > most) winners[g] = *run;
      most = std::max(most, end - run);
      run = end;
    }
  }
  return winners;
}

}  // namespace detail

/// `blend * values`: each row of the result is a weighted mean of the rows of `values`.
template <Real Scalar>
[[nodiscard]] RowMatrix<Scalar> blended(const Blend& blend, const RowMatrix<Scalar>& values) {
  return blend * values;
}

/// #P × #P weights of a Gaussian whose standard deviation is `radius`, on a surface of area 1.
///
/// It spreads from patch to touching patch, so a hand does not mix with the hip that it rests on.
/// @throws InvalidInput if `radius` is negative.
template <class Result = Blend>
[[nodiscard]] Result neighbourhoods(const PatchLayout& layout, double radius) {
  require(radius >= 0, "the pooling radius is ", radius, "; it cannot be negative");
  constexpr float cutoff = 8;  // In variances: where the weight has fallen to 2%.
  const auto variance = static_cast<float>(radius * radius);
  std::vector<int> seen_from(layout.size(), -1);
  return detail::make_blend<Result>(
      layout.size(), layout.size(), [&](int p, detail::BlendRow& pairs) {
        pairs.emplace_back(seen_from[p] = p, detail::patch_weight(layout, p));
        for (std::size_t next = 0; next < pairs.size(); ++next) {
          for (const int q : layout.patches.neighbours[pairs[next].first]) {
            const float square = detail::square_distance(layout.centroids, q, layout.centroids, p);
            if (std::exchange(seen_from[q], p) == p || square >= cutoff * variance) continue;
            pairs.emplace_back(
                q, detail::patch_weight(layout, q) * std::exp(-square / (2 * variance)));
          }
        }
      });
}

/// For each patch, the commonest of its vertices' `values` that are not negative, or else -1.
/// @throws InvalidInput if there is not one value per vertex.
[[nodiscard]] inline std::vector<int> patch_majorities(const PatchLayout& layout,
                                                       std::span<const int> values) {
  require(std::ssize(values) == layout.vertex_count(), "there are ", values.size(), " labels for ",
          layout.vertex_count(), " vertices");
  return detail::majorities(layout.patches.members, values);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template RowMatrix<float> blended(const Blend&, const RowMatrix<float>&);
extern template Blend neighbourhoods<>(const PatchLayout&, double);
#endif

}  // namespace dynsurf
