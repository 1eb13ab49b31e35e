#pragma once
/// @file
/// The search for the nearest point whose normal agrees, in a k-d tree.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/geometry/transfer.hpp>

#include <nanoflann.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

namespace dynsurf::detail {

/// Points as nanoflann reads them.
template <Real Scalar>
struct PointCloud {
  const VertexView<Scalar>& points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] Scalar kdtree_get_pt(std::size_t i, std::size_t axis) const {
    return points(static_cast<Index>(i), static_cast<Index>(axis));
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*unknown*/) const {
    return false;
  }
};

/// A nanoflann result set that keeps the nearest point whose normal agrees with `normal`.
template <Real Scalar>
struct AgreeingPoint {
  using DistanceType = Scalar;
  using IndexType = std::uint32_t;

  const VertexView<Scalar>& normals;
  Eigen::Matrix<Scalar, 3, 1> normal;
  Scalar min_cosine;
  Scalar squared_distance;
  int nearest = -1;

  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names
  bool addPoint(Scalar squared, IndexType i) {
    if (squared < squared_distance && normals[i].dot(normal) >= min_cosine) {
      squared_distance = squared;
      nearest = static_cast<int>(i);
    }
    return true;
  }
  [[nodiscard]] Scalar worstDist() const { return squared_distance; }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] bool full() const { return nearest >= 0; }
  void sort() {}
};

template <Real Scalar>
Matches<Scalar> nearest_points(const VertexView<Scalar>& queries,
                               const VertexView<Scalar>& query_normals,
                               const VertexView<Scalar>& points, const VertexView<Scalar>& normals,
                               const MatchOptions& options) {
  require_vertex_count(query_normals.size(), queries.size());
  require_vertex_count(normals.size(), points.size());
  queries.require_finite();
  points.require_finite();
  require(options.max_angle >= 0 && options.max_distance >= 0, "the largest angle (",
          options.max_angle, ") and distance (", options.max_distance, ") cannot be negative");
  Matches<Scalar> matches{
      std::vector<int>(queries.size(), -1),
      Vector<Scalar>::Constant(queries.size(), std::numeric_limits<Scalar>::infinity())};
  if (points.size() == 0) return matches;

  constexpr std::size_t leaf_size = 24;  // Points: each tree answers few queries, so build less.
  constexpr Index queries_per_task = 1024;
  using Cloud = PointCloud<Scalar>;
  using Metric = nanoflann::L2_Simple_Adaptor<Scalar, Cloud>;
  const Cloud cloud{points};
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, 3> tree(
      3, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size));
  const auto min_cosine =
      static_cast<Scalar>(options.max_angle < std::numbers::pi ? std::cos(options.max_angle) : -2);
  const auto reach = static_cast<Scalar>(options.max_distance);
  parallel_chunks(queries.size(), queries_per_task, [&](Index begin, Index end) {
    for (Index q = begin; q < end; ++q) {
      AgreeingPoint<Scalar> found{
          normals, query_normals[q], min_cosine,
          std::nextafter(reach * reach, std::numeric_limits<Scalar>::infinity())};
      if (!found.normal.allFinite()) continue;
      tree.findNeighbors(found, queries[q].data(), {});
      matches.nearest[q] = found.nearest;
      if (found.full()) matches.distances[q] = std::sqrt(found.squared_distance);
    }
  });
  return matches;
}

}  // namespace dynsurf::detail
