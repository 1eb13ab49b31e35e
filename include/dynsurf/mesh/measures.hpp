#pragma once
/// @file
/// Areas, and which way a surface faces.

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/topology.hpp>

#include <Eigen/Geometry>

#include <cmath>
#include <numbers>

namespace dynsurf {
namespace detail {

/// Positions in double, checked against their topology.
template <VertexMatrix V>
[[nodiscard]] VertexView<double> checked_points(const V& vertices, const Topology& topology) {
  VertexView<double> points(vertices);
  require_vertex_count(points.size(), topology.vertex_count());
  points.require_finite();
  return points;
}

/// The normal of face `f` times its area.
[[nodiscard]] inline Eigen::Vector3d area_vector(const VertexView<double>& points,
                                                 const Faces& faces, Index f) {
  const Eigen::Vector3d origin = points[faces(f, 0)];
  return (points[faces(f, 1)] - origin).cross(points[faces(f, 2)] - origin) / 2;
}

[[nodiscard]] inline Vector<double> vertex_areas(const VertexView<double>& points,
                                                 const Faces& faces) {
  Vector<double> areas = Vector<double>::Zero(points.size());
  for (Index f = 0; f < faces.rows(); ++f) {
    const double share = area_vector(points, faces, f).norm() / 3;
    for (const int v : faces.row(f)) areas[v] += share;
  }
  return areas;
}

/// The centre of mass of the surface.
[[nodiscard]] inline Eigen::Vector3d centroid(const VertexView<double>& points,
                                              const Vector<double>& areas) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (Index v = 0; v < points.size(); ++v) sum += areas[v] * points[v];
  return sum / areas.sum();
}

/// Which way a surface faces, in four numbers that change sign with its winding: its mean normal,
/// and the volume between it and its centroid. A plane has length 1, and so has a sphere.
[[nodiscard]] inline Eigen::Vector4d facing(const VertexView<double>& points, const Faces& faces) {
  if (faces.rows() == 0) return Eigen::Vector4d::Zero();
  const Eigen::Vector3d origin = points[faces(0, 0)];
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  Eigen::Vector3d moment = Eigen::Vector3d::Zero();
  double area = 0;
  double flux = 0;
  for (Index f = 0; f < faces.rows(); ++f) {
    const Eigen::Vector3d vector = area_vector(points, faces, f);
    const Eigen::Vector3d middle =
        (points[faces(f, 0)] + points[faces(f, 1)] + points[faces(f, 2)]) / 3 - origin;
    const double size = vector.norm();
    normal += vector;
    moment += size * middle;
    area += size;
    flux += vector.dot(middle);
  }
  if (area == 0) return Eigen::Vector4d::Zero();
  const double radius = std::sqrt(area / (4 * std::numbers::pi));
  const double bulge = (flux - normal.dot(moment) / area) / radius;
  return Eigen::Vector4d(normal.x(), normal.y(), normal.z(), bulge) / area;
}

}  // namespace detail

/// A third of the area of each vertex's faces: #V values that add up to the surface's area.
/// @throws InvalidInput if `vertices` do not match `topology` or are not finite.
template <VertexMatrix V>
[[nodiscard]] Vector<double> vertex_areas(const V& vertices, const Topology& topology) {
  return detail::vertex_areas(detail::checked_points(vertices, topology), topology.faces());
}

/// Whether the faces look inward, so that `topology.reversed()` is the usual winding.
///
/// It is the sign of the volume between the surface and its centroid, which also suits open
/// surfaces such as a bowl, a tube or a scan with holes. A plane is not inward.
/// @throws InvalidInput if `vertices` do not match `topology` or are not finite.
template <VertexMatrix V>
[[nodiscard]] bool is_wound_inward(const V& vertices, const Topology& topology) {
  constexpr double rounding = 1e-5;
  return detail::facing(detail::checked_points(vertices, topology), topology.faces())[3] <
         -rounding;
}

/// The topology of `faces`, reversed if they are wound inward.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Topology outward_topology(const V& vertices, const F& faces) {
  Topology topology(faces, vertices.rows());
  if (is_wound_inward(vertices, topology)) return topology.reversed();
  return topology;
}

}  // namespace dynsurf
