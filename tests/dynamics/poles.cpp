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
