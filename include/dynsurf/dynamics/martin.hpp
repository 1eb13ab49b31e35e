#pragma once
/// @file
/// The Martin distance between linear dynamical systems (Martin 2000; De Cock and De Moor 2002).

#include <dynsurf/dynamics/detail/subspace_distance.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <limits>
#include <string_view>

namespace dynsurf {
namespace detail {

struct Martin {
  static constexpr std::string_view name = "martin";

  /// −ln det(X Xᵀ), at least 0.
  template <Lane L>
  static L of(const Rows<L>& x) {
    L volume;
    const auto run = [&](auto size) { volume = log_volume(Rows<L>{x.data, size, size, size}); };
    if (x.length != x.step || x.count != x.length || !try_fixed<L>(x.length, run))
      volume = log_volume(x);
    return simd::max(L(0) - volume, L(0));
  }

  /// By modified Gram-Schmidt, which needs no pivoting.
  template <Lane L>
  EIGEN_ALWAYS_INLINE static L log_volume(const Rows<L> x) {
    LogProduct<L> volume;
#pragma GCC unroll 6
    for (Index i = 0; i < x.count; ++i) {
      const L square = x.dot(i, i);
      volume.times(square);
      const L inverse = L(1) / simd::max(square, L(std::numeric_limits<LaneScalar<L>>::min()));
#pragma GCC unroll 6
      for (Index j = i + 1; j < x.count; ++j) {
        const L overlap = x.dot(i, j) * inverse;
#pragma GCC unroll 8
        for (Index k = 0; k < x.length; ++k) x[j][k] -= overlap * x[i][k];
      }
    }
    return volume.log();
  }
};

}  // namespace detail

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
