#pragma once
/// @file
/// What a subspace fit is given: how far it looks back and ahead, and the moments over that span.

#include <dynsurf/dynamics/detail/window_moments.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

/// The sizes of a fit. Fits that agree in them can share SIMD lanes.
struct FitShape {
  Index order = 0;
  Index outputs = 0;
  Index inputs = 0;
  Index past = 0;    ///< Frames that predict.
  Index future = 0;  ///< Frames that are predicted.

  Index channels() const { return outputs + inputs; }
  Index span() const { return past + future; }
  bool operator==(const FitShape&) const = default;
};

/// The shape for a fit of up to `order`, to the stretches. A
/// `horizon` of 0 is chosen. Either is shortened to what the frames can estimate.
inline FitShape choose_shape(const std::vector<Stretch>& stretches, Index order, Index outputs,
                             Index inputs, Index horizon) {
  constexpr Index windows_per_regressor = 3;
  const Index frames = count_windows(stretches, 1);
  const auto windows = [&](Index span) { return count_windows(stretches, span); };
  // Consistency needs a horizon that grows with the logarithm of the frames. Further outputs show
  // what further frames would. The two numbers gave the least pole error on simulated systems.
  const Index usual = std::lround((4.5 + 1.1 * std::log(frames)) / std::sqrt(outputs));
  for (order = std::clamp<Index>(windows(2) / 2, 1, order);; --order) {
    const Index least = chunk_count(order, outputs);
    Index past = horizon > 0 ? horizon : std::max(usual, chunk_count(3 * order, 2 * outputs) + 1);
    past = std::max(std::min(past, frames), least);
    while (past > least && (windows(2 * past) < windows_per_regressor * past * (outputs + inputs) ||
                            2 * windows(2 * past) < frames)) {
      --past;
    }
    // One more frame ahead shows how the state moves on. Some windows must be left over the
    // regressors, or noise would be predicted exactly.
    const Index regressors = past * (outputs + inputs);
    const Index future =
        past == least && windows(2 * past + 1) > 2 * std::max(order, regressors) ? past + 1 : past;
    if (order == 1 || windows(past + future) >= std::max(2 * order, regressors + 2)) {
      return {order, outputs, inputs, past, future};
    }
  }
}

/// What is known of one signal, whose channels have variances of about 1.
struct FitProblem {
  FitShape shape;
  WindowMoments moments;
  /// outputs × outputs: how each independent measurement noise, a row, reaches the outputs. Null
  /// if each output has its own.
  const Matrix<double>* sources = nullptr;
  double max_radius = 0;
};

/// What steadies a fit to few frames. Their weight falls as the frames grow, or they leave it
/// consistent anyway. The values gave the least pole error on simulated systems.
struct Regularisation {
  static constexpr double taper = 0.4;        ///< The weight of a frame at the horizon.
  static constexpr double past_ridge = 50;    ///< Imagined frames of noise among the regressors.
  static constexpr double even_weight = 0.1;  ///< Limits the weight of an output with little noise.
  static constexpr double shift_ridge = 20;   ///< In sampling variances; see `fit_transition`.
  static constexpr double floor = 1e-12;      ///< A variance that is only rounding.
};

}  // namespace dynsurf::detail
