#include <dynsurf/cluster/k_medoids.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/threads.hpp"

#include <atomic>
#include <limits>
#include <set>
#include <string>

namespace k_medoids_test {
using namespace dynsurf;

double cost_of(const Matrix<double>& distances, const std::vector<Index>& medoids) {
  Vector<double> least = distances.col(medoids[0]);
  for (const Index medoid : medoids) least = least.cwiseMin(distances.col(medoid));
  return least.sum();
}

void check_consistent(const Matrix<double>& distances, const Clustering& result) {
  CHECK(std::ranges::is_sorted(result.medoids));
  CHECK(std::set(result.labels.begin(), result.labels.end()).size() == result.medoids.size());
  double cost = 0;
  for (Index i = 0; i < distances.rows(); ++i)
    cost += distances(i, result.medoids[result.labels[i]]);
  CHECK(result.cost == Approx(cost));
  CHECK(result.cost == Approx(cost_of(distances, result.medoids)));
}

/// Far from any metric.
Matrix<double> random_distances(Index count, std::uint64_t seed) {
  const Matrix<double> noise = Random(seed).normal(count, count);
  return (noise - noise.transpose()).cwiseAbs2();
}

TEST_CASE("k_medoids finds the optimum that brute force does") {
  const Matrix<double> distances = random_distances(13, GENERATE(range(0, 10)));
  double optimum = std::numeric_limits<double>::infinity();
  for (Index a = 0; a < 13; ++a) {
    for (Index b = 0; b < a; ++b) {
      for (Index c = 0; c < b; ++c) optimum = std::min(optimum, cost_of(distances, {a, b, c}));
    }
  }
  const Clustering result = k_medoids(distances, {.k = 3, .restarts = 30});
  CHECK(result.cost == Approx(optimum));
  check_consistent(distances, result);
}

TEST_CASE("no single swap improves on FasterPAM") {
  const Index k = GENERATE(1, 2, 9);
  const Matrix<double> distances =
      GENERATE(true, false) ? random_distances(301, 1) : Blobs(301, 3, 2, 1).distances();
  const bool single = GENERATE(true, false);
  const Clustering result = single ? k_medoids(distances.cast<float>(), {.k = k, .restarts = 1})
                                   : k_medoids(distances, {.k = k, .restarts = 1});
  CHECK(result.converged);
  check_consistent(distances, result);
  double least = result.cost;
  for (Index slot = 0; slot < k; ++slot) {
    std::vector<Index> swapped = result.medoids;
    for (swapped[slot] = 0; swapped[slot] < 301; ++swapped[slot]) {
      least = std::min(least, cost_of(distances, swapped));
    }
  }
  CHECK(least == Approx(result.cost));
}

TEST_CASE("the result holds at any scale, and where distances differ only in late digits") {
  const Matrix<double> distances = Blobs(90, 3, 8, 6).distances();
  const std::vector<Index> medoids = k_medoids(distances, {.k = 3}).medoids;
  const auto [scale, offset] =
      GENERATE(std::pair{1e-60, 0.0}, std::pair{1e60, 0.0}, std::pair{1.0, 1e6});
  Matrix<double> changed = scale * distances.array() + offset;
  changed.diagonal().setZero();
  CHECK(k_medoids(changed, {.k = 3}).medoids == medoids);
}

TEST_CASE("a matrix whose rows and columns have equal sums can still be asymmetric") {
  const Matrix<double> cycle{{0, 1, 2}, {2, 0, 1}, {1, 2, 0}};
  CHECK_THROWS_WITH(k_medoids(cycle, {.k = 2}),
                    says("between items 0 and 1 it holds both 1 and 2"));
}

TEST_CASE("the alternating method ends with each medoid at the centre of its cluster") {
  const Matrix<double> distances = Blobs(120, 3, 2, 2).distances();
  KMedoidsOptions options{.k = 6, .method = KMedoidsMethod::alternating};
  const Clustering result = k_medoids(distances, options);
  CHECK(result.converged);
  check_consistent(distances, result);
  Vector<double> spread = Vector<double>::Zero(120);
  for (Index i = 0; i < 120; ++i) {
    for (Index j = 0; j < 120; ++j)
      spread[i] += result.labels[i] == result.labels[j] ? distances(i, j) : 0;
  }
  for (Index i = 0; i < 120; ++i) CHECK(spread[i] >= spread[result.medoids[result.labels[i]]]);
  options.max_passes = 1;
  CHECK_FALSE(k_medoids(distances, options).converged);
}

TEST_CASE("duplicates never empty a cluster") {
  const auto method = GENERATE(KMedoidsMethod::faster_pam, KMedoidsMethod::alternating);
  const auto items = GENERATE(std::vector<double>{1, 1, 1, 5, 5, 5}, std::vector<double>(6, 2.0));
  const Clustering result =
      k_medoids(items, Gap{}, {.k = GENERATE(4, 6), .method = method, .sample_size = 0});
  check_consistent(pairwise(items, Gap{}), result);
  CHECK(result.cost == 0);
}

TEST_CASE("infinite distances keep islands apart and the cost finite") {
  const std::vector<double> items{0, 1, 2, 100, 101, 102, 200};
  const auto within_reach = [](double a, double b) {
    return std::abs(a - b) < 50 ? std::abs(a - b) : std::numeric_limits<double>::infinity();
  };
  CHECK(k_medoids(items, within_reach, {.k = 3}).medoids == std::vector<Index>{1, 4, 6});
  CHECK(k_medoids(pairwise(items, within_reach), {.k = 2}).cost == 4 + 2 * 2);
}

TEST_CASE("k_medoids takes any storage, and gives one result at any thread count") {
  const Matrix<double> distances = Blobs(700, 4, 1, 3).distances();
  const KMedoidsOptions options{.k = 12, .restarts = GENERATE(1, 3), .seed = 5};
  const Clustering one = with_threads(1, [&] { return k_medoids(distances, options); });
  const Clustering three = with_threads(3, [&] { return k_medoids(distances, options); });
  CHECK(one.labels == three.labels);
  CHECK(one.cost == three.cost);
  CHECK(k_medoids(RowMatrix<double>(distances), options).medoids == one.medoids);
  const Matrix<double> corner = distances.topLeftCorner(50, 50);
  CHECK(k_medoids(distances.topLeftCorner(50, 50)).medoids == k_medoids(corner).medoids);
}

TEST_CASE("k_medoids clusters strings under a lambda with whole-number distances") {
  const std::vector<std::string> words{"a",           "bb",           "ccc",
                                       "a long word", "longer words", "the last word"};
  const auto longer = [](const std::string& a, const std::string& b) {
    return std::abs(std::ssize(a) - std::ssize(b));
  };
  CHECK(k_medoids(words, longer, {.k = 2}).medoids == std::vector<Index>{1, 4});
}

TEST_CASE("past the memory budget, k_medoids samples at little loss") {
  const Vector<double> values = Random(4).normal(1500, 1);
  const std::vector<double> items(values.begin(), values.end());
  std::atomic<Index> calls = 0;
  const auto counted = [&](double a, double b) { return ++calls, std::abs(a - b); };
  const Clustering sampled = k_medoids(items, counted, {.k = 4, .memory_budget = 3'600'000});
  CHECK(sampled.sample_size == 600);
  CHECK(calls == 600 * 599 / 2 + 4 * 1500);
  check_consistent(pairwise(items, Gap{}), sampled);
  CHECK(sampled.cost < 1.02 * k_medoids(items, Gap{}, {.k = 4}).cost);
  CHECK(k_medoids(items, Gap{}, {.k = 4, .sample_size = 600}).labels == sampled.labels);
}

TEST_CASE("k_medoids refuses bad input by name") {
  Matrix<double> distances = Blobs(300, 2, 1, 5).distances();
  CHECK_THROWS_WITH(k_medoids(distances, {.k = 301}), says("k is 301"));
  CHECK_THROWS_WITH(k_medoids(distances, {.k = 0}), says("k is 0"));
  CHECK_THROWS_WITH(k_medoids(distances, {.restarts = 0}), says("restarts is 0"));
  CHECK_THROWS_WITH(k_medoids(Matrix<double>()), says("number of items, 0"));
  CHECK_THROWS_WITH(k_medoids(Matrix<double>(distances.leftCols(9))), says("300 by 9"));
  const std::vector<double> items(20, 1.0);
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, {.sample_size = 7}), says("sample_size is 7"));
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, {.memory_budget = 32}), says("32 bytes"));

  const auto [i, j] = GENERATE(std::pair{3, 290}, std::pair{290, 3}, std::pair{299, 298});
  distances(i, j) *= 1 + 1e-12;
  CHECK_NOTHROW(k_medoids(distances));
  const std::string pair = "items " + std::to_string(i) + " and " + std::to_string(j);
  distances(i, j) = std::nan("");
  CHECK_THROWS_WITH(k_medoids(distances), says(pair + " is nan"));
  distances(i, j) = -2;
  CHECK_THROWS_WITH(k_medoids(distances), says(pair + " is -2"));
  distances(i, j) = 1.01 * distances(j, i);
  CHECK_THROWS_WITH(k_medoids(distances), says("not symmetric") && says(std::to_string(j)));
  distances(i, j) = distances(j, i);
  distances(7, 7) = 1;
  CHECK_THROWS_WITH(k_medoids(distances), says("item 7 to itself is 1"));
}

}  // namespace k_medoids_test
