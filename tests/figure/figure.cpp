#include "figure/figure.hpp"

#include "support/catch.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace figure_tests {

using namespace dynsurf;
using namespace dynsurf::cli;

Outfit each_outfit() {
  return GENERATE(Outfit::shirt_and_trousers, Outfit::skirt, Outfit::sleeves, Outfit::trousers,
                  Outfit::shirt, Outfit::shirt_and_shorts);
}

/// The median, over hinges labelled `label`, of how far the fold's angle ranges over time.
float median_folding(const Figure& figure, const std::string& label) {
  std::vector<float> ranges;
  Eigen::ArrayXf angles(figure.sequence.size());
  for (const Hinge& hinge : find_hinges(figure.sequence.faces())) {
    if (figure.labels[hinge.from] != label) continue;
    for (Index t = 0; t < angles.size(); ++t) {
      const Vertices<float>& x = figure.sequence.vertices(t);
      const Point left = area_vector(x, hinge.from, hinge.to, hinge.left);
      const Point right = area_vector(x, hinge.to, hinge.from, hinge.right);
      angles[t] = std::atan2(left.cross(right).norm(), left.dot(right));
    }
    ranges.push_back(angles.maxCoeff() - angles.minCoeff());
  }
  REQUIRE(ranges.size() > 100);
  std::ranges::sort(ranges);
  return ranges[ranges.size() / 2];
}

/// Checks for one outward-facing surface with the topology of a sphere and a person's volume.
void check_closed(const Mesh<float>& mesh) {
  const Topology topology(mesh);
  CHECK(topology.faces() == mesh.faces);
  CHECK(topology.defects().boundary_edges == 0);
  CHECK(topology.defects().non_manifold_vertices == 0);
  CHECK(topology.component_count() == 1);
  CHECK(mesh.vertices.rows() - topology.edges().rows() + mesh.faces.rows() == 2);
  float volume = 0;
  for (const auto face : mesh.faces.rowwise()) {
    volume +=
        area_vector(mesh.vertices, face[0], face[1], face[2]).dot(mesh.vertices.row(face[0])) / 3;
  }
  CHECK(volume > 0.03);
  CHECK(volume < 0.2);
}

TEST_CASE("a body is one closed surface of well-shaped triangles", "[figure]") {
  const Outfit outfit = each_outfit();
  const Index wanted = GENERATE(300, 450, 1000, 3000);
  const Random random(wanted);
  const Mesh<float> mesh = make_body(Skeleton(random), {outfit}, random, wanted).mesh;
  check_closed(mesh);
  CHECK(mesh.vertices.rows() == Approx(wanted).epsilon(0.1));
  Index slivers = 0;  // Angles under 18°.
  for (const auto face : mesh.faces.rowwise()) {
    for (int i = 0; i < 3; ++i) {
      slivers +=
          cotangent(mesh.vertices, face[i], face[(i + 1) % 3], face[(i + 2) % 3]) > 3 ? 1 : 0;
    }
  }
  CHECK(slivers < mesh.faces.rows() / 25);
}

TEST_CASE("a fine figure is closed and labelled too", "[figure]") {
  const Figure figure =
      simulate_figure({.outfit = Outfit::sleeves, .vertices = 10'400, .frames = 1});
  check_closed(figure.sequence.mesh(0));
  CHECK(figure.sequence.vertices(0).rows() == Approx(10'400).epsilon(0.05));
  CHECK(std::ssize(figure.labels) == figure.sequence.vertices(0).rows());
  CHECK(figure.regions.size() == figure.labels.size());
}

TEST_CASE("a figure's cloth folds as it dances, and its skin hardly does", "[figure]") {
  const Figure figure =
      simulate_figure({.outfit = each_outfit(), .vertices = 1200, .frames = 25, .noise = 0});
  CHECK(median_folding(figure, "non-rigid") > 0.1);
  CHECK(median_folding(figure, "rigid") < 0.05);
  for (const Hinge& hinge : find_hinges(figure.sequence.faces())) {
    const std::string& from = figure.labels[hinge.from];
    const std::string& to = figure.labels[hinge.to];
    if (!from.empty() && !to.empty() && from != to) FAIL("the classes touch");
  }
}

TEST_CASE("clothes come to rest on a figure that holds its pose", "[figure]") {
  const Figure figure = simulate_figure(
      {.outfit = each_outfit(), .vertices = 500, .frames = 8, .fps = 1, .speed = 0, .noise = 0});
  CHECK((figure.sequence.vertices(7) - figure.sequence.vertices(6)).rowwise().norm().maxCoeff() <
        0.001);
}

TEST_CASE("the seed fixes a figure, which the camera only samples", "[figure]") {
  const auto frame = [](const FigureOptions& options) {
    return simulate_figure(options).sequence.vertices(options.frames - 1);
  };
  const Vertices<float> clean = frame({.vertices = 400, .frames = 4, .noise = 0, .seed = 5});
  CHECK(frame({.vertices = 400, .frames = 7, .fps = 50, .noise = 0, .seed = 5}) == clean);
  CHECK(frame({.vertices = 400, .frames = 4, .noise = 0, .seed = 6}).row(0) != clean.row(0));
  const Vertices<float> noisy = frame({.vertices = 400, .frames = 4, .noise = 0.001, .seed = 5});
  CHECK(std::sqrt((noisy - clean).array().square().mean()) == Approx(0.001).epsilon(0.1));
}

TEST_CASE("a figure stands on the floor, with its joints inside it", "[figure]") {
  const Figure figure =
      simulate_figure({.outfit = Outfit::sleeves, .vertices = 800, .frames = 8, .fps = 5});
  for (Index t = 0; t < figure.sequence.size(); ++t) {
    const Vertices<float>& x = figure.sequence.vertices(t);
    CHECK(x.col(1).minCoeff() == Approx(0).margin(0.07));
    const auto& [torso, left, right] = figure.joints[t];
    CHECK((left - right).norm() == Approx(0.36).margin(0.05));
    for (const Point& joint : {torso, left, right}) {
      CHECK((x.rowwise() - joint.transpose()).rowwise().norm().minCoeff() < 0.13);
    }
  }
}

TEST_CASE("a figure's options are checked", "[figure]") {
  CHECK_THROWS_AS(simulate_figure({.vertices = 10}), InvalidInput);
  CHECK_THROWS_AS(simulate_figure({.vertices = 300, .fps = 0}), InvalidInput);
  CHECK_THROWS_AS(simulate_figure({.speed = -1}), InvalidInput);
}

}  // namespace figure_tests
