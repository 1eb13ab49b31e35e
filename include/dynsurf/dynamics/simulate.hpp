#pragma once
/// @file
/// Signals from systems: simulation, and the reconstruction and sampling of hybrid models.

#include <dynsurf/dynamics/detail/player.hpp>
#include <dynsurf/dynamics/detail/timing.hpp>
#include <dynsurf/dynamics/hybrid_lds.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf {

/// Which noise drives a simulation.
struct SimulateOptions {
  double noise = 1;  ///< Multiplies the deviations of v and w; 0 runs the system without noise.
  std::uint64_t seed = 0;  ///< Equal seeds give equal signals.
};

/// A signal drawn from a hybrid model.
template <Real Scalar = double>
struct HybridSample {
  Matrix<Scalar> signal;            ///< frames × outputs.
  std::vector<Interval> intervals;  ///< The modes that produced it.
};

/// Runs Eq. 3 from `first_state`, which frame 0 shows. The system need not be stable. Any
/// inputs are zero.
/// @returns frames × outputs.
/// @throws InvalidInput if the system is malformed or the state's size is not its order.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> simulate(const Lds<Scalar>& system,
                                      const std::type_identity_t<Vector<Scalar>>& first_state,
                                      Index frames, const SimulateOptions& options = {}) {
  detail::Player<Scalar> player(frames, system.outputs(), options.noise, options.seed);
  player.restart(first_state);
  player.play(system, 0, frames);
  return std::move(player.signal);
}

/// The same from the zero state.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> simulate(const Lds<Scalar>& system, Index frames,
                                      const SimulateOptions& options = {}) {
  return simulate(system, Vector<Scalar>::Zero(system.order()), frames, options);
}

/// The response to `inputs`, frames × k, from `first_state`, or from zero if that is empty.
/// @throws InvalidInput if the system is malformed, or the inputs or the state do not fit it.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> simulate_response(
    const Lds<Scalar>& system, const std::type_identity_t<Matrix<Scalar>>& inputs,
    const SimulateOptions& options = {}, std::type_identity_t<Vector<Scalar>> first_state = {}) {
  require(inputs.cols() == system.inputs() && inputs.allFinite(), "there are ", inputs.cols(),
          " inputs, but the system needs ", system.inputs(), " of finite values");
  if (first_state.size() == 0) first_state.setZero(system.order());
  detail::Player<Scalar> player(inputs.rows(), system.outputs(), options.noise, options.seed);
  player.restart(first_state);
  player.play(system, 0, inputs.rows(), inputs);
  return std::move(player.signal);
}

/// The signal as the model explains it (Figure 4c): each interval's mode runs, without noise, from
/// that interval's first state.
/// @returns frames × outputs.
/// @throws InvalidInput if the model is malformed.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> reconstruct(const HybridLds<Scalar>& model) {
  detail::validate(model);
  detail::Player<Scalar> player(model.intervals.back().end, model.modes[0].outputs(), 0, 0);
  for (Index i = 0; const Interval& interval : model.intervals) {
    player.restart(model.first_states.col(i++));
    player.play(model.modes[interval.mode], interval.begin, interval.end);
  }
  return std::move(player.signal);
}

/// A new signal of any length that starts as the fitted one did. Durations are normal, and modes
/// follow the transitions; after a mode that was never left, they follow the shares.
/// @throws InvalidInput if the model is malformed.
template <Real Scalar>
[[nodiscard]] HybridSample<Scalar> sample(const HybridLds<Scalar>& model, Index frames,
                                          const SimulateOptions& options = {}) {
  detail::validate(model);
  detail::Player<Scalar> player(frames, model.modes[0].outputs(), options.noise, options.seed);
  player.restart(model.first_states.col(0));
  Random random(options.seed, 1);
  std::vector<Interval> intervals;
  for (Index mode = model.intervals[0].mode, begin = 0; begin < frames;) {
    const double duration =
        model.mean_duration(mode) + model.duration_deviation(mode) * random.normal();
    const Index end = std::min(frames, begin + std::max<Index>(std::lround(duration), 1));
    player.play(model.modes[mode], begin, end);
    if (intervals.empty() || intervals.back().mode != mode) intervals.push_back({mode, begin});
    begin = intervals.back().end = end;
    const Vector<Scalar> next = model.transitions.row(mode);
    mode = detail::draw_index(next.sum() > 0 ? next : model.share, random);
  }
  return {std::move(player.signal), std::move(intervals)};
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<double> reconstruct(const HybridLds<double>&);
#endif

}  // namespace dynsurf
