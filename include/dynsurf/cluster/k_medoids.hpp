#pragma once
/// @file
/// k-medoids clustering of any items under any distance, or of a precomputed matrix.

#include <dynsurf/cluster/detail/medoid_search.hpp>
#include <dynsurf/cluster/detail/restarts.hpp>
#include <dynsurf/cluster/nearest.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace dynsurf {

/// How medoids are improved from a random start.
enum class KMedoidsMethod {
  faster_pam,   ///< Swaps, until none lowers the cost (Schubert and Rousseeuw 2021).
  alternating,  ///< Assigns and re-centres in turn (Eq. 6 and 7). It stops at higher costs.
};

/// Options of `k_medoids`.
struct KMedoidsOptions {
  Index k = 8;             ///< Number of clusters, 1 to the number of items.
  int restarts = 4;        ///< Runs from different starts; the cheapest wins (Eq. 8).
  std::uint64_t seed = 0;  ///< Draws the starts and the sample.
  KMedoidsMethod method = KMedoidsMethod::faster_pam;  ///< The local search.
  int max_passes = 100;                                ///< Passes over the items in one run.
  /// Given items and a distance: the most items that medoids are chosen from, or 0 for as many as
  /// `memory_budget` allows.
  Index sample_size = 0;
  /// Given items and a distance: the most bytes for their distances, which take 10·n² (6·n² in
  /// `float`).
  std::size_t memory_budget = std::size_t{512} << 20U;
};

/// Items in clusters, each around one of them. No cluster is empty.
struct Clustering {
  std::vector<Index> medoids;  ///< Per cluster, the item at its centre, in ascending order.
  std::vector<Index> labels;   ///< Per item, its cluster: a position in `medoids`.
  double cost = 0;             ///< The summed distance from items to their medoids.
  bool converged = false;      ///< False if the winning run used up `max_passes`.
  Index sample_size = 0;       ///< How many items the medoids were chosen from.
};

namespace detail {

/// A medoid may be as near to a duplicate that is another medoid, but it stays in its own cluster.
inline void label_medoids(Clustering& clustering) {
  Index label = 0;
  for (const Index medoid : clustering.medoids) clustering.labels[medoid] = label++;
}

/// `wanted` positions below `count`, ascending, by Knuth's selection sampling.
[[nodiscard]] inline std::vector<Index> ordered_sample(Index count, Index wanted, Random random) {
  std::vector<Index> sample;
  for (Index i = 0; i < count; ++i) {
    if (random.below(count - i) < wanted - std::ssize(sample)) sample.push_back(i);
  }
  return sample;
}

/// Clusters a `Matrix` or a `MatrixView`. The table that it was read through comes back too.
template <class M, Real Scalar = typename M::Scalar>
[[nodiscard]] std::pair<Clustering, DistanceTable<Scalar>> cluster_matrix(
    const M& distances, const KMedoidsOptions& options) {
  const bool swapping = options.method == KMedoidsMethod::faster_pam;
  DistanceSketch sketch(swapping ? distances.rows() : 0);
  const DistanceTable<Scalar> table(distances,
                                    [&](Index j, const Scalar* column) { sketch.set(j, column); });
  Clustering best = cheapest_run(options, [&](Random random) {
    MedoidSearch<Scalar> search(table, random.sample(table.size(), options.k));
    const bool converged = swapping ? search.swap_until_stable(sketch, options.max_passes, random)
                                    : search.alternate_until_stable(options.max_passes);
    return Clustering{search.medoids(), {}, search.cost(), converged, table.size()};
  });
  for (auto next = best.medoids.begin(); next != best.medoids.end(); ++next) {
    std::iter_swap(next, std::min_element(next, best.medoids.end()));
  }
  const MedoidSearch<Scalar> sorted(table, best.medoids);
  best.labels.resize(table.size());
  for (Index i = 0; i < table.size(); ++i) best.labels[i] = sorted.label(i);
  label_medoids(best);
  return {std::move(best), table};
}

/// The items that medoids are chosen from: all, or as many as the options allow.
[[nodiscard]] inline std::vector<Index> medoid_sample(Index count, std::size_t scalar_bytes,
                                                      const KMedoidsOptions& options) {
  check_clustering_options(options, count);
  const std::size_t entries = options.memory_budget / (scalar_bytes + DistanceSketch::entry_bytes);
  const auto affordable = static_cast<Index>(std::sqrt(static_cast<double>(entries)));
  require(affordable >= options.k, "a memory budget of ", options.memory_budget,
          " bytes holds the distances of ", affordable, " items, fewer than k = ", options.k);
  require(options.sample_size == 0 || options.sample_size >= options.k, "sample_size is ",
          options.sample_size, ": it must be 0 or at least k = ", options.k);
  const Index wanted = std::min(affordable, options.sample_size > 0 ? options.sample_size : count);
  return ordered_sample(count, wanted, Random(options.seed));
}

}  // namespace detail

/// Picks `k` items that minimise the summed distance to the nearest of them.
///
/// A pass takes O(n²) time whatever `k`. The triangle inequality is not needed. FasterPAM
/// holds 2·n² bytes beside the matrix.
/// @throws InvalidInput if an option is out of range, or `distances` is not as `Dissimilarities`
/// says; the message names the entry.
template <Dissimilarities M>
[[nodiscard]] Clustering k_medoids(const M& distances, const KMedoidsOptions& options = {}) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    detail::check_clustering_options(options, view.rows());
    return detail::cluster_matrix(view, options).first;
  });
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
  const std::vector<Index> sample = detail::medoid_sample(count, sizeof(Scalar), options);
  const bool whole = std::ssize(sample) == count;
  const detail::Selection<R> all(items);
  const Matrix<Scalar> distances =
      detail::square_distances(whole ? all : detail::Selection<R>(items, sample), distance);
  auto [result, table] = detail::cluster_matrix(distances, options);
  if (whole) return result;

  for (Index& medoid : result.medoids) medoid = sample[medoid];
  const Neighbours found =
      detail::search_nearest(detail::Selection<R>(items, result.medoids), all, distance, 1);
  result.labels.assign(found.indices.data(), found.indices.data() + count);
  detail::label_medoids(result);
  result.cost = 0;
  for (Index i = 0; i < count; ++i) {
    if (result.medoids[result.labels[i]] == i) continue;
    result.cost += std::isinf(found.distances(i)) ? table.cap() : found.distances(i);
  }
  return result;
}

}  // namespace dynsurf
