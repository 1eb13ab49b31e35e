#pragma once
/// @file
/// Cuts a mesh into parts that fit in the cache, so that a large mesh costs no more per vertex.

#include <dynsurf/mesh/topology.hpp>

#include <limits>
#include <span>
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

/// The `size` of `make_tiles` at which the curvature of a block of frames stays in the cache.
inline constexpr Index tile_size = 2048;
/// The `size` that leaves any mesh in one piece.
inline constexpr Index whole_mesh = std::numeric_limits<int>::max();

/// Tiles of `size` vertices, but for the last. Each vertex is one tile's own.
///
/// A mesh of no more vertices is one tile, with its own numbers. So is a mesh whose margins would
/// cost more than the tiles save, as around the hub of a large fan.
/// @throws InvalidInput if `size` is not positive.
template <class = void>
[[nodiscard]] std::vector<Tile> make_tiles(const Topology& topology, Index size = tile_size);

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template std::vector<Tile> make_tiles(const Topology&, Index);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/mesh/detail/tiling.hpp>
#endif
