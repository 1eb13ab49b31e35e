#pragma once
/// @file
/// The connectivity of a triangle mesh. One serves every frame of a tracked sequence.

#include <dynsurf/mesh/detail/index_lists.hpp>
#include <dynsurf/mesh/traits.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// What the surface is like at a vertex. Where several hold, the last listed is given.
enum class VertexStatus : std::uint8_t {
  regular,       ///< Inside a disc of faces.
  boundary,      ///< On the rim of an open surface.
  flat,          ///< Given by curvature only: too little of it to have a shape.
  degenerate,    ///< Given by curvature only: the faces around have no area or no common side.
  non_manifold,  ///< Where sheets meet, or on the seam of a one-sided surface.
  unused,        ///< In no face.
};

/// How a mesh departs from a closed, consistently wound surface.
struct MeshDefects {
  Index boundary_edges = 0;         ///< Edges with one face.
  Index non_manifold_edges = 0;     ///< Edges with over two faces, or two that cannot agree.
  Index non_manifold_vertices = 0;  ///< Vertices on such an edge, or where fans of faces touch.
  Index unused_vertices = 0;        ///< Vertices in no face.
  Index degenerate_faces = 0;       ///< Faces that name a vertex twice. They are left out.
  Index duplicate_faces = 0;        ///< Repeats of a face, in either winding. They are left out.
  Index flipped_faces = 0;          ///< Faces wound against their sheet. They are turned over.
};

/// #E × 2 vertex numbers.
using Edges = Eigen::Matrix<int, Eigen::Dynamic, 2, Eigen::RowMajor>;

/// Who touches whom in a triangle mesh, found in linear time. Vertex numbers are never changed.
///
/// Half-edge 3f + i runs from corner i of `faces()` row f to the next corner.
class Topology {
 public:
  /// The `twin` of a half-edge on a boundary or a non-manifold edge.
  static constexpr int no_twin = -1;

  Topology() = default;

  /// From #F × 3 `faces` over `vertex_count` vertices.
  /// @throws InvalidInput if a face names a vertex that does not exist.
  template <FaceMatrix F>
  Topology(const F& faces, Index vertex_count)
      : faces_(detail::checked_faces(faces, vertex_count)), status_(vertex_count) {
    build();
  }

  /// From a mesh of any type.
  template <TriangleMesh M>
  explicit Topology(const M& mesh) : Topology(faces_of(mesh), vertices_of(mesh).rows()) {}

  /// #V, unused vertices included.
  [[nodiscard]] Index vertex_count() const { return std::ssize(status_); }
  /// The faces in their order, less degenerate and duplicate ones, each sheet wound as most of
  /// its faces were.
  [[nodiscard]] const Faces& faces() const { return faces_; }
  /// Every edge once, lower vertex first. Listed anew by each call.
  [[nodiscard]] Edges edges() const {
    Edges result(std::ssize(neighbours_.items) / 2, 2);
    for (int v = 0, e = 0; v < vertex_count(); ++v) {
      for (const int w : neighbours_[v]) {
        if (v < w) result.row(e++) << v, w;
      }
    }
    return result;
  }
  /// For each vertex, those that share an edge with it.
  [[nodiscard]] const IndexLists& neighbours() const { return neighbours_; }
  /// The vertices that share an edge with `v`, in no particular order.
  [[nodiscard]] std::span<const int> neighbours(Index v) const { return neighbours_[v]; }
  /// `regular`, `boundary`, `non_manifold` or `unused`.
  [[nodiscard]] VertexStatus status(Index v) const { return status_[v]; }
  /// That of every vertex.
  [[nodiscard]] std::span<const VertexStatus> statuses() const { return status_; }
  /// The number of connected pieces. Unused vertices are not counted.
  [[nodiscard]] Index component_count() const { return component_count_; }
  /// The piece that holds `v`, or -1 if it is unused.
  [[nodiscard]] int component(Index v) const { return component_[v]; }
  /// What was found and mended.
  [[nodiscard]] const MeshDefects& defects() const { return defects_; }

