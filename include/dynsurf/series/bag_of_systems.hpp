#pragma once
/// @file
/// The paper's descriptions of a signal: one bag of its systems (section 5), and the two baselines.

#include <dynsurf/bag/soft_weighting.hpp>
#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/series/description.hpp>
#include <dynsurf/series/detail/gaps.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// The systems of one signal, at least one.
template <class Item = Lds<double>>
struct SignalSystems {
  std::vector<Item> systems;  ///< Of any type that the distance takes.
  /// Per system, the share of the signal that it lasts (Eq. 11). Empty if they share equally.
  std::vector<double> frequency{};
};

/// A callable from a signal, a `Matrix<double>`, to its `SignalSystems`. It is called concurrently,
/// unless it has a member `all(signals)` that does a whole `SignalSet`. Model: `HybridModes`.
template <class S>
concept SystemSource =
    requires(const S& source, const Matrix<double>& signal) { source(signal).systems[0]; };

/// The `SignalSystems` that a source gives.
template <SystemSource S>
using SystemsOf = std::invoke_result_t<const S&, const Matrix<double>&>;

/// The modes of a signal's hybrid LDS, all of one order. Gaps are bridged first.
struct HybridModes {
  HybridOptions hybrid{};  ///< How they are fitted, but for `keep_order`.

  /// Of all `signals`, in SIMD lanes.
  template <std::same_as<SignalSet> Set>
  [[nodiscard]] std::vector<SignalSystems<>> all(const Set& signals) const {
    HybridOptions options = hybrid;
    options.keep_order = true;
    std::vector<Matrix<double>> whole(signals.size());
    parallel_chunks(signals.size(), 16, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) whole[i] = detail::bridged(signals[i]);
    });
    std::vector<SignalSystems<>> found;
    found.reserve(whole.size());
    for (auto& fit : fit_hybrid_all(whole, options)) {
      found.push_back(
          {std::move(fit.modes), {fit.share.data(), fit.share.data() + fit.share.size()}});
    }
    return found;
  }

  /// Of one.
  template <Signal Source>
  [[nodiscard]] SignalSystems<> operator()(const Source& signal) const {
    const std::span one(&signal, 1);
    return std::move(all(SignalSet(one))[0]);
  }
};

/// The systems of each of `signals`.
template <SystemSource S>
[[nodiscard]] std::vector<SystemsOf<S>> systems_of(const S& source, const SignalSet& signals) {
  if constexpr (requires { source.all(signals); }) {
    return source.all(signals);
  } else {
    return detail::parallel_map(signals.size(), [&](Index i) { return source(signals[i]); });
  }
}

namespace detail {

/// The systems of all `signals`, one after another.
template <class Item>
[[nodiscard]] std::vector<const Item*> addresses(std::span<const SignalSystems<Item>> signals) {
  std::vector<const Item*> all;
  for (const auto& [systems, frequency] : signals) {
    require(!systems.empty() && (frequency.empty() || frequency.size() == systems.size()),
            "a signal has ", systems.size(), " systems and ", frequency.size(), " frequencies");
    for (const Item& system : systems) all.push_back(&system);
  }
  return all;
}

/// The distances from `references` to the systems of all `signals`.
template <class Item, Distance<Item> D>
[[nodiscard]] auto distances_to_systems(const std::vector<Item>& references,
                                        std::span<const SignalSystems<Item>> signals,
                                        const D& distance) {
  const std::vector<const Item*> all = addresses(signals);
  return pairwise(references,
                  std::views::transform(all, [](const Item* at) -> const Item& { return *at; }),
                  distance);
}

}  // namespace detail

/// What `BagOfSystems` learns: a `Describer`.
template <SystemSource S, class D, Weighting W>
struct SystemBags {
  using Systems = SystemsOf<S>;                                  ///< Those of one signal.
  using Item = typename decltype(Systems::systems)::value_type;  ///< One of them.

