#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/mesh/measures.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace measures_tests {

using namespace dynsurf;

bool inward(const shapes::Mesh& mesh) { return is_wound_inward(mesh.vertices, Topology(mesh)); }

TEST_CASE("vertex areas add up to the surface's") {
  const shapes::Mesh square = shapes::moved(shapes::plane(5), 1, 3);
  const Vector<double> areas = vertex_areas(square.vertices, Topology(square));
  CHECK(areas.sum() == Approx(36));
  CHECK(areas[12] == Approx(1.5 * 1.5));
}

TEST_CASE("inward winding is told on closed and open surfaces, wherever they lie") {
  const shapes::Mesh dome = shapes::graph(9, [](double x, double y) { return -x * x - y * y; });
  for (const shapes::Mesh& shape :
       {shapes::sphere(1, 9, 5), shapes::torus(0.2, 12, 6), shapes::cylinder(1, 3, 9, 4), dome}) {
    shapes::Mesh mesh = shapes::moved(shape, 2, 1000);
    CHECK_FALSE(inward(mesh));
    mesh = shapes::inverted(mesh);
    CHECK(inward(mesh));
    CHECK_FALSE(is_wound_inward(mesh.vertices, outward_topology(mesh.vertices, mesh.faces)));
  }
  const shapes::Mesh plane = shapes::moved(shapes::plane(6), 1);
  CHECK_FALSE(inward(plane));
  CHECK_FALSE(inward(shapes::inverted(plane)));
}

TEST_CASE("positions are read from any layout, in place where they can be") {
  const shapes::Mesh mesh = shapes::sphere(1, 5, 3);
  const Topology topology(mesh);
  const Vector<double> expected = vertex_areas(mesh.vertices, topology);
  Matrix<double> wide = Matrix<double>::Zero(mesh.vertices.rows(), 6);
  wide.middleCols(2, 3) = mesh.vertices;
  CHECK(vertex_areas(wide.middleCols(2, 3), topology) == expected);
  CHECK(vertex_areas(2 * mesh.vertices, topology) == 4 * expected);
  CHECK_THROWS_WITH(vertex_areas(wide, topology), says("3 columns, not 6"));

  const detail::VertexView view(wide.middleCols(2, 3));
  wide(4, 3) = 7;
  CHECK(view(4, 1) == 7);
}

TEST_CASE("shortest paths lead to the nearest source") {
  const shapes::Mesh mesh = shapes::with_vertex(shapes::plane(5), {0, 0, 1});
  const EdgeGraph graph = edge_graph(mesh.vertices, Topology(mesh));
  const ShortestPaths paths = shortest_paths(graph, {0, 24});
  CHECK(paths.distances[6] == Approx(std::sqrt(0.5)));
  CHECK(paths.distances[4] == Approx(2));
  CHECK(paths.next[18] == 24);
  CHECK(paths.next[24] == 24);
  CHECK(std::isinf(paths.distances[25]));
  CHECK_THROWS_WITH(shortest_paths(graph, {26}), says("no vertex 26"));
}

}  // namespace measures_tests
