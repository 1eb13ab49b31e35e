#pragma once
/// @file
/// The Kalman filter and smoother, the likelihood of a signal, and forecasts.
///
/// A signal is frames × outputs, with NaN for a missing value. The work and the results are in
/// double. Every call throws `InvalidInput` if the system is malformed, the signal or the options
/// do not fit it, or a value is infinite.

#include <dynsurf/dynamics/detail/kalman_run.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// What is known beside the signal.
struct KalmanOptions {
  Matrix<double> inputs{};  ///< frames × k, for a system with inputs.
  /// Of the state in frame 0, before that frame is seen. Empty for where the system settles, or for
  /// zero if it is unstable.
  Vector<double> first_mean{};
  /// Likewise. For an unstable system, empty stands for a million times its largest noise.
  Matrix<double> first_covariance{};
};

/// An n × n covariance for each frame. Once they have settled, frames share one, as copies of this
/// do.
class Covariances {
 public:
  /// None.
  Covariances() = default;
  /// As the filter made them.
  explicit Covariances(detail::PanelSeries series)
      : series_(std::make_shared<const detail::PanelSeries>(std::move(series))) {}

  /// The frames.
  [[nodiscard]] Index size() const { return series_ ? std::ssize(series_->of_frame) : 0; }

  /// That of frame `t`, valid while this or a copy lives.
  [[nodiscard]] Eigen::Map<const Matrix<double>, 0, Eigen::OuterStride<>> operator[](
      Index t) const {
    const detail::Panel& panel = (*series_)[t];
    return {panel.data, panel.rows, panel.cols, Eigen::OuterStride<>(panel.stride)};
  }

 private:
  std::shared_ptr<const detail::PanelSeries> series_;
};

/// The states behind a signal.
struct StateEstimate {
  Matrix<double> states;    ///< frames × n: their means.
  Covariances covariances;  ///< About those.
  /// frames × outputs: how far each value is from what all earlier ones predicted, in deviations.
  /// Under the right system they are independent and standard normal. NaN where the signal is.
  Matrix<double> innovations;
  double log_likelihood = 0;  ///< Of the values that are not missing.
};

/// What a system expects of its outputs.
struct Prediction {
  Matrix<double> mean;      ///< frames × outputs.
  Matrix<double> variance;  ///< frames × outputs, the measurement noise included.
};

/// `kalman_filter` of each signal, on all threads. Signals of one length and without gaps share
/// their covariances, and take a SIMD lane each.
template <Real Scalar, Signals Range>
[[nodiscard]] std::vector<StateEstimate> kalman_filter_all(const Lds<Scalar>& system,
                                                           const Range& signals,
                                                           const KalmanOptions& options = {}) {
  return detail::run_kalman<StateEstimate>(system.template cast<double>(),
                                           detail::SignalSource(signals), options, false);
}

/// `kalman_smoother` of each signal, likewise.
template <Real Scalar, Signals Range>
[[nodiscard]] std::vector<StateEstimate> kalman_smoother_all(const Lds<Scalar>& system,
                                                             const Range& signals,
                                                             const KalmanOptions& options = {}) {
  return detail::run_kalman<StateEstimate>(system.template cast<double>(),
                                           detail::SignalSource(signals), options, true);
}

/// Each frame's state, given the signal up to and including that frame.
template <Real Scalar, Signal Source>
[[nodiscard]] StateEstimate kalman_filter(const Lds<Scalar>& system, const Source& signal,
                                          const KalmanOptions& options = {}) {
  return std::move(kalman_filter_all(system, std::span(&signal, 1), options)[0]);
}

/// Each frame's state, given the whole signal.
template <Real Scalar, Signal Source>
[[nodiscard]] StateEstimate kalman_smoother(const Lds<Scalar>& system, const Source& signal,
                                            const KalmanOptions& options = {}) {
  return std::move(kalman_smoother_all(system, std::span(&signal, 1), options)[0]);
}

/// The logarithm of the signal's density. An output that the system fixes exactly does not count.
template <Real Scalar, Signal Source>
[[nodiscard]] double log_likelihood(const Lds<Scalar>& system, const Source& signal,
                                    const KalmanOptions& options = {}) {
  return kalman_filter(system, signal, options).log_likelihood;
}

/// The outputs in every frame, given the whole signal: it denoises, and fills the gaps.
template <Real Scalar, Signal Source>
[[nodiscard]] Prediction smooth_outputs(const Lds<Scalar>& system, const Source& signal,
                                        const KalmanOptions& options = {}) {
  return detail::predict_outputs<Prediction>(
      system.template cast<double>(), kalman_smoother(system, signal, options), options.inputs, 0);
}

/// The `horizon` frames that follow `signal`. The trend counts from the signal's frame 0, and any
/// inputs must cover the horizon too. The variances take the system for exact.
template <Real Scalar, Signal Source>
[[nodiscard]] Prediction forecast(const Lds<Scalar>& system, const Source& signal, Index horizon,
                                  const KalmanOptions& options = {}) {
  require(horizon >= 0, "the horizon is ", horizon, " but must be at least 0");
  Matrix<double> extended = Matrix<double>::Constant(signal.rows() + horizon, signal.cols(),
                                                     std::numeric_limits<double>::quiet_NaN());
  extended.topRows(signal.rows()) = signal.template cast<double>();
  return detail::predict_outputs<Prediction>(system.template cast<double>(),
                                             kalman_filter(system, extended, options),
                                             options.inputs, signal.rows());
}

}  // namespace dynsurf
