#pragma once
/// @file
/// The nearest few of a set of references, by exhaustive search under any distance.

#include <dynsurf/cluster/detail/nearest_search.hpp>

namespace dynsurf {

/// Each query's nearest references: a column per query, nearest first, ties to the lower index.
struct Neighbours {
  Matrix<Index> indices;     ///< count × queries: positions among the references.
  Matrix<double> distances;  ///< count × queries.
};

/// The `count` references nearest to each query (all of them, if there are fewer).
///
/// The queries stream through the distance's hooks, so memory is that of the result.
/// @throws InvalidInput if `count` is below 1, there is no reference, or a distance is negative or
/// NaN.
template <Items References, Items Queries, Distance<ItemOf<References>> D>
  requires std::same_as<ItemOf<References>, ItemOf<Queries>>
[[nodiscard]] Neighbours nearest(const References& references, const Queries& queries,
                                 const D& distance, Index count) {
  return detail::search_nearest<Neighbours>(detail::Selection(references),
                                            detail::Selection(queries), distance, count);
}

/// The same from precomputed `distances`, references × queries.
template <DenseMatrix M>
[[nodiscard]] Neighbours nearest(const M& distances, Index count) {
  auto result = detail::unfilled_neighbours<Neighbours>(count, distances.rows(), distances.cols());
  detail::stream_columns(
      distances, [&](Index query, auto column) { detail::keep_nearest(column, query, result); });
  return result;
}

}  // namespace dynsurf
