#include <dynsurf/learn/folds.hpp>

#include "support/catch.hpp"

TEST_CASE("folds keep groups whole and mix the classes") {
  std::vector<int> labels;
  std::vector<int> groups;
  for (int i = 0; i < 120; ++i) {
    groups.push_back(100 - i / 10);
    labels.push_back(i / 30 == 0 ? 1 : 0);
  }
  const dynsurf::Folds folds = dynsurf::make_folds(labels, groups, 3);
  REQUIRE(folds.count == 3);
  CHECK(folds.ungrouped_classes.empty());
  for (int i = 0; i < 120; ++i) CHECK(folds.fold[i] == folds.fold[i - i % 10]);
  const auto mix = dynsurf::confusion(labels, folds.fold, 3).counts;
  CHECK(mix.topRows(2) == dynsurf::Matrix<double>{{30, 30, 30}, {10, 10, 10}});
  CHECK(dynsurf::make_folds(labels, groups, 50).count == 12);
}

TEST_CASE("a class within one group is spread over the folds, and named") {
  const std::vector labels{0, 0, 0, 0, 1, 1, 1, 1};
  const dynsurf::Folds folds = dynsurf::make_folds(labels, std::vector{5, 5, 6, 6, 6, 6, 6, 6}, 4);
  CHECK(folds.fold == std::vector{0, 0, 1, 1, 1, 1, 0, 0});
  CHECK(folds.ungrouped_classes == std::vector{1});
  CHECK(dynsurf::make_folds(labels, {}, 2).fold == std::vector{0, 0, 1, 1, 1, 1, 0, 0});
  CHECK(dynsurf::make_folds(std::vector{0, 2}, {}, 5).count == 2);
  CHECK_THROWS_WITH(dynsurf::make_folds(labels, {}, 1), says("folds is 1"));
  CHECK_THROWS_WITH(dynsurf::make_folds(labels, std::vector{1}, 2), says("1 groups for 8"));
}
