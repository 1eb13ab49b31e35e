#include <dynsurf/geometry/overlay.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace overlay_tests {

using namespace dynsurf;

TEST_CASE("a template meets its frame, however that is wound or stored") {
  const auto check = [](const shapes::Mesh& coarse, const shapes::Mesh& fine) {
    const shapes::Mesh subject = shapes::soup(coarse);
    const Seamless seamless = close_seams(subject.vertices, subject.faces);
    const Vertices<double> normals = vertex_normals(subject.vertices, seamless.topology);
    for (const shapes::Mesh& raw : {fine, shapes::soup(shapes::inverted(fine))}) {
      const auto [topology, nearest] = overlay(subject.vertices, seamless, raw);
      CHECK(transfer(raw.vertices, nearest).isApprox(subject.vertices));
      CHECK(transfer(vertex_normals(raw.vertices, topology), nearest)
                .isApprox(transfer(normals, seamless.welded_to), 0.1));
    }
    shapes::Mesh elsewhere = fine;
    elsewhere.vertices.col(2).array() += 3;
    CHECK(std::ranges::max(overlay(subject.vertices, seamless, elsewhere).nearest) == -1);
  };
  check(shapes::torus(0.4, 12, 8), shapes::torus(0.4, 24, 16));
  check(shapes::plane(5), shapes::plane(21));
}

}  // namespace overlay_tests
