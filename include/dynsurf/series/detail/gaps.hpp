#pragma once
/// @file
/// Fills the gaps of a series from their neighbours.

#include <dynsurf/core/types.hpp>

#include <cmath>
#include <span>

namespace dynsurf::detail {

/// Replaces each run of values that are not finite by the line between its neighbours. A series
/// without any other becomes 0.
template <Real Scalar>
void bridge_gaps(std::span<Scalar> series) {
  const Index frames = std::ssize(series);
  for (Index before = -1, t = 0; t <= frames; ++t) {
    if (t < frames && !std::isfinite(series[t])) continue;
    if (t > before + 1) {
      const Scalar to = t < frames ? series[t] : (before < 0 ? 0 : series[before]);
      const Scalar from = before < 0 ? to : series[before];
      for (Index gap = before + 1; gap < t; ++gap) {
        series[gap] = std::lerp(
            from, to, static_cast<Scalar>(gap - before) / static_cast<Scalar>(t - before));
      }
    }
    before = t;
  }
}

/// `signal` with the gaps of each output bridged.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> bridged(Matrix<Scalar> signal) {
  for (Index k = 0; k < signal.cols(); ++k) {
    bridge_gaps<Scalar>({&signal(0, k), static_cast<std::size_t>(signal.rows())});
  }
  return signal;
}

}  // namespace dynsurf::detail
