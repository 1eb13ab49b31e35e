#pragma once
/// @file
/// Walks a signal's windows under each sampling, to draw some or to measure all against codewords.

#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/series/ar_system.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace dynsurf::detail {

inline constexpr Index max_windows = 1'000'000;

/// What a window becomes for the distance `D`.
template <class D>
using WindowItem = std::conditional_t<Distance<D, ArSystem>, ArSystem, Lds<double>>;

/// A distance that packs windows as they are fitted.
template <class D>
concept PacksWindows =
    requires(const D& distance, const ArWindows& windows) { distance.pack(windows, 0, 0); };

/// A window's system as an `Item`.
template <class Item, class System>
[[nodiscard]] Item as(System system) {
  if constexpr (std::same_as<Item, System>) {
    return system;
  } else {
    return to_lds(system);
  }
}

/// Appends the systems of `count` windows from `first` on.
template <class Item>
void append_systems(const ArWindows& windows, Index first, Index count, std::vector<Item>& items) {
  constexpr Index lanes = lane_count<Lanes<float>>;
  Matrix<float> fitted(lanes, windows.coordinates());
  for (Index i = 0; i < count; ++i) {
    if (i % lanes == 0) windows.fit(first + i, fitted.data(), lanes);
    ArSystem system{Matrix<float>(2 * windows.order() + 2, windows.channels()),
                    fitted(i % lanes, fitted.cols() - 1)};
    for (Index d = 0; d < system.terms.size(); ++d) system.terms(d) = fitted(i % lanes, d);
    items.push_back(as<Item>(std::move(system)));
  }
}

template <class D, class Item>
[[nodiscard]] D adapted(const D& distance, const std::vector<Item>& sample, Random& random) {
  if constexpr (requires { distance.adapted_to(std::span(sample), random); }) {
    return distance.adapted_to(std::span(sample), random);
  } else {
    return distance;
  }
}

/// Of the signals without the NaN that pads their ends, judged by some of them.
[[nodiscard]] inline Index median_length(const SignalSet& signals) {
  std::vector<Index> lengths(std::min<Index>(signals.size(), 255));
  parallel_for(std::ssize(lengths), [&](Index i) {
    const Matrix<double> signal = signals[i * signals.size() / std::ssize(lengths)];
    const auto [begin, end] = known_frames(signal);
    lengths[i] = end - begin;
  });
  return median(std::move(lengths));
}

/// For each sampling, the systems of `count` random windows of random signals.
template <class Item>
[[nodiscard]] std::vector<std::vector<Item>> sample_windows(
    const SignalSet& signals, const ChannelMap& channels, Index windows,
    const std::vector<Sampling>& samplings, Index count, const TrainingContext& context) {
  constexpr Index most_signals = 512;
  Random random(context.seed);
  const std::vector<Index> pool = random.sample(signals.size(), most_signals);
  std::vector<std::vector<Index>> draws(pool.size());  // Per signal: sampling · count + place.
  for (Index draw = 0; draw < std::ssize(samplings) * count; ++draw)
    draws[random.below(std::ssize(pool))].push_back(draw);
  Index span = 0;
  for (const Sampling& sampling : samplings) span = std::max(span, sampling.span());

  std::vector<std::vector<Item>> samples(samplings.size(), std::vector<Item>(count));
  ProgressCounter counter(context.progress, "sampling windows", std::ssize(pool));
  parallel_for(std::ssize(pool), [&](Index i) {
    Polyphase signal(channels(signals[pool[i]]), windows, span);
    Random own(context.seed + 1, i);
    std::vector<Item> one;
    for (const Index draw : draws[i]) {
      const Sampling& sampling = samplings[draw / count];
      signal.smooth_to(sampling.smoothing);
      const ArWindows all(signal, sampling);
      const std::vector<Index> observed = all.observed();
      one.clear();
      append_systems(
          all, observed.empty() ? own.below(all.size()) : observed[own.below(std::ssize(observed))],
          1, one);
      samples[draw / count][draw % count] = std::move(one[0]);
    }
    counter.advance();
  });
  return samples;
}

