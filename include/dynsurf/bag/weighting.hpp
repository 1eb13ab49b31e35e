#pragma once
/// @file
/// What a weighting is: anything that turns a bag's distances from the codewords into features.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf {

/// The distances from each item of one bag to each codeword.
struct BagDistances {
  /// Items × words, followed by rows of +∞ that fill the last SIMD register.
  Eigen::Map<const Matrix<float>> padded;
  Index items = 0;  ///< At least 1. Windows come in order of time.
  /// Per item, its share of the signal's duration (Eq. 11). Empty if they share equally.
  std::span<const double> frequency{};
  double max_distance = 0;      ///< The codebook's.
  double typical_distance = 0;  ///< The codebook's.

  [[nodiscard]] Index words() const { return padded.cols(); }  ///< How many.

  /// The share of the signal's duration that `item` lasts.
  [[nodiscard]] double share(Index item) const {
    return frequency.empty() ? 1 / static_cast<double>(items) : frequency[item];
  }

  /// How many rows `padded` has for `count` items.
  [[nodiscard]] static constexpr Index padded_rows(Index count) {
    return chunk_count(count, lane_count<Lanes<float>>) * lane_count<Lanes<float>>;
  }

  /// Per item, its nearest word; the first of them in a tie.
  [[nodiscard]] std::vector<int> nearest_words() const {
    using L = Lanes<float>;
    std::vector<int> found(padded.rows());
    for (Index first = 0; first < items; first += lane_count<L>) {
      const float* column = padded.data() + first;
      L least = simd::load<L>(column);
      L nearest(0);
      L word(0);
      for (Index k = 1; k < words(); ++k) {
        const L distance = simd::load<L>(column += padded.rows());
        nearest = simd::select(distance < least, word += L(1), nearest);
        least = simd::min(least, distance);
      }
      xsimd::to_int(nearest).store_unaligned(&found[first]);
    }
    found.resize(items);
    return found;
  }
};

/// A callable from `BagDistances` to a vector of features, whose length depends only on the number
/// of words. It is called concurrently. Models: `ShareAndMatch` and `SoftWeighting`.
template <class W>
concept Weighting = requires(const W& weighting, const BagDistances& bag) {
  { weighting(bag) } -> std::convertible_to<Vector<float>>;
};

/// Two features a word: the root of the share of the bag that is nearest to it, for all the words,
/// and then the logarithm of the distance to its best match. The first tells how much of a signal
/// moves in some way; the second, whether any of it does.
struct ShareAndMatch {
  /// Matches closer than this share of the typical distance between words are all as good.
  double resolution = 0.125;

  /// The features of one bag.
  template <std::same_as<BagDistances> Bag>
  [[nodiscard]] Vector<float> operator()(const Bag& bag) const {
    using L = Lanes<float>;
    const Index words = bag.words();
    const Index padded = BagDistances::padded_rows(words);
    const std::vector<int> nearest = bag.nearest_words();
    std::vector<int> counts(words);
    for (const int word : nearest) ++counts[word];
    Vector<float> features(words + padded);  // With room for whole registers.
    float* const shares = features.data();
    float* const matches = shares + words;
    std::fill(matches, matches + padded, 1.0F);
    const float each = bag.frequency.empty() ? 1 / static_cast<float>(bag.items) : 0;
    for (Index k = 0; k < words; ++k) shares[k] = each * static_cast<float>(counts[k]);
    for (std::size_t i = 0; i < bag.frequency.size(); ++i)
      shares[nearest[i]] += static_cast<float>(bag.frequency[i]);
    for (Index k = 0; k < words; k += lane_count<L>)
      simd::store(shares + k, simd::sqrt(simd::load<L>(shares + k)));

    const float* next = bag.padded.data();
    for (Index k = 0; k < words; ++k) {
      L least(std::numeric_limits<float>::max() / 2);
      for (Index i = 0; i < bag.padded.rows(); i += lane_count<L>, next += lane_count<L>) {
        least = simd::min(least, simd::load<L>(next));
      }
      matches[k] = simd::unpack(least).minCoeff();
    }
    const auto floor = static_cast<float>(resolution * bag.typical_distance);
    for (Index k = 0; k < words; k += lane_count<L>) {
      simd::store(matches + k, simd::log(simd::load<L>(matches + k) + (floor > 0 ? floor : 1)));
    }
    if (padded > words) features.conservativeResize(2 * words);
    return features;
  }
};

namespace detail {

/// The `BagDistances` of `items` items, in `storage`, where `distance(item, word)` gives them.
template <class Codebook, std::invocable<Index, Index> Distance>
[[nodiscard]] BagDistances gather_bag(const Codebook& codebook, Index items,
                                      const Distance& distance, Vector<float>& storage) {
  const Index rows = BagDistances::padded_rows(items);
  const Index words = std::ssize(codebook.words);
  if (storage.size() < rows * words) storage.resize(rows * words);
  std::fill_n(storage.data(), rows * words, std::numeric_limits<float>::infinity());
  for (Index k = 0; k < words; ++k) {
    for (Index i = 0; i < items; ++i) storage[k * rows + i] = static_cast<float>(distance(i, k));
  }
  return {
      {storage.data(), rows, words}, items, {}, codebook.max_distance, codebook.typical_distance};
}

/// Writes the features of `bag` to `out`.
template <Weighting W>
void store_features(const W& weighting, const BagDistances& bag, std::span<float> out) {
  const Vector<float> features = weighting(bag);
  require(features.size() == std::ssize(out), "the weighting gave ", features.size(),
          " features, and before ", out.size());
  std::copy_n(features.data(), out.size(), out.data());
}

/// How many features `weighting` makes of a bag over `codebook`.
template <Weighting W, class Codebook>
[[nodiscard]] Index feature_count(const W& weighting, const Codebook& codebook) {
  Vector<float> storage;
  return Vector<float>(weighting(gather_bag(
                           codebook, 1, [](Index, Index) { return 0; }, storage)))
      .size();
}

}  // namespace detail
}  // namespace dynsurf
