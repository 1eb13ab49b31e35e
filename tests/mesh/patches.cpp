#include <dynsurf/mesh/patches.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

#include <set>

namespace patches_tests {

using namespace dynsurf;

shapes::Mesh lumpy_torus() { return shapes::noisy(shapes::torus(0.4, 80, 32), 0.01); }

/// How many vertices a walk from the centre reaches without leaving patch `p`.
std::size_t reach(const Patches& patches, const Topology& topology, int p) {
  std::set<int> seen{patches.centres[p]};
  for (std::vector<int> open{patches.centres[p]}; !open.empty();) {
    const int v = open.back();
    open.pop_back();
    for (const int w : topology.neighbours(v)) {
      if (patches.patch_of[w] == p && seen.insert(w).second) open.push_back(w);
    }
  }
  return seen.size();
}

/// Divides `mesh`, and checks the laws of every division.
Patches divided(const shapes::Mesh& mesh, const PatchOptions& options) {
  const Topology topology(mesh);
  Patches patches = make_patches(mesh.vertices, topology, options);
  std::vector<std::set<int>> touching(patches.size());
  for (int v = 0; v < topology.vertex_count(); ++v) {
    REQUIRE((patches.patch_of[v] < 0) == (topology.status(v) == VertexStatus::unused));
    for (const int w : topology.neighbours(v)) {
      if (patches.patch_of[v] != patches.patch_of[w]) {
        touching[patches.patch_of[v]].insert(patches.patch_of[w]);
      }
    }
  }
  for (int p = 0; p < patches.size(); ++p) {
    REQUIRE(patches.patch_of[patches.centres[p]] == p);
    REQUIRE(reach(patches, topology, p) == patches.members[p].size());
    REQUIRE(std::ranges::equal(patches.neighbours[p], touching[p]));
    REQUIRE(boost::out_degree(p, patches.graph) == touching[p].size());
  }
  CHECK(patches.areas.sum() == Approx(vertex_areas(mesh.vertices, topology).sum()));
  return patches;
}

TEST_CASE("patches are connected and of about equal area") {
  const Patches patches = divided(lumpy_torus(), {.count = 60});
  REQUIRE(patches.size() == 60);
  CHECK(patches.areas.minCoeff() > 0.7 * patches.areas.mean());
  CHECK(patches.areas.maxCoeff() < 1.3 * patches.areas.mean());
}

TEST_CASE("a radius sets the area of a patch") {
  CHECK(divided(shapes::sphere(3, 40, 20), {.radius = 1}).size() == 36);
}

TEST_CASE("borders run through the middles of edges and faces") {
  const shapes::Mesh plane = shapes::plane(3);
  const Patches single = divided(plane, {.count = 9});
  const auto between = [](const Patches& patches, int v, int w) {
    const auto [edge, exists] =
        boost::edge(patches.patch_of[v], patches.patch_of[w], patches.graph);
    return exists ? patches.graph[edge].length : 0;
  };
  CHECK(between(single, 4, 5) == Approx(std::sqrt(5) / 3));
  CHECK(between(single, 4, 8) == Approx(std::sqrt(2) / 3));
  CHECK(between(single, 0, 1) == Approx(std::sqrt(5) / 6));

  const Patches halves = divided(plane, {.count = 2});
  double sum = 0;
  for (const int v : halves.members[0]) {
    for (const int w : halves.members[1]) sum += between(single, v, w);
  }
  CHECK(between(halves, halves.centres[0], halves.centres[1]) == Approx(sum));
}

TEST_CASE("patches follow the shape alone") {
  const shapes::Mesh mesh = lumpy_torus();
  const Index count = mesh.vertices.rows();
  const std::vector<Index> place = Random(1).sample(count, count);
  const shapes::Mesh other =
      shapes::inverted(shapes::renumbered(shapes::moved(mesh, 1, 1e3), place));
  std::set<std::vector<int>> divisions;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Patches before = make_patches(mesh, {.count = 60, .seed = seed});
    const Patches after = make_patches(other, {.count = 60, .seed = seed});
    for (Index v = 0; v < count; ++v) REQUIRE(after.patch_of[place[v]] == before.patch_of[v]);
    divisions.insert(before.patch_of);
  }
  CHECK(divisions.size() == 3);
}

TEST_CASE("every piece has a patch, and every used vertex") {
  shapes::Mesh mesh = shapes::with_vertex(shapes::sphere(1, 12, 7), {9, 9, 9});
  for (int i = 1; i <= 4; ++i)
    mesh = shapes::joined(mesh, shapes::moved(shapes::plane(2), i, 0.01));
  mesh = shapes::joined(mesh, shapes::moved(shapes::plane(2), 0, 0));  // A piece without area.
  CHECK(divided(mesh, {.count = 1}).size() == 6);
  CHECK(divided(mesh, {.count = 20}).size() == 20);
  CHECK(divided(mesh, {.count = 1000}).size() == mesh.vertices.rows() - 1);
  CHECK(divided(mesh, {.radius = 1e-200}).size() == mesh.vertices.rows() - 1);
}

TEST_CASE("patches refuse what they cannot divide") {
  shapes::Mesh mesh = shapes::plane(3);
  CHECK_THROWS_WITH(make_patches(mesh, {.count = 0}), says("count is 0"));
  CHECK_THROWS_WITH(make_patches(mesh, {.radius = -1}), says("radius is -1"));
  CHECK_THROWS_WITH(make_patches(shapes::moved(mesh, 0, 0)), says("area 0"));
  CHECK_THROWS_WITH(make_patches(mesh.vertices, Topology(shapes::plane(2))), says("9 rows"));
  mesh.vertices(4, 0) = std::nan("");
  CHECK_THROWS_WITH(make_patches(mesh), says("vertex 4"));
}

}  // namespace patches_tests
