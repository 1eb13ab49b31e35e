#include <dynsurf/mesh/seams.hpp>
#include <dynsurf/mesh/weld.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace weld_tests {

using namespace dynsurf;

TEST_CASE("welding closes a soup and maps both ways") {
  const shapes::Mesh torus = shapes::torus(0.3, 20, 9);
  const shapes::Mesh soup = shapes::soup(torus);
  const auto [mesh, welded_of, original_of] = weld(soup);
  REQUIRE(mesh.vertices.rows() == torus.vertices.rows());
  CHECK(Topology(mesh).defects().boundary_edges == 0);
  CHECK(shapes::soup(mesh).vertices == soup.vertices);
  for (int v = 0; v < soup.vertices.rows(); ++v) {
    REQUIRE(mesh.vertices.row(welded_of[v]) == soup.vertices.row(v));
    REQUIRE(original_of[welded_of[v]] <= v);
    REQUIRE(welded_of[original_of[welded_of[v]]] == welded_of[v]);
  }
}

TEST_CASE("welding joins equal points only") {
  const shapes::Mesh ball = shapes::sphere(1, 9, 5);
  CHECK(weld(ball).mesh.faces == ball.faces);
  Vertices<double> points{{0, 1, 2}, {-0.0, 1, 2}, {1e-300, 1, 2}};
  CHECK(weld(points, Faces()).welded_of == std::vector{0, 0, 1});
  CHECK(weld(Vertices<double>(), Faces()).welded_of.empty());
  points(2, 1) = std::nan("");
  CHECK_THROWS_WITH(weld(points, Faces()), says("vertex 2"));
}

TEST_CASE("seams close without renumbering, and surfaces that only touch stay apart") {
  const shapes::Mesh ball = shapes::sphere(1, 9, 5);
  const shapes::Mesh mesh = shapes::joined(shapes::joined(ball, ball), shapes::soup(ball));
  const auto [topology, welded_to] = close_seams(mesh.vertices, mesh.faces);
  CHECK(topology.component_count() == 3);
  CHECK(topology.defects().boundary_edges == 0);
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    REQUIRE(mesh.vertices.row(welded_to[v]) == mesh.vertices.row(v));
    REQUIRE(topology.status(welded_to[v]) == VertexStatus::regular);
  }
}

TEST_CASE("a soup that is wound inward is closed and turned") {
  const shapes::Mesh soup = shapes::soup(shapes::inverted(shapes::sphere(1, 9, 5)));
  CHECK(is_wound_inward(soup.vertices, close_seams(soup.vertices, soup.faces).topology));
  const Topology topology = outward_seamless(soup.vertices, soup.faces).topology;
  CHECK(topology.defects().boundary_edges == 0);
  CHECK_FALSE(is_wound_inward(soup.vertices, topology));
}

}  // namespace weld_tests
