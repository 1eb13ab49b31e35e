#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

namespace fit_hybrid_tests {

using namespace dynsurf;
using namespace systems;

/// Three oscillators of equal amplitude that take turns in a cycle.
HybridLds<double> three_rhythms() {
  HybridLds<double> model;
  const Dense c = Random(1).normal(5, 2);
  for (const double angle : {0.2, 1.2, -0.9}) model.modes.emplace_back(rotation(0.97, angle), c);
  model.intervals = {{0, 0, 30}, {1, 30, 70}, {2, 70, 95}, {0, 95, 135}, {1, 135, 185}};
  model.first_states = Dense::Constant(2, 5, 4);
  detail::summarise_timing(model);
  return model;
}

TEST_CASE("timing statistics follow from the intervals") {
  const HybridLds model = three_rhythms();
  CHECK(model.share.isApprox(Vector<double>{{70, 90, 25}} / 185));
  CHECK(model.mean_duration == Vector<double>{{35, 45, 25}});
  CHECK(model.duration_deviation == Vector<double>{{5, 5, 0}});
  CHECK(model.transitions == Dense{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}});
}

TEMPLATE_TEST_CASE("known modes and switching times are recovered", "", float, double) {
  const HybridLds truth = three_rhythms();
  const FitMethod method = GENERATE(FitMethod::subspace, FitMethod::principal_components);
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    CAPTURE(seed, method);
    const HybridSample drawn = sample(truth, 600, {.seed = seed});
    const Matrix<TestType> signal = drawn.signal.template cast<TestType>();
    const HybridLds fit =
        fit_hybrid(signal, {.modes = 6, .order = 2, .choose_modes = true, .method = method});
    REQUIRE(fit.modes.size() == 3);
    CHECK(fit.converged);
    CHECK(fit.transitions.template cast<double>() == truth.transitions);
    // The last interval is cut off, perhaps below the least duration.
    REQUIRE(fit.intervals.size() + 1 >= drawn.intervals.size());
    Index misplaced = 0;
    for (std::size_t i = 0; i + 1 < drawn.intervals.size(); ++i) {
      CHECK(fit.intervals[i].mode == drawn.intervals[i].mode);
      misplaced += std::abs(fit.intervals[i].begin - drawn.intervals[i].begin);
    }
    // Noise hides a switch that falls where the state is small: allow a frame each on average.
    CHECK(misplaced < std::ssize(drawn.intervals));
    for (Index k = 0; k < 3; ++k) {
      CHECK(fit.modes[k].A.trace() == Approx(truth.modes[k].A.trace()).margin(0.1));
      CHECK(fit.modes[k].C == fit.modes[0].C);
    }
  }
}

TEST_CASE("a noisy scalar signal that switches between two oscillations is segmented") {
  const double noise = GENERATE(0.1, 0.5);  // Of the signal's RMS.
  const auto [slow, fast] = GENERATE(std::pair(0.3, 1.0), std::pair(0.5, 0.8));
  HybridLds<double> truth;
  for (const double angle : {slow, fast}) {
    truth.modes.emplace_back(rotation(0.98, angle), Dense{{1, 0}}).R(0) =
        noise * noise / (1 - 0.98 * 0.98);
  }
  truth.intervals = {{0, 0, 120}, {1, 120, 300}, {0, 300, 480}, {1, 480, 600}};
  truth.first_states = Dense::Constant(2, 4, 4);
  detail::summarise_timing(truth);
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CAPTURE(noise, slow, seed);
    const HybridSample drawn = sample(truth, 1500, {.seed = seed});
    // Left to choose, the fit may spend a third mode on a few violent switches.
    Vector<double> shares = fit_hybrid(drawn.signal, {.order = 2, .choose_modes = true}).share;
    REQUIRE(shares.size() >= 2);
    std::sort(shares.begin(), shares.end());
    CHECK(shares.tail(2).sum() > 0.95);
    const HybridLds fit = fit_hybrid(drawn.signal, {.modes = 2, .order = 2});
    REQUIRE(fit.modes.size() == 2);
    const auto labels = [](const std::vector<Interval>& intervals) {
      Eigen::ArrayXi all(intervals.back().end);
      for (const Interval& interval : intervals)
        all.segment(interval.begin, interval.duration()) = static_cast<int>(interval.mode);
      return all;
    };
    CHECK((labels(fit.intervals) == labels(drawn.intervals)).count() > 0.9 * 1500);
    for (Index k = 0; k < 2; ++k) {
      CHECK(pole_error(poles(fit.modes[k]), poles(truth.modes[k])) < 0.03);
      CHECK(fit.modes[k].C == fit.modes[0].C);
    }
  }
}

