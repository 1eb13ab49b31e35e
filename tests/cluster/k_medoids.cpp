#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/cluster/silhouette.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/threads.hpp"

#include <atomic>
#include <limits>
#include <numeric>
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

TEST_CASE("a whole weight counts as that many copies of the item") {
  const auto method = GENERATE(KMedoidsMethod::faster_pam, KMedoidsMethod::alternating);
  Random random(8);
  std::vector<double> items;
  std::vector<double> copies;
  KMedoidsOptions options{.k = 3, .restarts = 40, .method = method};
  for (Index i = 0; i < 40; ++i) {
    items.push_back(random.normal());
    const Index weight = items[i] > 0.5 ? 9 : random.below(2);
    options.weights.push_back(static_cast<double>(weight));
    copies.insert(copies.end(), weight, items[i]);
  }
  const Clustering weighted = k_medoids(items, Gap{}, options);
  CHECK(weighted.cost == Approx(k_medoids(copies, Gap{}, {.k = 3, .restarts = 40}).cost));
  CHECK(weighted.medoids != k_medoids(items, Gap{}, {.k = 3, .restarts = 40}).medoids);
  options.weights[5] = -1;
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, options), says("weight of item 5 is -1"));
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, {.weights = {1, 2}}), says("2 weights for 40"));
}

TEST_CASE("a sample keeps the heavy items and the initial medoids") {
  std::vector<double> items(2000);
  std::iota(items.begin(), items.end(), 0.0);
  KMedoidsOptions options{.k = 1, .sample_size = 30, .weights = std::vector(2000, 1.0)};
  options.weights[77] = 5000;
  const Clustering result = k_medoids(items, Gap{}, options);
  CHECK(result.medoids == std::vector<Index>{77});
  CHECK(result.cost == 77 * 78 / 2.0 + 1922 * 1923 / 2.0);
  CHECK(k_medoids(items, Gap{}, {.sample_size = 2, .initial_medoids = {1500, 3}}).medoids ==
        std::vector<Index>{3, 1500});
}

TEST_CASE("k_medoids starts from the medoids that it is given") {
  // The alternating method cannot move a medoid to another group.
  const std::vector<double> items{0, 1, 10, 11, 12, 20, 21};
  KMedoidsOptions options{.method = KMedoidsMethod::alternating, .initial_medoids = {0, 1, 4}};
  CHECK(k_medoids(items, Gap{}, options).medoids == std::vector<Index>{0, 1, 4});
  options.method = KMedoidsMethod::faster_pam;
  CHECK(k_medoids(items, Gap{}, options).cost == 4);
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, {.initial_medoids = {2, 2}}), says("2 is repeated"));
  CHECK_THROWS_WITH(k_medoids(items, Gap{}, {.initial_medoids = {7}}), says("of the 7 items"));
}

TEST_CASE("the silhouette finds the number of clusters") {
  const int classes = GENERATE(2, 3, 4);
  const Blobs blobs(120, classes, 9, 7);
  const Matrix<double> distances = blobs.distances();
  const Clustering result = k_medoids(distances, {.k = 7, .choose_k = true});
  CHECK(adjusted_rand_index(result.labels, blobs.labels) == 1);
  REQUIRE(result.silhouettes.size() == 6);
  CHECK(result.silhouettes[classes - 2] == Approx(silhouette(distances, result.labels).mean()));
}

TEST_CASE("scores of agreement have their known values") {
  // The table is {{2, 1, 0}, {0, 1, 2}}.
  const std::vector<int> halves{7, 7, 7, -1, -1, -1};
  const std::vector<Index> thirds{0, 0, 1, 1, 2, 2};
  CHECK(adjusted_rand_index(halves, thirds) == Approx((2 - 1.2) / (4.5 - 1.2)));
  CHECK(normalised_mutual_information(halves, thirds) == Approx(4 * std::log(2) / 3 / std::log(6)));
  for (const std::vector<int>& labels : {halves, {1, 1, 1}, {1, 2, 3}, {4}}) {
    CHECK(adjusted_rand_index(labels, labels) == 1);
    CHECK(normalised_mutual_information(labels, labels) == Approx(1));
  }
  CHECK(adjusted_rand_index(std::vector(6, 0), thirds) == 0);
  CHECK(normalised_mutual_information(std::vector(6, 0), thirds) == 0);
  CHECK_THROWS_WITH(adjusted_rand_index(halves, std::vector{1}), says("6 and 1 items"));
}

TEST_CASE("rounding is taken for zero, and a far item hides no error among the others") {
  Blobs blobs(40, 2, 3, 9);
  blobs.points(39, 0) = GENERATE(1.0, 1e8, 1e30);
  Matrix<double> distances = blobs.distances();
  const Clustering exact = k_medoids(distances, {.k = 3});
  distances.diagonal().setConstant(-2e-16);
  CHECK(k_medoids(distances, {.k = 3}).cost == exact.cost);
  CHECK(nearest(distances, 1).distances.isZero(0));
  distances(3, 3) = 0.5;
  CHECK_THROWS_WITH(k_medoids(distances), says("to itself is 0.5"));
  distances(3, 3) = -0.5;
  CHECK_THROWS_WITH(k_medoids(distances), says("is -0.5"));
  distances(3, 3) = 0;
  distances(0, 1) += 0.5;
  CHECK_THROWS_WITH(k_medoids(distances), says("not symmetric: between items 0 and 1"));
  CHECK(pairwise(std::vector{1.0, 1.0}, [](double, double) { return -2e-16; }).isZero(0));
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
