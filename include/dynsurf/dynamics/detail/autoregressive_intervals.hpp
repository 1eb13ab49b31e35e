#pragma once
/// @file
/// The intervals of noisy signals. An autoregression of several lags predicts one almost as its
/// Kalman filter would, and can be fitted to any set of steps in closed form.

#include <dynsurf/dynamics/detail/assemble.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The autoregression that has segmented a signal best so far.
struct BestSegmenter {
  double bic = 0;
  Index lags = 0;
};

/// Whether a mode lasts no longer than twice what it takes a switch to pass through the `lags`. It
/// then stands for the switches themselves.
inline bool has_switch_mode(const std::vector<Interval>& intervals, Index modes, Index lags) {
  std::vector<Index> surplus(modes);
  for (const Interval& interval : intervals)
    surplus[interval.mode] += interval.duration() - 2 * lags;
  return modes > 1 && std::ranges::min(surplus) <= 0;
}

/// Sets the intervals of `models`, whose `signals` have one shape, to those that an autoregression
/// of `lags` finds, wherever its BIC is below the `best`.
template <class Model, DenseMatrix Dense>
void segment_with_lags(std::span<const Dense* const> signals, std::span<Model* const> models,
                       const HybridOptions& options, Index lags, std::span<BestSegmenter> best) {
  const Index frames = signals[0]->rows();
  const Index r = signals[0]->cols();
  Trajectory path(frames, r, lags);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) path.states.set(lane, *signals[lane]);
  const Index shortest = std::max(lags * r + 2, options.min_duration);
  const Index most_modes = std::clamp(path.steps / shortest, Index{1}, options.modes);
  const double per_step = static_cast<double>(frames) / static_cast<double>(path.steps);
  const Index unknowns = r * (2 * lags * r + r + 3) / 2;  // Of a mode.
  Segmenter segmenter(path, options.min_duration, options.switch_cost, options.shrinkage);
  for (Index modes = options.choose_modes ? 1 : most_modes; modes <= most_modes; ++modes) {
    // Short segments find brief modes, and long ones faint differences: both are tried.
    for (const Index length : {shortest, 3 * shortest, 9 * shortest}) {
      if (length > shortest && (modes == 1 || path.steps < 4 * modes * length)) break;
      const ModeAssignment found = segmenter.run(modes, options.rounds, length);
      for (Index lane = 0; lane < std::ssize(signals); ++lane) {
        std::vector<Interval> intervals = read_intervals(found.labels, lane, lags);
        const Index used = std::ssize(number_modes(intervals));
        const double bic =
            get_lane(found.cost, lane) * per_step +
            static_cast<double>((options.choose_modes ? used : options.modes) * unknowns) *
                std::log(frames);
        if (!models[lane]->intervals.empty() && !(bic < best[lane].bic)) continue;
        if (options.choose_modes && has_switch_mode(intervals, used, lags)) continue;
        best[lane] = {bic, lags};
        models[lane]->intervals = std::move(intervals);
        models[lane]->modes.resize(used);
        models[lane]->converged = get_lane(found.changes, lane) == 0;
      }
    }
  }
}

/// The same with the fewest lags that hold a state, which place a switch most sharply, and with
/// more, which average noise out. Returns for each signal whether the fewest beat more.
template <class Model, DenseMatrix Dense>
std::vector<bool> segment_lanes(std::span<const Dense* const> signals,
                                std::span<Model* const> models, const HybridOptions& options) {
  constexpr Index lags_per_state = 3;
  constexpr Index frames_per_regressor = 8;  // In each mode, for lags beyond the fewest.
  const Index frames = signals[0]->rows();
  const Index r = signals[0]->cols();
  const Index order = std::clamp<Index>((frames - 1) / 2, 1, options.order);
  const Index fewest = chunk_count(order, r);
  const Index most = std::min(frames / (options.modes * frames_per_regressor * r),
                              chunk_count(lags_per_state * order, r));
  std::vector<BestSegmenter> best(signals.size());
  segment_with_lags(signals, models, options, fewest, std::span(best));
  if (most > fewest) segment_with_lags(signals, models, options, most, std::span(best));
  std::vector<bool> clean(signals.size());
  for (std::size_t i = 0; i < clean.size(); ++i) clean[i] = most > fewest && best[i].lags == fewest;
  return clean;
}

}  // namespace dynsurf::detail
