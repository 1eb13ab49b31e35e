#pragma once
/// @file
/// Joins a mesh that is split at texture seams or stored as separate triangles.

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/traits.hpp>

#include <bit>
#include <cstdint>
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
  points.require_finite();
  Welded<Scalar> result;
  result.welded_of.resize(points.size());
  // Open addressing, at most half full.
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(points.size()))) + 1;
  std::vector<int> table(std::size_t{1} << bits, -1);
  for (int v = 0; v < points.size(); ++v) {
    std::uint64_t hash = 0;
    for (const double x : points[v]) {
      hash ^= x == 0 ? 0 : std::bit_cast<std::uint64_t>(x);  // -0 is 0
      hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15;
    }
    std::size_t slot = hash >> (64 - bits);
    while (table[slot] >= 0 && points[table[slot]] != points[v]) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] < 0) {
      table[slot] = v;
      result.welded_of[v] = static_cast<int>(result.original_of.size());
      result.original_of.push_back(v);
    }
    result.welded_of[v] = result.welded_of[table[slot]];
  }

  result.mesh.vertices.resize(std::ssize(result.original_of), 3);
  for (Index v = 0; v < result.mesh.vertices.rows(); ++v) {
    result.mesh.vertices.row(v) = points[result.original_of[v]];
  }
  for (Index i = 0; i < faces.size(); ++i) faces.data()[i] = result.welded_of[faces.data()[i]];
  result.mesh.faces = std::move(faces);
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
