#pragma once
/// @file
/// Bringing a fitted transition's poles inside a circle.

#include <dynsurf/dynamics/detail/schur.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace dynsurf::detail {

/// Whether one of the first `squarings` squares of `a` / `radius` has a norm below 1, which proves
/// that every pole is inside `radius`.
inline bool surely_inside(Workspace& work, const Panel& a, double radius, int squarings) {
  Panel power = work.copy(a);
  power.scale(1 / radius);
  Panel next = work.blank(a.rows, a.cols);
  for (int k = 0; k < squarings; ++k) {
    multiply(next, power, power);
    std::swap(next, power);
    const double size = squared_norm(power);
    if (size < 1) return true;
    if (size > 1e16) break;
  }
  return false;
}

/// Moves the eigenvalues of the 2 × 2 block at `i` that lie beyond `radius` onto it.
inline void clip_pair(const Panel& t, Index i, double radius) {
  const PolePair poles(t, i);
  if (poles.radius() <= radius) return;
  double slope = radius / poles.radius();
  double centre = slope * poles.centre;
  if (poles.discriminant > 0) {
    const double half_gap = std::sqrt(poles.discriminant);
    const double high = std::clamp(poles.centre + half_gap, -radius, radius);
    const double low = std::clamp(poles.centre - half_gap, -radius, radius);
    slope = (high - low) / (2 * half_gap);
    centre = (high + low) / 2;
  }
  for (const Index k : {i, i + 1}) t(k, k) = (t(k, k) - poles.centre) * slope + centre;
  t(i, i + 1) *= slope;
  t(i + 1, i) *= slope;
}

/// Moves the poles of `a` that lie beyond `radius` onto it, leaves the others where they are, and
/// rounds `a` to `Scalar`. Returns whether a pole had to move.
template <Real Scalar>
bool stabilise(Workspace& work, const Panel& a, double radius) {
  const auto round = [&a] {
    for (Index i = 0; i < a.stride * a.cols; ++i) a.data[i] = static_cast<Scalar>(a.data[i]);
  };
  round();
  if (surely_inside(work, a, radius, 8)) return false;

  const Schur schur(work, work.copy(a));
  bool moved = schur.spectral_radius() > radius;
  if (moved) {
    for (Index i = 0; i < a.rows; ++i) {
      if (schur.pair_at(i)) {
        clip_pair(schur.t, i++, radius);
      } else {
        schur.t(i, i) = std::clamp(schur.t(i, i), -radius, radius);
      }
    }
    multiply(a, product(work, schur.z, schur.t), schur.z.transposed());
    round();
  }
  // Rounding scatters repeated poles, perhaps across the unit circle.
  while (!surely_inside(work, a, (1 + radius) / 2, 40)) {
    constexpr double shrinkage = 0.99;  // Of the poles, in each trial.
    a.scale(shrinkage);
    round();
    moved = true;
  }
  return moved;
}

}  // namespace dynsurf::detail
