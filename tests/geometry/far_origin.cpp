#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/geometry/strain.hpp>
#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/render/silhouette.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace far_origin_tests {

using namespace dynsurf;

/// All that the library measures on a hand-sized torus that lies at `place`.
std::vector<Matrix<double>> measures(const shapes::Point& place) {
  const shapes::Point far(5e6, -4e6, 3e6);
  const auto placed = [&](std::uint64_t seed) {
    shapes::Mesh mesh = shapes::noisy(shapes::torus(0.4, 60, 24), 0.004, seed);
    mesh.vertices = (0.1 * mesh.vertices).rowwise() + far;  // So that all places round alike.
    mesh.vertices.rowwise() -= far - place;
    return mesh;
  };
  const shapes::Mesh mesh = placed(1);
  const shapes::Mesh later = placed(2);
  const Topology topology(mesh);
  const auto numbers = [](const auto& list) -> Matrix<double> {
    return Vector<std::ranges::range_value_t<decltype(list)>>::Map(list.data(), std::ssize(list))
        .template cast<double>();
  };
  const Camera camera = look_at(place + shapes::Point(0.1, 0.2, 0.4), place, {0, 1, 0}, 1, 64, 64);
  return {vertex_areas(mesh.vertices, topology),
          vertex_normals(mesh),
          outward_topology(mesh.vertices, shapes::inverted(mesh).faces).faces().cast<double>(),
          principal_curvatures(mesh).k2,
          principal_curvatures(mesh, {0.2}).k1,
          curvature(MeshSequence<double>(mesh.faces, {mesh.vertices}), topology,
                    CurvatureChannel::shape_index, {0.01}),
          strain(later.vertices, RestShape(mesh.vertices, topology)).major,
          numbers(make_patches(mesh, {.count = 30}).patch_of),
          numbers(shortest_paths(edge_graph(mesh.vertices, topology), {0}).distances),
          numbers(overlay(mesh.vertices, close_seams(mesh.vertices, mesh.faces), later).nearest),
          square_map(mesh).uv,
          rasterise(camera, mesh.vertices, mesh.faces).face.cast<double>()};
}

TEST_CASE("a mesh millions of metres away gives what it gives at the origin") {
  const std::vector<Matrix<double>> near = measures({0, 0, 0});
  const std::vector<Matrix<double>> far = measures({5e6, -4e6, 3e6});
  for (std::size_t i = 0; i < near.size(); ++i) {
    CAPTURE(i);
    CHECK(far[i].isApprox(near[i], 1e-5));
  }
}

}  // namespace far_origin_tests
