#pragma once
/// @file
/// k-medoids clustering of any items under any distance, or of a precomputed matrix.

#include <dynsurf/cluster/clustering.hpp>
#include <dynsurf/cluster/detail/medoid_clustering.hpp>
#include <dynsurf/cluster/nearest.hpp>

namespace dynsurf {

/// Picks `k` items that minimise the summed distance to the nearest of them.
///
/// A pass takes O(n²) time whatever `k`. The triangle inequality is not needed. FasterPAM
/// holds 2·n² bytes beside the matrix.
/// @throws InvalidInput if an option is out of range, or `distances` is not as `Dissimilarities`
/// says; the message names the entry.
template <Dissimilarities M>
[[nodiscard]] Clustering k_medoids(const M& distances, const KMedoidsOptions& options = {}) {
  return detail::with_symmetric_view(
      distances, [&](const auto& view) { return detail::cluster_matrix(view, options).first; });
}

/// The same for items and a distance.
///
/// Past `memory_budget` or `sample_size`, the medoids come from a random sample, and all items then
/// stream past them to be labelled: time and memory are linear in the items from there on.
/// @throws InvalidInput if an option is out of range, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Clustering k_medoids(const R& items, const D& distance,
                                   const KMedoidsOptions& options = {}) {
  using Scalar = DistanceScalar<D, ItemOf<R>>;
  const Index count = std::ranges::ssize(items);
  const detail::MedoidSample sample = detail::draw_sample(count, sizeof(Scalar), options);
  const bool whole = std::ssize(sample.items) == count;
  const detail::Selection<R> all(items);
  const Matrix<Scalar> distances =
      detail::square_distances(whole ? all : detail::Selection<R>(items, sample.items), distance);
  auto [result, table] = detail::cluster_matrix(distances, sample.options);
  if (whole) return result;

  for (Index& medoid : result.medoids) medoid = sample.items[medoid];
  const auto found = detail::search_nearest<Neighbours>(detail::Selection<R>(items, result.medoids),
                                                        all, distance, 1);
  detail::label_all(result, {found.indices.data(), std::size_t(count)}, found.distances.data(),
                    table.cap(), options.weights);
  return result;
}

}  // namespace dynsurf
