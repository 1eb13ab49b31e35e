#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/dynamics/binet_cauchy.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/dynamics/kullback_leibler.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/dynamics/subspace_angles.hpp>

#include <Eigen/LU>

#include <complex>
#include <numbers>

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

namespace distances_tests {

using namespace dynsurf;
using namespace systems;

/// What every distance between systems obeys.
template <Real Scalar, Storable D>
  requires Distance<D, Lds<Scalar>>
void check_laws(const D& distance, double tolerance) {
  INFO(D::name);
  Random random(7);
  std::vector<Lds<Scalar>> all = random_systems<Scalar>(18, 6, 5);
  for (const Index order : {1, 2, 3, 4, 7, 9}) {
    for (const Lds<Scalar>& system : random_systems<Scalar>(2, order, 5)) {
      all.insert(all.begin() + random.below(order + 3), system);
    }
  }
  const auto near = [&](double value) {
    return Approx(value).epsilon(tolerance).margin(tolerance);
  };
  const auto table = pairwise(all, distance);
  CHECK(table == with_threads(3, [&] { return pairwise(all, distance); }));
  const D restored = D::from_parameters(distance.parameters());
  for (Index i = 0; i < std::ssize(all); ++i) {
    const Lds<Scalar> twin = in_another_basis(all[i], random);
    CHECK(distance(all[i], twin) == near(0));
    for (Index j = i % 3; j < i; j += 3) {
      CAPTURE(all[i].order(), all[j].order());
      CHECK(table(i, j) > tolerance);
      CHECK(restored(all[i], all[j]) == near(table(i, j)));
      CHECK(distance(all[j], twin) == near(table(i, j)));
    }
  }
  all.push_back(random_system<Scalar>(random, 6, 4));
  CHECK_THROWS_WITH(pairwise(all, distance), says("outputs"));
  all.back() = random_system<Scalar>(random, 6, 5, 1.5);
  CHECK_THROWS_WITH(pairwise(all, distance), says("unstable"));
}

TEST_CASE("every distance between systems obeys the same laws") {
  const GainDistance gain{.martin_weight = 0.5, .gain_weight = 2, .mean_weight = 1};
  check_laws<double>(MartinDistance{}, 1e-9);
  check_laws<double>(gain, 1e-9);
  check_laws<double>(KullbackLeiblerDistance{0.05}, 1e-9);
  check_laws<float>(MartinDistance{}, 1e-3);
  check_laws<float>(gain, 1e-3);
  // These are roots, which halve the digits near 0.
  check_laws<double>(BinetCauchyDistance{0.8}, 1e-6);
  check_laws<double>(FinslerDistance{}, 1e-6);
  check_laws<double>(GapDistance{}, 1e-6);
  check_laws<double>(FrobeniusDistance{}, 1e-6);
  check_laws<double>(GeodesicDistance{}, 1e-6);
  check_laws<float>(GeodesicDistance{}, 3e-3);
}

TEST_CASE("known subspace angles give each distance its value") {
  // With A = 0, the observability subspace is the span of C.
  const Lds<double> flat(Dense::Zero(2, 2), Dense::Identity(4, 2));
  const Dense tilt{{std::cos(1.1), 0}, {0, std::cos(0.3)}, {std::sin(1.1), 0}, {0, std::sin(0.3)}};
  Random random(8);
  const Lds<double> tilted = in_another_basis(Lds<double>(flat.A, tilt), random);
  CHECK(subspace_angles(flat, tilted).isApprox(Vector<double>{{0.3, 1.1}}));
  CHECK(FinslerDistance{}(flat, tilted) == Approx(1.1));
  CHECK(GapDistance{}(flat, tilted) == Approx(std::sin(1.1)));
  CHECK(GeodesicDistance{}(flat, tilted) == Approx(std::hypot(0.3, 1.1)));
  CHECK(FrobeniusDistance{}(flat, tilted) ==
        Approx(std::numbers::sqrt2 * std::hypot(std::sin(0.3), std::sin(1.1))));

  const auto pair = random_systems(2, 7, 3);
  CHECK(-2 * subspace_angles(pair[0], pair[1]).array().cos().log().sum() ==
        Approx(martin_distance(pair[0], pair[1])));
}

TEST_CASE("the Binet-Cauchy distance discounts the future, even of a growing system") {
  const auto kernel = [](double a, double b) { return std::pow(1 - 0.5 * a * b, -2); };
  const Lds<double> growing(Dense{{1.2}}, Dense{{3}});
  const Lds<double> fading(Dense{{0.4}}, Dense{{1}});
  CHECK(BinetCauchyDistance{0.5}(growing, fading) ==
        Approx(std::sqrt(1 - kernel(1.2, 0.4) / std::sqrt(kernel(1.2, 1.2) * kernel(0.4, 0.4)))));
  CHECK_THROWS_WITH(BinetCauchyDistance{0}.prepare(fading), says("discount is 0"));
}

TEST_CASE("the Binet-Cauchy distance keeps the order of far systems with many states") {
  const auto decays = [](double pole, Index n) {
    return Lds<double>(pole * Dense::Identity(n, n), Dense::Identity(n, n));
  };
  const BinetCauchyDistance distance;
  CHECK(distance(decays(0.95, 20), decays(-0.2, 20)) <
        distance(decays(0.95, 20), decays(-0.95, 20)) - 0.05);
  CHECK(distance(decays(0.95, 20), decays(-0.2, 20)) ==
        Approx(distance(decays(0.95, 1), decays(-0.2, 1))));
  const auto stored = BinetCauchyDistance::from_parameters({{"discount", 1}});
  CHECK(stored(decays(0.5, 3), decays(0, 3)) == Approx(std::sqrt(1 - std::pow(0.75, 3))));
}

TEST_CASE("the Kullback-Leibler distance is the integral over the spectra") {
  using Complex = std::complex<double>;
  using Spectrum = Eigen::Matrix2cd;
  auto pair = random_systems(2, 2, 2);
  pair[0].Q = Dense{{2, 1}, {1, 0.5}};  // Singular.
  pair[0].R = Vector<double>{{0.3, 0.1}};
  pair[1].R = Vector<double>{{0.5, 2}};
  const auto spectrum = [](const Lds<double>& s, double frequency) {
    const auto complex = [](const Dense& real) { return Spectrum(real.cast<Complex>()); };
    const Spectrum shift = std::polar(1.0, frequency) * Spectrum::Identity() - complex(s.A);
    const Spectrum response = complex(s.C) * shift.inverse();
    return Spectrum(response * complex(s.Q) * response.adjoint() + complex(s.R.asDiagonal()));
  };
  double expected = 0;
  for (int k = 0; k < 1000; ++k) {
    const Spectrum p = spectrum(pair[0], k * std::numbers::pi / 500);
    const Spectrum q = spectrum(pair[1], k * std::numbers::pi / 500);
    expected += ((q.inverse() * p + p.inverse() * q).trace().real() - 4) / 2000;
  }
  CHECK(KullbackLeiblerDistance{1e-6}(pair[0], pair[1]) == Approx(expected).epsilon(2e-4));

  // A gap in the means is weighed by the spectra at frequency 0.
  pair[0].offset = Vector<double>{{3, -1}};
  pair[1].g = Vector<double>::Ones(2) - times(pair[1].A, Vector<double>::Ones(2));
  const Dense gap = pair[0].offset - pair[1].C.rowwise().sum();
  const Dense weight = (spectrum(pair[0], 0).inverse() + spectrum(pair[1], 0).inverse()).real();
  CHECK(KullbackLeiblerDistance{1e-6}(pair[0], pair[1]) ==
        Approx(expected + times(gap.transpose(), times(weight, gap))(0) / 2).epsilon(2e-4));
  CHECK(KullbackLeiblerDistance::from_parameters({{"noise_floor", 1e-6}})(pair[0], pair[1]) ==
        Approx(expected).epsilon(2e-4));
}

TEST_CASE("the trajectory distance is that between the discounted runs") {
  struct Started {
    Lds<double> system;
    Vector<double> first_state;
  };
  Random random(9);
  std::vector<Started> all;
  std::vector<Dense> runs;
  for (Index i = 0; i < 14; ++i) {
    Started& item =
        all.emplace_back(Started{random_system(random, 1 + i % 5, 2), random.normal(1 + i % 5, 1)});
    item.system.g = random.normal(item.system.order(), 1);
    item.system.offset = random.normal(2, 1).array() + 1e6;
    Dense& run = runs.emplace_back(simulate(item.system, item.first_state, 200, {.noise = 0}));
    for (Index t = 0; t < 200; ++t)
      run.row(t) *= std::sqrt(0.2 * std::pow(0.8, static_cast<double>(t)));
  }
  const TrajectoryDistance distance{0.8};
  const Dense table = pairwise(all, distance);
  for (Index i = 0; i < 14; ++i) {
    for (Index j = 0; j < i; ++j)
      CHECK(table(i, j) == Approx((runs[i] - runs[j]).norm()).epsilon(1e-8));
  }
  CHECK(distance(all[3], all[4]) == Approx(table(3, 4)));
  all[2].first_state.resize(1);
  CHECK_THROWS_WITH(pairwise(all, distance), says("item 2: the first state must hold 3"));
}

TEST_CASE("the gain distance adds the mean squared log ratio of the gains") {
  auto pair = random_systems(2, 3, 2);
  pair[1].gain = pair[0].gain.cwiseProduct(Vector<double>{{std::numbers::e, std::exp(-3)}});
  CHECK(GainDistance{2, 3}(pair[0], pair[1]) ==
        Approx(2 * martin_distance(pair[0], pair[1]) + 3 * 5));

  pair[1].g = Vector<double>::Ones(3) - times(pair[1].A, Vector<double>::Ones(3));
  pair[0].offset = pair[1].C.rowwise().sum() + 3 * (pair[0].gain + pair[1].gain);
  CHECK(pairwise(pair, GainDistance{0, 0, 2})(0, 1) == Approx(2 * 9));

  pair[0].A *= 10;  // Unstable, but never looked at.
  CHECK(pairwise(pair, GainDistance{.martin_weight = 0})(0, 1) == Approx(5));
  CHECK_THROWS_WITH(GainDistance{-1}.prepare(pair[1]), says("weights are -1"));
  pair[1].gain(1) = 0;
  CHECK_THROWS_WITH(GainDistance{}.prepare(pair[1]), says("gains must be positive"));
}

}  // namespace distances_tests
