#pragma once
/// @file
/// A mesh seen as its edges, each with the triangles on either side.

#include <dynsurf/mesh/topology.hpp>

#include <Eigen/Geometry>

#include <vector>

namespace dynsurf::cli {

/// A position or a direction, in metres.
using Point = Eigen::Vector3f;

/// The edge `from` → `to`, in the triangles (from, to, left) and (to, from, right).
struct Hinge {
  int from;
  int to;
  int left;
  int right;  ///< -1 on the boundary.
  int left_face;
  int right_face;  ///< -1 on the boundary.
};

/// The topology of `faces`, over the vertices up to the last that they use.
inline Topology topology_of(const Faces& faces) {
  return {faces, faces.rows() == 0 ? 0 : faces.maxCoeff() + 1};
}

/// Every edge of a consistently wound mesh, once.
inline std::vector<Hinge> find_hinges(const Faces& faces) {
  const Topology topology = topology_of(faces);
  std::vector<Hinge> hinges;
  for (int h = 0; h < topology.faces().size(); ++h) {
    const int twin = topology.twin(h);
    const bool open = twin == Topology::no_twin;
    if (!open && twin < h) continue;
    hinges.push_back({topology.tail(h), topology.head(h), topology.apex(h),
                      open ? -1 : topology.apex(twin), h / 3, open ? -1 : twin / 3});
  }
  return hinges;
}

/// `values` (a row per vertex), each row moved `share` of the way to the mean of its neighbours.
template <class Values>
Values diffuse(const Values& values, const IndexLists& neighbours, float share) {
  Values result = (1 - share) * values;
  for (Index v = 0; v < values.rows(); ++v) {
    const float weight = share / static_cast<float>(neighbours[v].size());
    for (const int other : neighbours[v]) result.row(v) += weight * values.row(other);
  }
  return result;
}

/// The normal of the triangle (a, b, c), as long as its area.
inline Point area_vector(const Vertices<float>& vertices, int a, int b, int c) {
  const Point corner = vertices.row(a);
  return (Point(vertices.row(b)) - corner).cross(Point(vertices.row(c)) - corner) / 2;
}

/// The normal at each vertex, of length 1.
inline Vertices<float> unit_normals(const Vertices<float>& vertices, const Faces& faces) {
  Vertices<float> normals = Vertices<float>::Zero(vertices.rows(), 3);
  for (const auto face : faces.rowwise()) {
    const Point normal = area_vector(vertices, face[0], face[1], face[2]);
    for (const int v : face) normals.row(v) += normal;
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

/// The cotangent of the angle at `corner` in its triangle with `a` and `b`.
inline float cotangent(const Vertices<float>& vertices, int corner, int a, int b) {
  return (vertices.row(a) - vertices.row(corner)).dot(vertices.row(b) - vertices.row(corner)) /
         (2 * area_vector(vertices, corner, a, b).norm());
}

}  // namespace dynsurf::cli
