#pragma once
/// @file
/// Matrices of distances between items of any type.

#include <dynsurf/cluster/detail/distance_tiles.hpp>

namespace dynsurf {

/// The distances between all pairs of `items`: symmetric, n × n, with zeros on the diagonal.
///
/// The distance is called once per unordered pair, from several threads, through the hooks that it
/// offers (see cluster/distance.hpp). +∞ is a valid distance.
/// @throws InvalidInput if a distance is negative or NaN, or `prepare` refuses an item.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Matrix<DistanceScalar<D, ItemOf<R>>> pairwise(const R& items, const D& distance) {
  return detail::square_distances(detail::Selection(items), distance);
}

/// The distances between two sets: entry (i, j) is that between `rows[i]` and `cols[j]`.
///
/// `rows` are prepared and packed once, while `cols` stream past them: pass the longer set second.
/// @throws InvalidInput if a distance is negative or NaN, or `prepare` refuses an item.
template <Items Rows, Items Cols, Distance<ItemOf<Rows>> D>
  requires std::same_as<ItemOf<Rows>, ItemOf<Cols>>
[[nodiscard]] Matrix<DistanceScalar<D, ItemOf<Rows>>> pairwise(const Rows& rows, const Cols& cols,
                                                               const D& distance) {
  return detail::cross_distances(detail::Selection(rows), detail::Selection(cols), distance);
}

}  // namespace dynsurf
