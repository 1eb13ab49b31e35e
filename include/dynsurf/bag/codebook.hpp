#pragma once
/// @file
/// A vocabulary of typical items, for bags of features (section 5.1 of the paper).

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/cluster/mds.hpp>

#include <cstdint>
#include <vector>

namespace dynsurf {

/// The codewords, and the scale of the distances between the items that they came from.
///
/// It is plain data. `pairwise(codebook.words, items, distance)` gives every item's distance to
/// every word, and `nearest(codebook.words, items, distance, count)` those to the nearest few.
template <class Item>
struct Codebook {
  std::vector<Item> words;  ///< Copies of the chosen items.
  double max_distance = 0;  ///< max(D) of Eq. 10: the largest finite distance in the sample.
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

}  // namespace detail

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
  const std::vector<Index> positions = detail::medoid_sample(count, sizeof(Scalar), clustering);
  const detail::Selection<R> sample(items, positions);
  const Matrix<Scalar> distances = detail::square_distances(sample, distance);

  Codebook<ItemOf<R>> codebook;
  const auto keep = [&](const std::vector<Index>& picks, const auto& table) {
    for (const Index pick : picks) codebook.words.push_back(sample[pick]);
    codebook.max_distance = table.largest();
  };
  if (options.method == CodebookMethod::mds_k_means) {
    const detail::DistanceTable<Scalar> table(distances);
    keep(detail::embedded_centres(table, options), table);
  } else {
    const auto [clusters, table] = detail::cluster_matrix(distances, clustering);
    keep(clusters.medoids, table);
  }
  return codebook;
}

/// Per item, its distance to the nearest word: large for items unlike those of the codebook.
/// @throws InvalidInput if the codebook is empty, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Vector<double> novelty(const Codebook<ItemOf<R>>& codebook, const R& items,
                                     const D& distance) {
  return nearest(codebook.words, items, distance, 1).distances.transpose();
}

}  // namespace dynsurf
