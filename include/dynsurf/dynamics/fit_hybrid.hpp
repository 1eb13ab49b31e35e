#pragma once
/// @file
/// Fitting a hybrid LDS to a signal, or to many at once.

#include <dynsurf/dynamics/detail/component_fit.hpp>
#include <dynsurf/dynamics/detail/subspace_hybrid.hpp>
#include <dynsurf/dynamics/hybrid_lds.hpp>

#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// `fit_hybrid` of each signal, on all threads and with a signal in each SIMD lane.
template <Signals Range>
[[nodiscard]] std::vector<HybridLds<SignalScalar<Range>>> fit_hybrid_all(
    const Range& signals, const HybridOptions& options = {}) {
  using Scalar = SignalScalar<Range>;
  const detail::SignalSource source(signals);
  return options.method == FitMethod::subspace ? detail::fit_by_subspace<Scalar>(source, options)
                                               : detail::fit_by_components<Scalar>(source, options);
}

/// Fits stable systems that share C, and the intervals in which each drives `signal` (Eq. 3).
///
/// Short segments are merged bottom-up into modes, which
/// segmental EM then refines. Nothing is random, and the time is linear in the frames.
/// `signal` is frames × outputs.
/// @throws InvalidInput if there are fewer than 2 frames, a value is not finite, or an option is
/// out of range.
template <Signal Source>
[[nodiscard]] HybridLds<typename Source::Scalar> fit_hybrid(const Source& signal,
                                                            const HybridOptions& options = {}) {
  return std::move(fit_hybrid_all(std::span(&signal, 1), options)[0]);
}

}  // namespace dynsurf
