#pragma once
/// @file
/// Many small bags of systems, each of windows at a time scale of its own: the default description.

#include <dynsurf/bag/codebook.hpp>
#include <dynsurf/series/detail/window_measures.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace dynsurf {

/// One codebook of an ensemble. Its words are `ArSystem`s, or `Lds<double>` if `D` needs those.
template <class D>
struct WindowCodebook {
  detail::Sampling sampling;                 ///< How its windows are taken.
  D distance;                                ///< As adapted to them.
  Codebook<detail::WindowItem<D>> codebook;  ///< Typical ones.
};

/// What `WindowBags` learns: a `Describer`, whose features are those of one codebook after another.
template <class D, Weighting W>
struct WindowCodebooks {
  detail::ChannelMap channels;               ///< From outputs to channels.
  Index windows = 0;                         ///< As in `WindowBags`.
  W weighting;                               ///< Likewise.
  std::vector<WindowCodebook<D>> codebooks;  ///< In order of their smoothing, and all of one size.

  /// @throws InvalidInput if the members do not fit each other.
  void validate() const {
    channels.validate();
    require(windows >= 1 && windows <= detail::max_windows && !codebooks.empty(), "there are ",
            windows, " windows and ", codebooks.size(), " codebooks");
    for (Index smoothing = 0; const auto& [sampling, distance, codebook] : codebooks) {
      sampling.validate(channels.channels());
      require(std::exchange(smoothing, sampling.smoothing) <= sampling.smoothing &&
                  !codebook.words.empty() &&
                  codebook.words.size() == codebooks[0].codebook.words.size(),
              "the codebooks are out of order, or of unequal sizes");
    }
  }

  /// The bags of `signals`, a row each.
  /// @throws InvalidInput if a signal is not valid, or has other outputs than those in training.
  [[nodiscard]] Features describe(const SignalSet& signals) const {
    const detail::WindowMeter meter(*this, signals);
    const Index width = detail::feature_count(weighting, codebooks[0].codebook);
    Features features(signals.size(), width * std::ssize(codebooks));
    parallel_for(signals.size(), [&](Index i) {
      meter.measure(signals[i], [&](const detail::MeasuredWindows& found) {
        detail::store_features(
            weighting, found.bag,
            {&features(i, found.codebook * width), static_cast<std::size_t>(width)});
      });
    });
    return features;
  }
};

/// Describes a signal by bags of the autoregressive systems of its windows.
///
/// Each codebook draws at random how its windows are taken: their shape, dilation, filters and
/// channels. So no setting has to suit the signals, and the learner finds the codebooks that do.
/// The distance may be any on `ArSystem` or on `Lds<double>`. If it has a member
/// `adapted_to(sample, random)`, as `ArDistance` does, each codebook uses what that returns.
template <Weighting W = ShareAndMatch>
struct WindowBags {
  W weighting{};          ///< From a bag to its features.
  Index codebooks = 128;  ///< Time and accuracy rise with them.
  Index words = 32;       ///< In each: the medoids of a sample of four times as many windows.
  Index windows = 128;  ///< About how many 512 frames give. They grow with the length's cube root.
  /// The orders, of 2, 4 and 8, and numbers of samples, up to 64, to draw from.
  std::vector<std::pair<Index, Index>> shapes{{2, 4}, {4, 8}, {4, 16}, {8, 32}};
  double reach = 0.75;       ///< The longest window, as a share of the median signal.
  double differenced = 0.5;  ///< The chance that a codebook sees changes in place of values.
  double smoothed = 0.7;     ///< That a sample is the mean of about as many frames as the dilation.
  double padded = 0.5;       ///< That windows reach beyond the signal's ends.
  double normalised = 0.25;  ///< That each signal is standardised by itself.
  Index most_channels = 4;   ///< A codebook has 1, 2, 4... channels, up to this.
  Index most_outputs = 32;   ///< More outputs are replaced by their principal `components`.
  Index components = 16;     ///< How many of those.
  /// The most bytes for the training signals' features. Beyond it there are fewer codebooks.
  std::size_t memory_budget = std::size_t{2} << 30U;

