#pragma once
/// @file
/// Cuts a mesh into parts that fit in the cache, so that a large mesh costs no more per vertex.

#include <dynsurf/mesh/topology.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Some vertices of a mesh and the margin that their curvature rests on, numbered from 0: its own
/// vertices first, in the mesh's order, then ring after ring around them.
struct Tile {
  std::vector<int> vertices;         ///< The mesh's number for each.
  Index own = 0;                     ///< How many are its own.
  std::vector<VertexStatus> status;  ///< In the mesh, of its own vertices and the first ring.
  Faces faces;                       ///< Those that touch these.
  IndexLists neighbours;             ///< Of its own vertices and, near a boundary, of two rings.
};

/// What the kernels of geometry read of a whole `Topology` or of a `Tile`, which must outlive it.
struct Stencil {
  const Faces* faces = nullptr;            ///< As in `Tile`.
  const IndexLists* neighbours = nullptr;  ///< Likewise.
  std::span<const VertexStatus> status;    ///< Likewise: these vertices have all their faces.
  Index own = 0;                           ///< The vertices that get a result.
  Index size = 0;                          ///< The vertices that need a position.

  Stencil() = default;

  /// All of a mesh.
  Stencil(const Topology& topology)
      : faces(&topology.faces()),
        neighbours(&topology.neighbours()),
        status(topology.statuses()),
        own(topology.vertex_count()),
        size(own) {}

  /// A part of one.
  Stencil(const Tile& tile)
      : faces(&tile.faces),
        neighbours(&tile.neighbours),
        status(tile.status),
        own(tile.own),
        size(std::ssize(tile.vertices)) {}
};

namespace detail {

/// Groups of `size` vertices, each grown breadth first from the border of those before.
[[nodiscard]] inline IndexLists compact_groups(const Topology& topology, Index size) {
  const Index count = topology.vertex_count();
  std::vector<int> group_of(count, -1);
  std::vector<int> queue;
  std::vector<int> border;
  std::size_t next_border = 0;
  for (int taken = 0, lowest = 0; taken < count;) {
    const int seed = next_border < border.size() ? border[next_border++] : lowest++;
    if (group_of[seed] >= 0) continue;
    const auto group = static_cast<int>(taken / size);
    const auto room = static_cast<std::size_t>(size - taken % size);
    queue.assign(1, seed);
    group_of[seed] = group;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const int w : topology.neighbours(queue[i])) {
        if (group_of[w] >= 0) continue;
        if (queue.size() < room) {
          group_of[queue.emplace_back(w)] = group;
        } else {
          border.push_back(w);
        }
      }
    }
    taken += static_cast<int>(queue.size());
  }
  return group_by(group_of, (count + size - 1) / size);
}

/// The tile whose own vertices are `own`. `local` is scratch: #V of -1, before and after.
[[nodiscard]] inline Tile make_tile(const Topology& topology, std::span<const int> own,
                                    std::vector<int>& local) {
  Tile tile{{}, std::ssize(own), {}, {}, {}};
  const auto number = [&](int v) {
    if (local[v] < 0) {
      local[v] = static_cast<int>(tile.vertices.size());
      tile.vertices.push_back(v);
    }
    return local[v];
  };
  const auto add_ring = [&] {
    auto& [offsets, items] = tile.neighbours;
    for (Index i = tile.neighbours.size(), end = std::ssize(tile.vertices); i < end; ++i) {
      for (const int w : topology.neighbours(tile.vertices[i])) items.push_back(number(w));
      offsets.push_back(static_cast<int>(items.size()));
    }
  };
  for (const int v : own) number(v);
  add_ring();
  Index corners = 0;
  for (const int v : tile.vertices) {
    tile.status.push_back(topology.status(v));
    corners += std::ssize(topology.outgoing(v));
  }
  if (std::ranges::count(tile.status, VertexStatus::boundary) > 0) {
    add_ring();  // A normal on a boundary is fitted to the vertices up to two edges away.
    add_ring();
  }

  tile.faces.resize(corners, 3);
  Index kept = 0;
  for (int i = 0; i < std::ssize(tile.status); ++i) {
    for (const int h : topology.outgoing(tile.vertices[i])) {
      const auto face = topology.faces().row(h / 3);
      tile.faces.row(kept) << number(face[0]), number(face[1]), number(face[2]);
      kept += static_cast<Index>(tile.faces.row(kept).minCoeff() == i);
    }
  }
  tile.faces.conservativeResize(kept, 3);
  for (const int v : tile.vertices) local[v] = -1;
  return tile;
}

}  // namespace detail

/// The `size` of `make_tiles` at which the curvature of a block of frames stays in the cache.
inline constexpr Index tile_size = 2048;
/// The `size` that leaves any mesh in one piece.
inline constexpr Index whole_mesh = std::numeric_limits<int>::max();

/// Tiles of `size` vertices, but for the last. Each vertex is one tile's own.
///
/// A mesh of no more vertices is one tile, with its own numbers. So is a mesh whose margins would
/// cost more than the tiles save, as around the hub of a large fan.
/// @throws InvalidInput if `size` is not positive.
[[nodiscard]] inline std::vector<Tile> make_tiles(const Topology& topology,
                                                  Index size = tile_size) {
  require(size >= 1, "the tile size is ", size, "; it must be at least 1");
  const Index count = topology.vertex_count();
  const IndexLists groups = detail::compact_groups(topology, size);
  std::vector<int> local(count, -1);
  std::vector<Tile> tiles;
  for (Index g = 0, held = 0; g < groups.size(); ++g) {
    held += std::ssize(tiles.emplace_back(detail::make_tile(topology, groups[g], local)).vertices);
    if (held > 4 * count) return make_tiles(topology, whole_mesh);
  }
  return tiles;
}

}  // namespace dynsurf
