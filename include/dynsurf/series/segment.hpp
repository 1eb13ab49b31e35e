#pragma once
/// @file
/// Divides one long signal in time by its dynamics, with no labels.

#include <dynsurf/dynamics/hybrid_lds.hpp>
#include <dynsurf/series/detail/regimes.hpp>
#include <dynsurf/series/window_bags.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace dynsurf {

/// Options of `segment` for a signal.
struct TimeSegmentOptions {
  /// The most regimes, up to 1,024, each of which may recur. 0 takes as many as stand out, up
  /// to 10.
  Index parts = 0;
  /// The frames that are described at a time: a few periods, and less than a regime lasts. 0 takes
  /// twice the root of the signal's length, and at least 32.
  Index window = 0;
  double smoothness =
      0.5;  ///< The price of a change, against a window's usual misfit to its regime.
  std::uint64_t seed = 0;  ///< Draws the codebooks and the starts of the clustering.
  Progress progress{};     ///< Hears of long work, and may cancel it.
};

/// Regimes, numbered in order of first appearance.
struct TimeSegmentation {
  std::vector<int> labels;          ///< Per frame.
  std::vector<Interval> intervals;  ///< In time order; their `mode` is the regime.
  Index parts = 0;                  ///< How many regimes there are.
};

/// Describes overlapping windows of `signal` by bags of systems, and clusters those into regimes.
///
/// `signal` is frames × outputs, in any units, with NaN for gaps.
/// @throws InvalidInput if it is not valid or is constant, or an option is out of range.
template <Signal Source>
[[nodiscard]] TimeSegmentation segment(const Source& signal,
                                       const TimeSegmentOptions& options = {}) {
  require(options.parts >= 0 && options.parts <= max_classes, "there cannot be ", options.parts,
          " parts");
  require(options.window == 0 || options.window >= 8, "the window is ", options.window,
          " frames; the least is 8");
  require(options.smoothness >= 0 && std::isfinite(options.smoothness), "the smoothness is ",
          options.smoothness, "; it must be finite and not negative");
  const std::span one(&signal, 1);
  const Matrix<double> whole = SignalSet(one)[0];
  const Index frames = whole.rows();
  const Index usual = std::max<Index>(32, std::lround(2 * std::sqrt(static_cast<double>(frames))));
  const Index window = std::min(frames, options.window > 0 ? options.window : usual);
  constexpr Index plenty = 2048;  // Up to so many windows overlap by 7/8; more, by half.
  const Index hop = std::clamp<Index>(frames / plenty, chunk_count(window, 8), window / 2);

  const std::vector<Index> starts = detail::known_stretches(whole, window, hop);
  const auto pieces =
      std::views::transform(starts, [&](Index start) { return whole.middleRows(start, window); });
  // A window's place, padding and own scale say nothing here: it was cut at random.
  const WindowBags<> bags{
      .codebooks = 48, .words = 16, .reach = 0.25, .padded = 0, .normalised = 0};
  const auto describer = bags.fit(pieces, ArDistance{.time = 0}, {options.seed, options.progress});
  const std::vector<Index> regimes =
      detail::find_regimes(describe(describer, pieces, options.progress), chunk_count(window, hop),
                           options.parts, options.smoothness, options.seed);

  TimeSegmentation result;
  std::vector<Index> names(max_classes, -1);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    Index& name = names[regimes[i]];
    if (name < 0) name = result.parts++;
    const Index end = i + 1 < starts.size() ? (starts[i] + starts[i + 1] + window) / 2 : frames;
    if (i == 0 || regimes[i] != regimes[i - 1])
      result.intervals.push_back({name, std::ssize(result.labels)});
    result.intervals.back().end = end;
    result.labels.resize(end, static_cast<int>(name));
  }
  return result;
}

}  // namespace dynsurf
