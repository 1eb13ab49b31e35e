#pragma once
/// @file
/// Divides a surface into small connected patches of about equal area.

#include <dynsurf/mesh/measures.hpp>

#include <boost/graph/adjacency_list.hpp>

#include <cstdint>
#include <vector>

namespace dynsurf {

/// How to divide a surface.
struct PatchOptions {
  /// Patches wanted. There are never fewer than connected pieces, nor more than used vertices.
  Index count = 450;
  /// If positive, it replaces `count`: a patch has the area of a disc of this radius.
  double radius = 0;
  /// Each seed gives another division.
  std::uint64_t seed = 0;
  /// Rounds of centring the patches and evening out their areas.
  int relaxations = 4;
};

/// What two adjacent patches share.
struct PatchBorder {
  double length = 0;  ///< In the mesh's units.
};

/// Patches as vertices and their borders as edges: `graph[edge].length`.
using PatchGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS,
                                         boost::no_property, PatchBorder>;

/// A division of a mesh's vertices. No patch is empty.
struct Patches {
  std::vector<int> patch_of;  ///< The patch of each vertex; -1 for a vertex in no face.
  IndexLists members;         ///< The vertices of each patch, ascending.
  std::vector<int> centres;   ///< The vertex from which each patch grew.
  Vector<double> areas;       ///< The area of each patch, in the mesh's units squared.
  IndexLists neighbours;      ///< The patches that touch each patch, ascending.
  PatchGraph graph;           ///< The same adjacency, with the lengths of the borders.

  /// The number of patches.
  [[nodiscard]] Index size() const { return std::ssize(centres); }
};

namespace detail {
template <class = void>
[[nodiscard]] Patches make_patches(const VertexView<double>& points, const Topology& topology,
                                   const PatchOptions& options);
}  // namespace detail

/// Divides a surface into geodesic Voronoi cells: farthest-point sampling, then relaxation.
///
/// Only the shape decides. Scaling, moving, renumbering or reversing the mesh gives the same
/// patches, unless its symmetry or rounding makes a tie.
/// @throws InvalidInput if `vertices` do not match `topology`, are not finite or span no area, or
///   an option is out of range.
template <VertexMatrix V>
[[nodiscard]] Patches make_patches(const V& vertices, const Topology& topology,
                                   const PatchOptions& options = {}) {
  return detail::make_patches(detail::checked_points(vertices, topology), topology, options);
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] Patches make_patches(const M& mesh, const PatchOptions& options = {}) {
  return make_patches(vertices_of(mesh), Topology(mesh), options);
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template Patches detail::make_patches(const VertexView<double>&, const Topology&,
                                             const PatchOptions&);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/mesh/detail/lloyd.hpp>
#endif
