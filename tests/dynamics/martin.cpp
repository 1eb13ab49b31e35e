#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <fstream>
#include <limits>

#include "support/catch.hpp"
#include "support/systems.hpp"

namespace martin_tests {

using namespace dynsurf;
using namespace systems;

Dense read_matrix(std::istream& in, Index rows, Index cols) {
  Dense matrix(rows, cols);
  for (Index i = 0; i < matrix.size(); ++i) in >> matrix(i / cols, i % cols);
  return matrix;
}

/// Checks every route to the distance.
void check_pair(const Lds<double>& a, const Lds<double>& b, double expected, double tolerance) {
  const auto near = Approx(expected).epsilon(0).margin(tolerance * (1 + expected));
  const MartinDistance martin;
  CHECK(martin_distance(a, b) == near);
  CHECK(martin(martin.prepare(a), martin.prepare(b)) == near);
  const Dense all = pairwise(std::vector{a, b, a}, martin);
  CHECK(all(0, 1) == near);
  CHECK(all(1, 2) == near);
}

/// The single-output system with these real poles, in companion form.
Lds<double> autoregression(const std::vector<double>& poles) {
  const Index n = std::ssize(poles);
  Vector<double> polynomial = Vector<double>::Unit(n + 1, 0);
  for (const double pole : poles) polynomial.tail(n) -= (pole * polynomial.head(n)).eval();
  Dense a = Dense::Zero(n, n);
  a.col(0) = -polynomial.tail(n);
  a.diagonal(1).setOnes();
  return {a, Dense::Identity(1, n)};
}

/// Martin's closed form for two autoregressions.
double from_poles(const std::vector<double>& a, const std::vector<double>& b) {
  const auto cross = [](const std::vector<double>& x, const std::vector<double>& y) {
    double sum = 0;
    for (const double p : x) {
      for (const double q : y) sum += std::log(1 - p * q);
    }
    return sum;
  };
  return 2 * cross(a, b) - cross(a, a) - cross(b, b);
}

TEST_CASE("the Martin distance matches cases solved at 50 digits") {
  std::ifstream in(DYNSURF_TESTS_DIR "/fixtures/martin.txt");
  std::string name;
  Index n1 = 0;
  Index n2 = 0;
  Index m = 0;
  double expected = 0;
  int cases = 0;
  for (; in >> name >> n1 >> n2 >> m >> expected; ++cases) {
    INFO(name);
    const Lds<double> a{read_matrix(in, n1, n1), read_matrix(in, m, n1)};
    const Lds<double> b{read_matrix(in, n2, n2), read_matrix(in, m, n2)};
    check_pair(a, b, expected, 1e-10);
  }
  CHECK(cases == 36);
}

TEST_CASE("the Martin distance of autoregressions follows from their poles") {
  const auto check = [](const std::vector<double>& a, const std::vector<double>& b) {
    CAPTURE(a, b);
    check_pair(autoregression(a), autoregression(b), from_poles(a, b), 1e-7);
  };
  check({0.5}, {-0.25});
  check({0.5, -0.75, 0.25}, {0.875, 0, -0.5});
  check({0, 0, 0, 0}, {0.5, 0.5, -0.5, -0.5});
  check({1 - 0x1p-20, 0.5}, {1 - 0x1p-19, -1 + 0x1p-20});
  check({1 - 0x1p-10, 1 - 0x1p-10}, {1 - 0x1p-11, 0.25});
  check({1 - 0x1p-16, -1 + 0x1p-12, 0.5}, {-1 + 0x1p-17, 1 - 0x1p-8, -0.5});
  check(std::vector(6, 0.875), std::vector(6, 0.75));
  check(std::vector(5, 0.96875), std::vector(5, 0.9375));
}

TEST_CASE("the Martin distance does not depend on units") {
  const auto pair = random_systems(2, 5, 3);
  Lds<double> scaled = pair[0];
  const Vector<double> units{{1e-9, 1, 1e7, 1e3, 1e-4}};
  scaled.A = units.asDiagonal() * scaled.A * units.cwiseInverse().asDiagonal();
  scaled.C = 1e200 * scaled.C * units.cwiseInverse().asDiagonal();
  check_pair(scaled, pair[1], martin_distance(pair[0], pair[1]), 1e-10);
}

TEST_CASE("prepared and direct Martin distances agree at every size") {
  for (const auto& [order, outputs] : {std::pair(2, 600), {5, 1}, {6, 100}, {11, 3}, {20, 70}}) {
    CAPTURE(order, outputs);
    const auto pair = random_systems(2, order, outputs);
    check_pair(pair[0], pair[1], martin_distance(pair[1], pair[0]), 1e-9);
  }
}

TEST_CASE("they agree for every two small orders, which have kernels of their own") {
  Random random(4);
  for (Index first = 1; first <= 9; ++first) {
    for (Index second = 1; second <= 9; ++second) {
      CAPTURE(first, second);
      const Lds<double> a = random_system(random, first, 12, 0.95);
      const Lds<double> b = random_system(random, second, 12, 0.7);
      check_pair(a, b, martin_distance(b, a), 1e-10);
      detail::Workspace work;
      CHECK(detail::quick_cross_gramian(work, first < second ? a : b, first < second ? b : a));
    }
  }
}

TEST_CASE("orthogonal systems are infinitely far apart, and a subsystem is at zero") {
  const Lds<double> x(Dense{{0.5}}, Dense{{1}, {0}});
  const Lds<double> y(Dense{{0.3}}, Dense{{0}, {1}});
  const Lds<double> both(Dense{{0.5, 0}, {0, 0.3}}, Dense::Identity(2, 2));
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(martin_distance(x, y) == infinity);
  CHECK(pairwise(std::vector{x, y}, MartinDistance{})(0, 1) == infinity);
  check_pair(x, both, 0, 1e-12);
}

TEST_CASE("cyclic shifts, on which unshifted QR stalls, are prepared") {
  for (Index n = 2; n <= 9; ++n) {
    Dense shift = Dense::Zero(n, n);
    for (Index i = 0; i < n; ++i) shift((i + 1) % n, i) = 0.9;
    const Lds<double> a(shift, Dense::Identity(n, n));
    const Lds<double> b(shift * 0.5, Dense::Identity(n, n));
    check_pair(a, b, static_cast<double>(n) * from_poles({0.9}, {0.45}), 1e-12);
  }
}

TEST_CASE("a determinant that underflows in float still gives the distance") {
  const Lds<float> a(0.999F * Matrix<float>::Identity(12, 12), Matrix<float>::Identity(12, 12));
  const Lds<float> b(-a.A, a.C);
  const double expected = 12 * from_poles({0.999}, {-0.999});
  REQUIRE(expected > 150);
  CHECK(pairwise(std::vector{a, b}, MartinDistance{})(0, 1) == Approx(expected).epsilon(1e-4));
}

TEST_CASE("the Martin distance refuses what it cannot measure") {
  Random random(1);
  const Lds<double> good = random_system(random, 4, 3);
  const auto refuses = [&](const Lds<double>& bad, const std::string& why) {
    CHECK_THROWS_WITH(martin_distance(good, bad), says(why));
    CHECK_THROWS_WITH(pairwise(std::vector{good, bad}, MartinDistance{}), says(why));
  };
  refuses(random_system(random, 4, 3, 1.25), "spectral radius is 1.25");
  refuses({Dense::Identity(3, 3), Dense::Identity(3, 3)}, "unstable");
  refuses({rotation(1, 0.3), Dense::Identity(3, 2)}, "unstable");
  refuses({good.A, Dense::Zero(3, 4)}, "unobservable");
  refuses(random_system(random, 4, 2), "outputs");
  CHECK_THROWS_WITH(martin_distance(Lds<double>(), Lds<double>()), says("needs a state"));
  for (int trial = 0; trial < 50; ++trial) {
    Lds<double> hidden = random_system(random, 4, 3, 0.5);
    hidden.A.col(3) = Vector<double>::Unit(4, 3) * 0.7;
    hidden.A.topLeftCorner(3, 3) = random_system(random, 3, 3).A;
    hidden.C.col(3).setZero();
    refuses(in_another_basis(hidden, random), "unobservable");
  }
  Lds<double> broken = good;
  broken.A(1, 2) = std::numeric_limits<double>::quiet_NaN();
  refuses(broken, "A holds a NaN");
  CHECK_THROWS_WITH(Lds<double>(good.A, Dense::Ones(3, 5)), says("C is 3 x 5 but must be 3 x 4"));
}

}  // namespace martin_tests
