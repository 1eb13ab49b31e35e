#pragma once
/// @file
/// Signals from systems: simulation, and the reconstruction and sampling of hybrid models.

#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/detail/covariance.hpp>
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

namespace detail {

/// Writes a signal interval by interval, carrying the state along.
template <Real Scalar>
class Player {
 public:
  Matrix<Scalar> signal;

  Player(Index frames, Index outputs, const SimulateOptions& options)
      : noise_(static_cast<Scalar>(options.noise)), random_(options.seed) {
    require(frames >= 0, "frames is ", frames, " but must be at least 0");
    require(noise_ >= 0 && std::isfinite(noise_), "noise is ", noise_,
            " but must be finite and at least 0");
    signal.resize(frames, outputs);
  }

  /// The next frame shows `state` itself.
  void restart(const Vector<Scalar>& state) {
    state_ = state;
    fresh_ = true;
  }

  void play(const Lds<Scalar>& system, Index begin, Index end) {
    system.validate();
    require(state_.size() == system.order(), "the state has ", state_.size(),
            " entries but the system's order is ", system.order());
    require_same_outputs(signal.cols(), system.outputs());
    const Matrix<Scalar> shake =
        noise_ * covariance_root(system.Q.template cast<double>()).template cast<Scalar>();
    const Vector<Scalar> blur = noise_ * system.R.cwiseSqrt();
    Vector<Scalar> next;
    Vector<Scalar> frame;
    for (Index t = begin; t < end; ++t) {
      if (!std::exchange(fresh_, false)) {
        next = system.g;
        for (Index j = 0; j < next.size(); ++j) {
          next += system.A.col(j) * state_(j) + shake.col(j) * draw();
        }
        state_.swap(next);
      }
      frame = system.offset;
      for (Index j = 0; j < state_.size(); ++j) frame += system.C.col(j) * state_(j);
      for (Index i = 0; i < frame.size(); ++i) signal(t, i) = frame(i) + blur(i) * draw();
    }
  }

 private:
  Scalar draw() { return noise_ > 0 ? static_cast<Scalar>(random_.normal()) : 0; }

  Scalar noise_;
  Random random_;
  Vector<Scalar> state_;
  bool fresh_ = false;
};

template <Real Scalar>
void validate(const HybridLds<Scalar>& model) {
  const Index modes = std::ssize(model.modes);
  require(!model.intervals.empty() && model.first_states.cols() == std::ssize(model.intervals),
          "the model has ", model.intervals.size(), " intervals and ", model.first_states.cols(),
          " first states, but needs as many of each and at least one");
  require(model.share.size() == modes && model.mean_duration.size() == modes &&
              model.duration_deviation.size() == modes && model.transitions.rows() == modes &&
              model.transitions.cols() == modes,
          "the model's timing does not cover its ", modes, " modes");
  for (Index next = 0; const Interval& interval : model.intervals) {
    require(interval.begin == next && interval.end > next, "the model's interval ", interval.begin,
            ":", interval.end, " must start at frame ", next, " and not be empty");
    require(interval.mode >= 0 && interval.mode < modes, "an interval has mode ", interval.mode,
            " but the model has ", modes, " modes");
    next = interval.end;
  }
}

/// An index drawn in proportion to `weights`.
template <Real Scalar>
Index draw_index(const Vector<Scalar>& weights, Random& random) {
  double rest = random.uniform(0, weights.sum());
  Index pick = 0;
  for (Index i = 0; i < weights.size() && rest >= 0; rest -= weights(i++)) {
    if (weights(i) > 0) pick = i;
  }
  return pick;
}

}  // namespace detail

/// Runs Eq. 3 from `first_state`, which frame 0 shows. The system need not be stable.
/// @returns frames × outputs.
/// @throws InvalidInput if the system is malformed or the state's size is not its order.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> simulate(const Lds<Scalar>& system,
                                      const std::type_identity_t<Vector<Scalar>>& first_state,
                                      Index frames, const SimulateOptions& options = {}) {
  detail::Player<Scalar> player(frames, system.outputs(), options);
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

/// The signal as the model explains it (Figure 4c): each interval's mode runs, without noise, from
/// that interval's first state.
/// @returns frames × outputs.
/// @throws InvalidInput if the model is malformed.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> reconstruct(const HybridLds<Scalar>& model) {
  detail::validate(model);
  detail::Player<Scalar> player(model.intervals.back().end, model.modes[0].outputs(), {.noise = 0});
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
  detail::Player<Scalar> player(frames, model.modes[0].outputs(), options);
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

}  // namespace dynsurf
