#pragma once
/// @file
/// Areas, and which way a surface faces.

#include <dynsurf/mesh/detail/integrals.hpp>
#include <dynsurf/mesh/topology.hpp>

namespace dynsurf {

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
