#include <dynsurf/geometry/detail/smoothing.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace smoothing_tests {

using namespace dynsurf;
using detail::Smoothing;

TEST_CASE("smoothing has its scale, on coarse and fine meshes alike") {
  // A Gaussian adds twice its variance to x² + y², and keeps constants.
  for (const int side : {21, 61}) {
    const shapes::Mesh plane = shapes::plane(side);
    const Topology topology(plane);
    for (const double scale : {0.01, 0.08, 0.2}) {
      std::vector<std::array<double, 2>> field;
      std::vector<std::array<double, 2>> scratch;
      for (const auto point : plane.vertices.rowwise()) field.push_back({point.squaredNorm(), 5});
      Smoothing(plane.vertices, topology, scale).apply(topology, field, scratch);
      CHECK(field[side * side / 2][0] == Approx(2 * scale * scale).epsilon(1e-3));
      CHECK(field[0][1] == Approx(5));
    }
  }
}

TEST_CASE("smoothing takes few rounds however wide it is, and hardly rings") {
  const shapes::Mesh plane = shapes::plane(81);
  const Topology topology(plane);
  for (const double scale : {0.1, 0.16, 0.4, 1.9})
    CHECK(Smoothing(plane.vertices, topology, scale).rounds() <= 40);
  const Smoothing wide(plane.vertices, topology, GENERATE(0.15, 0.4));
  std::vector<std::array<double, 1>> spike(topology.vertex_count());
  std::vector<std::array<double, 1>> scratch;
  spike[spike.size() / 2] = {1};
  wide.apply(topology, spike, scratch);
  CHECK(std::ranges::min(spike)[0] > -1e-3 * std::ranges::max(spike)[0]);
}

TEST_CASE("a scale in the wrong unit is refused") {
  const shapes::Mesh plane = shapes::plane(3);
  CHECK_THROWS_WITH(Smoothing(plane.vertices, Topology(plane), 20), says("only 2 across"));
  CHECK_THROWS_WITH(Smoothing(plane.vertices, Topology(plane), -1), says("negative"));
}

}  // namespace smoothing_tests
