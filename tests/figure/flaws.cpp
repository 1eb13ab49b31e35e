#include <dynsurf/mesh/measures.hpp>

#include "figure/figure.hpp"
#include "figure/flaws.hpp"
#include "figure/reconstruction.hpp"
#include "support/catch.hpp"

namespace flaws_test {

using namespace dynsurf;
using namespace dynsurf::cli;

double volume_of(const Mesh<float>& mesh) {
  double volume = 0;
  for (const auto face : mesh.faces.rowwise()) {
    volume +=
        area_vector(mesh.vertices, face[0], face[1], face[2]).dot(mesh.vertices.row(face[0])) / 3;
  }
  return volume;
}

TEST_CASE("a scan is closed and has the body's volume, and a hull has more", "[figure]") {
  const Mesh<float> body =
      simulate_figure({.outfit = Outfit::bare, .vertices = 2000, .frames = 1}).sequence.mesh(0);
  const Mesh<float> scan = reconstruct(body, {.cameras = 10, .cell = 0.016});
  CHECK(Topology(scan).defects().boundary_edges == 0);
  CHECK(volume_of(scan) == Approx(volume_of(body)).epsilon(0.1));
  CHECK(volume_of(reconstruct(body, {.cameras = 3, .cell = 0.016, .depth = false})) >
        1.1 * volume_of(scan));
}

TEST_CASE("errors have the size asked for, across the surface and along it", "[figure]") {
  const MeshSequence<float> exact =
      simulate_figure({.outfit = Outfit::bare, .vertices = 2000, .frames = 10, .noise = 0})
          .sequence;
  CHECK(with_flaws(exact, {}).vertices(9).isApprox(exact.vertices(9)));
  const Vertices<float> errors =
      with_flaws(exact, {.error = 0.001, .sliding = 0.004, .error_width = 0.03}).vertices(9) -
      exact.vertices(9);
  const double across = errors.cwiseProduct(unit_normals(exact.vertices(9), exact.faces()))
                            .rowwise()
                            .sum()
                            .squaredNorm();
  CHECK(std::sqrt(across / static_cast<double>(errors.rows())) == Approx(0.001).epsilon(0.25));
  CHECK(std::sqrt((errors.squaredNorm() - across) / 2 / static_cast<double>(errors.rows())) ==
        Approx(0.004).epsilon(0.25));
}

}  // namespace flaws_test
