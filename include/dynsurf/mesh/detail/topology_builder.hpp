#pragma once
/// @file
/// Finds the twins, neighbours and pieces of a mesh, and mends its faces.

#include <dynsurf/mesh/topology.hpp>

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Fills in a `Topology` from its faces.
template <class>
class TopologyBuilder {
 public:
  explicit TopologyBuilder(Topology& mesh) : mesh_(mesh) {}

  /// A sound mesh is linked once; each kind of repair links it again.
  void build() {
    MeshDefects& defects = mesh_.defects_;
    defects.degenerate_faces =
        drop_faces([](int a, int b, int c) { return a == b || b == c || c == a; });
    link();
    defects.duplicate_faces = drop_duplicates();
    if (defects.duplicate_faces > 0) link();
    if (has_clashes_) {
      defects.flipped_faces = orient();
      link();
      cut_clashes();
    }
    for (const int v : irregular_) mark_touching_fans(v);
    defects.non_manifold_vertices = std::ranges::count(mesh_.status_, VertexStatus::non_manifold);
    defects.unused_vertices = std::ranges::count(mesh_.status_, VertexStatus::unused);
    find_components();
  }

  void reverse() {
    const std::vector<VertexStatus> status = mesh_.status_;
    for (Index f = 0; f < mesh_.faces_.rows(); ++f) flip(f);
    link();
    cut_clashes();
    mesh_.status_ = status;
  }

 private:
  /// Smaller fans take as many steps, since a loop of varying length is mispredicted.
  static constexpr Index usual_valence = 8;

  /// The edge from the vertex `hub` to one of its neighbours.
  struct Spoke {
    int hub = -1;
    int faces = 0;
    int first = 0;   // One of its half-edges.
    int last = 0;    // The last one found; in `link_disc`, the one that ends at `hub` in that face.
    int apexes = 0;  // The faces' third corners, XORed: 0 for a face and its repeat.
  };

  void flip(Index f) { std::swap(mesh_.faces_(f, 1), mesh_.faces_(f, 2)); }

  template <class Predicate>
  Index drop_faces(Predicate unwanted) {
    Faces& faces = mesh_.faces_;
    const Index before = faces.rows();
    Index kept = 0;
    for (Index f = 0; f < before; ++f) {
      if (unwanted(faces(f, 0), faces(f, 1), faces(f, 2))) continue;
      if (kept < f) std::copy_n(&faces(f, 0), 3, &faces(kept, 0));
      ++kept;
    }
    faces.conservativeResize(kept, Eigen::NoChange);
    return before - kept;
  }

  /// Only faces that are non-manifold at every corner need to be compared.
  Index drop_duplicates() {
    if (mesh_.defects_.non_manifold_edges == 0) return 0;
    const auto suspect = [&](int v) { return mesh_.status(v) == VertexStatus::non_manifold; };
    std::set<std::array<int, 3>> seen;
    return drop_faces([&](int a, int b, int c) {
      if (!suspect(a) || !suspect(b) || !suspect(c)) return false;
      const auto [low, high] = std::minmax({a, b, c});
      return !seen.insert({low, a + b + c, high}).second;
    });
  }

  /// Finds neighbours and twins, and the status that edges give. Twins may run the same way.
  void link() {
    const Index count = mesh_.vertex_count();
    const Index corners = mesh_.faces_.size();
    auto& [offsets, items] = mesh_.neighbours_;
    mesh_.outgoing_ = group_by({mesh_.faces_.data(), mesh_.faces_.data() + corners}, count);
    mesh_.twin_.resize(corners);
    mesh_.defects_.boundary_edges = mesh_.defects_.non_manifold_edges = 0;
    has_clashes_ = false;
    irregular_.clear();
    spokes_.assign(count, {});
    offsets.assign(count + 1, 0);
    items.resize(corners + 4 * usual_valence);
    for (int v = 0; v < count; ++v) {
      const std::size_t room = offsets[v] + 2 * mesh_.outgoing(v).size() + usual_valence;
      if (items.size() < room) items.resize(room + corners / 8);
      if (!link_disc(v)) link_any(irregular_.emplace_back(v));
    }
    items.resize(offsets.back());
  }

  /// Links the usual vertex, whose faces form one closed fan, or returns false.
  bool link_disc(int v) {
    const std::span<const int> fan = mesh_.outgoing(v);
    if (fan.size() < 3) return false;
    int* const ring = &mesh_.neighbours_.items[mesh_.neighbours_.offsets[v]];
    const auto valence = static_cast<int>(fan.size());
    const int steps = std::max<int>(valence, usual_valence);
    for (int step = 0; step < steps; ++step) {
      const int h = fan[std::min(step, valence - 1)];
      spokes_[ring[step] = mesh_.head(h)] = {v, 1, h, Topology::previous(h), mesh_.apex(h)};
    }
    // The first full turn about the vertex must pass every face.
    const int start = ring[0];
    int turn = steps + 1;
    for (int step = 1, w = start; step <= steps; ++step) {
      const int incoming = spokes_[w].last;
      w = spokes_[w].apexes;
      if (spokes_[w].hub != v) return false;
      mesh_.twin_[incoming] = spokes_[w].first;
      turn = std::min(turn, step + steps * static_cast<int>(w != start));
    }
    mesh_.status_[v] = VertexStatus::regular;
    mesh_.neighbours_.offsets[v + 1] = mesh_.neighbours_.offsets[v] + valence;
    return turn == valence;
  }

