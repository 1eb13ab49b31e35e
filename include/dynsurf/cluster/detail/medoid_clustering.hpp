#pragma once
/// @file
/// From the options of `k_medoids` to its searches: weights, starts, samples and the choice of k.

#include <dynsurf/cluster/clustering.hpp>
#include <dynsurf/cluster/detail/medoid_search.hpp>
#include <dynsurf/cluster/detail/restarts.hpp>
#include <dynsurf/cluster/detail/silhouette_scores.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The k that `options` ask for.
/// @throws InvalidInput if they do not suit `count` items.
inline Index checked_k(const KMedoidsOptions& options, Index count) {
  const std::vector<Index>& given = options.initial_medoids;
  const Index k = given.empty() ? options.k : std::ssize(given);
  check_clustering_options(options, k, count);
  require(!options.choose_k || (k >= 2 && given.empty()),
          "choose_k needs a k of at least 2, and no initial medoids");
  for (auto medoid = given.begin(); medoid != given.end(); ++medoid) {
    require(*medoid >= 0 && *medoid < count && std::find(given.begin(), medoid, *medoid) == medoid,
            "the initial medoid ", *medoid, " is repeated, or is not one of the ", count, " items");
  }
  if (options.weights.empty()) return k;
  require(std::ssize(options.weights) == count, "there are ", options.weights.size(),
          " weights for ", count, " items");
  for (Index i = 0; i < count; ++i) {
    require(options.weights[i] >= 0 && std::isfinite(options.weights[i]), "the weight of item ", i,
            " is ", options.weights[i], ": it must be finite and at least 0");
  }
  require(std::ranges::max(options.weights) > 0, "all weights are 0");
  return k;
}

/// A medoid may be as near to a duplicate that is another medoid, but it stays in its own cluster.
inline void label_medoids(Clustering& clustering) {
  Index label = 0;
  for (const Index medoid : clustering.medoids) clustering.labels[medoid] = label++;
}

/// Sets the labels and the cost from each item's nearest medoid. `cap` stands for +∞.
inline void label_all(Clustering& clustering, std::span<const Index> nearest,
                      const double* distances, double cap, std::span<const double> weights) {
  clustering.labels.assign(nearest.begin(), nearest.end());
  label_medoids(clustering);
  clustering.cost = 0;
  for (Index i = 0; i < std::ssize(nearest); ++i) {
    if (clustering.medoids[clustering.labels[i]] == i) continue;
    clustering.cost +=
        (weights.empty() ? 1 : weights[i]) * (std::isinf(distances[i]) ? cap : distances[i]);
  }
}

/// The clustering, and the table that the matrix was read through.
template <Real Scalar>
std::pair<Clustering, DistanceTable<Scalar>> find_medoids(const MatrixView<Scalar>& distances,
                                                          const KMedoidsOptions& options) {
  const Index count = distances.rows();
  const Index most = checked_k(options, count);
  const bool swapping = options.method == KMedoidsMethod::faster_pam;
  DistanceSketch sketch(swapping ? count : 0);
  const DistanceTable<Scalar> table(distances,
                                    [&](Index j, const Scalar* column) { sketch.set(j, column); });
  std::vector<double> weights = options.weights;
  weights.resize(count, 1);
  const double heaviest = std::ranges::max(weights);
  for (double& weight : weights) weight /= heaviest;

  const std::vector<Index>& given = options.initial_medoids;
  Clustering chosen;
  std::vector<double> scores;
  for (Index k = options.choose_k ? 2 : most; k <= most; ++k) {
    Clustering best =
        cheapest_run(given.empty() ? options.restarts : 1, options.seed, [&](Random random) {
          MedoidSearch<Scalar> search(table, weights,
                                      given.empty() ? random.sample(count, k) : given);
          const bool converged = swapping
                                     ? search.swap_until_stable(sketch, options.max_passes, random)
                                     : search.alternate_until_stable(options.max_passes);
          return Clustering{search.medoids(), {}, heaviest * search.cost(), converged, count};
        });
    std::sort(best.medoids.begin(), best.medoids.end());
    const MedoidSearch<Scalar> sorted(table, weights, best.medoids);
    best.labels.resize(count);
    for (Index i = 0; i < count; ++i) best.labels[i] = sorted.label(i);
    label_medoids(best);
    if (options.choose_k) {
      const auto each = silhouette_of(table, best.labels, weights);
      scores.push_back(std::inner_product(weights.begin(), weights.end(), each.data(), 0.0) /
                       std::accumulate(weights.begin(), weights.end(), 0.0));
      if (std::ranges::max_element(scores) + 1 != scores.end()) continue;
    }
    chosen = std::move(best);
  }
  chosen.silhouettes = std::move(scores);
  return {std::move(chosen), table};
}

