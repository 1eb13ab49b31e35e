#include <dynsurf/geometry/detail/tutte.hpp>
#include <dynsurf/geometry/square_map.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

#include <set>

namespace square_map_tests {

using namespace dynsurf;

/// Maps `mesh`, and checks that its own faces lie on the square, right way up, each piece a disc.
SquareMap mapped(const shapes::Mesh& mesh) {
  const Topology whole(mesh);
  SquareMap map = square_map(mesh.vertices, whole);
  std::multiset<std::array<int, 3>> expected;
  std::multiset<std::array<int, 3>> found;
  for (const auto f : whole.faces().rowwise()) expected.insert({f[0], f[1], f[2]});
  for (const auto f : map.faces.rowwise()) {
    found.insert({map.vertex_of[f[0]], map.vertex_of[f[1]], map.vertex_of[f[2]]});
  }
  REQUIRE((found == expected));

  const Topology cut(map.faces, map.uv.rows());
  REQUIRE(cut.defects().non_manifold_vertices == 0);
  REQUIRE(cut.vertex_count() - cut.edges().rows() + map.faces.rows() == cut.component_count());
  const Vector<double> areas = detail::plane_areas(map.uv, map.faces);
  REQUIRE(areas.minCoeff() > 0);
  REQUIRE(areas.sum() <= 1);
  REQUIRE(map.collapsed == 0);
  REQUIRE(map.uv.minCoeff() >= 0);
  REQUIRE(map.uv.maxCoeff() <= 1);
  return map;
}

/// The part of the surface whose part of the square is within a factor of 3 of its due.
double fair_share(const shapes::Mesh& mesh, const SquareMap& map) {
  const Vector<double> due = vertex_areas(mesh.vertices, Topology(mesh));
  const Vector<double> areas = detail::plane_areas(map.uv, map.faces);
  Vector<double> given = Vector<double>::Zero(due.size());
  for (Index i = 0; i < map.faces.size(); ++i) {
    given[map.vertex_of[map.faces.data()[i]]] += due.sum() * areas[i / 3] / 3;
  }
  double fair = 0;
  for (Index v = 0; v < due.size(); ++v) {
    if (given[v] < 3 * due[v] && due[v] < 3 * given[v]) fair += due[v];
  }
  return fair / due.sum();
}

TEST_CASE("every kind of surface fills the square") {
  const shapes::Mesh torus = shapes::torus(0.4, 16, 8);
  const shapes::Mesh ball = shapes::sphere(1, 12, 7);
  const shapes::Mesh tetrahedron{Vertices<double>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                 Faces{{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}}};
  const std::vector<shapes::Mesh> meshes{
      ball,
      torus,
      tetrahedron,
      shapes::cylinder(1, 4, 12, 8),
      shapes::moebius(20, 4),
      shapes::without_face(shapes::without_face(torus, 3), 150),
      shapes::with_vertex(shapes::joined(shapes::joined(ball, torus), tetrahedron), {1, 2, 3})};
  for (const shapes::Mesh& mesh : meshes) {
    CAPTURE(&mesh - meshes.data());
    const SquareMap map = mapped(mesh);
    CHECK(detail::plane_areas(map.uv, map.faces).sum() > 0.99);
    CHECK(fair_share(mesh, map) > 0.9);
  }
}

TEST_CASE("a square is not cut") {
  const shapes::Mesh plane = shapes::plane(9);
  const SquareMap map = mapped(plane);
  CHECK(map.uv.rows() == 81);
  CHECK(fair_share(plane, map) == Approx(1));
}

TEST_CASE("a long limb stays visible") {
  shapes::Mesh limb = shapes::sphere(1, 10, 80);
  limb.vertices.col(2) *= 40;
  CHECK(fair_share(limb, mapped(limb)) > 0.9);
  CHECK(fair_share(limb, square_map(limb, {.max_cuts = 0, .rounds = 0})) < 0.2);
}

TEST_CASE("tangles of random faces are mapped too") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    shapes::Mesh mesh{random.normal(5 + random.below(5), 3), Faces(random.below(30), 3)};
    for (int& v : mesh.faces.reshaped()) v = static_cast<int>(random.below(mesh.vertices.rows()));
    mesh.vertices.row(4) = mesh.vertices.row(3);
    CAPTURE(seed);
    mapped(shapes::with_face(mesh, 0, 1, 2));
  }
}

TEST_CASE("a mesh without area has no square map") {
  CHECK_THROWS_WITH(square_map(shapes::moved(shapes::plane(2), 0, 0)), says("area 0"));
}

TEST_CASE("meshes that are mapped through coarser ones are as sound and as even") {
  shapes::Mesh limb = shapes::noisy(shapes::sphere(1, 30, 200), 0.003);
  limb.vertices.col(2) *= 15;
  shapes::Mesh pinched = shapes::plane(60);
  pinched.vertices.middleRows(1500, 130).rowwise() = shapes::Point(0, 0, 0);
  for (const shapes::Mesh& mesh :
       {limb, shapes::torus(0.3, 120, 40), shapes::cylinder(1, 4, 300, 12)}) {
    CHECK(fair_share(mesh, mapped(mesh)) > 0.9);
  }
  mapped(pinched);
  mapped(shapes::noisy(shapes::plane(50), 0.1));
}

}  // namespace square_map_tests
