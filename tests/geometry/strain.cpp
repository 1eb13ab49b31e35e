#include <dynsurf/geometry/strain.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace strain_tests {

using namespace dynsurf;

TEST_CASE("strain finds a known stretch, through any rigid motion") {
  shapes::Mesh sheet = shapes::noisy(shapes::plane(7), 0.03);
  sheet.vertices.col(2).setZero();
  const Topology topology(sheet);
  const RestShape rest(sheet.vertices, topology, {.scale = 0.3});
  MeshSequence<float> sequence(sheet.faces);
  for (int t = 0; t < 19; ++t) {
    shapes::Mesh frame = sheet;
    frame.vertices.col(0) *= 1 - 0.02 * t;
    frame.vertices.col(1) *= 1 + 0.05 * t;
    sequence.push_back(shapes::moved(frame, t).vertices.cast<float>());
  }
  const auto [major, minor, area] = strain(sequence, rest);
  for (int t = 0; t < 19; ++t) {
    CHECK((major.row(t).array() - 0.05 * t).abs().maxCoeff() < 1e-5);
    CHECK((minor.row(t).array() + 0.02 * t).abs().maxCoeff() < 1e-5);
    CHECK((area.row(t).array() + 1).isConstant((1 - 0.02 * t) * (1 + 0.05 * t), 1e-5F));
  }
  CHECK(strain(sequence.vertices(18), rest).major.isConstant(0.9F, 1e-5F));
}

TEST_CASE("bending is not strain") {
  const auto rolled = [](double radius) {
    return shapes::grid(60, 4, false, false, [&](double u, double v) {
      return shapes::Point(radius * std::sin(u / radius), v, radius * std::cos(u / radius));
    });
  };
  const Topology topology(rolled(1));
  const auto found = strain(rolled(0.3).vertices, RestShape(rolled(10).vertices, topology));
  CHECK(found.major.isZero(1e-3));
  CHECK(found.minor.isZero(1e-3));
}

TEST_CASE("strain is NaN without a shape at rest, and -1 when crushed") {
  const shapes::Mesh mesh = shapes::with_vertex(shapes::plane(3), {0, 0, 1});
  const Topology topology(mesh);
  const RestShape rest(mesh.vertices, topology);
  const auto crushed = strain(shapes::moved(mesh, 0, 0).vertices, rest);
  CHECK(crushed.minor.head(9).isConstant(-1));
  CHECK(std::isnan(crushed.area[9]));
  CHECK_THROWS_WITH(strain(shapes::plane(2).vertices, rest), says("4 rows"));
}

}  // namespace strain_tests