  S source;                 ///< As in `BagOfSystems`.
  W weighting;              ///< Likewise.
  CodebookOptions options;  ///< How the codebook was chosen.
  D distance;               ///< Between systems.
  Codebook<Item> codebook;  ///< Typical ones.

  /// Bags, and how well the codebook covers them.
  struct Measured {
    Features features;      ///< A row for each signal.
    Vector<float> novelty;  ///< The distance from the nearest word, over its systems by duration.
  };

  /// The bags of signals whose systems are at hand.
  [[nodiscard]] Measured measure(std::span<const Systems> signals) const {
    require(!codebook.words.empty(), "the codebook is empty");
    const auto distances = detail::distances_to_systems(codebook.words, signals, distance);
    const Index width = detail::feature_count(weighting, codebook);
    Measured result{Features(std::ssize(signals), width), Vector<float>(std::ssize(signals))};
    std::vector<Index> firsts{0};
    for (const Systems& own : signals) firsts.push_back(firsts.back() + std::ssize(own.systems));
    parallel_chunks(std::ssize(signals), 32, [&](Index begin, Index end) {
      Vector<float> storage;
      for (Index i = begin; i < end; ++i) {
        const auto own = [&](Index item, Index word) { return distances(word, firsts[i] + item); };
        BagDistances bag = detail::gather_bag(codebook, firsts[i + 1] - firsts[i], own, storage);
        bag.frequency = signals[i].frequency;
        detail::store_features(weighting, bag,
                               {&result.features(i, 0), static_cast<std::size_t>(width)});
        double novelty = 0;
        for (Index item = 0; const int word : bag.nearest_words()) {
          novelty += bag.share(item) * std::min<double>(own(item, word), codebook.max_distance);
          ++item;
        }
        result.novelty[i] = static_cast<float>(novelty);
      }
    });
    return result;
  }

  /// The bags of `signals`, a row each.
  [[nodiscard]] Features describe(const SignalSet& signals) const {
    return measure(systems_of(source, signals)).features;
  }
};

/// Describes a signal by one bag of its systems. With its defaults, it is the paper's (Eq. 9).
template <SystemSource S = HybridModes, Weighting W = SoftWeighting>
struct BagOfSystems {
  S source{};     ///< From a signal to systems.
  W weighting{};  ///< From a bag to its features.
  /// How codewords are chosen, but for the seed. There are never more than systems.
  CodebookOptions codebook{.size = 64, .sample_size = 1500, .restarts = 2};

  /// Learns the codebook from systems that are at hand, in any number of lists.
  template <class D>
  [[nodiscard]] SystemBags<S, D, W> fit_systems(std::span<const std::vector<SystemsOf<S>>> lists,
                                                const D& distance, std::uint64_t seed) const {
    using Item = typename SystemBags<S, D, W>::Item;
    std::vector<const Item*> all;
    for (const auto& list : lists)
      std::ranges::copy(detail::addresses<Item>(list), std::back_inserter(all));
    CodebookOptions options = codebook;
    options.seed = seed;
    std::vector<Item> sample;
    for (const Index i : Random(seed).sample(std::ssize(all), drawn(std::ssize(all))))
      sample.push_back(*all[i]);
    options.size = std::min(options.size, std::ssize(sample));
    return {source, weighting, options, distance, make_codebook(sample, distance, options)};
  }

  /// Learns it from `signals`, or from as many as the codebook's sample needs.
  template <class D>
  [[nodiscard]] SystemBags<S, D, W> fit(const SignalSet& signals, const D& distance,
                                        const TrainingContext& context = {}) const {
    const std::vector<Index> some =
        Random(context.seed).sample(signals.size(), drawn(signals.size()));
    const std::vector<SystemsOf<S>> systems = systems_of(source, signals.subset(some));
    return fit_systems(std::span(&systems, 1), distance, context.seed);
  }

 private:
  [[nodiscard]] Index drawn(Index all) const {
    return codebook.sample_size > 0 ? codebook.sample_size : all;
  }
};

