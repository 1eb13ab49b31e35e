#include <dynsurf/surface/activity.hpp>

#include "support/catch.hpp"

namespace activity_test {

using namespace dynsurf;

/// The excess of a patch at the level, and of one a unit above it.
Vector<double> excess(MotionLevel whole, double contrast) {
  return Activity{Eigen::Vector2d(whole.level, whole.level + 1), {}, whole, contrast}.excess(
      {.level = -3, .gesture = -2});
}

TEST_CASE("adapting takes a window to the level of training, and half way to its contrast",
          "[activity]") {
  CHECK(excess({-2, -2}, 1.6).isApprox(Eigen::Vector2d(1, 1)));
  CHECK(excess({-2, -2}, 6.4).isApprox(Eigen::Vector2d(1, 1.5)));
}

TEST_CASE("adapting fades out for an even surface and a bare one, but not a calm one",
          "[activity]") {
  CHECK(excess({-2, -2}, 0.5).isZero());
  CHECK(excess({-2, -2}, 0.75)[0] == Approx(0.5));
  CHECK(excess({-4.2, -2}, 1.6).isZero());
  CHECK(excess({-4.2, -4.2}, 1.6)[0] == Approx(-1.2));
}

}  // namespace activity_test
