#pragma once
/// @file
/// Turns a subject to face a canonical way (Huang et al. 2015, supplement, section 2).

#include <dynsurf/core/error.hpp>

#include <Eigen/Geometry>

#include <optional>

namespace dynsurf {

/// The three joints of a skeleton that tell which way a subject faces.
struct Torso {
  Eigen::Vector3d centre;          ///< The joint where the bones to the shoulders start.
  Eigen::Vector3d left_shoulder;   ///< The subject's own left.
  Eigen::Vector3d right_shoulder;  ///< The subject's own right.
};

namespace detail {

template <class = void>
[[nodiscard]] Eigen::Matrix3d rotation_to_axes(const Eigen::Vector3d& x, const Eigen::Vector3d& z) {
  return (Eigen::Matrix3d() << x, z.cross(x), z).finished().transpose();
}

/// As `canonical_rotation`, but nothing if the bones are within 3° of a line.
template <class = void>
[[nodiscard]] std::optional<Eigen::Matrix3d> torso_rotation(const Torso& torso) {
  const Eigen::Vector3d left = torso.left_shoulder - torso.centre;
  const Eigen::Vector3d right = torso.right_shoulder - torso.centre;
  const Eigen::Vector3d across = left.normalized().cross(right.normalized());
  if (!(across.norm() > 0.05)) return std::nullopt;
  return rotation_to_axes(across.normalized(), (left + right).normalized());
}

}  // namespace detail

/// The rotation that takes the cross product of the two torso-to-shoulder bones to x, and their
/// sum to z.
/// @throws InvalidInput if the bones are collinear.
template <class = void>
[[nodiscard]] Eigen::Matrix3d canonical_rotation(const Torso& torso) {
  const auto rotation = detail::torso_rotation(torso);
  if (!rotation) {
    fail("the torso and the two shoulders lie on a line, so they give no direction");
  }
  return *rotation;
}

/// A rotation that takes `up` to z, for a subject without a skeleton.
/// @throws InvalidInput if `up` is zero or not finite.
template <class = void>
[[nodiscard]] Eigen::Matrix3d canonical_rotation(const Eigen::Vector3d& up) {
  require(up.allFinite() && up.norm() > 0, "the up axis must be finite and not zero");
  return detail::rotation_to_axes(up.unitOrthogonal(), up.normalized());
}

}  // namespace dynsurf
