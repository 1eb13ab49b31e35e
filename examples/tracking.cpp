// Follows a ring through frames that each have a mesh of their own, while it bends and moves.

#include <dynsurf/core/random.hpp>
#include <dynsurf/track/tracker.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

namespace {

/// A lumpy ring at time `time`. Each `seed` scatters its vertices over it in another way.
dynsurf::Mesh<double> ring(std::uint64_t seed, double time) {
  constexpr int around = 100, across = 24;
  dynsurf::Random random(seed);
  constexpr double turn = 2 * std::numbers::pi;
  constexpr int count = around * across;
  dynsurf::Mesh<double> mesh{dynsurf::Vertices<double>(count, 3), dynsurf::Faces(2 * count, 3)};
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const auto at = [&](int di, int dj) {
        return (i + di) % around * across + (j + dj) % across;
      };
      const double u = turn * (i + random.uniform(0, 0.9)) / around;
      const double v = turn * (j + random.uniform(0, 0.9)) / across;
      const double tube = 0.25 + 0.06 * std::sin(5 * u), reach = 1 + tube * std::cos(v);
      const double x = reach * std::cos(u), y = reach * std::sin(u);
      mesh.vertices.row(at(0, 0)) << x + time, y, tube * std::sin(v) + 0.2 * time * x * x;
      mesh.faces.row(at(0, 0)) << at(0, 0), at(1, 0), at(1, 1);
      mesh.faces.row(count + at(0, 0)) << at(0, 0), at(1, 1), at(0, 1);
    }
  }
  return mesh;
}

}  // namespace

int main() try {
  dynsurf::Tracker tracker(ring(0, 0));
  for (int t = 1; t <= 10; ++t) {
    const double time = 0.1 * t;
    const dynsurf::TrackedFrame<double> frame = tracker.track(ring(t, time));

    // How far the vertices are from their true places. On so smooth a shape, they slide a little.
    const double error = (frame.vertices - ring(0, time).vertices).rowwise().norm().mean();
    std::cout << "frame " << t << ": " << frame.iterations << " iterations, error " << error
              << '\n';
    if (frame.lost || error > 0.01 + 0.015 * time) return 1;  // The ring has travelled `time`.
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
