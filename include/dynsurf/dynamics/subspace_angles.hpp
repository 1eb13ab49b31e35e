#pragma once
/// @file
/// The angles between two systems (De Cock and De Moor 2002), and distances built on them.
///
/// Angles come from their cosines, so one near 0 is only good to the square root of the precision.

#include <dynsurf/dynamics/detail/jacobi.hpp>
#include <dynsurf/dynamics/detail/subspace_distance.hpp>

#include <algorithm>
#include <string_view>

namespace dynsurf {
namespace detail {

template <Lane L>
L squared_sine(const L& squared_cosine) {
  return simd::max(L(1) - squared_cosine, L(0));
}

template <Lane L>
L angle(const L& squared_cosine) {
  return simd::atan2(simd::sqrt(squared_sine(squared_cosine)), simd::sqrt(squared_cosine));
}

template <Lane L>
L least_squared_cosine(const Rows<L>& x) {
  orthogonalise(x);
  L least(1);
  for (Index i = 0; i < x.count; ++i) least = simd::min(least, x.dot(i, i));
  return least;
}

struct Finsler {
  static constexpr std::string_view name = "finsler";

  template <Lane L>
  static L of(const Rows<L>& x) {
    return angle(least_squared_cosine(x));
  }
};

struct Gap {
  static constexpr std::string_view name = "gap";

  template <Lane L>
  static L of(const Rows<L>& x) {
    return simd::sqrt(squared_sine(least_squared_cosine(x)));
  }
};

struct Frobenius {
  static constexpr std::string_view name = "frobenius";

  template <Lane L>
  static L of(const Rows<L>& x) {
    L sum(0);  // Rotating the rows would not change it.
    for (Index i = 0; i < x.count; ++i) sum += squared_sine(x.dot(i, i));
    return simd::sqrt(sum + sum);
  }
};

struct Geodesic {
  static constexpr std::string_view name = "geodesic";

  template <Lane L>
  static L of(const Rows<L>& x) {
    orthogonalise(x);
    L sum(0);
    for (Index i = 0; i < x.count; ++i) {
      const L theta = angle(x.dot(i, i));
      sum += theta * theta;
    }
    return simd::sqrt(sum);
  }
};

}  // namespace detail

using FinslerDistance = SubspaceDistance<detail::Finsler>;      ///< The largest angle.
using GapDistance = SubspaceDistance<detail::Gap>;              ///< The largest angle's sine.
using FrobeniusDistance = SubspaceDistance<detail::Frobenius>;  ///< √(2 Σ sin² θᵢ).
using GeodesicDistance = SubspaceDistance<detail::Geodesic>;    ///< √(Σ θᵢ²).

/// The min(n₁, n₂) angles between two systems' observability subspaces, in radians, ascending.
/// @throws InvalidInput if a system is unstable or unobservable, or the outputs differ in number.
template <Real Scalar>
[[nodiscard]] Vector<Scalar> subspace_angles(const Lds<Scalar>& first, const Lds<Scalar>& second) {
  detail::Workspace work;
  const detail::Rows<double> x = detail::cross_gramian(work, first, second);
  detail::orthogonalise(x);
  Vector<Scalar> angles(x.count);
  for (Index i = 0; i < x.count; ++i) angles(i) = static_cast<Scalar>(detail::angle(x.dot(i, i)));
  std::sort(angles.begin(), angles.end());
  return angles;
}

}  // namespace dynsurf
