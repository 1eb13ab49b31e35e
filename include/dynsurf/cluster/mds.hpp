#pragma once
/// @file
/// Classical multidimensional scaling: points whose Euclidean distances imitate given ones.

#include <dynsurf/cluster/detail/embedding.hpp>

namespace dynsurf {

/// A point per item, n × `dimensions`, with the widest axis first (Torgerson 1952).
///
/// Distances between points of that many dimensions are reproduced. Axes that the distances cannot
/// fill are zero. It takes O(n² · dimensions) time and no second matrix.
/// @throws InvalidInput if `dimensions` is below 1, or `distances` is not as `Dissimilarities`
/// says.
template <Dissimilarities M>
[[nodiscard]] Matrix<double> classical_mds(const M& distances, Index dimensions) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    return detail::embed(detail::DistanceTable<detail::RealOf<M>>(view), dimensions);
  });
}

}  // namespace dynsurf
