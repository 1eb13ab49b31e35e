#pragma once
/// @file
/// A pinhole camera.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <Eigen/Geometry>

#include <cmath>

namespace dynsurf {

/// The most pixels along a side of an image.
inline constexpr Index max_image_side = 32768;

/// Takes a point X to the pixel (u / w, v / w), where (u, v, w) = P (X, 1).
///
/// Columns run right and rows down, from 0, with pixel centres at whole numbers. The camera sees
/// the points with w > 0.
struct Camera {
  Eigen::Matrix<double, 3, 4> projection = Eigen::Matrix<double, 3, 4>::Identity();  ///< P.
  Index width = 0;                                                                   ///< In pixels.
  Index height = 0;                                                                  ///< In pixels.

  /// (u, v, w) for `point`.
  template <class = void>
  [[nodiscard]] Eigen::Vector3d project(const Eigen::Vector3d& point) const {
    return projection.leftCols<3>() * point + projection.col(3);
  }

  /// This camera with the sign of P, which calibration leaves open, chosen to see `point`.
  template <class = void>
  [[nodiscard]] Camera facing(const Eigen::Vector3d& point) const {
    return {project(point).z() < 0 ? (-projection).eval() : projection, width, height};
  }
};

/// A camera at `eye` that looks at `target`, with a vertical field of view in radians.
/// @throws InvalidInput if the line of sight is zero or along `up`.
template <class = void>
[[nodiscard]] Camera look_at(const Eigen::Vector3d& eye, const Eigen::Vector3d& target,
                             const Eigen::Vector3d& up, double field_of_view, Index width,
                             Index height) {
  const Eigen::Vector3d forward = (target - eye).normalized();
  const Eigen::Vector3d right = forward.cross(up).normalized();
  require(right.norm() > 0.5, "a camera's line of sight is zero or parallel to its up");
  const Eigen::Vector2d size(static_cast<double>(width), static_cast<double>(height));
  const double focal = size.y() / 2 / std::tan(field_of_view / 2);
  Camera camera{.width = width, .height = height};
  auto matrix = camera.projection.leftCols<3>();
  matrix.row(0) = focal * right + (size.x() - 1) / 2 * forward;
  matrix.row(1) = focal * forward.cross(right) + (size.y() - 1) / 2 * forward;
  matrix.row(2) = forward;
  camera.projection.col(3) = -matrix * eye;
  return camera;
}

}  // namespace dynsurf
