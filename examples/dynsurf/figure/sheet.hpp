#pragma once
/// @file
/// A hanging sheet of fabric, shaken by its top edge until it deforms by a set amount.

#include "figure/cloth.hpp"
#include "figure/recording.hpp"
#include "figure/wander.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::cli {

/// A fabric, and the label of a sheet cut from it.
struct NamedFabric {
  std::string_view name;
  Fabric fabric;
};

/// Three fabrics, from limp and light, which the air soon stops, to stiff and heavy.
inline constexpr std::array<NamedFabric, 3> fabrics = {{
    {"silk", {.bending = 4e-5F, .drag = 5, .viscosity = 0.002F}},
    {"denim", {.bending = 3e-4F, .drag = 1.5F, .viscosity = 0.01F}},
    {"leather", {.bending = 2e-3F, .drag = 0.6F, .viscosity = 0.02F}},
}};

/// What to simulate.
struct SheetOptions {
  NamedFabric material = fabrics[0];
  Index vertices = 1000;   ///< Roughly; 30 to 10,000.
  Index frames = 100;      ///< At least 2.
  double fps = 25;         ///< Frames a second, 1 to 1000.
  double amplitude = 3;    ///< The `bending_amplitude` to reach before noise is added, in 1/m.
  double noise = 0.0003;   ///< Standard deviation of each captured coordinate, in metres.
  std::uint64_t seed = 0;  ///< Picks the shaking and the noise.
};

/// A recorded sheet. All but a band along the driven edge carries its fabric's name.
struct Sheet : Recording {
  double drive = 0;  ///< Root mean square travel of the driven edge, in metres.
  double amplitude =
      0;  ///< The `bending_amplitude` reached: as a rule, within 2% of that asked for.
};

/// A flat square of `columns` vertices a row, `side` metres wide, that hangs from y = 0 in z = 0.
inline Mesh<float> flat_sheet(int columns, float side) {
  const int rows = 1 + static_cast<int>(std::lround((columns - 1) * 2 / std::numbers::sqrt3));
  const float step = side / (static_cast<float>(columns) - 0.5F);
  Mesh<float> mesh{Vertices<float>(rows * columns, 3), Faces(2 * (rows - 1) * (columns - 1), 3)};
  for (int v = 0, f = 0; v < mesh.vertices.rows(); ++v) {
    const int row = v / columns;
    const int odd = row % 2;
    mesh.vertices.row(v) << step * static_cast<float>(2 * (v % columns) + odd) / 2 - side / 2,
        -side * static_cast<float>(row) / static_cast<float>(rows - 1), 0;
    if (row + 1 == rows || v % columns + 1 == columns) continue;
    mesh.faces.row(f++) << v, v + columns + odd, v + 1;
    mesh.faces.row(f++) << v + 1 - odd, v + columns, v + columns + 1;
  }
  return mesh;
}

/// How much a surface deforms, in 1/m: the root mean square, over its hinges, of the standard
/// deviation in time of the curvature across each. Rigid motion and lasting folds add nothing.
inline double bending_amplitude(const MeshSequence<float>& sequence) {
  double variance = 0;
  double count = 0;
  Eigen::ArrayXd curvature(sequence.size());
  for (const Hinge& hinge : find_hinges(sequence.faces())) {
    if (hinge.right < 0) continue;
    for (Index t = 0; t < sequence.size(); ++t) {
      const Vertices<float>& x = sequence.vertices(t);
      const Point left = area_vector(x, hinge.from, hinge.to, hinge.left);
      const Point right = area_vector(x, hinge.to, hinge.from, hinge.right);
      const Point edge = x.row(hinge.to) - x.row(hinge.from);
      const float angle = std::atan2(left.cross(right).dot(edge.normalized()), left.dot(right));
      curvature[t] = angle * edge.norm() / (left.norm() + right.norm());
    }
    variance += (curvature - curvature.mean()).square().mean();
    ++count;
  }
  return std::sqrt(variance / count);
}

/// Films a sheet, without noise, whose top edge is pushed, turned and bowed by `drive` metres.
inline MeshSequence<float> shake_sheet(const SheetOptions& options, double drive) {
  constexpr float side = 0.6F;
  const auto columns =
      static_cast<int>(std::lround(std::sqrt(0.87 * static_cast<double>(options.vertices))));
  const Mesh<float> flat = flat_sheet(columns, side);
  const Clock clock(options.fps, options.material.fabric, side / static_cast<float>(columns));
  std::vector<Hold> holds(flat.vertices.rows(), {std::numeric_limits<float>::infinity()});
  std::fill_n(holds.begin(), columns, Hold{});
  Cloth cloth(flat, holds, options.material.fabric, static_cast<float>(clock.time_step));

  Random random(options.seed, 0);
  const auto shaking = [&] { return Wander(random, 0.4, 4, 24); };
  const std::array motions = {shaking(), shaking(), shaking()};
  MeshSequence<float> sequence(flat.faces);
  const Index warm_up = std::lround(2 / clock.time_step);
  for (Index step = 0; sequence.size() < options.frames; ++step) {
    const double time = static_cast<double>(step) * clock.time_step;
    const Point shape = static_cast<float>(drive) * ease_in(time) *
                        Point(motions[0](time), motions[1](time), motions[2](time));
    cloth.step([&](int v) {
      const float x = 2 * flat.vertices(v, 0) / side;
      // Legendre's polynomials, scaled so that the three motions share the travel equally.
      const Point modes(std::numbers::inv_sqrt3_v<float>, x, 0.645F * (3 * x * x - 1));
      return Point(flat.vertices(v, 0), 0, shape.dot(modes));
    });
    if (step >= warm_up && (step - warm_up) % clock.steps_per_frame == 0) {
      Vertices<float> frame = flat.vertices;
      cloth.copy_to(frame);
      sequence.push_back(std::move(frame));
    }
  }
  return sequence;
}

/// Records a sheet 60 cm square, shaken just hard enough to deform by `options.amplitude`.
/// @throws InvalidInput if an option is out of range.
inline Sheet simulate_sheet(const SheetOptions& options = {}) {
  require(options.vertices >= 30 && options.vertices <= 10'000, "a sheet of ", options.vertices,
          " vertices is outside the range 30 to 10000");
  require(options.frames >= 2, "a sheet needs at least 2 frames, not ", options.frames);
  require(options.amplitude > 0, "the amplitude is ", options.amplitude, ", not above 0");
  Sheet sheet;
  MeshSequence<float> clean;
  double drive = 0.01;
  for (int trial = 0; trial < 12 && std::abs(sheet.amplitude / options.amplitude - 1) > 0.02;
       ++trial) {
    clean = shake_sheet(options, drive);
    sheet.drive = drive;
    sheet.amplitude = bending_amplitude(clean);
    drive *= std::pow(options.amplitude / sheet.amplitude, 0.8);
  }
  Random random(options.seed, 1);
  sheet.sequence = MeshSequence<float>(clean.faces());
  for (Index t = 0; t < clean.size(); ++t) {
    sheet.sequence.push_back(with_noise(clean.vertices(t), options.noise, random));
  }
  for (const auto point : clean.vertices(0).rowwise()) {
    const bool held = point.y() > -0.05F;
    sheet.labels.emplace_back(held ? "" : options.material.name);
    sheet.regions.emplace_back(held ? "edge" : "sheet");
  }
  return sheet;
}

}  // namespace dynsurf::cli
