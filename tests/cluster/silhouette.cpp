#include <dynsurf/cluster/silhouette.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

TEST_CASE("silhouette matches a worked example") {
  using dynsurf::Index;
  const auto distances = dynsurf::pairwise(std::vector<double>{0, 2, 6, 10, 30}, Gap{});
  const auto scores = dynsurf::silhouette(distances, std::vector<Index>{0, 0, 3, 3, 1});
  CHECK(scores[0] == Approx((8.0 - 2) / 8));
  CHECK(scores[1] == Approx((6.0 - 2) / 6));
  CHECK(scores[2] == Approx((5.0 - 4) / 5));
  CHECK(scores[3] == Approx((9.0 - 4) / 9));
  CHECK(scores[4] == 0);
  CHECK(dynsurf::silhouette(distances, std::vector<Index>(5, 0)).isZero());
  CHECK_THROWS_WITH(dynsurf::silhouette(distances, std::vector<Index>(4)), says("4 labels for 5"));
  CHECK_THROWS_WITH(dynsurf::silhouette(distances, std::vector<Index>(5, -1)), says("is -1"));
}

TEST_CASE("silhouette is high for every item of distant blobs") {
  const Blobs blobs(600, 3, 100, 1);
  const std::vector<dynsurf::Index> labels(blobs.labels.begin(), blobs.labels.end());
  CHECK(dynsurf::silhouette(blobs.distances(), labels).minCoeff() > 0.95);
}
