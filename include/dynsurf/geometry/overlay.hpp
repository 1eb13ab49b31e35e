#pragma once
/// @file
/// Lays a tracked template over the raw frame that it was fitted to.

#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/geometry/transfer.hpp>
#include <dynsurf/mesh/seams.hpp>

#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf {

/// What it takes to measure on a raw frame and `transfer` the values to the template.
struct Overlay {
  Topology topology;         ///< The raw frame's: seams closed, and wound as the template is.
  std::vector<int> nearest;  ///< For each vertex of the template, one of the frame's, or -1.
};

/// Matches each of the template's `vertices` to the nearest vertex of the `raw` frame that faces
/// its way, within a twentieth of the square root of the area or two of the frame's edges.
/// @throws InvalidInput if either mesh is not finite or does not match its faces.
template <VertexMatrix V, TriangleMesh M>
[[nodiscard]] Overlay overlay(const V& vertices, const Seamless& seamless, const M& raw) {
  const auto& points = vertices_of(raw);
  const Topology& own = seamless.topology;
  Overlay result{close_seams(points, faces_of(raw)).topology, {}};
  Topology& topology = result.topology;
  const auto measured = detail::checked_points(points, topology);
  if (detail::facing(measured, topology.faces())
          .dot(detail::facing(detail::checked_points(vertices, own), own.faces())) < 0) {
    topology = topology.reversed();
  }

  const double size = std::sqrt(detail::vertex_areas(measured, topology.faces()).sum());
  constexpr double reach = 0.05;  // Of the size: 7 cm on a person, less than a limb is thick.
  constexpr double edge_per_root_area = 1.5;  // About that of an equilateral face.
  const double edge =
      edge_per_root_area * size / std::sqrt(static_cast<double>(topology.faces().rows() + 1));
  result.nearest = nearest_points(vertices, vertex_normals(vertices, own), points,
                                  vertex_normals(points, topology),
                                  {.max_distance = std::max(reach * size, 2 * edge)})
                       .nearest;
  for (std::size_t v = 0; v < result.nearest.size(); ++v) {
    result.nearest[v] = result.nearest[seamless.welded_to[v]];
  }
  return result;
}

}  // namespace dynsurf
