#pragma once
/// @file
/// Silhouette scores: how well a clustering fits.

#include <dynsurf/cluster/detail/silhouette_scores.hpp>

#include <span>

namespace dynsurf {

/// Per item, (b − a) / max(a, b), from −1 to 1 (Rousseeuw 1987). Their mean rates the clustering.
///
/// a is the item's mean distance to the rest of its cluster, and b that to the nearest other
/// cluster. The score is 0 for an item alone in its cluster, or if there is no other cluster.
/// @throws InvalidInput unless there is a label from 0 to n − 1 per item, and `distances` is as
/// `Dissimilarities` says.
template <Dissimilarities M>
[[nodiscard]] Vector<double> silhouette(const M& distances, std::span<const Index> labels) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    return detail::silhouette_of(detail::DistanceTable<detail::RealOf<M>>(view), labels);
  });
}

}  // namespace dynsurf