  /// The half-edges that start at `v`: one in each of its faces.
  [[nodiscard]] std::span<const int> outgoing(Index v) const { return outgoing_[v]; }
  /// The vertex where half-edge `h` starts.
  [[nodiscard]] int tail(int h) const { return faces_.data()[h]; }
  /// The vertex where half-edge `h` ends.
  [[nodiscard]] int head(int h) const { return tail(next(h)); }
  /// The third corner of the face of half-edge `h`.
  [[nodiscard]] int apex(int h) const { return tail(previous(h)); }
  /// The half-edge along `h` in the face across it, or `no_twin`.
  [[nodiscard]] int twin(int h) const { return twin_[h]; }
  /// The half-edge after `h` in its face.
  [[nodiscard]] static int next(int h) { return h + 1 - 3 * static_cast<int>(h % 3 == 2); }
  /// The half-edge before `h` in its face.
  [[nodiscard]] static int previous(int h) { return h - 1 + 3 * static_cast<int>(h % 3 == 0); }

  /// The same surface seen from its other side.
  [[nodiscard]] Topology reversed() const {
    Topology result = *this;
    for (auto face : result.faces_.rowwise()) std::swap(face[1], face[2]);
    result.link();
    result.cut_clashes();
    result.status_ = status_;
    return result;
  }

 private:
  /// A sound mesh is linked once; each kind of repair links it again.
  void build() {
    defects_.degenerate_faces =
        drop_faces([](int a, int b, int c) { return a == b || b == c || c == a; });
    link();
    defects_.duplicate_faces = drop_duplicates();
    if (defects_.duplicate_faces > 0) link();
    if (clashes_ > 0) {
      defects_.flipped_faces = orient();
      link();
      cut_clashes();
    }
    mark_touching_fans();
    defects_.non_manifold_vertices = std::ranges::count(status_, VertexStatus::non_manifold);
    defects_.unused_vertices = std::ranges::count(status_, VertexStatus::unused);
    find_components();
  }

  template <class Predicate>
  Index drop_faces(Predicate unwanted) {
    const Index before = faces_.rows();
    Index kept = 0;
    for (Index f = 0; f < before; ++f) {
      if (!unwanted(faces_(f, 0), faces_(f, 1), faces_(f, 2))) faces_.row(kept++) = faces_.row(f);
    }
    faces_.conservativeResize(kept, 3);
    return before - kept;
  }

  /// Only faces that are non-manifold at every corner need to be compared.
  Index drop_duplicates() {
    if (defects_.non_manifold_edges == 0) return 0;
    const auto suspect = [&](int v) { return status_[v] == VertexStatus::non_manifold; };
    std::set<std::array<int, 3>> seen;
    return drop_faces([&](int a, int b, int c) {
      if (!suspect(a) || !suspect(b) || !suspect(c)) return false;
      std::array corners{a, b, c};
      std::ranges::sort(corners);
      return !seen.insert(corners).second;
    });
  }

  /// Finds neighbours and twins, and the status that edges give. Twins may run the same way.
  void link() {
    struct Spoke {
      int hub = -1;  // The vertex whose edge to this one is described.
      int faces = 0;
      int first = 0;
      int last = 0;
      int apexes = 0;  // The faces' third corners, XORed: 0 for a face and its repeat.
    };
    std::vector<Spoke> spokes(vertex_count());
    outgoing_ = group_by({faces_.data(), faces_.data() + faces_.size()}, vertex_count());
    twin_.assign(faces_.size(), no_twin);
    neighbours_.offsets.assign(vertex_count() + 1, 0);
    neighbours_.items.clear();
    neighbours_.items.reserve(faces_.size());
    defects_.boundary_edges = defects_.non_manifold_edges = clashes_ = 0;

    for (int v = 0; v < vertex_count(); ++v) {
      const auto meet = [&](int w, int h, int third) {
        if (Spoke& spoke = spokes[w]; spoke.hub == v) {
          ++spoke.faces;
          spoke.last = h;
          spoke.apexes ^= third;
        } else {
          spoke = {v, 1, h, h, third};
          neighbours_.items.push_back(w);
        }
      };
      for (const int h : outgoing_[v]) meet(head(h), h, apex(h));
      for (const int h : outgoing_[v]) meet(apex(h), previous(h), head(h));
      neighbours_.offsets[v + 1] = static_cast<int>(neighbours_.items.size());

      status_[v] = outgoing_[v].empty() ? VertexStatus::unused : VertexStatus::regular;
      for (const int w : neighbours_[v]) {
        if (const Spoke& spoke = spokes[w]; spoke.faces == 2 && spoke.apexes != 0) {
          twin_[spoke.first] = spoke.last;
          twin_[spoke.last] = spoke.first;
          clashes_ += static_cast<Index>(tail(spoke.first) == tail(spoke.last));
        } else if (spoke.faces == 1) {
          defects_.boundary_edges += static_cast<Index>(v < w);
          status_[v] = std::max(status_[v], VertexStatus::boundary);
        } else {
          defects_.non_manifold_edges += static_cast<Index>(v < w);
          status_[v] = VertexStatus::non_manifold;
        }
      }
    }
  }

