#pragma once
/// @file
/// The angles between two systems (De Cock and De Moor 2002), and distances built on them.
///
/// Angles come from their cosines, so one near 0 is only good to the square root of the precision.

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/dynamics/detail/subspace_distance.hpp>

#include <algorithm>
#include <span>
#include <string_view>

namespace dynsurf {

/// A distance that is a function of the angles between two systems' observability subspaces, with
/// the hooks that make `pairwise` and codebooks fast.
///
/// It depends on A and C alone, not on the basis of the states or the scale of C. Unequal orders
/// have min(n₁, n₂) angles, so a system is at 0 from a larger one that contains it. Its calls throw
/// `InvalidInput` if a system is unstable or unobservable, or if the outputs differ in number.
///
/// `Measure::of` takes the rows of a matrix whose singular values are the angles' cosines.
template <class Measure>
struct SubspaceDistance {
  static constexpr std::string_view name = Measure::name;  ///< In model files.

  /// It has none.
  [[nodiscard]] Parameters parameters() const { return {}; }
  /// The inverse of `parameters`.
  [[nodiscard]] static SubspaceDistance from_parameters(const Parameters& /*none*/) { return {}; }

  /// The work that one system needs only once.
  template <Real Scalar>
  [[nodiscard]] detail::SubspaceForm<Scalar> prepare(const Lds<Scalar>& system) const {
    return detail::subspace_form<Scalar>(system);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] detail::LanePack<Scalar> pack(
      std::span<const detail::SubspaceForm<Scalar>> many) const {
    return detail::LanePack<Scalar>(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const detail::SubspaceForm<Scalar>& one, const detail::LanePack<Scalar>& many,
             std::span<Scalar> out) const {
    detail::measure_pack<Measure>(one, many, out);
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const detail::SubspaceForm<Scalar>& first,
                                  const detail::SubspaceForm<Scalar>& second) const {
    return static_cast<Scalar>(detail::measure_pair<Measure>(first, second));
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return static_cast<Scalar>(detail::measure_pair<Measure>(first, second));
  }
};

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
