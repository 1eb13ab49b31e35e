#pragma once
/// @file
/// Builds the graph of a mesh, and searches it.

#include <dynsurf/mesh/graph.hpp>

#include <boost/graph/dijkstra_shortest_paths.hpp>

#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf {

template <class>
EdgeGraph detail::edge_graph(const VertexView<double>& points, const Topology& topology) {
  EdgeGraph graph(points.size());
  for (int v = 0; v < points.size(); ++v) {
    for (const int w : topology.neighbours(v)) {
      if (v < w) boost::add_edge(v, w, {(points[v] - points[w]).norm()}, graph);
    }
  }
  return graph;
}

template <class>
ShortestPaths shortest_paths(const EdgeGraph& graph, const std::vector<int>& sources) {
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
