#pragma once
/// @file
/// The Martin distance between linear dynamical systems (Martin 2000; De Cock and De Moor 2002).

#include <dynsurf/dynamics/subspace_angles.hpp>

namespace dynsurf {

/// `martin_distance` with the hooks that make `pairwise` and codebooks fast.
using MartinDistance = SubspaceDistance<detail::Martin>;

/// −ln ∏ cos² θᵢ over the angles between two systems' observability subspaces (Eq. 5).
///
/// This is the square of Martin's own distance. It depends on A and C alone, not on the basis of
/// the states or the scale of C. It can be infinite and does not obey the triangle inequality.
/// Unequal orders have min(n₁, n₂) angles, so a system is at 0 from a larger one that contains it.
/// @throws InvalidInput if a system is unstable or unobservable, or the outputs differ in number.
template <Real Scalar>
[[nodiscard]] Scalar martin_distance(const Lds<Scalar>& first, const Lds<Scalar>& second) {
  return MartinDistance{}(first, second);
}

}  // namespace dynsurf
