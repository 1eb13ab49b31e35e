#pragma once
/// @file
/// Sums over the faces of a mesh.

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/topology.hpp>

#include <Eigen/Geometry>

#include <cmath>
#include <numbers>

namespace dynsurf::detail {

/// Positions in double, checked against their topology.
template <VertexMatrix V>
[[nodiscard]] VertexView<double> checked_points(const V& vertices, const Topology& topology) {
  VertexView<double> points(vertices);
  require_vertex_count(points.size(), topology.vertex_count());
  points.require_finite();
  return points;
}

/// The normal of face `f` times its area.
template <class = void>
[[nodiscard]] inline Eigen::Vector3d area_vector(const VertexView<double>& points,
                                                 const Faces& faces, Index f) {
  const Eigen::Vector3d origin = points[faces(f, 0)];
  return (points[faces(f, 1)] - origin).cross(points[faces(f, 2)] - origin) / 2;
}

template <class = void>
[[nodiscard]] Vector<double> vertex_areas(const VertexView<double>& points, const Faces& faces) {
  Vector<double> areas = Vector<double>::Zero(points.size());
  for (Index f = 0; f < faces.rows(); ++f) {
    const double share = area_vector(points, faces, f).norm() / 3;
    for (Index corner = 0; corner < 3; ++corner) areas[faces(f, corner)] += share;
  }
  return areas;
}

/// The centre of mass of the surface.
template <class = void>
[[nodiscard]] Eigen::Vector3d centroid(const VertexView<double>& points,
                                       const Vector<double>& areas) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (Index v = 0; v < points.size(); ++v) sum += areas[v] * points[v];
  return sum / areas.sum();
}

/// Which way a surface faces, in four numbers that change sign with its winding: its mean normal,
/// and the volume between it and its centroid. A plane has length 1, and so has a sphere.
template <class = void>
[[nodiscard]] Eigen::Vector4d facing(const VertexView<double>& points, const Faces& faces) {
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

}  // namespace dynsurf::detail

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template Vector<double> detail::vertex_areas(const VertexView<double>&, const Faces&);
extern template Eigen::Vector4d detail::facing(const VertexView<double>&, const Faces&);
}  // namespace dynsurf
/// @endcond
#endif