TEST_CASE("a signal from one system is given one mode") {
  const Dense signal = simulate(three_rhythms().modes[1], 400);
  const HybridLds fit = fit_hybrid(
      signal, {.choose_modes = true,
               .method = GENERATE(FitMethod::subspace, FitMethod::principal_components)});
  CHECK(fit.intervals == std::vector<Interval>{{0, 0, 400}});
  CHECK(fit.modes_lowered);
}

TEST_CASE("each mode has the gain of its own frames") {
  Dense signal = Random(2).normal(120, 4);
  signal.middleRows(40, 40) *= 30;
  const HybridLds fit = fit_hybrid(
      signal, {.modes = 2,
               .order = 2,
               .method = GENERATE(FitMethod::subspace, FitMethod::principal_components)});
  REQUIRE(fit.intervals.size() == 3);
  const Interval loud = fit.intervals[1];
  CHECK(std::abs(loud.begin - 40) + std::abs(loud.end - 80) <= 2);
  for (Index i = 0; i < 4; ++i) {
    const auto centred = signal.col(i).array() - signal.col(i).mean();
    CHECK(fit.modes[1].gain(i) ==
          Approx(std::sqrt(centred.segment(loud.begin, loud.duration()).square().mean())));
  }
}

TEST_CASE("the reconstruction follows a signal that switches") {
  const Dense signal = sample(three_rhythms(), 150, {.noise = 0}).signal;
  const FitMethod method = GENERATE(FitMethod::subspace, FitMethod::principal_components);
  const auto error = [&](Index modes) {
    const HybridLds fit =
        fit_hybrid(signal, {.modes = modes, .order = 2, .shrinkage = 0, .method = method});
    return (reconstruct(fit) - signal).norm() / signal.norm();
  };
  CHECK(error(3) < 1e-3);
  CHECK(error(1) > 0.3);
}

TEST_CASE("short signals get fewer modes and states, and say so") {
  const HybridLds fit =
      fit_hybrid(Random(3).normal(9, 8),
                 {.method = GENERATE(FitMethod::subspace, FitMethod::principal_components)});
  CHECK(fit.modes.size() == 1);
  CHECK(fit.modes[0].order() == 4);
  CHECK((fit.modes_lowered && fit.order_lowered));
}

TEST_CASE("a fit depends on neither the other signals, the threads nor the units") {
  std::vector<Dense> signals;
  for (const Lds<double>& system : random_systems(21, 6, 8)) {
    signals.push_back(simulate(system, signals.size() % 4 == 0 ? 40 : 59));
  }
  const HybridOptions options{.method =
                                  GENERATE(FitMethod::subspace, FitMethod::principal_components)};
  const auto fits = with_threads(3, [&] { return fit_hybrid_all(signals, options); });
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const HybridLds alone = fit_hybrid(signals[i], options);
    const HybridLds scaled = fit_hybrid(Dense(1000 * signals[i].array() + 5), options);
    REQUIRE(alone.intervals == fits[i].intervals);
    REQUIRE(scaled.intervals == alone.intervals);
    for (std::size_t k = 0; k < alone.modes.size(); ++k) {
      CHECK(alone.modes[k].A == fits[i].modes[k].A);
      CHECK(martin_distance(scaled.modes[k], alone.modes[k]) < 1e-9);
    }
    for (const Interval& interval : alone.intervals) CHECK(interval.duration() >= 5);
  }
}

}  // namespace fit_hybrid_tests
