#pragma once
/// @file
/// Makes new poses of a subject from recorded ones, without a skeleton.

#include <dynsurf/core/random.hpp>
#include <dynsurf/track/detail/extremities.hpp>
#include <dynsurf/track/detail/template_model.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// A vector of normal coordinates whose root-mean-square length is `size`.
inline Point random_vector(Random& random, float size) {
  const auto draw = [&] { return static_cast<float>(random.normal()); };
  return size / std::sqrt(3.F) * Point{draw(), draw(), draw()};
}

/// Turns all that lies within a random distance of an extremity about the ring at that distance.
/// A thin ring, such as an elbow, turns far; a thick one, such as the waist, a little.
inline void bend_limb(const SkinnedMesh& mesh, const std::vector<Extremity>& tips, Random& random,
                      std::vector<Point>& points) {
  constexpr float soft = 3;                  // Half the length over which the bend is spread.
  constexpr double wrist = 0.07, hip = 0.5;  // As shares of the longest distance from the tip.
  constexpr float usual_turn = 0.8F;         // Radians, at a ring of up to
  constexpr float limb_radius = 5;           // so many units.
  const std::vector<float>& along = tips[random.below(std::ssize(tips))].distances;
  const auto cut = static_cast<float>(random.uniform(wrist, hip)) * std::ranges::max(along);
  PointMoments ring;
  for (std::size_t v = 0; v < points.size(); ++v) {
    if (std::abs(along[v] - cut) < 1) ring.add(points[v], mesh.samples[v].area);
  }
  if (ring.weight <= 0) return;
  const float thickness = ring.scatter.trace() / ring.weight / (limb_radius * limb_radius);
  const Point turn = random_vector(random, usual_turn / std::max(1.F, thickness));
  const Mat3 whole = rotation_by(turn);
  for (std::size_t v = 0; v < points.size(); ++v) {
    const float part = (cut + soft - along[v]) / (2 * soft);
    if (part <= 0) continue;
    points[v] =
        ring.mean + (part >= 1 ? whole : rotation_by(part * turn)) * (points[v] - ring.mean);
  }
}

/// Smooths the surface and swells it unevenly, as a coarse reconstruction does.
template <class = void>
void roughen(const SkinnedMesh& mesh, Random& random, std::vector<Point>& points) {
  constexpr float wave_number = 0.3F;              // A unit⁻¹: bulges about as long as a forearm.
  constexpr float swelling = 0.3F, ripple = 0.5F;  // In units, as on a hull from eight views.
  std::array<std::pair<Point, float>, 3> waves;
  for (auto& [direction, phase] : waves) {
    direction = random_vector(random, wave_number);
    phase = static_cast<float>(random.uniform(0, 7));
  }
  const auto strength = static_cast<float>(random.uniform(0, 1));
  for (const Sample& sample : vertex_samples(points, mesh.topology)) {
    float height = 0;
    for (const auto& [direction, phase] : waves)
      height += std::sin(dot(direction, sample.point) + phase);
    points[sample.vertex] += strength * std::max(swelling + ripple * height, 0.F) * sample.normal;
  }
  for (Index round = random.below(4); round > 0; --round) {
    for (Index v = 0; v < std::ssize(points); ++v) {
      Point total = points[v];
      for (const int w : mesh.topology.neighbours(v)) total += points[w];
      points[v] = 1 / static_cast<float>(mesh.topology.neighbours(v).size() + 1) * total;
    }
  }
}

}  // namespace dynsurf::detail::tracking
