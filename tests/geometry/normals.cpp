#include <dynsurf/geometry/normals.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace normals_tests {

using namespace dynsurf;

TEST_CASE("normals point out of a sphere, and into an inverted one") {
  const shapes::Mesh ball = shapes::sphere(3, 48, 23);
  const Vertices<double> normals = vertex_normals(ball);
  CHECK((normals - ball.vertices / 3).rowwise().norm().maxCoeff() < 0.03);
  CHECK(normals.rowwise().norm().isOnes());
  CHECK(vertex_normals(shapes::inverted(ball)).isApprox(-normals));
}

TEST_CASE("there is no normal without faces, or where they cancel") {
  const shapes::Mesh folded{Vertices<double>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {5, 5, 5}},
                            Faces{{0, 1, 2}, {1, 0, 3}}};
  const Vertices<double> normals = vertex_normals(folded);
  CHECK(normals.topRows(2).array().isNaN().all());
  CHECK(normals.row(2) == shapes::Point(0, 0, 1));
  CHECK(normals.row(4).array().isNaN().all());
}

}  // namespace normals_tests
