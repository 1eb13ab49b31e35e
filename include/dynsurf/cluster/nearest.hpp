#pragma once
/// @file
/// The nearest few of a set of references, by exhaustive search under any distance.

#include <dynsurf/cluster/detail/dissimilarities.hpp>

#include <algorithm>
#include <span>

namespace dynsurf {

/// Each query's nearest references: a column per query, nearest first, ties to the lower index.
struct Neighbours {
  Matrix<Index> indices;     ///< count × queries: positions among the references.
  Matrix<double> distances;  ///< count × queries.
};

namespace detail {

[[nodiscard]] inline Neighbours unfilled_neighbours(Index count, Index references, Index queries) {
  require(count >= 1, "the number of neighbours is ", count, ": it must be at least 1");
  require(references >= 1, "there are no references to search");
  count = std::min(count, references);
  return {Matrix<Index>(count, queries), Matrix<double>(count, queries)};
}

/// Fills one query's column from its distances to all references.
template <Real Scalar>
void keep_nearest(std::span<const Scalar> distances, Index query, Neighbours& neighbours) {
  const Index count = neighbours.indices.rows();
  Index* const indices = &neighbours.indices(0, query);
  double* const kept = &neighbours.distances(0, query);
  for (Index i = 0; i < std::ssize(distances); ++i) {
    if (i >= count && distances[i] >= kept[count - 1]) continue;
    Index rank = std::min(i, count - 1);
    for (; rank > 0 && distances[i] < kept[rank - 1]; --rank) {
      kept[rank] = kept[rank - 1];
      indices[rank] = indices[rank - 1];
    }
    kept[rank] = distances[i];
    indices[rank] = i;
  }
}

template <Items References, Items Queries, Distance<ItemOf<References>> D>
[[nodiscard]] Neighbours search_nearest(const Selection<References>& references,
                                        const Selection<Queries>& queries, const D& distance,
                                        Index count) {
  Neighbours result = unfilled_neighbours(count, references.size(), queries.size());
  stream_distances(references, queries, distance,
                   [&](Index query, auto column) { keep_nearest(column, query, result); });
  return result;
}

/// As `stream_distances`, from a matrix that holds them.
template <DenseMatrix M, class Consume>
void stream_columns(const M& distances, const Consume& consume) {
  using Scalar = RealOf<M>;
  const MatrixView<Scalar> view(distances.matrix().template cast<Scalar>());
  parallel_chunks(view.cols(), group_size, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      const std::span<const Scalar> column(view.data() + j * view.outerStride(), view.rows());
      if (const Index bad = first_invalid(column); bad >= 0) refuse_distance(bad, j, column[bad]);
      consume(j, column);
    }
  });
}

}  // namespace detail

/// The `count` references nearest to each query (all of them, if there are fewer).
///
/// The queries stream through the distance's hooks, so memory is that of the result.
/// @throws InvalidInput if `count` is below 1, there is no reference, or a distance is negative or
/// NaN.
template <Items References, Items Queries, Distance<ItemOf<References>> D>
  requires std::same_as<ItemOf<References>, ItemOf<Queries>>
[[nodiscard]] Neighbours nearest(const References& references, const Queries& queries,
                                 const D& distance, Index count) {
  return detail::search_nearest(detail::Selection(references), detail::Selection(queries), distance,
                                count);
}

/// The same from precomputed `distances`, references × queries.
template <DenseMatrix M>
[[nodiscard]] Neighbours nearest(const M& distances, Index count) {
  Neighbours result = detail::unfilled_neighbours(count, distances.rows(), distances.cols());
  detail::stream_columns(
      distances, [&](Index query, auto column) { detail::keep_nearest(column, query, result); });
  return result;
}

}  // namespace dynsurf
