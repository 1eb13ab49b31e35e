#pragma once
/// @file
/// A vocabulary of typical items, for bags of features (section 5.1 of the paper).

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/cluster/mds.hpp>
#include <dynsurf/core/detail/quantiles.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace dynsurf {

/// The codewords, and the scale of the distances between the items that they came from.
///
/// It is plain data. `pairwise(codebook.words, items, distance)` gives every item's distance to
/// every word, and `nearest(codebook.words, items, distance, count)` those to the nearest few.
template <class Item>
struct Codebook {
  std::vector<Item> words;      ///< Copies of the chosen items.
  double max_distance = 0;      ///< max(D) of Eq. 10: the largest finite distance in the sample.
  double typical_distance = 0;  ///< The median distance between two words; 0 if it is not known.
};

/// How codewords are chosen.
enum class CodebookMethod {
  faster_pam,   ///< Medoids, by `KMedoidsMethod::faster_pam`.
  alternating,  ///< Medoids, by the paper's `KMedoidsMethod::alternating`.
  mds_k_means,  ///< The items nearest to the k-means centres of an MDS embedding.
};

/// Options of `make_codebook`.
struct CodebookOptions {
  Index size = 8;  ///< Number of words, 1 to the number of items.
  CodebookMethod method = CodebookMethod::faster_pam;  ///< How they are chosen.
  /// The most items that are clustered; more are sampled. Time and memory grow with its square.
  /// 0 takes as many as the default memory budget of `k_medoids` allows.
  Index sample_size = 4096;
  int restarts = 4;        ///< Runs from different starts; the cheapest wins (Eq. 8).
  std::uint64_t seed = 0;  ///< Draws the sample and the starts.
  Index dimensions = 10;   ///< Of the embedding, for `mds_k_means`.
};

namespace detail {

/// Per k-means cluster of the embedded items, the member nearest to its centre.
template <Real Scalar>
[[nodiscard]] std::vector<Index> embedded_centres(const DistanceTable<Scalar>& table,
                                                  const CodebookOptions& options) {
  const Matrix<double> points = embed(table, options.dimensions);
  const KMeans means =
      k_means(points, {.k = options.size, .restarts = options.restarts, .seed = options.seed});
  std::vector<Index> picks(options.size, -1);
  std::vector<double> least(options.size);
  for (Index i = 0; i < table.size(); ++i) {
    const Index label = means.labels[i];
    const double square = (points.row(i) - means.centres.row(label)).squaredNorm();
    if (picks[label] < 0 || square < least[label]) {
      picks[label] = i;
      least[label] = square;
    }
  }
  return picks;
}

/// The codebook of the `picks` among `items`, between which are the distances of `table`.
template <Items R, Real Scalar>
[[nodiscard]] Codebook<ItemOf<R>> keep_words(const Selection<R>& items,
                                             std::span<const Index> picks,
                                             const DistanceTable<Scalar>& table) {
  Codebook<ItemOf<R>> codebook{{}, table.largest()};
  std::vector<Scalar> gaps;
  for (const Index pick : picks) {
    for (const Index earlier : picks.first(codebook.words.size()))
      gaps.push_back(table(earlier, pick));
    codebook.words.push_back(items[pick]);
  }
  codebook.typical_distance = median(std::move(gaps), table.largest());
  return codebook;
}

}  // namespace detail

/// The medoids that `k_medoids` finds among `items`, or in a sample of them, as codewords.
/// @throws InvalidInput if an option is out of range, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Codebook<ItemOf<R>> medoid_codebook(const R& items, const D& distance,
                                                  const KMedoidsOptions& options) {
  using Scalar = DistanceScalar<D, ItemOf<R>>;
  const detail::MedoidSample drawn =
      detail::draw_sample(std::ranges::ssize(items), sizeof(Scalar), options);
  const detail::Selection<R> sample(items, drawn.items);
  const Matrix<Scalar> distances = detail::square_distances(sample, distance);
  const auto [clusters, table] = detail::cluster_matrix(distances, drawn.options);
  return detail::keep_words(sample, clusters.medoids, table);
}

/// Chooses `options.size` of the items as codewords.
/// @throws InvalidInput if an option is out of range, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Codebook<ItemOf<R>> make_codebook(const R& items, const D& distance,
                                                const CodebookOptions& options = {}) {
  using Scalar = DistanceScalar<D, ItemOf<R>>;
  const Index count = std::ranges::ssize(items);
  require(options.size >= 1 && options.size <= count, "the codebook's size is ", options.size,
          ": it must be between 1 and the number of items, ", count);
  const KMedoidsOptions clustering{.k = options.size,
                                   .restarts = options.restarts,
                                   .seed = options.seed,
                                   .method = options.method == CodebookMethod::alternating
                                                 ? KMedoidsMethod::alternating
                                                 : KMedoidsMethod::faster_pam,
                                   .sample_size = options.sample_size};
  if (options.method != CodebookMethod::mds_k_means)
    return medoid_codebook(items, distance, clustering);
  const std::vector<Index> positions = detail::draw_sample(count, sizeof(Scalar), clustering).items;
  const detail::Selection<R> sample(items, positions);
  const Matrix<Scalar> distances = detail::square_distances(sample, distance);
  const detail::DistanceTable<Scalar> table(distances);
  return detail::keep_words(sample, detail::embedded_centres(table, options), table);
}

/// Per item, its distance to the nearest word: large for items unlike those of the codebook.
/// @throws InvalidInput if the codebook is empty, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Vector<double> novelty(const Codebook<ItemOf<R>>& codebook, const R& items,
                                     const D& distance) {
  return nearest(codebook.words, items, distance, 1).distances.transpose();
}

}  // namespace dynsurf
