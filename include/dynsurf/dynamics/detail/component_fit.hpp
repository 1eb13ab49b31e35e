#pragma once
/// @file
/// Hybrid models whose states are principal components.

#include <dynsurf/dynamics/detail/assemble.hpp>
#include <dynsurf/dynamics/detail/signal_source.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Fits up to `lane_width` signals of one shape, one per lane.
template <Real Scalar, DenseMatrix Dense>
std::vector<HybridLds<Scalar>> fit_lanes(std::span<Components<Dense>> signals,
                                         const HybridOptions& options) {
  const Index frames = signals[0].centred.rows();
  const Index steps = frames - 1;
  Index order = std::min(options.order, signals[0].centred.cols());
  if (!options.keep_order) order = std::clamp(steps / 2, Index{1}, order);
  const Index segment_length = std::max(order + 2, options.min_duration);
  const Index most_modes = std::clamp(steps / segment_length, Index{1}, options.modes);

  find_components(signals, order, std::numeric_limits<Scalar>::epsilon());
  Trajectory path(frames, order);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) {
    path.states.set(lane, signals[lane].states);
  }
  Segmenter segmenter(path, options.min_duration, options.switch_cost, options.shrinkage);

  std::vector<HybridLds<Scalar>> best(signals.size());
  std::vector<double> least(signals.size(), std::numeric_limits<double>::infinity());
  for (Index modes = options.choose_modes ? 1 : most_modes; modes <= most_modes; ++modes) {
    const ModeAssignment found = segmenter.run(modes, options.rounds, segment_length);
    std::vector<HybridLds<Scalar>> models = assemble<Scalar>(found, signals, options);
    for (Index lane = 0; lane < std::ssize(signals); ++lane) {
      const Index rank = signals[lane].rank;
      const Index unknowns = std::ssize(models[lane].modes) * 3 * rank * (rank + 1) / 2;  // A, g, Q
      const double bic =
          get_lane(found.cost, lane) + static_cast<double>(unknowns) * std::log(steps);
      if (best[lane].modes.empty() || bic < least[lane]) {
        least[lane] = bic;
        best[lane] = std::move(models[lane]);
      }
    }
  }
  return best;
}

/// `fit_hybrid_all` under `FitMethod::principal_components`.
template <Real Scalar, DenseMatrix Dense = Matrix<double>>
std::vector<HybridLds<Scalar>> fit_by_components(const SignalSource& source,
                                                 const HybridOptions& options) {
  validate(options);
  return fit_by_lane_groups<Scalar, HybridLds<Scalar>>(
      source, [&](std::span<Dense> signals, std::span<const Index> /*positions*/) {
        std::vector<Components<Dense>> centred;
        centred.reserve(signals.size());
        for (Dense& signal : signals) centred.emplace_back(std::move(signal));
        return fit_lanes<Scalar, Dense>(centred, options);
      });
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::vector<HybridLds<double>> fit_by_components<double>(const SignalSource&,
                                                                         const HybridOptions&);
#endif

}  // namespace dynsurf::detail