  /// Links a vertex of any kind. Like `link_disc`, it sets the twins of half-edges that end there.
  void link_any(int v) {
    const std::span<const int> fan = mesh_.outgoing(v);
    auto& [offsets, items] = mesh_.neighbours_;
    offsets[v + 1] = offsets[v];
    const auto meet = [&](int w, int h, int third) {
      if (Spoke& spoke = spokes_[w]; spoke.hub == v) {
        spoke = {v, spoke.faces + 1, spoke.first, h, spoke.apexes ^ third};
      } else {
        spoke = {v, 1, h, h, third};
        items[offsets[v + 1]++] = w;
      }
    };
    for (const int h : fan) {
      spokes_[mesh_.head(h)].hub = -1;
      mesh_.twin_[Topology::previous(h)] = Topology::no_twin;
    }
    for (const int h : fan) meet(mesh_.head(h), h, mesh_.apex(h));
    for (const int h : fan) meet(mesh_.apex(h), Topology::previous(h), mesh_.head(h));

    VertexStatus& status = mesh_.status_[v];
    status = fan.empty() ? VertexStatus::unused : VertexStatus::regular;
    for (const int w : mesh_.neighbours(v)) {
      if (const Spoke& spoke = spokes_[w]; spoke.faces == 2 && spoke.apexes != 0) {
        mesh_.twin_[spoke.first] = spoke.last;
        mesh_.twin_[spoke.last] = spoke.first;
        has_clashes_ = has_clashes_ || clashes(spoke.first);
      } else if (spoke.faces == 1) {
        mesh_.defects_.boundary_edges += static_cast<Index>(v < w);
        status = std::max(status, VertexStatus::boundary);
      } else {
        mesh_.defects_.non_manifold_edges += static_cast<Index>(v < w);
        status = VertexStatus::non_manifold;
      }
    }
  }

  [[nodiscard]] bool clashes(int h) const {
    return mesh_.twin(h) != Topology::no_twin && mesh_.tail(mesh_.twin(h)) == mesh_.tail(h);
  }

  /// Winds each sheet as most of its faces are, and returns how many faces that turns over.
  Index orient() {
    // The double cover: 2f is the front of face f, and 2f + 1 its back.
    const auto count = static_cast<int>(mesh_.faces_.rows());
    boost::disjoint_sets_with_storage<> sides(std::size_t{2} * count);
    for (int h = 0; h < 3 * count; ++h) {
      if (mesh_.twin(h) < h) continue;
      const int here = h / 3 * 2;
      const int there = mesh_.twin(h) / 3 * 2 + static_cast<int>(clashes(h));
      if (sides.find_set(here) == sides.find_set(there ^ 1)) continue;  // One-sided.
      sides.union_set(here, there);
      sides.union_set(here ^ 1, there ^ 1);
    }
    // A side scores its fronts. In a tie, the sheet's first face decides.
    std::vector<std::pair<int, int>> scores(std::size_t{2} * count);
    for (int f = count; f-- > 0;) {
      auto& score = scores[sides.find_set(2 * f)];
      score = {score.first + 1, -f};
    }
    Index flipped = 0;
    for (int f = 0; f < count; ++f) {
      if (scores[sides.find_set(2 * f)] > scores[sides.find_set(2 * f + 1)]) continue;
      flip(f);
      ++flipped;
    }
    return flipped;
  }

  /// On a one-sided surface some twins still run the same way: they become a seam.
  void cut_clashes() {
    for (int h = 0; has_clashes_ && h < mesh_.faces_.size(); ++h) {
      if (!clashes(h)) continue;
      mesh_.twin_[std::exchange(mesh_.twin_[h], Topology::no_twin)] = Topology::no_twin;
      mesh_.status_[mesh_.tail(h)] = mesh_.status_[mesh_.head(h)] = VertexStatus::non_manifold;
      ++mesh_.defects_.non_manifold_edges;
    }
  }

  /// A vertex is manifold if turning about it passes all of its faces.
  void mark_touching_fans(int v) {
    if (mesh_.status(v) > VertexStatus::boundary) return;
    const std::span<const int> fan = mesh_.outgoing(v);
    const int start = *std::ranges::min_element(fan, {}, [&](int h) { return mesh_.twin(h); });
    const auto turn = [&](int h) { return mesh_.twin(Topology::previous(h)); };
    std::size_t passed = 1;
    for (int h = turn(start); h != Topology::no_twin && h != start; h = turn(h)) ++passed;
    if (passed < fan.size()) mesh_.status_[v] = VertexStatus::non_manifold;
  }

  /// A search of our own: see the `boost_graph` rows of benchmarks/geometry.cpp.
  void find_components() {
    std::vector<int>& component = mesh_.component_;
    component.assign(mesh_.vertex_count(), -1);
    std::vector<int> queue(mesh_.vertex_count() + 1);
    for (int start = 0; start < mesh_.vertex_count(); ++start) {
      if (component[start] >= 0 || mesh_.status(start) == VertexStatus::unused) continue;
      const int piece = component[start] = static_cast<int>(mesh_.component_count_++);
      queue[0] = start;
      for (int front = 0, back = 1; front < back; ++front) {
        for (const int w : mesh_.neighbours(queue[front])) {
          queue[back] = w;  // Kept only if new: no branch to mispredict.
          back += static_cast<int>(std::exchange(component[w], piece) < 0);
        }
      }
    }
  }

  Topology& mesh_;
  std::vector<Spoke> spokes_;   // By the neighbour at the far end.
  std::vector<int> irregular_;  // The vertices that `link_disc` refused.
  bool has_clashes_ = false;    // Whether some twins run the same way.
};

template <class Void>
void build_topology(Topology& topology) {
  TopologyBuilder<Void>(topology).build();
}

template <class Void>
Topology reversed(Topology topology) {
  TopologyBuilder<Void>(topology).reverse();
  return topology;
}

}  // namespace dynsurf::detail
