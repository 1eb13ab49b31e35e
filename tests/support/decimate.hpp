#pragma once
// Halves a closed mesh by collapsing its shortest edges.

#include <dynsurf/mesh/topology.hpp>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

/// The faces of a coarser mesh, over those vertices of the original that are `kept`.
struct Decimation {
  dynsurf::Faces faces;
  std::vector<int> kept;
};

inline Decimation halve(const dynsurf::Mesh<float>& mesh) {
  const auto count = static_cast<int>(mesh.vertices.rows());
  dynsurf::Faces faces = mesh.faces;
  std::vector<int> into(count);
  std::iota(into.begin(), into.end(), 0);
  for (int left = count; left > count / 2;) {
    const dynsurf::Topology topology(faces, count);
    std::vector<std::tuple<float, int, int>> edges;
    for (int v = 0; v < count; ++v) {
      for (const int w : topology.neighbours(v)) {
        if (v < w) edges.emplace_back((mesh.vertices.row(v) - mesh.vertices.row(w)).norm(), v, w);
      }
    }
    std::ranges::sort(edges);
    edges.resize(edges.size() / 2);
    std::vector<bool> touched(count);
    for (const auto& [length, v, w] : edges) {
      const auto shared = std::ranges::count_if(topology.neighbours(v), [&, other = w](int u) {
        return std::ranges::count(topology.neighbours(other), u) > 0;
      });
      if (touched[v] || touched[w] || shared != 2 || left <= count / 2) continue;
      for (const int end : {v, w}) {
        for (const int u : topology.neighbours(end)) touched[u] = true;
      }
      into[w] = v;
      --left;
    }
    faces =
        dynsurf::Topology(dynsurf::Faces(faces.unaryExpr([&](int v) { return into[v]; })), count)
            .faces();
  }
  Decimation result;
  std::vector<int> number(count);
  for (int v = 0; v < count; ++v) {
    number[v] = static_cast<int>(result.kept.size());
    if (into[v] == v) result.kept.push_back(v);
  }
  result.faces = faces.unaryExpr([&](int v) { return number[v]; });
  return result;
}
