#include <dynsurf/cluster/nearest.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <numeric>

TEST_CASE("nearest agrees with a stable sort, from items and from a matrix") {
  using namespace dynsurf;
  Random random(1);
  std::vector<double> references(150);
  std::vector<double> queries(40);
  for (double& value : references) value = double(random.below(60));
  for (double& value : queries) value = double(random.below(60));
  const Index count = GENERATE(1, 5, 200);
  const Matrix<double> distances = pairwise(references, queries, Gap{});
  const Neighbours found = nearest(references, queries, Gap{}, count);
  REQUIRE(found.indices.rows() == std::min<Index>(count, 150));
  CHECK(nearest(distances, count).indices == found.indices);
  for (Index j = 0; j < 40; ++j) {
    std::vector<Index> order(150);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index i) { return distances(i, j); });
    CHECK(std::equal(found.indices.col(j).begin(), found.indices.col(j).end(), order.begin()));
    CHECK(found.distances(0, j) == distances.col(j).minCoeff());
  }
  CHECK_THROWS_WITH(nearest(distances, 0), says("neighbours is 0"));
  CHECK_THROWS_WITH(nearest(std::vector<double>{}, queries, Gap{}, 1), says("no references"));
  CHECK_THROWS_WITH(nearest(Matrix<double>(-distances), 1), says("negative"));
}
