#include "figure/cloth.hpp"
#include "figure/sheet.hpp"

#include "support/catch.hpp"

#include <limits>
#include <numbers>

namespace cloth_tests {

using namespace dynsurf;
using namespace dynsurf::cli;

constexpr int columns = 8;
constexpr float loose = std::numeric_limits<float>::infinity();

/// A piece of cloth whose first `held` vertices stay where they start.
struct Rig {
  Mesh<float> start;
  float time_step;
  Cloth cloth;

  Rig(const Mesh<float>& shape, int held, const Fabric& fabric, float step,
      const Hold& rest = {loose})
      : start(shape), time_step(step), cloth(shape, holds(shape, held, rest), fabric, step) {}

  static std::vector<Hold> holds(const Mesh<float>& shape, int held, const Hold& rest) {
    std::vector<Hold> result(shape.vertices.rows(), rest);
    std::fill_n(result.begin(), held, Hold{});
    return result;
  }

  Vertices<float> after(float seconds, const std::vector<Capsule>& obstacles = {}) {
    for (long i = std::lround(seconds / time_step); i > 0; --i) {
      cloth.step([&](int v) -> Point { return start.vertices.row(v); }, obstacles);
    }
    Vertices<float> vertices = start.vertices;
    cloth.copy_to(vertices);
    return vertices;
  }
};

/// A square that lies level, and reaches from z = 0 to z = -`side`.
Mesh<float> level_sheet(float side) {
  Mesh<float> mesh = flat_sheet(columns, side);
  mesh.vertices.col(1).swap(mesh.vertices.col(2));
  return mesh;
}

TEST_CASE("loose cloth falls freely, and drag limits its speed", "[cloth]") {
  Rig vacuum(level_sheet(0.5F), 0, {.drag = 0}, 0.002F);
  CHECK(vacuum.after(0.5F).col(1).mean() == Approx(-gravity * 0.25 / 2).epsilon(0.01));

  Rig air(level_sheet(0.5F), 0, {.drag = 8}, 0.002F);
  const float earlier = air.after(1).col(1).mean();
  CHECK((earlier - air.after(0.1F).col(1).mean()) / 0.1 == Approx(gravity / 8).epsilon(0.02));
}

TEST_CASE("a limp sheet swings with the period of a hanging chain", "[cloth]") {
  constexpr float length = 0.5F;
  Mesh<float> sheet = flat_sheet(columns, length);
  sheet.vertices.col(2) = 0.05F * sheet.vertices.col(1);
  Rig rig(sheet, columns, {.bending = 1e-7F, .drag = 0}, 0.002F);
  int steps = 0;
  for (const float sign : {-1.F, 1.F, -1.F}) {  // Until it has passed the vertical three times.
    while (sign * rig.after(0.002F).col(2).mean() > 0 && steps < 2000) ++steps;
  }
  const double period = 4 * std::numbers::pi / 2.4048 * std::sqrt(length / gravity);
  CHECK(steps * 0.002 == Approx(1.25 * period).epsilon(0.03));
}

TEST_CASE("a clamped sheet droops as a cantilever does", "[cloth]") {
  const float bending = GENERATE(0.004F, 0.012F);
  const Mesh<float> sheet = level_sheet(0.1F);
  Rig rig(sheet, 2 * columns, {.bending = bending, .drag = 80}, 0.0002F);
  const double reach = 0.1 + sheet.vertices(columns, 2) / 2;
  const double droop = -rig.after(0.3F).bottomRows(columns).col(1).mean();
  CHECK(droop == Approx(gravity * std::pow(reach, 4) / (8 * bending)).epsilon(0.2));
}

TEST_CASE("cloth drapes over a capsule without entering it or stretching", "[cloth]") {
  const Mesh<float> sheet = level_sheet(0.4F);
  const Capsule bar{{Point(-1, -0.1F, -0.2F), Point(1, -0.1F, -0.2F)}, {0.08F, 0.08F}};
  const Vertices<float> draped = Rig(sheet, 0, {}, 0.002F, {loose, {0}}).after(1, {bar});
  const Eigen::RowVector2f axis(-0.1F, -0.2F);
  CHECK((draped.rightCols<2>().rowwise() - axis).rowwise().norm().minCoeff() ==
        Approx(0.08).margin(1e-4));
  CHECK(draped.col(1).maxCoeff() == Approx(-0.02).margin(0.005));
  CHECK(draped.col(1).minCoeff() < -0.15);
  for (const Hinge& hinge : find_hinges(sheet.faces)) {
    const auto length = [&](const auto& x) { return (x.row(hinge.from) - x.row(hinge.to)).norm(); };
    CHECK(length(draped) == Approx(length(sheet.vertices)).epsilon(0.02));
  }
}

TEST_CASE("cloth strays from its anchors by no more than its slack", "[cloth]") {
  Rig rig(level_sheet(0.4F), 0, {}, 0.002F, {0.03F});
  CHECK(rig.after(0.5F).col(1).minCoeff() == Approx(-0.03).epsilon(0.01));
}

TEST_CASE("every fabric is shaken to the same amplitude", "[cloth]") {
  for (const NamedFabric& material : fabrics) {
    const Sheet sheet = simulate_sheet(
        {.material = material, .vertices = 80, .frames = 25, .amplitude = 1.5, .noise = 0});
    CHECK(bending_amplitude(sheet.sequence) == Approx(1.5).epsilon(0.02));
    CHECK(sheet.labels.front().empty());
    CHECK(sheet.labels.back() == material.name);
  }
}

TEST_CASE("rolling a sheet up by a known curvature gives a known amplitude", "[cloth]") {
  const Mesh<float> flat = flat_sheet(20, 0.5F);
  MeshSequence<float> sequence(flat.faces);
  for (const float curvature : {2.F, -2.F}) {
    Vertices<float> rolled = flat.vertices;
    rolled.col(1) = (curvature * flat.vertices.col(1).array()).sin() / curvature;
    rolled.col(2) = (curvature * flat.vertices.col(1).array()).cos() / curvature;
    sequence.push_back(rolled);
  }
  // Only the edges along the axis fold: a third of them.
  CHECK(bending_amplitude(sequence) == Approx(2 / std::numbers::sqrt3).epsilon(0.03));
}

}  // namespace cloth_tests
