// Clustering and bags of features. peers/clustering.py builds the same matrices.

#include <dynsurf/bag/soft_weighting.hpp>
#include <dynsurf/cluster/silhouette.hpp>

#include "support/timing.hpp"

#include <string>
#include <vector>

namespace cluster_benchmark {
using namespace dynsurf;
using timing::add;
using timing::measure;

using Point = Eigen::Matrix<double, 8, 1>;

/// Like the Martin distance, it breaks the triangle inequality.
struct Squared {
  double operator()(const Point& a, const Point& b) const { return (a - b).squaredNorm(); }
};

/// Skewed and without clear clusters, which makes the search long.
std::vector<Point> points(Index count) {
  Random random(1);
  std::vector<Point> result(count);
  for (Point& point : result) {
    for (double& x : point) x = std::pow(random.uniform(), 3);
  }
  return result;
}

/// Starts per second, the check of the matrix included, and their mean cost.
void medoids(benchmark::State& state, Index count, KMedoidsOptions options) {
  const Matrix<double> distances = pairwise(points(count), Squared{});
  benchmark::DoNotOptimize(k_medoids(distances, options));  // Faults the working memory in.
  double cost = 0;
  measure(state, options.restarts, [&] {
    ++options.seed;
    return cost += k_medoids(distances, options).cost;
  });
  state.counters["cost"] = cost / static_cast<double>(state.iterations());
}

const bool registered = [] {
  for (const Index n : {1800, 10000}) {
    const std::string size = "/n" + std::to_string(n);
    add("pairwise" + size, [=](benchmark::State& state) {
      const std::vector<Point> items = points(n);
      measure(state, n * (n - 1) / 2, [&] { return pairwise(items, Squared{}); });
    });
    for (const Index k : {8, 64}) {
      add("k_medoids" + size + "_k" + std::to_string(k),
          [=](benchmark::State& state) { medoids(state, n, {.k = k, .restarts = 1}); });
    }
    add("k_medoids_4_starts" + size, [=](benchmark::State& state) { medoids(state, n, {}); });
    add("k_medoids_alternating" + size, [=](benchmark::State& state) {
      medoids(state, n, {.method = KMedoidsMethod::alternating});
    });
    add("silhouette" + size, [=](benchmark::State& state) {
      const Matrix<double> distances = pairwise(points(n), Squared{});
      std::vector<Index> labels(n);
      for (Index i = 0; i < n; ++i) labels[i] = i % 8;
      measure(state, n,
              [&] { return state.counters["score"] = silhouette(distances, labels).mean(); });
    });
  }
  for (const Index n : {1800, 200000}) {
    const std::string size = "/n" + std::to_string(n);
    for (const auto method : {CodebookMethod::faster_pam, CodebookMethod::mds_k_means}) {
      add((method == CodebookMethod::faster_pam ? "codebook" : "codebook_mds") + size,
          [=](benchmark::State& state) {
            const std::vector<Point> items = points(n);
            measure(state, n, [&] { return make_codebook(items, Squared{}, {64, method}); });
          });
    }
    add("soft_weights" + size, [=](benchmark::State& state) {
      const std::vector<Point> items = points(n);
      const Codebook<Point> codebook{points(64), 8};
      Bags bags{n / 4};
      for (Index i = 0; i < n; ++i) bags.bag.push_back(i / 4);
      measure(state, n, [&] { return soft_weights(codebook, items, Squared{}, bags); });
    });
  }
  return true;
}();

}  // namespace cluster_benchmark
