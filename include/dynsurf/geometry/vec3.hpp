#pragma once
/// @file
/// Vectors in space whose coordinates may be SIMD lanes.

#include <dynsurf/core/lanes.hpp>

#include <limits>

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
  return L(static_cast<dynsurf::LaneScalar<L>>(value));
}

template <Lane L>
[[nodiscard]] L undefined() {
  return splat<L>(std::numeric_limits<double>::quiet_NaN());
}

/// The rounding error of `L`'s scalar, relative to 1.
template <Lane L>
inline constexpr double epsilon = std::numeric_limits<dynsurf::LaneScalar<L>>::epsilon();

}  // namespace detail
}  // namespace dynsurf
