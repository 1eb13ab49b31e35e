#pragma once
/// @file
/// Makes new poses of a subject from recorded ones, without a skeleton.

#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/track/detail/subject.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// The distances along the surface from its five extremities: a body's hands, feet and head.
using Reaches = Eigen::Matrix<float, Eigen::Dynamic, 5>;

/// Finds the extremities by farthest-point sampling. A separate piece takes its distances in a
/// straight line.
inline Reaches extremity_distances(const Subject& subject) {
  const std::vector<Sample>& samples = subject.samples;
  Vertices<double> points(samples.size(), 3);
  for (const Sample& sample : samples) points.row(sample.vertex) = sample.point.cast<double>();
  const EdgeGraph graph = edge_graph(points, subject.topology);
  const Index count = std::ssize(samples);
  Vector<float> nearest(count), used(count);
  for (Index v = 0; v < count; ++v) used[v] = static_cast<float>(samples[v].area > 0);
  for (Index v = 0; v < count; ++v) nearest[v] = samples[v].point.norm();

  Reaches reaches(count, 5);
  for (int e = 0; e < reaches.cols(); ++e) {
    Index tip = 0;
    nearest.cwiseProduct(used).maxCoeff(&tip);
    const std::vector<double> along = shortest_paths(graph, {static_cast<int>(tip)}).distances;
    for (Index v = 0; v < count; ++v) {
      const double straight = (points.row(v) - points.row(tip)).norm();
      reaches(v, e) = static_cast<float>(std::isfinite(along[v]) ? along[v] : straight);
      nearest[v] = e == 0 ? reaches(v, e) : std::min(nearest[v], reaches(v, e));
    }
  }
  return reaches;
}

/// A vector of normal coordinates whose root-mean-square length is `size`.
inline Vec3 random_vector(Random& random, float size) {
  return random.normal<float>(3, 1) * (size / std::sqrt(3.F));
}

/// Turns all that lies within a random distance of an extremity about the ring at that distance.
/// A thin ring, such as an elbow, turns far; a thick one, such as the waist, a little.
inline void bend_limb(const Subject& subject, const Reaches& reaches, Random& random,
                      Vertices<float>& points) {
  constexpr float soft = 3;  // Half the length over which the bend is spread.
  const auto reach = reaches.col(random.below(reaches.cols()));
  const auto cut = static_cast<float>(random.uniform(0.07, 0.5)) * reach.maxCoeff();
  Moments ring;
  for (Index v = 0; v < points.rows(); ++v) {
    if (std::abs(reach[v] - cut) < 1) ring.add(points.row(v), subject.samples[v].area);
  }
  if (ring.weight <= 0) return;
  const float radius = std::sqrt(ring.scatter.trace() / ring.weight);
  const Vec3 turn = random_vector(random, 0.8F * std::min(1.F, 25 / (radius * radius + 1e-3F)));
  const Mat3 whole = rotation_by(turn);
  for (Index v = 0; v < points.rows(); ++v) {
    const float part = (cut + soft - reach[v]) / (2 * soft);
    if (part <= 0) continue;
    const Vec3 arm = Vec3(points.row(v)) - ring.mean;
    points.row(v) = ring.mean + (part >= 1 ? whole : rotation_by(part * turn)) * arm;
  }
}

/// Smooths the surface and swells it unevenly, as a coarse reconstruction does.
inline void roughen(const Subject& subject, Random& random, Vertices<float>& points) {
  const std::vector<Sample> samples = vertex_samples(points, subject.topology);
  std::array<std::pair<Vec3, float>, 3> waves;
  for (auto& [direction, phase] : waves) {
    direction = random_vector(random, 0.3F);
    phase = static_cast<float>(random.uniform(0, 7));
  }
  const auto strength = static_cast<float>(random.uniform(0, 1));
  for (const Sample& sample : samples) {
    float height = 0;
    for (const auto& [direction, phase] : waves)
      height += std::sin(direction.dot(sample.point) + phase);
    points.row(sample.vertex) += strength * (0.3F + 0.5F * std::max(height, -0.6F)) * sample.normal;
  }
  for (Index round = random.below(4); round > 0; --round) {
    for (Index v = 0; v < points.rows(); ++v) {
      Vec3 sum = points.row(v);
      for (const int w : subject.topology.neighbours(v)) sum += points.row(w);
      points.row(v) = sum / static_cast<float>(subject.topology.neighbours(v).size() + 1);
    }
  }
}

}  // namespace dynsurf::detail::tracking
