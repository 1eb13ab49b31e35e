#pragma once
/// @file
/// Cuts a surface open until it is a set of discs.

#include <dynsurf/mesh/detail/tiling.hpp>
#include <dynsurf/mesh/detail/voronoi.hpp>

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A part of a mesh, with a vertex of its own for each side of a cut.
struct Sheet {
  Vertices<double> points;
  Topology topology;
  std::vector<int> vertex_of;  ///< The whole mesh's vertex, for each of the sheet's.

  [[nodiscard]] std::vector<int> rim() const {
    std::vector<int> vertices;
    for (int v = 0; v < topology.vertex_count(); ++v) {
      if (topology.status(v) == VertexStatus::boundary) vertices.push_back(v);
    }
    return vertices;
  }

  /// The shortest paths from every vertex to the nearest of `sources`.
  template <class = void>
  [[nodiscard]] Voronoi<> paths_to(const std::vector<int>& sources) const {
    Voronoi<> paths(VertexView<double>(points), topology);
    for (const int v : sources) paths.add(v, 0);
    paths.grow();
    return paths;
  }

  /// The sheet whose `faces` join copies of this one's vertices `kept`.
  template <class = void>
  [[nodiscard]] Sheet part(const Faces& faces, const std::vector<int>& kept) const {
    Sheet result{Vertices<double>(kept.size(), 3), Topology(faces, std::ssize(kept)), kept};
    for (Index v = 0; v < std::ssize(kept); ++v) {
      result.points.row(v) = points.row(kept[v]);
      result.vertex_of[v] = vertex_of[kept[v]];
    }
    return result;
  }
};

/// Edges of a sheet that are to be cut.
template <class = void>
class Seam {
 public:
  explicit Seam(const Sheet& sheet) : sheet_(sheet), cut_(sheet.topology.faces().size()) {}

  /// Adds the edge of half-edge `h`.
  void add(int h) {
    cut_[h] = true;
    if (const int twin = sheet_.topology.twin(h); twin != Topology::no_twin) cut_[twin] = true;
  }

  /// Adds the way from `v` to its source, which runs through the inside of the sheet.
  void add_path(int v, const Voronoi<>& paths) {
    for (int next = paths.towards_site(v); next != v;
         v = std::exchange(next, paths.towards_site(next))) {
      const int h = *std::ranges::find(sheet_.topology.outgoing(v), next,
                                       [&](int out) { return sheet_.topology.head(out); });
      if (cut_[h]) return;
      add(h);
    }
  }

  /// The sheet with one vertex for each fan of faces that the seam leaves together.
  [[nodiscard]] Sheet open() const {
    const Topology& topology = sheet_.topology;
    const auto across = [&](int h) { return cut_[h] ? Topology::no_twin : topology.twin(h); };
    Faces faces = Faces::Constant(topology.faces().rows(), 3, -1);
    std::vector<int> kept;
    // Open fans are walked from their first face; what is left then is closed.
    for (const bool closed : {false, true}) {
      for (int start = 0; start < faces.size(); ++start) {
        if (faces.data()[start] >= 0 || (!closed && across(start) != Topology::no_twin)) continue;
        for (int h = start; h != Topology::no_twin && faces.data()[h] < 0;
             h = across(Topology::previous(h))) {
          faces.data()[h] = static_cast<int>(kept.size());
        }
        kept.push_back(topology.tail(start));
      }
    }
    return sheet_.part(faces, kept);
  }

 private:
  const Sheet& sheet_;
  std::vector<bool> cut_;
};

/// The connected pieces of a surface, once it is parted wherever it is not a manifold.
template <class = void>
[[nodiscard]] std::vector<Sheet> manifold_pieces(const Sheet& surface) {
  const Sheet parted = Seam<>(surface).open();
  const Topology& topology = parted.topology;
  // Faces that lie close are listed close, so that all later passes stay in the cache.
  constexpr Index neighbourhood = 256;  // Vertices.
  std::vector<int> listed;
  std::vector<int> piece_of;
  for (const int v : compact_groups(topology, neighbourhood).items) {
    for (const int h : topology.outgoing(v)) {
      if (h % 3 != 0) continue;
      listed.push_back(h);
      piece_of.push_back(topology.component(v));
    }
  }
  const IndexLists groups = group_by(piece_of, topology.component_count());

  std::vector<Sheet> pieces;
  std::vector<int> local(topology.vertex_count(), -1);
  for (Index p = 0; p < groups.size(); ++p) {
    Faces own(groups[p].size(), 3);
    std::vector<int> kept;
    for (Index i = 0; i < own.size(); ++i) {
      const int v = topology.tail(listed[groups[p][i / 3]] + static_cast<int>(i % 3));
      if (local[v] < 0) {
        local[v] = static_cast<int>(kept.size());
        kept.push_back(v);
      }
      own.data()[i] = local[v];
    }
    pieces.push_back(parted.part(own, kept));
  }
  return pieces;
}

/// Cuts a connected manifold through its handles and between its holes, along short paths: the
/// tree and cotree of Erickson and Whittlesey (2005).
template <class = void>
[[nodiscard]] Sheet cut_to_disc(const Sheet& sheet) {
  const Topology& topology = sheet.topology;
  const Index euler = topology.vertex_count() - std::ssize(topology.neighbours().items) / 2 +
                      topology.faces().rows();
  if (euler == 1) return sheet;
  std::vector<int> roots = sheet.rim();
  if (roots.empty()) {
    roots = {0};
    sheet.paths_to(roots).add_farthest(roots, 2);
    roots = {roots.back()};
  }
  Seam<> seam(sheet);
  if (euler == 2) {  // Of a sphere, any slit of two edges will do.
    const int h = topology.outgoing(roots.front()).front();
    seam.add(h);
    seam.add(Topology::previous(h));
    return seam.open();
  }

  // Glue the faces across edges off the tree, the longest loops first. The rest must be cut.
  const Voronoi<> paths = sheet.paths_to(roots);
  const VertexView<double> points(sheet.points);
  std::vector<int> next(points.size());
  for (int v = 0; v < points.size(); ++v) next[v] = paths.towards_site(v);
  std::vector<std::pair<Voronoi<>::Length, int>> loops;
  for (int h = 0; h < topology.faces().size(); ++h) {
    const int a = topology.tail(h);
    const int b = topology.head(h);
    if (topology.twin(h) < h || next[a] == b || next[b] == a) continue;
    loops.emplace_back(
        paths.distance(a) + paths.length((points[a] - points[b]).norm()) + paths.distance(b), h);
  }
  std::sort(loops.begin(), loops.end(), std::greater());
  boost::disjoint_sets_with_storage<> glued(topology.faces().rows());
  for (const auto& [length, h] : loops) {
    const std::size_t here = glued.find_set(h / 3);
    const std::size_t there = glued.find_set(topology.twin(h) / 3);
    if (here != there) {
      glued.link(here, there);
      continue;
    }
    seam.add(h);
    seam.add_path(topology.tail(h), paths);
    seam.add_path(topology.head(h), paths);
  }
  return seam.open();
}

}  // namespace dynsurf::detail
