#pragma once
/// @file
/// Between autocovariances, autoregressive coefficients and the cepstrum.

#include <dynsurf/core/lanes.hpp>

#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// Writes √n·cₙ for n = 1 to P of the system with the autocovariances `r`, by Levinson's recursion,
/// and returns the variance of its innovations.
template <std::size_t P, Lane L>
EIGEN_ALWAYS_INLINE L cepstrum_of(const std::array<L, P + 1>& r, std::array<L, P>& cepstrum) {
  using Scalar = LaneScalar<L>;
  std::array<L, P> a;
  L innovation = r[0];
#pragma GCC unroll 8
  for (std::size_t n = 0; n < P; ++n) {
    L unexplained = r[n + 1];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < n; ++i) unexplained -= a[i] * r[n - i];
    const L reflection = unexplained / innovation;
#pragma GCC unroll 4
    for (std::size_t i = 0; 2 * i < n; ++i) {
      const L early = a[i];
      const L late = a[n - 1 - i];
      a[i] = early - reflection * late;
      a[n - 1 - i] = late - reflection * early;
    }
    a[n] = reflection;
    innovation -= reflection * unexplained;
  }
#pragma GCC unroll 8
  for (std::size_t n = 0; n < P; ++n) {  // n·cₙ.
    cepstrum[n] = a[n] * static_cast<Scalar>(n + 1);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < n; ++i) cepstrum[n] += cepstrum[i] * a[n - 1 - i];
  }
#pragma GCC unroll 8
  for (std::size_t n = 1; n < P; ++n) cepstrum[n] *= 1 / std::sqrt(static_cast<Scalar>(n + 1));
  return innovation;
}

/// The coefficients of y(t) = Σ aₙ y(t − n), from √n·cₙ.
[[nodiscard]] inline std::vector<double> coefficients_of(std::span<const float> cepstrum) {
  const auto scaled = [&](std::size_t n) {
    return cepstrum[n] * std::sqrt(static_cast<double>(n + 1));
  };
  std::vector<double> a(cepstrum.size());
  for (std::size_t n = 0; n < a.size(); ++n) {
    a[n] = scaled(n);
    for (std::size_t i = 0; i < n; ++i) a[n] -= scaled(i) * a[n - 1 - i];
    a[n] /= static_cast<double>(n + 1);
  }
  return a;
}

/// The variance of a stable system's output over that of its innovations, by the recursion undone.
[[nodiscard]] inline double prediction_gain(std::vector<double> a) {
  double gain = 1;
  while (!a.empty()) {
    const std::vector<double> higher = a;
    const double left = 1 - higher.back() * higher.back();
    a.pop_back();
    for (std::size_t i = 0; i < a.size(); ++i)
      a[i] = (higher[i] + higher.back() * higher[a.size() - 1 - i]) / left;
    gain /= left;
  }
  return gain;
}

}  // namespace dynsurf::detail
