#pragma once
/// @file
/// A mesh's edges as a Boost graph, and shortest paths along them.

#include <dynsurf/mesh/measures.hpp>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>

#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf {

/// An edge of an `EdgeGraph`.
struct MeshEdge {
  double length = 0;  ///< In the mesh's units.
};

/// The vertices of a mesh under their own numbers, and its edges.
using EdgeGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS,
                                        boost::no_property, MeshEdge>;

/// The graph of a mesh, for Boost.Graph's algorithms: `graph[edge].length`.
/// @throws InvalidInput if `vertices` do not match `topology` or are not finite.
template <VertexMatrix V>
[[nodiscard]] EdgeGraph edge_graph(const V& vertices, const Topology& topology) {
  const auto points = detail::checked_points(vertices, topology);
  EdgeGraph graph(points.size());
  const Edges edges = topology.edges();
  for (const auto edge : edges.rowwise()) {
    boost::add_edge(edge[0], edge[1], {(points[edge[0]] - points[edge[1]]).norm()}, graph);
  }
  return graph;
}

/// The way from every vertex to its nearest source.
struct ShortestPaths {
  std::vector<double> distances;  ///< Along edges; infinite if no source is connected.
  std::vector<int> next;          ///< The next vertex on the way; itself if there is none.
};

/// Dijkstra's search from all `sources` at once.
/// @throws InvalidInput if a source is not a vertex.
[[nodiscard]] inline ShortestPaths shortest_paths(const EdgeGraph& graph,
                                                  const std::vector<int>& sources) {
  const std::size_t count = boost::num_vertices(graph);
  for (const int v : sources) {
    require(v >= 0 && std::cmp_less(v, count), "there is no vertex ", v, " among ", count);
  }
  ShortestPaths paths{std::vector<double>(count), std::vector<int>(count)};
  std::vector<boost::default_color_type> colours(count);
  boost::dijkstra_shortest_paths(graph, sources.begin(), sources.end(), paths.next.data(),
                                 paths.distances.data(), boost::get(&MeshEdge::length, graph),
                                 boost::get(boost::vertex_index, graph), std::less(), std::plus(),
                                 std::numeric_limits<double>::infinity(), 0.0,
                                 boost::default_dijkstra_visitor(), colours.data());
  return paths;
}

}  // namespace dynsurf
