#include <dynsurf/geometry/transfer.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace transfer_tests {

using namespace dynsurf;

TEST_CASE("the nearest agreeing point is the one that brute force finds") {
  Random random(3);
  const auto cloud = [&](Index count) { return Vertices<double>(random.normal(count, 3)); };
  const Vertices<double> points = cloud(300);
  const Vertices<double> normals = cloud(300).rowwise().normalized();
  const Vertices<double> queries = cloud(1500);
  const Vertices<double> facing = cloud(1500).rowwise().normalized();
  for (const MatchOptions options : {MatchOptions{}, MatchOptions{0.5, 0.7}, MatchOptions{4}}) {
    const Matches<double> matches = nearest_points(queries, facing, points, normals, options);
    for (Index q = 0; q < queries.rows(); ++q) {
      std::pair best{std::numeric_limits<double>::infinity(), -1};
      for (int p = 0; p < points.rows(); ++p) {
        const double distance = (points.row(p) - queries.row(q)).norm();
        if (distance < best.first && distance <= options.max_distance &&
            std::acos(normals.row(p).dot(facing.row(q))) <= options.max_angle) {
          best = {distance, p};
        }
      }
      REQUIRE(matches.nearest[q] == best.second);
      REQUIRE(matches.distances[q] == Approx(best.first));
    }
  }
}

TEST_CASE("values are NaN where nothing matches") {
  const double nan = std::nan("");
  const Vertices<double> points{{0, 0, 0}, {1, 0, 0}};
  const Vertices<double> normals{{0, 0, 1}, {0, 0, -1}};
  const Vertices<double> facing{{0, 0, -1}, {nan, nan, nan}};
  const Matches<double> matches = nearest_points(points, facing, points, normals);
  const Matrix<double> values = transfer(points, matches.nearest);
  CHECK(values.row(0) == points.row(1));
  CHECK(values.row(1).array().isNaN().all());

  const Vertices<double> none;
  CHECK(nearest_points(points, normals, none, none).nearest == std::vector{-1, -1});
  CHECK_THROWS_WITH(nearest_points(points, none, points, normals), says("0 rows"));
  CHECK_THROWS_WITH(nearest_points(facing, normals, points, normals), says("vertex 1"));
  CHECK_THROWS_WITH(transfer(points, {2}), says("matches point 2"));
}

}  // namespace transfer_tests
