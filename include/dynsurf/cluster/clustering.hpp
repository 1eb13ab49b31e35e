#pragma once
/// @file
/// What `k_medoids` takes and gives, and how well two clusterings agree.

#include <dynsurf/cluster/detail/contingency.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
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
  /// Per item, what its distance to its medoid is multiplied by: at least 0. Empty for all 1.
  std::vector<double> weights{};
  /// Distinct items to start one run from, in place of the random starts. Their number is then k.
  std::vector<Index> initial_medoids{};
  bool choose_k = false;  ///< Take the k from 2 up to `k` with the best mean silhouette.
};

/// Items in clusters, each around one of them. No cluster is empty.
struct Clustering {
  std::vector<Index> medoids;  ///< Per cluster, the item at its centre, in ascending order.
  std::vector<Index> labels;   ///< Per item, its cluster: a position in `medoids`.
  double cost = 0;             ///< The weighted sum of the distances from items to their medoids.
  bool converged = false;      ///< False if the winning run used up `max_passes`.
  Index sample_size = 0;       ///< How many items the medoids were chosen from.
  /// Under `choose_k`, the mean silhouette at k = 2, 3 and so on.
  std::vector<double> silhouettes{};
};

/// The share of pairs of items on which two labellings agree, corrected for chance (Hubert and
/// Arabie 1985): 1 for the same partition under any names, and about 0 for unrelated ones.
/// @throws InvalidInput unless both label the same number of items, and at least one.
template <detail::Labels First, detail::Labels Second>
[[nodiscard]] double adjusted_rand_index(const First& first, const Second& second) {
  const detail::Contingency table(first, second);
  const auto pairs = table.sums([](double count) { return count * (count - 1) / 2; });
  const double by_chance = pairs.first * pairs.second / std::max(pairs.all, 1.0);
  const double most = (pairs.first + pairs.second) / 2;
  return pairs.both == most ? 1 : (pairs.both - by_chance) / (most - by_chance);
}

/// The mutual information of two labellings over the mean of their entropies: 1 for the same
/// partition under any names, and 0 for independent ones.
/// @throws InvalidInput unless both label the same number of items, and at least one.
template <detail::Labels First, detail::Labels Second>
[[nodiscard]] double normalised_mutual_information(const First& first, const Second& second) {
  const detail::Contingency table(first, second);
  const auto items = static_cast<double>(std::ranges::size(first));
  const auto entropy = table.sums([=](double count) { return count * std::log(items / count); });
  const double both = entropy.first + entropy.second;
  return both > 0 ? std::clamp(2 * (both - entropy.both) / both, 0.0, 1.0) : 1;
}

}  // namespace dynsurf
