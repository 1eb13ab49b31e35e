#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/mesh/seams.hpp>

#include "support/captures.hpp"
#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace geometry_capture_tests {

using namespace dynsurf;

TEST_CASE("captures have curvature, even patches and a square map", "[captures]") {
  for (const char* name : {"samba", "crane-hulls", "dancer"}) {
    CAPTURE(name);
    const Mesh<double> mesh = FileSequence<double>(capture(name)).origin();
    const Topology topology = close_seams(mesh.vertices, mesh.faces).topology;
    const auto status = principal_curvatures(mesh.vertices, topology).status;
    CHECK(std::ranges::count(status, VertexStatus::degenerate) == 0);
    CHECK_FALSE(is_wound_inward(mesh.vertices, topology));
    const Vector<double> areas = make_patches(mesh.vertices, topology).areas;
    CHECK((areas.array() / areas.mean() - 1).abs().mean() < 0.12);
    CHECK(square_map(mesh.vertices, topology).collapsed == 0);
  }
}

TEST_CASE("a capture keeps its patches in millimetres, turned and shuffled", "[captures]") {
  const Mesh<double> mesh = FileSequence<double>(capture("samba")).origin();
  const Index count = mesh.vertices.rows();
  const std::vector<Index> place = Random(1).sample(count, count);
  shapes::Mesh other = shapes::renumbered(shapes::moved(mesh, 1, 1000), place);
  other.vertices = (1000 * other.vertices).array().round() / 1000;
  const Patches before = make_patches(mesh);
  const Patches after = make_patches(other);
  double kept = 0;
  for (Index v = 0; v < count; ++v) {
    if (place[before.centres[before.patch_of[v]]] == after.centres[after.patch_of[place[v]]])
      ++kept;
  }
  CHECK(kept > 0.99 * static_cast<double>(count));
}

}  // namespace geometry_capture_tests
