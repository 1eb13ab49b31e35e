#pragma once
/// @file
/// What a weighting is: anything that turns a bag's distances from the codewords into features.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>

#include <algorithm>
#include <array>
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

  /// Calls `use(item, word)` with each item's nearest word; the first of them in a tie.
  template <std::invocable<Index, Index> Use>
  void for_each_nearest(const Use& use) const {
    using L = Lanes<float>;
    for (Index first = 0; first < items; first += lane_count<L>) {
      L least(std::numeric_limits<float>::infinity());
      L nearest(0);
      L word(0);
      for (Index k = 0; k < words(); ++k, word += L(1)) {
        const L distance = simd::load<L>(padded.data() + k * padded.rows() + first);
        nearest = simd::select(distance < least, word, nearest);
        least = simd::min(least, distance);
      }
      std::array<float, lane_count<L>> found;
      simd::store(found.data(), nearest);
      for (Index i = first; i < std::min(first + lane_count<L>, items); ++i) {
        use(i, static_cast<Index>(found[i - first]));
      }
    }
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
    Vector<float> features = Vector<float>::Zero(2 * words);
    bag.for_each_nearest([&](Index item, Index word) {
      features[word] += bag.frequency.empty() ? 1 : static_cast<float>(bag.frequency[item]);
    });
    for (Index k = 0; k < words; ++k) {
      L least(std::numeric_limits<float>::max() / 2);
      for (Index i = 0; i < bag.items; i += lane_count<L>) {
        least = simd::min(least, simd::load<L>(bag.padded.data() + k * bag.padded.rows() + i));
      }
      features[words + k] = simd::unpack(least).minCoeff();
    }
    const float whole = bag.frequency.empty() ? static_cast<float>(bag.items) : 1;
    const auto floor = static_cast<float>(resolution * bag.typical_distance);
    transform({features.data(), std::size_t(words)},
              [&](L count) { return simd::sqrt(count / whole); });
    transform({features.data() + words, std::size_t(words)},
              [&](L least) { return simd::log(least + (floor > 0 ? floor : 1)); });
    return features;
  }

 private:
  template <class Function>
  static void transform(std::span<float> values, const Function& function) {
    using L = Lanes<float>;
    for (Index i = 0; i < std::ssize(values); i += lane_count<L>) {
      const Index count = std::min(lane_count<L>, std::ssize(values) - i);
      std::array<float, lane_count<L>> some{};
      const bool whole = count == lane_count<L>;
      if (!whole) std::copy_n(&values[i], count, some.data());
      float* const place = whole ? &values[i] : some.data();
      simd::store(place, function(simd::load<L>(place)));
      if (!whole) std::copy_n(some.data(), count, &values[i]);
    }
  }
};

namespace detail {

/// The `BagDistances` of `items` items, in `storage`, where `distance(item, word)` gives them.
template <class Codebook, std::invocable<Index, Index> Distance>
[[nodiscard]] BagDistances gather_bag(const Codebook& codebook, Index items,
                                      const Distance& distance, std::vector<float>& storage) {
  const Index rows = BagDistances::padded_rows(items);
  const Index words = std::ssize(codebook.words);
  storage.assign(rows * words, std::numeric_limits<float>::infinity());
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
  std::vector<float> storage;
  return Vector<float>(weighting(gather_bag(
                           codebook, 1, [](Index, Index) { return 0; }, storage)))
      .size();
}

}  // namespace detail
}  // namespace dynsurf
