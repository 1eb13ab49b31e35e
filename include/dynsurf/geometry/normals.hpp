#pragma once
/// @file
/// Vertex normals. `is_wound_inward`, which this brings, tells whether they point outward.

#include <dynsurf/geometry/detail/surface_elements.hpp>
#include <dynsurf/mesh/measures.hpp>

#include <vector>

namespace dynsurf {

/// #V × 3 unit normals, on the side from which the faces run anticlockwise.
///
/// A row is NaN where there is no normal: at an unused vertex, or among faces without area.
/// @throws InvalidInput if `vertices` do not match `topology`.
template <VertexMatrix V>
[[nodiscard]] Vertices<typename V::Scalar> vertex_normals(const V& vertices,
                                                          const Topology& topology) {
  using Scalar = typename V::Scalar;
  std::vector<detail::SurfaceElement<Scalar>> elements;
  detail::surface_elements(detail::single_frame(detail::VertexView(vertices)), topology, elements);
  Vertices<Scalar> normals(vertices.rows(), 3);
  for (Index v = 0; v < normals.rows(); ++v) normals.row(v) = detail::as_row(elements[v].normal);
  return normals;
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] Vertices<MeshScalar<M>> vertex_normals(const M& mesh) {
  return vertex_normals(vertices_of(mesh), Topology(mesh));
}

}  // namespace dynsurf