  /// Learns the codebooks of `signals`.
  /// @throws InvalidInput if there is no signal, one is not valid, none varies, or an option is out
  /// of range.
  template <class D>
    requires Distance<D, detail::WindowItem<D>>
  [[nodiscard]] WindowCodebooks<D, W> fit(const SignalSet& signals, const D& distance,
                                          const TrainingContext& context = {}) const {
    using Item = detail::WindowItem<D>;
    validate();
    require(signals.size() > 0, "there is no signal to learn from");
    WindowCodebooks<D, W> learnt{
        detail::fit_channels(signals, most_outputs, components, context.seed),
        windows,
        weighting,
        {}};
    const std::vector<detail::Sampling> samplings =
        draw_samplings(signals, learnt.channels.channels(), context.seed);
    const std::vector<std::vector<Item>> samples = detail::sample_windows<Item>(
        signals, learnt.channels, windows, samplings, 4 * words, context);
    ProgressCounter counter(context.progress, "choosing codewords", std::ssize(samples));
    learnt.codebooks = detail::parallel_map(std::ssize(samples), [&](Index b) {
      Random random(~context.seed, b);
      D own = detail::adapted(distance, samples[b], random);
      // One pass leaves the words where the windows are dense. The best medoids would chase
      // outliers.
      Codebook<Item> codebook = medoid_codebook(samples[b], own,
                                                {.k = words,
                                                 .restarts = 1,
                                                 .seed = random.bits(),
                                                 .method = KMedoidsMethod::alternating,
                                                 .max_passes = 1});
      counter.advance();
      return WindowCodebook<D>{samplings[b], std::move(own), std::move(codebook)};
    });
    return learnt;
  }

 private:
  void validate() const {
    const auto check = [](const char* option, auto value, auto least, auto most) {
      require(value >= least && value <= most, option, " is ", value, ": it must be between ",
              least, " and ", most);
    };
    check("codebooks", codebooks, 1, 100'000);
    check("words", words, 1, 1024);
    check("windows", windows, 1, detail::max_windows);
    check("the number of shapes", std::ssize(shapes), 1, 1000);
    check("reach", reach, 0, 1);
    check("most_channels", most_channels, 1, 1024);
    check("components", components, 1, 1024);
    for (const auto& [order, samples] : shapes)
      detail::Sampling{.order = order, .samples = samples, .channels = {0}}.validate(1);
  }

  [[nodiscard]] std::vector<detail::Sampling> draw_samplings(const SignalSet& signals,
                                                             Index channels,
                                                             std::uint64_t seed) const {
    const double longest = reach * static_cast<double>(detail::median_length(signals));
    std::vector<std::pair<Index, Index>> fitting;
    std::ranges::copy_if(shapes, std::back_inserter(fitting), [&](const auto& shape) {
      return static_cast<double>(shape.second) <= longest;
    });
    if (fitting.empty()) fitting = {std::ranges::min(shapes, {}, &std::pair<Index, Index>::second)};
    const Codebook<char> blank{std::vector<char>(words)};
    const std::size_t bytes = sizeof(float) * signals.size() *
                              std::max<Index>(detail::feature_count(weighting, blank), 1);

    std::vector<std::vector<detail::Sampling>> by_smoothing(64);
    for (std::size_t b = 0; b < std::clamp<std::size_t>(memory_budget / bytes, 1, codebooks); ++b) {
      Random random(seed, b);
      detail::Sampling drawn;
      std::tie(drawn.order, drawn.samples) = fitting[random.below(std::ssize(fitting))];
      const double widest = std::clamp(longest, 0.0, detail::Sampling::max_span / 2.0) /
                            static_cast<double>(drawn.samples);
      drawn.dilation = static_cast<Index>(
          std::max(1.0, std::min(widest, std::pow(widest + 1, random.uniform()))));
      drawn.differenced = random.uniform() < differenced;
      if (random.uniform() < smoothed) drawn.smoothing = std::lround(std::log2(drawn.dilation));
      drawn.padded = random.uniform() < padded;
      drawn.normalised = random.uniform() < normalised;
      drawn.channels =
          random.sample(channels, Index{1} << random.below(Index{std::ilogb(most_channels)} + 1));
      by_smoothing[drawn.smoothing].push_back(std::move(drawn));
    }
    std::vector<detail::Sampling> all;
    for (const auto& some : by_smoothing) all.insert(all.end(), some.begin(), some.end());
    return all;
  }
};

}  // namespace dynsurf
