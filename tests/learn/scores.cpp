#include <dynsurf/learn/scores.hpp>

#include "support/catch.hpp"

TEST_CASE("confusion counts labelled samples, and balances the classes that are present") {
  const std::vector truth{0, 0, 0, 0, 2, 2, -1};
  const std::vector predicted{0, 0, 0, 1, 2, 0, -1};
  const dynsurf::Confusion result = dynsurf::confusion(truth, predicted, 3);
  CHECK(result.counts == Eigen::Matrix3d{{3, 1, 0}, {0, 0, 0}, {1, 0, 1}});
  CHECK(result.accuracy() == Approx(4.0 / 6));
  CHECK(result.balanced_accuracy() == Approx((0.75 + 0.5) / 2));
  CHECK(std::isnan(result.recalls()[1]));
  const std::vector<double> areas{1, 1, 1, 1, 9, 1, 1};
  CHECK(dynsurf::confusion(truth, predicted, 3, areas).recalls()[2] == Approx(0.9));
  CHECK_THROWS_WITH(dynsurf::confusion(truth, predicted, 2), says("sample 4 is of class 2"));
  CHECK_THROWS_WITH(dynsurf::confusion(truth, std::vector{0}, 3), says("1 predictions for 7"));
}