/// The windows of one signal, measured against one codebook.
struct MeasuredWindows {
  Index codebook;
  const BagDistances& bag;
  const ArWindows& windows;
  std::span<const Index> observed;  // The windows that are in the bag; empty for all.
  Index first_frame;                // That of the signal with which the windows' frames start.
};

/// Measures signals against the codebooks of an `Ensemble`, which must outlive it.
template <class Ensemble>
class WindowMeter {
 public:
  /// @throws InvalidInput if `signals` have other outputs than the ensemble's.
  WindowMeter(const Ensemble& ensemble, const SignalSet& signals) : ensemble_(ensemble) {
    ensemble.validate();
    require(signals.size() == 0 || signals.outputs() == ensemble.channels.outputs, "signal 0 has ",
            signals.outputs(), " outputs, but those in training had ", ensemble.channels.outputs);
    for (const auto& entry : ensemble.codebooks) span_ = std::max(span_, entry.sampling.span());
    if constexpr (PacksWindows<D>) {
      words_.resize(ensemble.codebooks.size());
      parallel_for(std::ssize(words_), [&](Index b) {
        const auto& [sampling, distance, codebook] = ensemble.codebooks[b];
        for (const Item& word : codebook.words) words_[b].push_back(distance.prepare(word));
      });
    }
  }

  /// Calls `use` for one codebook after another.
  template <std::invocable<MeasuredWindows> Use>
  void measure(const Matrix<double>& values, const Use& use) const {
    Polyphase signal(ensemble_.channels(values), ensemble_.windows, span_);
    Vector<float> all;
    Vector<float> known;
    for (Index b = 0; b < std::ssize(ensemble_.codebooks); ++b) {
      const auto& entry = ensemble_.codebooks[b];
      signal.smooth_to(entry.sampling.smoothing);
      const ArWindows windows(signal, entry.sampling);
      const BagDistances whole = distances(b, windows, all);
      const std::vector<Index> observed = windows.observed();
      const auto of_observed = [&](Index i, Index k) { return whole.padded(observed[i], k); };
      use(MeasuredWindows{
          b,
          observed.empty() ? whole
                           : gather_bag(entry.codebook, std::ssize(observed), of_observed, known),
          windows, observed, signal.signal().first});
    }
  }

 private:
  using D = decltype(std::declval<Ensemble>().codebooks[0].distance);
  using Item = WindowItem<D>;

  [[nodiscard]] BagDistances distances(Index b, const ArWindows& windows,
                                       Vector<float>& storage) const {
    const auto& [sampling, distance, codebook] = ensemble_.codebooks[b];
    if constexpr (PacksWindows<D>) {
      const Index rows = BagDistances::padded_rows(windows.size());
      const Index words = std::ssize(codebook.words);
      if (storage.size() < rows * words) storage.resize(rows * words);
      for (Index first = 0; first < rows; first += group_size) {
        const auto packed =
            distance.pack(windows, first, std::min(group_size, windows.size() - first));
        for (Index k = 0; k < words; ++k) {
          distance.batch(words_[b][k], packed,
                         std::span(&storage[k * rows + first], std::min(group_size, rows - first)));
        }
      }
      return {{storage.data(), rows, words},
              windows.size(),
              {},
              codebook.max_distance,
              codebook.typical_distance};
    } else {
      std::vector<Item> items;
      append_systems(windows, 0, windows.size(), items);
      return gather_bag(
          codebook, windows.size(),
          [all = pairwise(codebook.words, items, distance)](Index i, Index k) { return all(k, i); },
          storage);
    }
  }

  const Ensemble& ensemble_;
  Index span_ = 0;
  std::vector<std::vector<dynsurf::Prepared<D, Item>>> words_;  // By codebook.
};

}  // namespace dynsurf::detail
