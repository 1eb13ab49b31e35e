// Clusters time series of different lengths under a distance of one's own: dynamic time warping.

#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/cluster/silhouette.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

using Series = std::vector<double>;

double dtw(const Series& a, const Series& b) {
  constexpr double far = std::numeric_limits<double>::infinity();
  std::vector<double> cost(b.size() + 1, far);
  cost[0] = 0;
  for (const double x : a) {
    double diagonal = std::exchange(cost[0], far);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const double step = std::abs(x - b[j - 1]) + std::min({diagonal, cost[j - 1], cost[j]});
      diagonal = std::exchange(cost[j], step);
    }
  }
  return cost.back();
}

int main() try {
  // One, two or three waves, at an uneven pace.
  dynsurf::Random random(1);
  std::vector<Series> series(60);
  for (int i = 0; i < 60; ++i) {
    for (double t = 0; t < 1;) {
      series[i].push_back(std::sin(2 * std::numbers::pi * (1 + i % 3) * t) + 0.1 * random.normal());
      t += random.uniform(0.005, 0.03);
    }
  }

  const auto distances = dynsurf::pairwise(series, dtw);
  const auto clusters = dynsurf::k_medoids(distances, {.k = 3});
  const double fit = dynsurf::silhouette(distances, clusters.labels).mean();

  int grouped = 0;
  for (int i = 0; i < 60; ++i) grouped += clusters.medoids[clusters.labels[i]] % 3 == i % 3 ? 1 : 0;
  std::cout << grouped << " of 60 series lie with their kind; mean silhouette " << fit << '\n';
  return grouped == 60 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
