#include <dynsurf/core/random.hpp>

#include "support/catch.hpp"

#include <set>

using namespace dynsurf;

TEST_CASE("a seed and a stream fix the random numbers", "[random]") {
  CHECK(Random(1, 2).bits() == Random(1, 2).bits());
  CHECK(Random(1, 2).bits() != Random(2, 1).bits());
  CHECK(Random(1, 2).bits() != Random(1, 3).bits());
}

TEST_CASE("normal draws have the normal's moments", "[random]") {
  const Eigen::ArrayXd draws = Random(3).normal(100000, 1);
  CHECK(draws.mean() == Approx(0).margin(0.01));
  CHECK(draws.square().mean() == Approx(1).margin(0.02));
  CHECK(draws.square().square().mean() == Approx(3).margin(0.1));
}

TEST_CASE("a sample has no repeats", "[random]") {
  const std::vector<Index> picks = Random(4).sample(50, 80);
  CHECK(std::set(picks.begin(), picks.end()).size() == 50);
  CHECK(picks.size() == 50);
}
