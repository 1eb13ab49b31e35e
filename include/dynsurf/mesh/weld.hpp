#pragma once
/// @file
/// Joins a mesh that is split at texture seams or stored as separate triangles.

#include <dynsurf/mesh/detail/equal_points.hpp>
#include <dynsurf/mesh/traits.hpp>

#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// A welded mesh and the way to and from the original's vertices.
template <Real Scalar>
struct Welded {
  Mesh<Scalar> mesh;             ///< Vertices in order of first appearance; every face, in order.
  std::vector<int> welded_of;    ///< For each original vertex, its number in `mesh`.
  std::vector<int> original_of;  ///< For each vertex of `mesh`, the first original one there.
};

namespace detail {

template <Real Scalar>
[[nodiscard]] Welded<Scalar> weld(const VertexView<Scalar>& points, Faces faces) {
  Welded<Scalar> result{{{}, std::move(faces)}, {}, {}};
  auto& [mesh, welded_of, original_of] = result;
  welded_of = first_copies(points);
  original_of.resize(points.size());
  mesh.vertices.resize(points.size(), 3);
  int count = 0;
  for (int v = 0; v < points.size(); ++v) {
    if (welded_of[v] < v) {
      welded_of[v] = welded_of[welded_of[v]];
      continue;
    }
    mesh.vertices.row(count) = points[v];
    original_of[count] = v;
    welded_of[v] = count++;
  }
  original_of.resize(count);
  mesh.vertices.conservativeResize(count, Eigen::NoChange);
  for (int& v : std::span(mesh.faces.data(), mesh.faces.size())) v = welded_of[v];
  return result;
}

}  // namespace detail

/// Merges the vertices that have equal coordinates, in linear time.
/// @throws InvalidInput if a coordinate is not finite or a face names a missing vertex.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Welded<typename V::Scalar> weld(const V& vertices, const F& faces) {
  return detail::weld(detail::VertexView(vertices), detail::checked_faces(faces, vertices.rows()));
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] Welded<MeshScalar<M>> weld(const M& mesh) {
  return weld(vertices_of(mesh), faces_of(mesh));
}

}  // namespace dynsurf
