#pragma once
/// @file
/// How far apart a subject's limbs are along its surface. No pose changes that, but any contact
/// that the reconstruction fuses makes a short cut.

#include <dynsurf/track/detail/extremities.hpp>
#include <dynsurf/track/detail/scan.hpp>

#include <boost/pending/disjoint_sets.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// The mean distance between the five extremities of `piece`, on a mesh whose connected parts
/// within each cell of a grid are merged. `cell` should be about a wrist's width.
template <class = void>
[[nodiscard]] float limb_spread(const Scan& scan, const Piece& piece, float cell) {
  constexpr int tips = 5;
  const auto cell_of = [&](int v) {
    const Point p = 1 / cell * scan.points[v];
    return std::array{std::floor(p.x), std::floor(p.y), std::floor(p.z)};
  };
  boost::disjoint_sets_with_storage<> sets(scan.points.size());
  std::vector<std::pair<int, int>> crossings;
  for (const Sample& sample : piece.samples) {
    const auto own = cell_of(sample.vertex);
    for (const int w : scan.topology.neighbours(sample.vertex)) {
      if (w < sample.vertex) continue;
      if (cell_of(w) == own) {
        sets.union_set(sample.vertex, w);
      } else {
        crossings.emplace_back(sample.vertex, w);
      }
    }
  }
  std::vector<int> node_of(scan.points.size(), -1);
  Samples nodes;
  for (const Sample& sample : piece.samples) {
    int& number = node_of[sets.find_set(sample.vertex)];
    if (number < 0) {
      number = static_cast<int>(nodes.size());
      nodes.push_back({.point = sample.point});
    }
    Sample& node = nodes[number];
    node.area += sample.area;
    node.point += sample.area / (node.area + 1e-30F) * (sample.point - node.point);
  }
  EdgeGraph graph(nodes.size());
  for (const auto& [v, w] : crossings) {
    const int a = node_of[sets.find_set(v)], b = node_of[sets.find_set(w)];
    if (a < 0 || b < 0 || boost::edge(a, b, graph).second) continue;
    boost::add_edge(a, b, {norm(nodes[a].point - nodes[b].point)}, graph);
  }
  const std::vector<Extremity> found = find_extremities(nodes, graph, tips);
  float total = 0;
  for (const Extremity& from : found) {
    for (const Extremity& to : found) total += from.distances[to.sample];
  }
  return total / (tips * (tips - 1));
}

}  // namespace dynsurf::detail::tracking
