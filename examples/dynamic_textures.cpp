// Clusters video clips by how they move: a system for each clip, then k-medoids under the Martin
// distance. All clips show the same ripples, so no single frame tells the kinds apart.

#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <array>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

/// 60 noisy frames of 32 × 32 pixels, one frame a row: two trains of ripples that cross.
Eigen::MatrixXf ripples(double speed, dynsurf::Random& random) {
  constexpr int side = 32;
  Eigen::MatrixXf clip(60, side * side);
  double phase = random.uniform(0, 100);
  for (auto frame : clip.rowwise()) {
    phase += speed + 0.05 * random.normal();
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const double height = std::sin(0.5 * x - phase) + std::sin(0.2 * x + 0.7 * y - 2 * phase);
        frame(y * side + x) = static_cast<float>(height + 0.5 * random.normal());
      }
    }
  }
  return clip;
}

}  // namespace

int main() try {
  constexpr std::array speeds{0.2, -0.2, 0.6};
  constexpr int clip_count = 12;
  dynsurf::Random random(1);
  std::vector<Eigen::MatrixXf> clips(clip_count);
  for (int i = 0; i < clip_count; ++i) clips[i] = ripples(speeds[i % 3], random);

  std::vector<dynsurf::Lds<float>> systems;
  for (const auto& fit : dynsurf::identify_all(clips, {.order = 4, .max_radius = 0.95})) {
    systems.push_back(fit.system);
  }
  const auto clusters = dynsurf::k_medoids(systems, dynsurf::MartinDistance{}, {.k = 3});

  int misplaced = 0;
  for (int i = 0; i < clip_count; ++i) {
    std::cout << "speed " << speeds[i % 3] << ": cluster " << clusters.labels[i] << '\n';
    if (clusters.medoids[clusters.labels[i]] % 3 != i % 3) ++misplaced;
  }
  return misplaced == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
