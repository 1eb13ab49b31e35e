#pragma once
/// @file
/// Grows tiles, and numbers their margins.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/mesh/tiles.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dynsurf {
namespace detail {

/// Groups of `size` vertices, each grown breadth first from the border of those before.
template <class = void>
[[nodiscard]] IndexLists compact_groups(const Topology& topology, Index size) {
  const Index count = topology.vertex_count();
  std::vector<int> group_of(count, count > size ? -1 : 0);
  std::vector<int> queue;
  std::vector<int> border;
  std::size_t next_border = 0;
  for (int taken = 0, lowest = 0; count > size && taken < count;) {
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
  return group_by(group_of, chunk_count(count, size));
}

/// The tile whose own vertices are `own`. `local` is scratch: #V of -1, before and after.
template <class = void>
[[nodiscard]] Tile make_tile(const Topology& topology, std::span<const int> own,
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
    for (Index i = tile.neighbours.size(), end = std::ssize(tile.vertices); i < end; ++i) {
      for (const int w : topology.neighbours(tile.vertices[i]))
        tile.neighbours.items.push_back(number(w));
      tile.neighbours.close_list();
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
      for (int k = 0; k < 3; ++k) tile.faces(kept, k) = number(topology.faces()(h / 3, k));
      const int* const face = &tile.faces(kept, 0);
      kept += static_cast<Index>(std::min({face[0], face[1], face[2]}) == i);
    }
  }
  tile.faces.conservativeResize(kept, Eigen::NoChange);
  for (const int v : tile.vertices) local[v] = -1;
  return tile;
}

}  // namespace detail

template <class>
std::vector<Tile> make_tiles(const Topology& topology, Index size) {
  require(size >= 1, "the tile size is ", size, "; it must be at least 1");
  constexpr Index max_overlap = 4;  // Tiles to a vertex, beyond which the cache saves nothing.
  const Index count = topology.vertex_count();
  const IndexLists groups = detail::compact_groups(topology, size);
  std::vector<int> local(count, -1);
  std::vector<Tile> tiles;
  for (Index g = 0, held = 0; g < groups.size(); ++g) {
    held += std::ssize(tiles.emplace_back(detail::make_tile(topology, groups[g], local)).vertices);
    if (held > max_overlap * count) return make_tiles(topology, whole_mesh);
  }
  return tiles;
}

}  // namespace dynsurf
