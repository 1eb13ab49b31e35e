#pragma once
/// @file
/// A mesh's edges as a Boost graph, and shortest paths along them.

#include <dynsurf/mesh/measures.hpp>

#include <boost/graph/adjacency_list.hpp>

#include <vector>

namespace dynsurf {

/// An edge of an `EdgeGraph`.
struct MeshEdge {
  double length = 0;  ///< In the mesh's units.
};

/// The vertices of a mesh under their own numbers, and its edges.
using EdgeGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS,
                                        boost::no_property, MeshEdge>;

namespace detail {
template <class = void>
[[nodiscard]] EdgeGraph edge_graph(const VertexView<double>& points, const Topology& topology);
}  // namespace detail

/// The graph of a mesh, for Boost.Graph's algorithms: `graph[edge].length`.
/// @throws InvalidInput if `vertices` do not match `topology` or are not finite.
template <VertexMatrix V>
[[nodiscard]] EdgeGraph edge_graph(const V& vertices, const Topology& topology) {
  return detail::edge_graph(detail::checked_points(vertices, topology), topology);
}

/// The way from every vertex to its nearest source.
struct ShortestPaths {
  std::vector<double> distances;  ///< Along edges; infinite if no source is connected.
  std::vector<int> next;          ///< The next vertex on the way; itself if there is none.
};

/// Dijkstra's search from all `sources` at once.
/// @throws InvalidInput if a source is not a vertex.
template <class = void>
[[nodiscard]] ShortestPaths shortest_paths(const EdgeGraph& graph, const std::vector<int>& sources);

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template EdgeGraph detail::edge_graph(const VertexView<double>&, const Topology&);
extern template ShortestPaths shortest_paths(const EdgeGraph&, const std::vector<int>&);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/mesh/detail/shortest_paths.hpp>
#endif
