#pragma once
/// @file
/// Areas, and which way a surface faces.

#include <dynsurf/mesh/topology.hpp>
#include <dynsurf/mesh/vertex_view.hpp>

#include <Eigen/Geometry>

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

[[nodiscard]] inline bool is_wound_inward(const VertexView<double>& points, const Faces& faces) {
  const Vector<double> areas = vertex_areas(points, faces);
  const Eigen::Vector3d centre = centroid(points, areas);
  double volume = 0;
  for (Index f = 0; f < faces.rows(); ++f) {
    volume += area_vector(points, faces, f).dot(points[faces(f, 0)] - centre) / 3;
  }
  const double area = areas.sum();
  return volume < -1e-6 * area * std::sqrt(area);  // A plane's rounding errors decide nothing.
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
  return detail::is_wound_inward(detail::checked_points(vertices, topology), topology.faces());
}

/// The topology of `faces`, reversed if they are wound inward.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Topology outward_topology(const V& vertices, const F& faces) {
  Topology topology(faces, vertices.rows());
  if (is_wound_inward(vertices, topology)) return topology.reversed();
  return topology;
}

}  // namespace dynsurf
