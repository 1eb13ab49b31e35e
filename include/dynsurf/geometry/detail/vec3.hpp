#pragma once
/// @file
/// Small steps of the kernels, on scalars and SIMD lanes alike.

#include <dynsurf/geometry/frame_block.hpp>

#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// `value` in every lane.
template <Lane L>
[[nodiscard]] L splat(double value) {
  return L(static_cast<LaneScalar<L>>(value));
}

template <Lane L>
[[nodiscard]] L undefined() {
  return splat<L>(std::numeric_limits<double>::quiet_NaN());
}

/// NaN where `x` is not finite, and else 0. Added to one side, it makes a comparison fail there.
template <Lane L>
[[nodiscard]] L nan_of(const L& x) {
  return L(0) * x;
}

/// The rounding error of `L`'s scalar, relative to 1.
template <Lane L>
inline constexpr double epsilon = std::numeric_limits<LaneScalar<L>>::epsilon();

/// Two unit vectors that make a right-handed frame with the unit vector `n` (Duff et al. 2017).
template <Lane L>
[[nodiscard]] inline std::pair<Vec3<L>, Vec3<L>> tangents(const Vec3<L>& n) {
  const L sign = simd::copysign(L(1), n.z);
  const L a = L(-1) / (sign + n.z);
  const L b = n.x * n.y * a;
  return {{L(1) + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}};
}

/// One frame in the layout of the kernels.
template <Real Scalar>
[[nodiscard]] std::vector<Vec3<Scalar>> single_frame(const VertexView<Scalar>& points) {
  std::vector<Vec3<Scalar>> positions(points.size());
  for (Index v = 0; v < points.size(); ++v) {
    positions[v] = {points(v, 0), points(v, 1), points(v, 2)};
  }
  return positions;
}

template <Real Scalar>
[[nodiscard]] Eigen::Matrix<Scalar, 1, 3> as_row(const Vec3<Scalar>& a) {
  return {a.x, a.y, a.z};
}

}  // namespace dynsurf::detail
