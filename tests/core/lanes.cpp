#include <dynsurf/core/lanes.hpp>

#include "support/catch.hpp"

using namespace dynsurf;

TEMPLATE_TEST_CASE("one kernel serves scalars and lanes", "[lanes]", float, double, Lanes<float>,
                   Lanes<double>) {
  using Values = Eigen::Array<LaneScalar<TestType>, lane_count<TestType>, 1>;
  const Values input = Values::LinSpaced(-3, 4);
  const auto x = simd::load<TestType>(input.data());
  const TestType zero(0);
  const Values output = simd::unpack(simd::select(x > zero, simd::sqrt(simd::abs(x)), -x));
  CHECK(output.isApprox((input > 0).select(input.abs().sqrt(), -input)));
  CHECK(simd::any(x > zero));
  CHECK_FALSE(simd::any(x > TestType(5)));
}
