#include <dynsurf/mesh/tiles.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace tiles_tests {

using namespace dynsurf;

TEST_CASE("each vertex is one tile's own, and there it has its neighbours and their faces") {
  const Topology topology(shapes::with_vertex(
      shapes::joined(shapes::torus(0.4, 40, 20), shapes::plane(20)), {0, 0, 0}));
  const std::vector<Tile> tiles = make_tiles(topology, 200);
  REQUIRE(tiles.size() == 7);
  std::vector<int> owners(topology.vertex_count());
  for (const Tile& tile : tiles) {
    for (int i = 0; i < tile.own; ++i) {
      ++owners[tile.vertices[i]];
      REQUIRE(std::ranges::equal(tile.neighbours[i], topology.neighbours(tile.vertices[i]), {},
                                 [&](int j) { return tile.vertices[j]; }));
      REQUIRE(std::ranges::all_of(tile.neighbours[i],
                                  [&](int j) { return j < std::ssize(tile.status); }));
    }
    for (int i = 0; i < std::ssize(tile.status); ++i) {
      REQUIRE(tile.status[i] == topology.status(tile.vertices[i]));
      REQUIRE((tile.faces.array() == i).count() == std::ssize(topology.outgoing(tile.vertices[i])));
    }
  }
  CHECK(std::ranges::count(owners, 1) == topology.vertex_count());
}

TEST_CASE("a mesh that is small, or whose margins would be huge, is one tile") {
  for (const std::vector<Tile>& tiles : {make_tiles(Topology(shapes::torus(0.4, 10, 8))),
                                         make_tiles(Topology(shapes::sphere(1, 2000, 2)), 100)}) {
    REQUIRE(tiles.size() == 1);
    CHECK(tiles[0].own == std::ssize(tiles[0].vertices));
    CHECK(std::ranges::is_sorted(tiles[0].vertices));
  }
  CHECK(make_tiles(Topology()).empty());
  CHECK_THROWS_WITH(make_tiles(Topology(), 0), says("the tile size is 0"));
}

}  // namespace tiles_tests
