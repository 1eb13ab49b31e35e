#include <dynsurf/dynamics/poles.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"

TEST_CASE("known poles are found in any basis, largest first") {
  using namespace systems;
  Dense a = dynsurf::Vector<double>{{0, 0, 0.1, -0.9, 0.5}}.asDiagonal();
  a.topLeftCorner(2, 2) = rotation(0.7, 2);
  const std::vector<std::complex<double>> expected{-0.9, std::polar(0.7, 2.0),
                                                   std::polar(0.7, -2.0), 0.5, 0.1};
  dynsurf::Random random(1);
  for (int trial = 0; trial < 10; ++trial) {
    const auto found = poles(in_another_basis(dynsurf::Lds<double>(a, a), random));
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 1e-12);
  }
}

TEST_CASE("modes have the frequency, damping and amplitude that they were built with") {
  using namespace systems;
  Dense a = dynsurf::Vector<double>{{0, 0, 0.6, -0.8}}.asDiagonal();
  a.topLeftCorner(2, 2) = rotation(0.99, 0.5);
  dynsurf::Random random(2);
  const auto found =
      modes(in_another_basis(dynsurf::Lds<double>(a, Dense{{3, 4, 2, 0}, {0, 0, 0, 1}}), random));
  REQUIRE(found.size() == 3);
  CHECK(found[0].frequency == Approx(0.25 / std::numbers::pi));
  CHECK(found[0].damping == Approx(-std::log(0.99) / std::hypot(std::log(0.99), 0.5)));
  CHECK(found[0].amplitude == Approx(5 / std::sqrt(1 - 0.99 * 0.99)));
  CHECK((found[1].frequency == 0 && found[1].damping == 1));
  CHECK(found[1].amplitude == Approx(2 / 0.8));
  CHECK(found[2].frequency == 0.5);
  CHECK(found[2].amplitudes.isApprox(dynsurf::Vector<double>{{0, 1 / 0.6}}, 1e-6));
  for (const auto& mode : modes(dynsurf::Lds<double>(Dense{{0, 1}, {0, 0}}, Dense{{1, 0}}))) {
    CHECK(mode.amplitude <= std::numbers::sqrt2);  // A defective pole has no shares to speak of.
  }
}
