#pragma once
/// @file
/// The patches of a surface, and the weights that carry values between them and the vertices.

#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/surface/detail/labelling.hpp>

#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Weights that average rows: `blend * values`. Each row of it sums to 1, or is empty.
using Blend = Eigen::SparseMatrix<float, Eigen::RowMajor>;

/// Patches on a surface of area 1.
struct PatchLayout {
  Patches patches;            ///< Vertices that were welded share a patch.
  Vertices<float> centroids;  ///< #P × 3, in the first frame.
  Blend to_vertices;          ///< #V × #P: interpolates smoothly between patches.

  [[nodiscard]] Index size() const { return patches.size(); }              ///< #P.
  [[nodiscard]] Index vertex_count() const { return to_vertices.rows(); }  ///< #V.
};

namespace detail {

/// A blend whose row r holds the (column, weight) pairs that `fill(r, pairs)` appends, normalised.
template <class Fill>
[[nodiscard]] Blend make_blend(Index rows, Index cols, const Fill& fill) {
  Blend blend(rows, cols);
  std::vector<std::pair<int, float>> pairs;
  for (int row = 0; row < rows; ++row) {
    pairs.clear();
    fill(row, pairs);
    std::ranges::sort(pairs);
    float sum = 0;
    for (const auto& [column, weight] : pairs) sum += weight;
    blend.startVec(row);
    for (const auto& [column, weight] : pairs) blend.insertBack(row, column) = weight / sum;
  }
  blend.finalize();
  return blend;
}

/// A patch's area, as a weight that is never 0.
[[nodiscard]] inline float patch_weight(const PatchLayout& layout, Index p) {
  return static_cast<float>(layout.patches.areas[p]) + 1e-12F;
}

/// `welded_to` names, for each vertex, the one that stands for it in `topology`.
[[nodiscard]] inline PatchLayout make_layout(const Vertices<float>& vertices,
                                             const Topology& topology,
                                             std::span<const int> welded_to,
                                             const PatchOptions& options) {
  PatchLayout layout{dynsurf::make_patches(vertices, topology, options), {}, {}};
  Patches& patches = layout.patches;
  const Vector<double> areas = dynsurf::vertex_areas(vertices, topology).array() + 1e-30;
  layout.centroids.resize(patches.size(), 3);
  for (Index p = 0; p < patches.size(); ++p) {
    Eigen::RowVector3d sum = Eigen::RowVector3d::Zero();
    double area = 0;
    for (const int v : patches.members[p]) {
      sum += areas[v] * vertices.row(v).cast<double>();
      area += areas[v];
    }
    layout.centroids.row(p) = (sum / area).cast<float>();
  }

  // A Gaussian about half as wide as the spacing of the patches, less its far tail.
  const float falloff = 1.5F * static_cast<float>(patches.size());
  layout.to_vertices = make_blend(vertices.rows(), patches.size(), [&](int v, auto& pairs) {
    const int own = patches.patch_of[v] = patches.patch_of[welded_to[v]];
    if (own < 0) return;
    const auto spread = [&](int p) {
      return falloff * (vertices.row(v) - layout.centroids.row(p)).squaredNorm();
    };
    pairs.emplace_back(own, 1.0F);
    for (const int p : patches.neighbours[own]) {
      const float excess = std::max(spread(p) - spread(own), -1.0F);
      if (excess < 3) pairs.emplace_back(p, std::exp(-excess));
    }
  });
  return layout;
}

}  // namespace detail

/// #P × #P weights of a Gaussian whose standard deviation is `radius`, on a surface of area 1.
///
/// It spreads from patch to touching patch, so a hand does not mix with the hip that it rests on.
/// @throws InvalidInput if `radius` is negative.
[[nodiscard]] inline Blend neighbourhoods(const PatchLayout& layout, double radius) {
  require(radius >= 0, "the pooling radius is ", radius, "; it cannot be negative");
  const auto variance = static_cast<float>(radius * radius);
  std::vector<int> seen_from(layout.size(), -1);
  return detail::make_blend(layout.size(), layout.size(), [&](int p, auto& pairs) {
    pairs.emplace_back(seen_from[p] = p, detail::patch_weight(layout, p));
    for (std::size_t next = 0; next < pairs.size(); ++next) {
      for (const int q : layout.patches.neighbours[pairs[next].first]) {
        const float square = (layout.centroids.row(q) - layout.centroids.row(p)).squaredNorm();
        if (std::exchange(seen_from[q], p) == p || square >= 8 * variance) continue;
        pairs.emplace_back(q, detail::patch_weight(layout, q) * std::exp(-square / (2 * variance)));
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
  return majorities(layout.patches.members, values);
}

}  // namespace dynsurf
