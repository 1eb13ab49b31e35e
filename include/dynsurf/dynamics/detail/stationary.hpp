#pragma once
/// @file
/// Where a system settles.

#include <dynsurf/dynamics/detail/stein.hpp>
#include <dynsurf/dynamics/lds.hpp>

namespace dynsurf::detail {

/// The mean of the state, with inputs of zero: the x with x = A x + g.
/// @throws InvalidInput if the system has a bias and is unstable.
template <Real Scalar>
Panel stationary_state(Workspace& work, const Lds<Scalar>& system) {
  const Panel g = work.copy(system.g);
  if (squared_norm(g) == 0) return g;
  return solve_stein(work, work.copy(system.A), work.identity(1), g);
}

/// The mean of the outputs, without the trend.
template <Real Scalar>
Panel stationary_outputs(Workspace& work, const Lds<Scalar>& system) {
  const Panel mean = work.copy(system.offset);
  multiply(mean, work.copy(system.C), stationary_state(work, system), Into::add);
  return mean;
}

/// The covariance of the state.
/// @throws InvalidInput if the system is unstable.
template <Real Scalar>
Panel stationary_covariance(Workspace& work, const Lds<Scalar>& system) {
  const Panel a = work.copy(system.A);
  return solve_stein(work, a, a, work.copy(system.Q));
}

}  // namespace dynsurf::detail
