#include <dynsurf/dynamics/lyapunov.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"

namespace lyapunov_tests {

using namespace dynsurf;
using namespace systems;

/// Of X = A X B + W, relative to the size of its terms.
double residual(const Dense& a, const Dense& b, const Dense& w, const Dense& x) {
  return (times(times(a, x), b) + w - x).norm() / ((1 + a.norm() * b.norm()) * x.norm());
}

TEST_CASE("Stein, Lyapunov and Gramian equations hold") {
  Random random(1);
  for (const Index n : {1, 2, 4, 7, 25}) {
    for (const double radius : {0.3, 0.9999}) {
      CAPTURE(n, radius);
      const Lds<double> first = random_system(random, n, 3, radius);
      const Lds<double> second = random_system(random, 4, 3, radius);
      const Dense w = random.normal(n, 4);
      // Only the product of the radii matters.
      CHECK(residual(first.A, second.A, w, solve_stein(3 * first.A, second.A / 3, w)) < 1e-12);
      CHECK(residual(first.A, first.A.transpose(), first.Q, solve_lyapunov(first.A, first.Q)) <
            1e-12);
      CHECK(residual(first.A.transpose(), second.A, times(first.C.transpose(), second.C),
                     observability_gramian(first, second)) < 1e-12);
    }
  }
  CHECK(solve_lyapunov(Matrix<float>{{0.5F}}, Matrix<float>{{3}})(0) == Approx(4));
}

TEST_CASE("a Lyapunov equation far from normal is solved") {
  Random random(2);
  Dense jordan = 0.9 * Dense::Identity(6, 6);
  jordan.diagonal(1).setConstant(3);
  const Lds<double> s = in_another_basis(Lds<double>(jordan, jordan), random);
  CHECK(residual(s.A, s.A.transpose(), s.Q, solve_lyapunov(s.A, s.Q)) < 1e-12);
}

TEST_CASE("a simulation settles to the mean and covariance of its equations") {
  Lds<double> system(rotation(0.7, 1), Dense::Identity(2, 2));
  system.Q = Dense{{1, 2}, {2, 4}};
  system.R = Vector<double>{{0.5, 3}};
  const Vector<double> centre{{3, -1}};
  system.g = centre - times(system.A, centre);
  system.offset.setConstant(10);
  Dense signal = simulate(system, 20000, {.seed = 1});
  CHECK(signal.topRows(9) == simulate(system, 9, {.seed = 1}));
  signal.rowwise() -= (centre + system.offset).transpose();
  CHECK(times(signal.transpose(), signal / 20000)
            .isApprox(solve_lyapunov(system.A, system.Q) + Dense(system.R.asDiagonal()), 0.03));
  system.Q(1, 1) = 1;
  CHECK_THROWS_WITH(simulate(system, 9), says("semidefinite"));
}

TEST_CASE("the solvers refuse equations without a convergent solution") {
  const Dense identity = Dense::Identity(2, 2);
  CHECK_THROWS_WITH(solve_lyapunov(rotation(1.5, 1), identity), says("radii are 1.5 and 1.5"));
  CHECK_THROWS_WITH(solve_lyapunov(identity, identity), says("unstable"));
  CHECK_THROWS_WITH(solve_stein(identity, identity, Dense(2, 3)), says("W, which is 2 x 3"));
}

}  // namespace lyapunov_tests
