#pragma once
/// @file
/// The few least of each column of distances, as the columns stream past.

#include <dynsurf/cluster/detail/dissimilarities.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dynsurf::detail {

template <class Neighbours>
[[nodiscard]] Neighbours unfilled_neighbours(Index count, Index references, Index queries) {
  require(count >= 1, "the number of neighbours is ", count, ": it must be at least 1");
  require(references >= 1, "there are no references to search");
  count = std::min(count, references);
  return {decltype(Neighbours::indices)(count, queries),
          decltype(Neighbours::distances)(count, queries)};
}

/// Fills one query's column from its distances to all references.
template <Real Scalar, class Neighbours>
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

template <class Neighbours, Items References, Items Queries, Distance<ItemOf<References>> D>
[[nodiscard]] Neighbours search_nearest(const Selection<References>& references,
                                        const Selection<Queries>& queries, const D& distance,
                                        Index count) {
  auto result = unfilled_neighbours<Neighbours>(count, references.size(), queries.size());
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
      std::vector<Scalar> mended;
      if (first_invalid(column) >= 0) mended.assign(column.begin(), column.end());
      if (const Index bad = clear_rounding<Scalar>(mended); bad >= 0)
        refuse_distance(bad, j, column[bad]);
      consume(j, mended.empty() ? column : std::span<const Scalar>(mended));
    }
  });
}

}  // namespace dynsurf::detail
