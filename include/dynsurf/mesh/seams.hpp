#pragma once
/// @file
/// Closes texture seams and triangle soup without renumbering any vertex.

#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// The connectivity of a mesh as if it had no seams.
struct Seamless {
  Topology topology;           ///< Of all copies of a vertex it uses the first.
  std::vector<int> welded_to;  ///< For each vertex, that first copy: where to read its results.
};

namespace detail {

template <class = void>
[[nodiscard]] Seamless join_copies(const VertexView<double>& points, Faces faces) {
  Seamless result{Topology(faces, points.size()), std::vector<int>(points.size())};
  auto& [topology, welded_to] = result;
  std::iota(welded_to.begin(), welded_to.end(), 0);
  if (topology.defects().boundary_edges == 0) return result;

  std::vector<bool> inside(points.size(), true);
  for (int h = 0; h < topology.faces().size(); ++h) {
    if (topology.twin(h) == Topology::no_twin)
      inside[topology.tail(h)] = inside[topology.head(h)] = false;
  }
  std::vector<int> first = first_copies(points, inside);
  if (first == welded_to) return result;
  welded_to = std::move(first);
  for (int& v : std::span(faces.data(), faces.size())) v = welded_to[v];
  topology = Topology(faces, points.size());
  return result;
}

}  // namespace detail

/// Joins the vertices on boundaries that have equal coordinates. Surfaces that merely touch stay
/// apart, and a closed mesh costs no more than its `Topology`.
/// @throws InvalidInput if a face names a missing vertex, or an open mesh is not finite.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Seamless close_seams(const V& vertices, const F& faces) {
  return detail::join_copies(detail::VertexView<double>(vertices),
                             detail::checked_faces(faces, vertices.rows()));
}

/// The same, reversed if the faces are wound inward.
/// @throws InvalidInput if a face names a missing vertex, or the mesh is not finite.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Seamless outward_seamless(const V& vertices, const F& faces) {
  Seamless result = close_seams(vertices, faces);
  if (is_wound_inward(vertices, result.topology)) result.topology = result.topology.reversed();
  return result;
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template Seamless detail::join_copies(const VertexView<double>&, Faces);
}  // namespace dynsurf
/// @endcond
#endif
