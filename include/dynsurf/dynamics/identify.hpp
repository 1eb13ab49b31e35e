#pragma once
/// @file
/// Fitting a single LDS to a signal, or to many at once.

#include <dynsurf/dynamics/fit_hybrid.hpp>

#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// How `identify` works.
struct IdentifyOptions {
  Index order = 6;  ///< n, up to 256. Lowered to the outputs, half the frames and the rank.
  /// Lower n to the outputs only, padding with idle states, so that all systems share one order.
  bool keep_order = false;
  double max_radius = 0.99;   ///< Poles beyond this, which is below 1, are moved onto it.
  double gain_floor = 1e-12;  ///< The least gain, in the signal's units.
  FitMethod method = FitMethod::principal_components;  ///< How the system is fitted.
};

/// A fitted system, and what had to be done to get it.
template <Real Scalar = double>
struct Identified {
  Lds<Scalar> system;          ///< Stable and observable.
  Vector<Scalar> first_state;  ///< The state in frame 0.
  bool stabilised = false;     ///< A pole had to be moved inside the radius cap.
  bool order_lowered = false;  ///< The signal could not carry the order asked for.
};

/// `identify` of each signal, on all threads and with a signal in each SIMD lane.
template <Signals Range>
[[nodiscard]] std::vector<Identified<SignalScalar<Range>>> identify_all(
    const Range& signals, const IdentifyOptions& options = {}) {
  const HybridOptions one_mode{.modes = 1,
                               .order = options.order,
                               .keep_order = options.keep_order,
                               .max_radius = options.max_radius,
                               .gain_floor = options.gain_floor,
                               .method = options.method};
  std::vector<Identified<SignalScalar<Range>>> fits;
  fits.reserve(std::ranges::size(signals));
  for (auto& model : fit_hybrid_all(signals, one_mode)) {
    fits.push_back(
        {std::move(model.modes[0]), model.first_states, model.stabilised, model.order_lowered});
  }
  return fits;
}

/// Fits a stable system: C from the principal components, then A, g and Q by least squares
/// (Doretto, Chiuso, Wu and Soatto 2003). A constant signal gives A = 0 with gains at the floor.
///
/// With more outputs than frames, as in video, no outputs × outputs matrix is formed.
/// `signal` is frames × outputs.
/// @throws InvalidInput if there are fewer than 2 frames, a value is not finite, or an option is
/// out of range.
template <Signal Source>
[[nodiscard]] Identified<typename Source::Scalar> identify(const Source& signal,
                                                           const IdentifyOptions& options = {}) {
  return std::move(identify_all(std::span(&signal, 1), options)[0]);
}

}  // namespace dynsurf