/// `find_medoids` of a `Matrix` or a `MatrixView`.
template <class M, Real Scalar = typename M::Scalar>
[[nodiscard]] std::pair<Clustering, DistanceTable<Scalar>> cluster_matrix(
    const M& distances, const KMedoidsOptions& options) {
  return find_medoids<Scalar>(distances, options);
}

/// The items that medoids are chosen from, ascending, and the options as they apply among them.
struct MedoidSample {
  std::vector<Index> items;
  KMedoidsOptions options;
};

/// Priority sampling (Duffield, Lund and Thorup 2007): heavy items and initial medoids are sure to
/// be drawn, and the light ones that are drawn stand for the rest.
template <class = void>
MedoidSample priority_sample(Index count, Index wanted, const KMedoidsOptions& options) {
  Random random(options.seed);
  std::vector<double> weights = options.weights;
  weights.resize(count, 1);
  std::vector<std::pair<double, Index>> queue(count);
  for (Index i = 0; i < count; ++i) queue[i] = {weights[i] / (1 - random.uniform()), i};
  for (const Index i : options.initial_medoids) queue[i].first = std::numeric_limits<double>::max();
  std::nth_element(queue.begin(), queue.begin() + wanted, queue.end(), std::greater<>{});
  MedoidSample sample{std::vector<Index>(wanted), options};
  for (Index i = 0; i < wanted; ++i) sample.items[i] = queue[i].second;
  std::sort(sample.items.begin(), sample.items.end());
  sample.options.weights.clear();
  for (const Index i : sample.items) {
    sample.options.weights.push_back(std::max(weights[i], queue[wanted].first));
  }
  for (Index& medoid : sample.options.initial_medoids) {
    medoid = std::ranges::lower_bound(sample.items, medoid) - sample.items.begin();
  }
  return sample;
}

/// All items, or as many as the options allow.
template <class = void>
[[nodiscard]] MedoidSample draw_sample(Index count, std::size_t scalar_bytes,
                                       const KMedoidsOptions& options) {
  const Index k = checked_k(options, count);
  const std::size_t entries = options.memory_budget / (scalar_bytes + DistanceSketch::entry_bytes);
  const auto affordable = static_cast<Index>(std::sqrt(static_cast<double>(entries)));
  require(affordable >= k, "a memory budget of ", options.memory_budget,
          " bytes holds the distances of ", affordable, " items, fewer than k = ", k);
  require(options.sample_size == 0 || options.sample_size >= k, "sample_size is ",
          options.sample_size, ": it must be 0 or at least k = ", k);
  const Index wanted = std::min(affordable, options.sample_size > 0 ? options.sample_size : count);
  if (wanted < count && !(options.weights.empty() && options.initial_medoids.empty())) {
    return priority_sample(count, wanted, options);
  }
  MedoidSample sample{{}, options};
  Random random(options.seed);
  for (Index i = 0; i < count; ++i) {  // Knuth's selection sampling.
    if (random.below(count - i) < wanted - std::ssize(sample.items)) sample.items.push_back(i);
  }
  return sample;
}

/// The items of `draw_sample`.
template <class = void>
[[nodiscard]] std::vector<Index> medoid_sample(Index count, std::size_t scalar_bytes,
                                               const KMedoidsOptions& options) {
  return draw_sample(count, scalar_bytes, options).items;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::pair<Clustering, DistanceTable<double>> find_medoids(const MatrixView<double>&,
                                                                          const KMedoidsOptions&);
extern template MedoidSample draw_sample<>(Index, std::size_t, const KMedoidsOptions&);
#endif

}  // namespace dynsurf::detail
