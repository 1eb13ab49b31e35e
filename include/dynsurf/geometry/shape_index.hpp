#pragma once
/// @file
/// The shape index and curvedness of Koenderink and van Doorn (1992), and the names of shapes.

#include <dynsurf/geometry/detail/vec3.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace dynsurf {
namespace detail {

/// (2/π)·atan(x) for |x| ≤ 1, exact at ±1.
template <Lane L>
[[nodiscard]] L quarter_turns(const L& x) {
  if constexpr (std::same_as<LaneScalar<L>, double>) {
    return splat<L>(2 / std::numbers::pi) * simd::atan2(x, L(1));
  } else {
    // A minimax fit, as good as float holds, and several times as fast as the general function.
    constexpr std::array terms{0.00253069717, -0.0112120143, 0.0241402103, -0.0370746306,
                               0.0514078377,  -0.0755642008, 0.136619327};
    const L square = x * x;
    L sum(0);
    for (const double term : terms) sum = sum * square + splat<L>(term);
    return x * (splat<L>(0.5) + (L(1) - square) * sum);
  }
}

}  // namespace detail

/// σ = (2/π)·atan2(κ₁ + κ₂, |κ₁ − κ₂|), from -1 for a cup through 0 for a saddle to 1 for a cap.
///
/// This is Eq. 2 of Tung and Matsuyama (2013), with convex counted as positive. It does not change
/// with the surface's size. NaN if both curvatures are 0.
template <Lane L>
[[nodiscard]] L shape_index(const L& k1, const L& k2) {
  using detail::splat;
  const L sum = k1 + k2;
  const L along = simd::abs(sum);
  const L across = simd::abs(k1 - k2);
  // The angle from the diagonal is within ±π/4: its tangent needs no special cases.
  const L diagonal = splat<L>(0.5) + detail::quarter_turns((along - across) / (along + across));
  return simd::copysign(diagonal, sum);
}

/// √((κ₁² + κ₂²) / 2): how strongly the surface is curved. A sphere's is 1 / radius.
template <Lane L>
[[nodiscard]] L curvedness(const L& k1, const L& k2) {
  return simd::sqrt(detail::splat<L>(0.5) * (k1 * k1 + k2 * k2));
}

/// One number that describes the curvature at a vertex.
enum class CurvatureChannel : std::uint8_t {
  shape_index,  ///< From -1, a cup, to 1, a cap. NaN where the surface is flat.
  curvedness,   ///< √((κ₁² + κ₂²) / 2), in 1 / length.
  mean,         ///< (κ₁ + κ₂) / 2, in 1 / length.
  gaussian,     ///< κ₁κ₂, in 1 / length².
  k1,           ///< The larger principal curvature, in 1 / length.
  k2,           ///< The smaller principal curvature, in 1 / length.
};

/// Nine ranges of the shape index, centred on -1, -3/4, ..., 1.
enum class ShapeCategory : std::uint8_t {
  cup,           ///< The inside of a sphere.
  trough,        ///< Concave, more so one way.
  rut,           ///< The inside of a cylinder.
  saddle_rut,    ///< A saddle that is mostly concave.
  saddle,        ///< Equal and opposite curvatures.
  saddle_ridge,  ///< A saddle that is mostly convex.
  ridge,         ///< A cylinder.
  dome,          ///< Convex, more so one way.
  cap,           ///< A sphere.
  undefined,     ///< The shape index is NaN.
};

/// The category that a shape `index` falls in.
[[nodiscard]] inline ShapeCategory shape_category(double index) {
  if (std::isnan(index)) return ShapeCategory::undefined;
  return static_cast<ShapeCategory>(4 + std::lround(4 * std::clamp(index, -1.0, 1.0)));
}

/// The category in words, such as "saddle ridge".
[[nodiscard]] constexpr std::string_view name_of(ShapeCategory category) {
  constexpr std::array<std::string_view, 10> names{"cup",    "trough",       "rut",   "saddle rut",
                                                   "saddle", "saddle ridge", "ridge", "dome",
                                                   "cap",    "undefined"};
  return names[static_cast<std::size_t>(category)];
}

}  // namespace dynsurf
