#include <dynsurf/dynamics/lyapunov.hpp>
#include <dynsurf/dynamics/spectrum.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"

TEST_CASE("the spectrum integrates to the covariance, and its logarithm to the cepstrum") {
  using namespace systems;
  dynsurf::Random random(1);
  dynsurf::Lds<double> system = random_system(random, 3, 2, 0.8);
  system.R(1) = 0.7;
  constexpr Index count = 256;
  const auto frequencies = dynsurf::Vector<double>::LinSpaced(count, 0, 1 - 1.0 / count).eval();
  const Dense power = spectrum(system, frequencies);
  const Dense state = dynsurf::solve_lyapunov(system.A, system.Q);
  const Dense lag_one = times(times(system.C, times(system.A, state)), system.C.transpose());
  std::complex<double> cross = 0;
  for (const double f : frequencies)
    cross += cross_spectrum(system, f)(0, 1) * std::polar(1.0 / count, 2 * std::numbers::pi * f);
  CHECK(cross.real() == Approx(lag_one(0, 1)));
  CHECK(power.col(1).mean() ==
        Approx(times(times(system.C, state), system.C.transpose())(1, 1) + 0.7));
  const Dense coefficients = cepstrum(system, 6);
  for (Index k = 0; k < 6; ++k) {
    const Dense cosines =
        (2 * std::numbers::pi * static_cast<double>(k) * frequencies).array().cos();
    CHECK(times(cosines.transpose() / count, power.array().log())
              .isApprox(coefficients.row(k), 1e-8));
  }
  system.A *= 2;
  CHECK_THROWS_WITH(spectrum(system, frequencies), says("unstable"));
}