/// What `SingleSystem` learns: a `Describer`, whose feature j is the distance to reference j.
template <class D>
struct SystemDistances {
  HybridModes source;                   ///< With one mode.
  D distance;                           ///< Between systems.
  std::vector<Lds<double>> references;  ///< Those of the training signals.

  /// The features of signals whose systems are at hand.
  [[nodiscard]] Features measure(std::span<const SignalSystems<>> signals) const {
    const auto distances = detail::distances_to_systems(references, signals, distance);
    require(distances.cols() == std::ssize(signals), "each signal must have one system");
    Features features(distances.cols(), distances.rows());
    for (Index i = 0; i < features.size(); ++i) features(i) = static_cast<float>(distances(i));
    return features;
  }

  /// The features of `signals`, a row each.
  [[nodiscard]] Features describe(const SignalSet& signals) const {
    return measure(source.all(signals));
  }
};

/// Describes a signal by the distances from its one system to those of the training signals. Give
/// it an `SvmLearner` or a `KnnLearner` without a kernel.
struct SingleSystem {
  HybridModes source{};  ///< How the system is fitted, but for the number of modes.

  /// The most training signals, whose features take the square of their number.
  static constexpr Index max_signals = 20'000;

  /// The source, with one mode.
  [[nodiscard]] HybridModes one_mode() const {
    HybridModes one = source;
    one.hybrid.modes = 1;
    return one;
  }

  /// Keeps systems that are at hand.
  template <class D>
  [[nodiscard]] SystemDistances<D> fit_systems(std::span<const SignalSystems<>> signals,
                                               const D& distance) const {
    SystemDistances<D> kept{one_mode(), distance, {}};
    for (const Lds<double>* system : detail::addresses(signals)) kept.references.push_back(*system);
    return kept;
  }

  /// Keeps those of `signals`.
  /// @throws InvalidInput if they are more than `max_signals`.
  template <class D>
  [[nodiscard]] SystemDistances<D> fit(const SignalSet& signals, const D& distance,
                                       const TrainingContext& /*context*/ = {}) const {
    require(signals.size() <= max_signals, "there are ", signals.size(),
            " signals to compare pair by pair; the limit is ", max_signals);
    return fit_systems(one_mode().all(signals), distance);
  }
};

/// Describes a signal by the logarithms of its outputs' deviations. It fits no system, and so
/// shows what the systems add. It is its own `Describer`.
struct Amplitudes {
  Index differences = 0;  ///< Also those of this many differences in time, up to 4.
  double floor = 1e-6;    ///< Added to each deviation, in the signal's units.

  /// There is nothing to learn.
  template <class D>
  [[nodiscard]] Amplitudes fit(const SignalSet& /*signals*/, const D& /*distance*/,
                               const TrainingContext& /*context*/ = {}) const {
    return *this;
  }

  /// The features of `signals`, a row each.
  /// @throws InvalidInput if an option is out of range.
  [[nodiscard]] Features describe(const SignalSet& signals) const {
    require(differences >= 0 && differences <= 4 && floor > 0, "the number of differences is ",
            differences, " and the floor ", floor, ": they must be 0 to 4, and positive");
    Features features(signals.size(), signals.outputs() * (differences + 1));
    parallel_for(signals.size(), [&](Index i) {
      Matrix<double> signal = detail::bridged(signals[i]);
      for (Index k = 0; k < signal.cols(); ++k) {
        std::span<double> series(&signal(0, k), signal.rows());
        const double mean =
            std::reduce(series.begin(), series.end()) / static_cast<double>(series.size());
        for (double& value : series) value -= mean;
        for (Index order = 0; order <= differences; ++order) {
          const double power =
              std::transform_reduce(series.begin(), series.end(), series.begin(), 0.0) /
              static_cast<double>(series.size());
          features(i, order * signal.cols() + k) =
              static_cast<float>(std::log(std::sqrt(power) + floor));
          std::adjacent_difference(series.begin(), series.end(), series.begin());
          if (series.size() > 1) series = series.subspan(1);
        }
      }
    });
    return features;
  }
};

}  // namespace dynsurf
