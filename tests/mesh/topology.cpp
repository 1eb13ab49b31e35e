#include <dynsurf/mesh/topology.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

#include <map>
#include <set>

namespace topology_tests {

using namespace dynsurf;

/// The laws that hold whatever the faces were.
bool is_coherent(const Topology& topology) {
  std::map<std::pair<int, int>, int> faces_at;
  bool holds = true;
  for (int h = 0; h < topology.faces().size(); ++h) {
    ++faces_at[std::minmax(topology.tail(h), topology.head(h))];
    const int twin = topology.twin(h);
    if (twin == Topology::no_twin) continue;
    holds = holds && topology.twin(twin) == h && topology.tail(twin) == topology.head(h) &&
            topology.head(twin) == topology.tail(h);
  }
  const Edges edges = topology.edges();
  Index open = 0;
  for (const auto edge : edges.rowwise()) {
    open += static_cast<Index>(faces_at.at({edge[0], edge[1]}) == 1);
    holds = holds && topology.component(edge[0]) == topology.component(edge[1]);
  }
  return holds && edges.rows() == std::ssize(faces_at) && open == topology.defects().boundary_edges;
}

Index euler(const Topology& topology) {
  return topology.vertex_count() - topology.edges().rows() + topology.faces().rows();
}

TEST_CASE("sound surfaces have their Euler characteristic and rim") {
  const Topology sphere(shapes::sphere(1, 7, 4));
  const Topology torus(shapes::torus(0.3, 7, 5));
  const Topology tube(shapes::cylinder(1, 1, 7, 3));
  CHECK(euler(sphere) == 2);
  CHECK(euler(torus) == 0);
  CHECK(euler(Topology(shapes::plane(4))) == 1);
  CHECK(torus.defects().boundary_edges == 0);
  CHECK(tube.defects().boundary_edges == 14);
  for (Index v = 0; v < tube.vertex_count(); ++v) {
    CHECK(tube.status(v) == (v / 7 == 1 ? VertexStatus::regular : VertexStatus::boundary));
    CHECK(tube.neighbours(v).size() == (v / 7 == 1 ? 6U : 4U));
  }
}

TEST_CASE("each defect is counted and marked") {
  const shapes::Mesh ball = shapes::sphere(1, 7, 4);
  const auto face = ball.faces.row(3);
  const auto extra = static_cast<int>(ball.vertices.rows());
  const shapes::Mesh spare = shapes::with_vertex(ball, {3, 3, 3});

  SECTION("an unused vertex") {
    const Topology topology(spare);
    CHECK(topology.status(extra) == VertexStatus::unused);
    CHECK(topology.component(extra) == -1);
    CHECK(topology.component_count() == 1);
    CHECK(topology.defects().unused_vertices == 1);
  }
  SECTION("a fin") {
    const Topology topology(shapes::with_face(spare, face[0], face[1], extra));
    CHECK(topology.defects().non_manifold_edges == 1);
    CHECK(topology.defects().non_manifold_vertices == 2);
    CHECK(topology.status(face[0]) == VertexStatus::non_manifold);
    CHECK(topology.status(extra) == VertexStatus::boundary);
  }
  SECTION("two closed surfaces that share a vertex") {
    shapes::Mesh pair = shapes::joined(ball, ball);
    CHECK(Topology(pair).component_count() == 2);
    pair.faces = (pair.faces.array() == extra).select(0, pair.faces);
    const Topology topology(pair);
    CHECK(topology.status(0) == VertexStatus::non_manifold);
    CHECK(topology.defects().non_manifold_vertices == 1);
    CHECK(topology.defects().non_manifold_edges == 0);
  }
  SECTION("faces that repeat a vertex or a face") {
    const Topology topology(
        shapes::with_face(shapes::with_face(ball, 1, 1, 9), face[2], face[1], face[0]));
    CHECK(topology.faces() == ball.faces);
    CHECK(topology.defects().degenerate_faces == 1);
    CHECK(topology.defects().duplicate_faces == 1);
    CHECK(topology.defects().non_manifold_vertices == 0);
  }
  SECTION("a lone face stored from both sides") {
    const Topology topology(Faces{{0, 1, 2}, {2, 1, 0}}, 3);
    CHECK(topology.defects().duplicate_faces == 1);
    CHECK(topology.defects().boundary_edges == 3);
  }
  SECTION("a minority of faces wound the other way, the first among them") {
    shapes::Mesh mixed = ball;
    for (const Index f : {0, 1, 17, 30}) std::swap(mixed.faces(f, 1), mixed.faces(f, 2));
    const Topology topology(mixed);
    CHECK(topology.faces() == ball.faces);
    CHECK(topology.defects().flipped_faces == 4);
  }
  SECTION("a one-sided band") {
    const Topology topology(shapes::moebius(12, 3));
    CHECK(topology.defects().non_manifold_edges > 0);
    CHECK(is_coherent(topology));
  }
}

TEST_CASE("random faces give a coherent topology from either side") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Index count = 3 + random.below(12);
    Faces faces(random.below(20), 3);
    for (int& v : faces.reshaped()) v = static_cast<int>(random.below(count));
    const Topology topology(faces, count);
    CAPTURE(seed);
    std::set<std::set<int>> distinct;
    for (const auto face : faces.rowwise()) distinct.emplace(face.begin(), face.end());
    REQUIRE(topology.faces().rows() == std::ranges::count(distinct, 3U, std::ranges::size));
    REQUIRE(is_coherent(topology));
    REQUIRE(is_coherent(topology.reversed()));
    REQUIRE(topology.reversed().reversed().faces() == topology.faces());
  }
}

TEST_CASE("faces are checked before they are narrowed") {
  CHECK_THROWS_WITH(Topology(Faces{{0, 1, 2}, {0, 2, 3}}, 3), says("face 1 refers to vertex 3"));
  CHECK_THROWS_WITH(Topology(Faces{{0, -1, 2}}, 3), says("vertex -1"));
  CHECK_THROWS_WITH(Topology(Matrix<std::uint64_t>{{0, 1, 4294967298}}, 3), says("4294967298"));
  CHECK_THROWS_WITH(Topology(Matrix<std::uint64_t>{{0, 1, 2, 3}}, 4), says("3 columns, not 4"));
  CHECK_THROWS_AS(Topology(Faces(), -1), InvalidInput);
  CHECK(Topology(Faces(), 2).defects().unused_vertices == 2);
}

TEST_CASE("where as many faces are wound either way, the first decides") {
  CHECK(Topology(Faces{{0, 1, 2}, {0, 1, 3}}, 4).faces() == Faces{{0, 1, 2}, {0, 3, 1}});
}

}  // namespace topology_tests
