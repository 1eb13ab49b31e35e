#pragma once
/// @file
/// Vectors in space whose coordinates may be SIMD lanes.

#include <dynsurf/core/lanes.hpp>

#include <limits>
#include <utility>

namespace dynsurf {

/// One point or direction in each lane of `L`.
template <Lane L>
struct Vec3 {
  L x;  ///< First coordinate.
  L y;  ///< Second coordinate.
  L z;  ///< Third coordinate.

  /// Sum.
  friend Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  /// Difference.
  friend Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  /// Multiple.
  friend Vec3 operator*(const L& s, const Vec3& a) { return {s * a.x, s * a.y, s * a.z}; }
  /// Adds `b`.
  Vec3& operator+=(const Vec3& b) { return *this = *this + b; }
  /// Scalar product.
  friend L dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  /// Vector product.
  friend Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

namespace detail {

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

}  // namespace detail
}  // namespace dynsurf