  [[nodiscard]] bool clashes(int h) const {
    return twin_[h] != no_twin && tail(twin_[h]) == tail(h);
  }

  /// Winds each sheet as most of its faces are, and returns how many faces that turns over.
  Index orient() {
    std::vector<int> side(faces_.rows(), 0);  // ±1 once reached
    std::vector<int> flips;
    std::vector<int> sheet;
    for (int start = 0; start < faces_.rows(); ++start) {
      if (side[start] != 0) continue;
      sheet.assign(1, start);
      side[start] = 1;
      Index votes = 0;
      for (std::size_t i = 0; i < sheet.size(); ++i) {
        const int f = sheet[i];
        votes += side[f];
        for (int h = 3 * f; h < 3 * f + 3; ++h) {
          if (twin_[h] == no_twin || side[twin_[h] / 3] != 0) continue;
          side[sheet.emplace_back(twin_[h] / 3)] = clashes(h) ? -side[f] : side[f];
        }
      }
      const int minority = votes >= 0 ? -1 : 1;
      for (const int f : sheet) {
        if (side[f] == minority) flips.push_back(f);
      }
    }
    for (const int f : flips) std::swap(faces_(f, 1), faces_(f, 2));
    return std::ssize(flips);
  }

  /// On a one-sided surface some twins still run the same way: they become a seam.
  void cut_clashes() {
    for (int h = 0; h < faces_.size(); ++h) {
      if (!clashes(h)) continue;
      twin_[std::exchange(twin_[h], no_twin)] = no_twin;
      status_[tail(h)] = status_[head(h)] = VertexStatus::non_manifold;
      ++defects_.non_manifold_edges;
    }
  }

  /// A vertex is manifold if turning about it passes all of its faces.
  void mark_touching_fans() {
    for (int v = 0; v < vertex_count(); ++v) {
      if (status_[v] > VertexStatus::boundary) continue;
      const std::span<const int> fan = outgoing_[v];
      const int start = status_[v] == VertexStatus::regular
                            ? fan.front()
                            : *std::ranges::min_element(fan, {}, [&](int h) { return twin_[h]; });
      std::size_t passed = 1;
      for (int h = twin_[previous(start)]; h != no_twin && h != start; h = twin_[previous(h)]) {
        ++passed;
      }
      if (passed < fan.size()) status_[v] = VertexStatus::non_manifold;
    }
  }

  void find_components() {
    component_.assign(vertex_count(), -1);
    std::vector<int> queue(vertex_count() + 1);
    for (int start = 0; start < vertex_count(); ++start) {
      if (component_[start] >= 0 || status_[start] == VertexStatus::unused) continue;
      const int piece = component_[start] = static_cast<int>(component_count_++);
      queue[0] = start;
      for (int front = 0, back = 1; front < back; ++front) {
        for (const int w : neighbours_[queue[front]]) {
          queue[back] = w;  // Kept only if new: no branch to mispredict.
          back += static_cast<int>(std::exchange(component_[w], piece) < 0);
        }
      }
    }
  }

  Faces faces_;
  std::vector<VertexStatus> status_;
  IndexLists outgoing_;
  IndexLists neighbours_;
  std::vector<int> twin_;
  std::vector<int> component_;
  Index component_count_ = 0;
  Index clashes_ = 0;
  MeshDefects defects_;
};

}  // namespace dynsurf
