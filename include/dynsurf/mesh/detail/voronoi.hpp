#pragma once
/// @file
/// Geodesic Voronoi cells, grown along the edges of a mesh.

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/topology.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// For each vertex the nearest of a growing set of sites.
///
/// Lengths are whole numbers, so sums are exact: cells are connected and do not depend on the order
/// of vertices. The search is Dial's, with buckets one mean edge wide, and a new site visits only
/// the vertices that it wins. Boost's Dijkstra cannot do that: see the `boost_graph` rows of
/// benchmarks/geometry.cpp.
template <class = void>
class Voronoi {
 public:
  using Length = std::int64_t;

  Voronoi(const VertexView<double>& points, const Topology& topology)
      : neighbours_(topology.neighbours()), lengths_(neighbours_.items.size()) {
    std::vector<double> exact;
    exact.reserve(lengths_.size());
    for (Index v = 0; v < points.size(); ++v) {
      for (const int w : neighbours_[v]) exact.push_back((points[w] - points[v]).norm());
    }
    const double total = std::accumulate(exact.begin(), exact.end(), 0.0);
    per_unit_ = total > 0 ? static_cast<double>(bucket_width * std::ssize(exact)) / total : 0;
    std::ranges::transform(exact, lengths_.begin(), [&](double x) { return length(x) + 1; });
    clear();
  }

  /// A distance in the mesh's units as a `Length`.
  [[nodiscard]] Length length(double distance) const {
    return static_cast<Length>(distance * per_unit_);
  }

  /// The cell of each vertex, or -1 where no site reaches.
  [[nodiscard]] const std::vector<int>& cells() const { return cell_; }

  /// How far a vertex in a cell is from its site, if that has no handicap.
  [[nodiscard]] Length distance(int v) const { return std::max<Length>(distance_[v], 0); }

  /// The next vertex on the way there; a site is its own.
  [[nodiscard]] int towards_site(int v) const {
    for (int i = neighbours_.offsets[v]; i < neighbours_.offsets[v + 1]; ++i) {
      if (distance(neighbours_.items[i]) + lengths_[i] == distance(v)) return neighbours_.items[i];
    }
    return v;
  }

  /// Forgets every site.
  void clear() {
    distance_.assign(neighbours_.size(), std::numeric_limits<Length>::max());
    cell_.assign(neighbours_.size(), -1);
  }

  /// Starts `cell` at vertex `site`, `handicap` ≥ 0 behind the others. It keeps at least its site.
  void add(int site, int cell, Length handicap = 0) {
    distance_[site] = -1;  // No other cell wins it.
    cell_[site] = cell;
    enqueue({handicap, site, cell});
  }

  /// Grows the cells that were added since the last call.
  [[gnu::flatten]] void grow() {
    for (std::size_t b = 0; waiting_ > 0; ++b) {
      for (std::size_t i = 0; i < buckets_[b].size(); ++i, --waiting_) {
        const Visit visit = buckets_[b][i];
        if (visit.cell == cell_[visit.vertex] &&
            (visit.distance == distance_[visit.vertex] || distance_[visit.vertex] < 0)) {
          relax(visit);
        }
      }
      buckets_[b].clear();
    }
  }

  /// Adds sites, each the vertex farthest from all before, until there are `count` or no vertex
  /// is `radius` away.
  void add_farthest(std::vector<int>& sites, Index count, Length radius = 0) {
    // Distances only fall, so a run of vertices is searched again only when its bound is on top.
    constexpr int run = 32;
    const auto size = static_cast<int>(distance_.size());
    std::priority_queue<std::pair<Length, int>> bounds;
    for (int v = 0; v < size; v += run) bounds.emplace(std::numeric_limits<Length>::max(), v);
    while (std::ssize(sites) < count) {
      const auto [bound, begin] = bounds.top();
      bounds.pop();
      std::pair<Length, int> farthest{-1, begin};
      for (int v = begin; v < std::min(size, begin + run); ++v) {
        if (cell_[v] >= 0 && distance_[v] > farthest.first) farthest = {distance_[v], v};
      }
      bounds.emplace(farthest.first, begin);
      if (farthest.first < bound) continue;
      if (bound < radius) return;
      add(farthest.second, static_cast<int>(sites.size()));
      sites.push_back(farthest.second);
      grow();
    }
  }

 private:
  static constexpr Length bucket_width = Length{1} << 24;

  struct Visit {
    Length distance;
    int vertex;
    int cell;
  };

  void enqueue(const Visit& visit) {
    const auto bucket = static_cast<std::size_t>(visit.distance) / bucket_width;
    if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
    buckets_[bucket].push_back(visit);
    ++waiting_;
  }

  void relax(const Visit& from) {
    for (int i = neighbours_.offsets[from.vertex]; i < neighbours_.offsets[from.vertex + 1]; ++i) {
      const int w = neighbours_.items[i];
      const Length distance = from.distance + lengths_[i];
      if (distance > distance_[w] || (distance == distance_[w] && from.cell >= cell_[w])) continue;
      distance_[w] = distance;
      cell_[w] = from.cell;
      enqueue({distance, w, from.cell});
    }
  }

  const IndexLists& neighbours_;
  std::vector<Length> lengths_;
  double per_unit_;
  std::vector<Length> distance_;
  std::vector<int> cell_;
  std::vector<std::vector<Visit>> buckets_;
  Index waiting_ = 0;
};

}  // namespace dynsurf::detail
