#include <dynsurf/cluster/k_means.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <set>

TEST_CASE("k_means finds blobs and their means") {
  const Blobs blobs(300, 3, 20, 1);
  const dynsurf::KMeans result = dynsurf::k_means(blobs.points, {.k = 3});
  CHECK(result.converged);
  for (int i = 3; i < 300; ++i) CHECK(result.labels[i] == result.labels[i % 3]);
  for (int c = 0; c < 3; ++c) CHECK(result.centres(result.labels[c], c) == Approx(20).margin(0.4));
  CHECK(result.cost == Approx(300 * 4).epsilon(0.15));
}

TEST_CASE("k_means leaves no cluster empty, and refuses bad input") {
  dynsurf::Matrix<double> points = dynsurf::Matrix<double>::Ones(6, 2);
  const dynsurf::KMeans result = dynsurf::k_means(points, {.k = 4});
  CHECK(std::set(result.labels.begin(), result.labels.end()).size() == 4);
  CHECK(result.cost == 0);
  CHECK_THROWS_WITH(dynsurf::k_means(points, {.k = 7}), says("k is 7"));
  points(2, 1) = std::nan("");
  CHECK_THROWS_WITH(dynsurf::k_means(points, {.k = 2}), says("point 2"));
}
