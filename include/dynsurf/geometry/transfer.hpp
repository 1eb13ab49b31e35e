#pragma once
/// @file
/// Carries per-point values from one surface to another that lies close to it.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/mesh/detail/vertex_view.hpp>

#include <nanoflann.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

namespace dynsurf {

/// Which points may answer a query.
struct MatchOptions {
  /// The largest angle between the two normals, in radians. It keeps an arm from matching the
  /// side of the body that it rests on.
  double max_angle = std::numbers::pi / 3;
  /// The largest distance, in the points' units. A limit makes hopeless queries quick.
  double max_distance = std::numeric_limits<double>::infinity();
};

/// The answer to each query.
template <Real Scalar>
struct Matches {
  std::vector<int> nearest;  ///< The point's row, or -1 if none qualifies.
  Vector<Scalar> distances;  ///< How far it is; infinite if none qualifies.
};

namespace detail {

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

  const VertexView<Scalar>& normals;
  Eigen::Matrix<Scalar, 3, 1> normal;
  Scalar min_cosine;
  Scalar squared_distance;
  int nearest = -1;

  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names
  bool addPoint(Scalar squared, std::uint32_t i) {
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
[[nodiscard]] Matches<Scalar> nearest_points(const VertexView<Scalar>& queries,
                                             const VertexView<Scalar>& query_normals,
                                             const VertexView<Scalar>& points,
                                             const VertexView<Scalar>& normals,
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

  using Cloud = PointCloud<Scalar>;
  using Metric = nanoflann::L2_Simple_Adaptor<Scalar, Cloud>;
  const Cloud cloud{points};
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, 3> tree(
      3, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(24));
  const auto min_cosine =
      static_cast<Scalar>(options.max_angle < std::numbers::pi ? std::cos(options.max_angle) : -2);
  const auto reach = static_cast<Scalar>(options.max_distance);
  parallel_chunks(queries.size(), 1024, [&](Index begin, Index end) {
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

}  // namespace detail

/// For each of #Q × 3 `queries`, the nearest of #P × 3 `points` whose unit normal agrees with its
/// own. A NaN normal agrees with none.
/// @throws InvalidInput if a position is not finite, or normals and positions differ in number.
template <VertexMatrix Q, VertexMatrix QN, VertexMatrix P, VertexMatrix PN>
[[nodiscard]] Matches<typename P::Scalar> nearest_points(const Q& queries, const QN& query_normals,
                                                         const P& points, const PN& normals,
                                                         const MatchOptions& options = {}) {
  using View = detail::VertexView<typename P::Scalar>;
  return detail::nearest_points(View(queries), View(query_normals), View(points), View(normals),
                                options);
}

/// The rows of #P × #C `values` that `nearest` names, as #Q × #C. NaN where it holds -1.
/// @throws InvalidInput if it names a row that `values` lacks.
template <DenseMatrix Values>
  requires Real<typename Values::Scalar>
[[nodiscard]] Matrix<typename Values::Scalar> transfer(const Values& values,
                                                       const std::vector<int>& nearest) {
  using Scalar = typename Values::Scalar;
  const auto& source = values.eval();
  Matrix<Scalar> result = Matrix<Scalar>::Constant(std::ssize(nearest), source.cols(),
                                                   std::numeric_limits<Scalar>::quiet_NaN());
  for (Index q = 0; q < result.rows(); ++q) {
    require(nearest[q] < source.rows(), "query ", q, " matches point ", nearest[q],
            ", but there are values for ", source.rows(), " points");
    if (nearest[q] >= 0) result.row(q) = source.row(nearest[q]);
  }
  return result;
}

}  // namespace dynsurf
