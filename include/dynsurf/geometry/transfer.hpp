#pragma once
/// @file
/// Carries per-point values from one surface to another that lies close to it.

#include <dynsurf/mesh/detail/vertex_view.hpp>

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
template <Real Scalar>
[[nodiscard]] Matches<Scalar> nearest_points(const VertexView<Scalar>& queries,
                                             const VertexView<Scalar>& query_normals,
                                             const VertexView<Scalar>& points,
                                             const VertexView<Scalar>& normals,
                                             const MatchOptions& options);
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

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template Matches<float> detail::nearest_points(const VertexView<float>&,
                                                      const VertexView<float>&,
                                                      const VertexView<float>&,
                                                      const VertexView<float>&,
                                                      const MatchOptions&);
extern template Matches<double> detail::nearest_points(const VertexView<double>&,
                                                       const VertexView<double>&,
                                                       const VertexView<double>&,
                                                       const VertexView<double>&,
                                                       const MatchOptions&);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/geometry/detail/nearest_points.hpp>
#endif
