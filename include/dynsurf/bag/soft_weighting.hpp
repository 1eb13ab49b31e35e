#pragma once
/// @file
/// Histograms of codewords by soft weighting with term frequency (Eq. 9 to 11).

#include <dynsurf/bag/codebook.hpp>
#include <dynsurf/bag/weighting.hpp>
#include <dynsurf/cluster/nearest.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf {

/// How items are grouped into bags: the modes of one patch, for instance.
struct Bags {
  Index count = 0;           ///< Number of bags.
  std::vector<Index> bag{};  ///< Per item, its bag, 0 to `count` − 1.
  /// Per item, ρ of Eq. 11: the share of its sample's duration that it lasts. If this is empty, the
  /// items of a bag share equally.
  std::vector<double> frequency{};
};

/// Options of `soft_weights`. The defaults are the paper's.
struct SoftWeightingOptions {
  Index nearest = 4;      ///< N₀: how many words an item adds to.
  double alpha = 0.7;     ///< The weight of every item.
  double beta = 0.3;      ///< The weight of its term frequency; 0 ignores timing.
  bool normalise = true;  ///< Scales each histogram to a sum of 1.
};

/// The least similarity of Eq. 10. Items at max(D) or beyond still vote, by rank alone, so that no
/// weight is negative and no bag with an item has an empty histogram.
inline constexpr double least_similarity = 1e-6;

/// A histogram per bag, bags × words, from the items' nearest words.
///
/// An item adds (α + β·ρ) · 2¹⁻ⁱ · (1 − d / max(D)) to its i-th nearest word, at distance d, for i
/// up to N₀ or the rows of `neighbours`. A bag without items gives zeros.
/// @throws InvalidInput if the sizes disagree, or an index, frequency or option is out of range.
template <class = void>
[[nodiscard]] RowMatrix<double> soft_weights(const Neighbours& neighbours, Index words,
                                             double max_distance, const Bags& bags,
                                             const SoftWeightingOptions& options = {}) {
  const Index items = neighbours.indices.cols();
  require(options.nearest >= 1, "nearest is ", options.nearest, ": it must be at least 1");
  require(options.alpha >= 0 && options.beta >= 0 && options.alpha + options.beta > 0 &&
              std::isfinite(options.alpha + options.beta),
          "alpha is ", options.alpha, " and beta is ", options.beta,
          ": they must be finite, not negative and not both 0");
  require(max_distance >= 0 && std::isfinite(max_distance), "the largest distance is ",
          max_distance, ": it must be finite and not negative");
  require(bags.count >= 0 && words >= 1, "there are ", bags.count, " bags and ", words, " words");
  require(std::ssize(bags.bag) == items, "there are ", bags.bag.size(), " bag numbers for ", items,
          " items");
  require(bags.frequency.empty() || std::ssize(bags.frequency) == items, "there are ",
          bags.frequency.size(), " frequencies for ", items, " items");
  std::vector<double> sizes(bags.count);
  for (Index j = 0; j < items; ++j) {
    require(bags.bag[j] >= 0 && bags.bag[j] < bags.count, "item ", j, " is in bag ", bags.bag[j],
            ", but there are ", bags.count, " bags");
    ++sizes[bags.bag[j]];
  }

  RowMatrix<double> histograms = RowMatrix<double>::Zero(bags.count, words);
  for (Index j = 0; j < items; ++j) {
    const double frequency = bags.frequency.empty() ? 1 / sizes[bags.bag[j]] : bags.frequency[j];
    require(frequency >= 0 && std::isfinite(frequency), "the frequency of item ", j, " is ",
            frequency, ": it must be finite and not negative");
    double weight = options.alpha + options.beta * frequency;
    for (Index rank = 0; rank < std::min(options.nearest, neighbours.indices.rows()); ++rank) {
      const Index word = neighbours.indices(rank, j);
      require(word >= 0 && word < words, "item ", j, " is near word ", word, ", but there are ",
              words, " words");
      const double distance = neighbours.distances(rank, j);
      const double similarity = distance > 0 ? 1 - distance / max_distance : 1;
      histograms(bags.bag[j], word) += weight * std::max(similarity, least_similarity);
      weight /= 2;
    }
  }
  for (Index bag = 0; options.normalise && bag < bags.count; ++bag) {
    if (const double sum = histograms.row(bag).sum(); sum > 0) histograms.row(bag) /= sum;
  }
  return histograms;
}

/// Bags of items as a codebook sees them.
struct BagDescription {
  RowMatrix<double> histograms;  ///< bags × words.
  Vector<double> novelty;        ///< Per item, its distance to the nearest word.
};

/// The same from the items themselves, which stream past the words: memory is linear in them.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] BagDescription soft_weights(const Codebook<ItemOf<R>>& codebook, const R& items,
                                          const D& distance, const Bags& bags,
                                          const SoftWeightingOptions& options = {}) {
  const Neighbours found = nearest(codebook.words, items, distance, options.nearest);
  return {soft_weights(found, std::ssize(codebook.words), codebook.max_distance, bags, options),
          found.distances.row(0).transpose()};
}

/// Soft weighting with term frequency, as a `Weighting`.
struct SoftWeighting {
  SoftWeightingOptions options{};  ///< N₀, α and β.

  /// The bag's histogram.
  template <std::same_as<BagDistances> Bag>
  [[nodiscard]] Vector<float> operator()(const Bag& bag) const {
    auto found = detail::unfilled_neighbours<Neighbours>(options.nearest, bag.words(), bag.items);
    std::vector<float> row(bag.words());
    for (Index i = 0; i < bag.items; ++i) {
      for (Index k = 0; k < bag.words(); ++k) row[k] = bag.padded(i, k);
      detail::keep_nearest<float>(row, i, found);
    }
    const Bags one{1, std::vector<Index>(bag.items), {bag.frequency.begin(), bag.frequency.end()}};
    const RowMatrix<double> histogram =
        soft_weights(found, bag.words(), bag.max_distance, one, options);
    Vector<float> features(histogram.size());
    for (Index k = 0; k < features.size(); ++k) features[k] = static_cast<float>(histogram(k));
    return features;
  }
};

}  // namespace dynsurf
