#pragma once
/// @file
/// What tells a captured surface from a simulated one: relief, lost folds and smooth errors.

#include "figure/hinges.hpp"

#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <cmath>
#include <cstdint>

namespace dynsurf::cli {

/// Lengths are in metres, and sizes are standard deviations.
struct Flaws {
  double relief = 0;           ///< The height of lasting bumps, such as features, hair and creases.
  double relief_width = 0.02;  ///< Their width.
  /// Detail narrower than this stays as in the first frame, as on a template fitted to silhouettes.
  double frozen_width = 0;
  double error = 0;           ///< The size of a smooth error across the surface.
  double sliding = 0;         ///< The same along the surface.
  double error_width = 0.05;  ///< How far both reach.
  double persistence = 0.7;   ///< Their correlation from one frame to the next.
  /// Bumps that rise with the surface's stretch, as an animator's muscles and creases do: their
  /// height where the area grows e times.
  double bulging = 0;
  std::uint64_t seed = 0;
};

/// Gaussian blur over a mesh of even edges.
class Blur {
 public:
  explicit Blur(const Mesh<float>& mesh) : neighbours_(topology_of(mesh.faces).neighbours()) {
    for (const auto face : mesh.faces.rowwise()) {
      spacing_ += (mesh.vertices.row(face[0]) - mesh.vertices.row(face[1])).norm();
    }
    spacing_ /= static_cast<double>(mesh.faces.rows());
  }

  /// `values`, a row per vertex, blurred with a deviation of `width` metres.
  [[nodiscard]] Vertices<float> operator()(Vertices<float> values, double width) const {
    // A round of diffusion adds half its share of an edge squared to the variance.
    const double total = 2 * std::pow(width / spacing_, 2);
    const double rounds = std::ceil(total / 0.75);
    for (int round = 0; round < rounds; ++round) {
      values = diffuse(values, neighbours_, static_cast<float>(total / rounds));
    }
    return values;
  }

  /// A random field of that width, with unit variance in each coordinate.
  [[nodiscard]] Vertices<float> noise(Random& random, double width) const {
    const Vertices<float> field = (*this)(random.normal<float>(neighbours_.size(), 3), width);
    return field / std::sqrt(field.array().square().mean());
  }

 private:
  IndexLists neighbours_;
  double spacing_ = 0;
};

/// `sequence` with `flaws`.
inline MeshSequence<float> with_flaws(const MeshSequence<float>& sequence, const Flaws& flaws) {
  constexpr double muscle_width = 0.03;
  const Blur blur(sequence.mesh(0));
  Random random(flaws.seed, 4);
  Vector<float> heights =
      static_cast<float>(flaws.relief) * blur.noise(random, flaws.relief_width).col(0);
  Vertices<float> errors = blur.noise(random, flaws.error_width);
  const Vertices<float> muscles =
      static_cast<float>(flaws.bulging) * blur.noise(random, muscle_width);
  const Topology topology = topology_of(sequence.faces());
  const Vector<double> rest = vertex_areas(sequence.vertices(0), topology);
  MeshSequence<float> flawed(sequence.faces());
  for (Index t = 0; t < sequence.size(); ++t) {
    // Blurring twice what one blur has lost keeps limbs from shrinking.
    Vertices<float> frame = blur(sequence.vertices(t), flaws.frozen_width);
    frame += blur(sequence.vertices(t) - frame, flaws.frozen_width);
    const Vertices<float> normals = unit_normals(frame, sequence.faces());
    if (t == 0) heights += (sequence.vertices(0) - frame).cwiseProduct(normals).rowwise().sum();
    errors = static_cast<float>(flaws.persistence) * errors +
             static_cast<float>(std::sqrt(1 - flaws.persistence * flaws.persistence)) *
                 blur.noise(random, flaws.error_width);
    const Vector<double> areas = vertex_areas(frame, topology);
    Vertices<float> stretch(frame.rows(), 3);
    for (Index v = 0; v < frame.rows(); ++v)
      stretch.row(v).setConstant(
          static_cast<float>(2 * (areas[v] - rest[v]) / (areas[v] + rest[v])));
    stretch = blur(stretch, muscle_width);
    for (Index v = 0; v < frame.rows(); ++v) {
      const float across = errors.row(v).dot(normals.row(v));
      frame.row(v) += static_cast<float>(flaws.sliding) * errors.row(v) +
                      (heights[v] + muscles(v, 0) * stretch(v, 0) +
                       static_cast<float>(flaws.error - flaws.sliding) * across) *
                          normals.row(v);
    }
    flawed.push_back(std::move(frame));
  }
  return flawed;
}

}  // namespace dynsurf::cli
