#pragma once
// Raw frames made from tracked ones, and the error against the truth.

#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include "figure/figure.hpp"

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>
#include <vector>

namespace raw_frames {

using namespace dynsurf;

/// `mesh` with its vertices in a random order.
inline Mesh<float> shuffled(const Mesh<float>& mesh, std::uint64_t seed) {
  const Index count = mesh.vertices.rows();
  const std::vector<Index> place = Random(seed).sample(count, count);
  Mesh<float> result = mesh;
  for (Index v = 0; v < count; ++v) result.vertices.row(place[v]) = mesh.vertices.row(v);
  result.faces = mesh.faces.unaryExpr([&](int v) { return static_cast<int>(place[v]); });
  return result;
}

/// A `RawSequence`: each frame of another, shuffled in its own way.
template <class Sequence>
struct Shuffled {
  const Sequence& frames;

  [[nodiscard]] Index size() const { return frames.size(); }
  [[nodiscard]] Mesh<float> mesh(Index t) const { return shuffled(frames.mesh(t), t); }
};

/// `count` random points of the surface, even by area.
inline Vertices<float> scattered(const Mesh<float>& mesh, Index count, std::uint64_t seed) {
  const auto corner = [&](Index f, int k) -> Eigen::RowVector3f {
    return mesh.vertices.row(mesh.faces(f, k));
  };
  std::vector<double> areas(mesh.faces.rows());
  for (Index f = 0; f < mesh.faces.rows(); ++f) {
    areas[f] = (f > 0 ? areas[f - 1] : 0) +
               (corner(f, 1) - corner(f, 0)).cross(corner(f, 2) - corner(f, 0)).norm();
  }
  Vertices<float> points(count, 3);
  Random random(seed);
  for (Index i = 0; i < count; ++i) {
    const Index f =
        std::ranges::lower_bound(areas, random.uniform(0, areas.back())) - areas.begin();
    const auto reach = static_cast<float>(std::sqrt(random.uniform())),
               side = static_cast<float>(random.uniform());
    points.row(i) =
        (1 - reach) * corner(f, 0) + reach * (side * corner(f, 1) + (1 - side) * corner(f, 2));
  }
  return points;
}

/// The RMS distance between equal rows.
inline double vertex_error(const Vertices<float>& found, const Vertices<float>& truth) {
  return (found - truth).norm() / std::sqrt(static_cast<double>(truth.rows()));
}

/// `vertices` turned about the y axis and moved along x.
inline Vertices<float> facing_away(const Vertices<float>& vertices, float angle, float shift) {
  Vertices<float> result = vertices;
  result.col(0).array() =
      std::cos(angle) * vertices.col(0).array() + std::sin(angle) * vertices.col(2).array() + shift;
  result.col(2) = std::cos(angle) * vertices.col(2) - std::sin(angle) * vertices.col(0);
  return result;
}

/// A small dancing figure, in metres, made once for all the tests.
inline const cli::Figure& dancer() {
  static const cli::Figure figure =
      cli::simulate_figure({.vertices = 1500, .frames = 30, .seed = 2});
  return figure;
}

}  // namespace raw_frames
