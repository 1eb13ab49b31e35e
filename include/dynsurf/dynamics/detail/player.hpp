#pragma once
/// @file
/// Running systems forward, with noise.

#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/detail/covariance.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <cmath>
#include <cstdint>
#include <utility>

namespace dynsurf::detail {

/// Writes a signal interval by interval, carrying the state along.
template <Real Scalar>
class Player {
 public:
  Matrix<Scalar> signal;

  Player(Index frames, Index outputs, double noise, std::uint64_t seed)
      : noise_(static_cast<Scalar>(noise)), random_(seed) {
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

  /// `inputs` has a row for each frame of the signal, or none for inputs of zero.
  void play(const Lds<Scalar>& system, Index begin, Index end, const Matrix<Scalar>& inputs = {}) {
    system.validate();
    require(state_.size() == system.order(), "the state has ", state_.size(),
            " entries but the system's order is ", system.order());
    require_same_outputs(signal.cols(), system.outputs());
    const Matrix<Scalar> shake =
        noise_ *
        covariance_root<Matrix<double>>(system.Q.template cast<double>()).template cast<Scalar>();
    const Vector<Scalar> blur = noise_ * system.R.cwiseSqrt();
    Vector<Scalar> next;
    Vector<Scalar> frame;
    for (Index t = begin; t < end; ++t) {
      if (!std::exchange(fresh_, false)) {
        next = system.g;
        for (Index j = 0; j < next.size(); ++j) {
          next += system.A.col(j) * state_(j) + shake.col(j) * draw();
        }
        for (Index j = 0; j < inputs.cols(); ++j) next += system.B.col(j) * inputs(t - 1, j);
        state_.swap(next);
      }
      frame = system.offset;
      for (Index j = 0; j < state_.size(); ++j) frame += system.C.col(j) * state_(j);
      for (Index j = 0; j < inputs.cols(); ++j) frame += system.D.col(j) * inputs(t, j);
      if (system.trend.size() > 0) frame += system.trend * static_cast<Scalar>(t);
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

}  // namespace dynsurf::detail
