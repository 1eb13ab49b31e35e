#pragma once
/// @file
/// Stein equations of any stable matrices.

#include <dynsurf/dynamics/detail/schur.hpp>
#include <dynsurf/dynamics/detail/stein_series.hpp>

#include <cmath>
#include <optional>

namespace dynsurf::detail {

/// The X with X = F X Gᵀ + W.
template <class = void>
Panel solve_stein(Workspace& work, const Panel& f, const Panel& g, const Panel& w) {
  const Panel x = work.copy(w);
  const std::optional<double> growth = sum_stein_series(work, x, f, g);
  if (growth && *growth < 1e8) return x;

  // Powers of a triangular matrix stay accurate however far it is from normal.
  const Schur left(work, work.copy(f));
  const Schur right(work, work.copy(g));
  const double left_radius = left.spectral_radius();
  const double right_radius = right.spectral_radius();
  if (left_radius * right_radius > 0) {  // With equal radii, neither factor's powers overflow.
    left.t.scale(std::sqrt(right_radius / left_radius));
    right.t.scale(std::sqrt(left_radius / right_radius));
  }
  const Panel y = product(work, product(work, work.copy(left.z.transposed()), w), right.z);
  const bool converged = sum_stein_series(work, y, left.t, right.t).has_value();
  require(converged, "the equation is unstable: its spectral radii are ", left_radius, " and ",
          right_radius, " but their product must be below 1");
  return product(work, product(work, left.z, y), right.z.transposed());
}

}  // namespace dynsurf::detail
