#pragma once
/// @file
/// Closes texture seams and triangle soup without renumbering any vertex.

#include <dynsurf/mesh/topology.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf {

/// The connectivity of a mesh as if it had no seams.
struct Seamless {
  Topology topology;           ///< Of all copies of a vertex it uses the first.
  std::vector<int> welded_to;  ///< For each vertex, that first copy: where to read its results.
};

/// Joins the vertices on boundaries that have equal coordinates. Surfaces that merely touch stay
/// apart, and a closed mesh costs no more than its `Topology`.
/// @throws InvalidInput if a face names a missing vertex, or an open mesh is not finite.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Seamless close_seams(const V& vertices, const F& faces) {
  Seamless result{Topology(faces, vertices.rows()), std::vector<int>(vertices.rows())};
  std::iota(result.welded_to.begin(), result.welded_to.end(), 0);
  if (result.topology.defects().boundary_edges == 0) return result;

  std::vector<bool> open(vertices.rows());
  for (int h = 0; h < result.topology.faces().size(); ++h) {
    if (result.topology.twin(h) != Topology::no_twin) continue;
    open[result.topology.tail(h)] = open[result.topology.head(h)] = true;
  }
  const std::vector<int> place_of = weld(vertices, Faces()).welded_of;
  std::vector<int> first(vertices.rows(), -1);
  bool joined = false;
  for (int v = 0; v < vertices.rows(); ++v) {
    if (!open[v]) continue;
    if (first[place_of[v]] < 0) first[place_of[v]] = v;
    result.welded_to[v] = first[place_of[v]];
    joined = joined || result.welded_to[v] != v;
  }
  if (joined) {
    Faces closed = detail::checked_faces(faces, vertices.rows());
    for (Index i = 0; i < closed.size(); ++i) closed.data()[i] = result.welded_to[closed.data()[i]];
    result.topology = Topology(closed, vertices.rows());
  }
  return result;
}

}  // namespace dynsurf
