#include <dynsurf/geometry/shape_index.hpp>

#include "support/catch.hpp"

namespace shape_index_tests {

using namespace dynsurf;

TEMPLATE_TEST_CASE("the shape index is the angle of the curvatures", "", float, double) {
  const double rounding = 4 * std::numeric_limits<TestType>::epsilon();
  for (int step = -500; step <= 500; ++step) {
    const double angle = std::numbers::pi / 2 * step / 500;
    const auto k1 = static_cast<TestType>(3 * (std::sin(angle) + std::cos(angle)));
    const auto k2 = static_cast<TestType>(3 * (std::sin(angle) - std::cos(angle)));
    const TestType index = shape_index(k1, k2);
    REQUIRE(std::abs(index - step / 500.0) <= rounding);
    REQUIRE(std::abs(index) <= 1);
    REQUIRE(shape_index(k2, k1) == index);
    REQUIRE(curvedness(k1, k2) == Approx(3));
  }
  CHECK(shape_index<TestType>(2, 2) == 1);
  CHECK(shape_index<TestType>(2, -2) == 0);
  CHECK(std::isnan(shape_index<TestType>(0, 0)));
}

TEST_CASE("shapes have their names") {
  const auto name = [](double k1, double k2) {
    return std::string(name_of(shape_category(shape_index(k1, k2))));
  };
  CHECK(name(-1, -1) == "cup");
  CHECK(name(-0.4, -1) == "trough");
  CHECK(name(0, -1) == "rut");
  CHECK(name(0.4, -1) == "saddle rut");
  CHECK(name(1, -1) == "saddle");
  CHECK(name(1, -0.4) == "saddle ridge");
  CHECK(name(1, 0) == "ridge");
  CHECK(name(1, 0.4) == "dome");
  CHECK(name(1, 1) == "cap");
  CHECK(name(0, 0) == "undefined");
  CHECK(shape_category(0.874) == ShapeCategory::dome);
  CHECK(shape_category(0.876) == ShapeCategory::cap);
}

}  // namespace shape_index_tests
