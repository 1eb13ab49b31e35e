#pragma once
/// @file
/// Fitting a single LDS to a signal, to several trials of one, or to each of many at once.
///
/// Every call throws `InvalidInput` if there are no 2 frames in a row, a value is infinite, an
/// output is missing throughout, the signal's variance is beyond its scalar type, or an option is
/// out of range.

#include <dynsurf/dynamics/detail/identify_calls.hpp>
#include <dynsurf/dynamics/fit_hybrid.hpp>

#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// How `identify` works.
struct IdentifyOptions {
  /// n, up to 256. It is lowered if the signal is too short for it, or has no noise and a lower
  /// order. Unset, it is chosen by BIC; principal components then take 6.
  std::optional<Index> order{};
  /// Pad with idle states up to `order`, or `max_order`, so that all systems share one order.
  bool keep_order = false;
  /// Poles beyond this, which is below 1, are moved onto it. Unset, it is 1 − 1 / frames, within
  /// 0.99 and 0.9999; for principal components, 0.99.
  std::optional<double> max_radius{};
  /// The least gain, in the signal's units. At 0, a constant output gets 10⁻¹² of the largest gain.
  double gain_floor = 0;
  FitMethod method = FitMethod::subspace;  ///< The options below are for this default.
  Index max_order = 8;                     ///< The highest order that may be chosen.
  /// Frames of the past that predict as many of the future, up to 256. At 0 it follows from the
  /// signal's size. Raise it for motions that take hundreds of frames.
  Index horizon = 0;
  /// Fit a straight line in time. Unset, one is fitted if the signal clearly has one and no inputs.
  std::optional<bool> trend{};
  bool refine = false;  ///< Go on to the greatest likelihood by EM, as is always done for gaps.
  int max_iterations = 200;  ///< Of EM.
  double tolerance = 0.02;   ///< EM stops at a gain in log-likelihood below this.
};

/// A fitted system, the evidence for its order, and what had to be done to get it.
template <Real Scalar = double>
struct Identified {
  Lds<Scalar> system;          ///< Stable and observable.
  Vector<Scalar> first_state;  ///< The state in frame 0, of the first trial.
  bool stabilised = false;     ///< A pole had to be moved inside the radius cap.
  bool order_lowered = false;  ///< The signal could not carry the order asked for.
  /// How strongly each of the leading states predicts the future, in units of the noise. The order
  /// shows as a drop to a level tail.
  Vector<double> singular_values{};
  Vector<double> bic{};  ///< If the order was chosen: of order 1, 2 and so on, less the least.
  std::vector<double> log_likelihoods{};  ///< Before EM, and after each of its iterations.
  bool converged = true;                  ///< False if EM used up `max_iterations`.
};

/// `identify` of each signal, on all threads and with a signal in each SIMD lane.
template <Signals Range>
[[nodiscard]] std::vector<Identified<SignalScalar<Range>>> identify_all(
    const Range& signals, const IdentifyOptions& options = {}) {
  return detail::identify_each<SignalScalar<Range>, Identified>(detail::SignalSource(signals),
                                                                options);
}

/// Fits a stable system to `signal`, which is frames × outputs, with NaN for a missing value.
///
/// The poles depend on neither the units nor the order of the outputs. Outputs that are constant or
/// copy others add no state. With more outputs than frames, as in video, no outputs × outputs
/// matrix is formed.
template <Signal Source>
[[nodiscard]] Identified<typename Source::Scalar> identify(const Source& signal,
                                                           const IdentifyOptions& options = {}) {
  return std::move(identify_all(std::span(&signal, 1), options)[0]);
}

/// One system for several `trials` of any lengths. In messages, their frames count on as one
/// signal.
template <Signals Range>
[[nodiscard]] Identified<SignalScalar<Range>> identify_trials(const Range& trials,
                                                              const IdentifyOptions& options = {}) {
  return detail::identify_together<SignalScalar<Range>, Identified>(detail::SignalSource(trials),
                                                                    {}, options);
}

/// The same with B and D, from each trial's known `inputs`, frames × k. They must not have been set
/// by feedback from the outputs.
template <Signals Range, Signals Inputs>
[[nodiscard]] Identified<SignalScalar<Range>> identify_trials(const Range& trials,
                                                              const Inputs& inputs,
                                                              const IdentifyOptions& options = {}) {
  return detail::identify_together<SignalScalar<Range>, Identified>(
      detail::SignalSource(trials), detail::SignalSource(inputs), options);
}

/// The same for one signal and its inputs.
template <Signal Source, Signal Inputs>
[[nodiscard]] Identified<typename Source::Scalar> identify(const Source& signal,
                                                           const Inputs& inputs,
                                                           const IdentifyOptions& options = {}) {
  return identify_trials(std::span(&signal, 1), std::span(&inputs, 1), options);
}

}  // namespace dynsurf
