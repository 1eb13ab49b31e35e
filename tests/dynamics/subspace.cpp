// The laws of the default fit.

#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/kalman.hpp>
#include <dynsurf/dynamics/kullback_leibler.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <numbers>

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

namespace subspace_tests {

using namespace dynsurf;
using namespace systems;

double error_of(const Lds<double>& fit, const Lds<double>& truth) {
  return pole_error(poles(fit), poles(truth));
}

/// Two clear oscillations in noise of about 40% of the signal.
Lds<double> two_tones(Index outputs) {
  Dense a = Dense::Zero(4, 4);
  a.topLeftCorner(2, 2) = rotation(0.95, 0.5);
  a.bottomRightCorner(2, 2) = rotation(0.9, 1.7);
  Lds<double> system(a, Dense::Ones(outputs, 4) + 0.5 * Random(outputs).normal(outputs, 4));
  system.R = system.C.rowwise().squaredNorm();
  return system;
}

Dense swing(Index frames, double radius, double angle, std::uint64_t seed) {
  return simulate(Lds<double>(rotation(radius, angle), Dense::Identity(2, 2)), frames,
                  {.seed = seed});
}

Dense wave(Index frames, double angle) {
  return Dense::NullaryExpr(
      frames, 1, [=](Index t, Index) { return std::sin(angle * static_cast<double>(t)); });
}

TEST_CASE("the error falls as the signal grows, whatever the noise") {
  const Index outputs = GENERATE(1, 5);
  Random random(1);
  const auto errors = [&](Index frames) {
    std::vector<double> of_poles;
    std::vector<double> of_all;
    for (int i = 0; i < 7; ++i) {
      const Lds<double> truth = two_oscillations(random, outputs, 0.5);
      const Lds<double> fit =
          identify(simulate(truth, frames, {.seed = random.bits()}), {.order = 4}).system;
      of_poles.push_back(error_of(fit, truth));
      of_all.push_back(KullbackLeiblerDistance{}(fit, truth));
    }
    return std::pair(median(of_poles), median(of_all));
  };
  const auto brief = errors(400);
  const auto lengthy = errors(25'600);  // The error of the poles should be an eighth.
  CHECK(lengthy.first < brief.first / 4);
  CHECK(lengthy.first < 0.012);
  CHECK(lengthy.second < brief.second / 16);
}

TEST_CASE("a slow oscillation is found through a short horizon") {
  Lds<double> truth(rotation(0.99, 0.08), Dense{{1, 0}});
  truth.R(0) = 10;
  CHECK(error_of(identify(simulate(truth, 30'000), {.order = 2, .horizon = 8}).system, truth) <
        0.005);
}

TEST_CASE("a fitted system whitens its signal, and has its noise and variance") {
  const Lds<double> truth = two_tones(GENERATE(1, 3, 20));
  const Dense signal = simulate(truth, 8000);
  const Lds<double> fit = identify(signal, {.order = 4}).system;
  const Dense e = kalman_filter(fit, signal).innovations;
  const auto count = static_cast<double>(e.size());
  CHECK(e.squaredNorm() / count == Approx(1).margin(0.04));
  for (Index lag = 1; lag < 10; ++lag) {
    CHECK(std::abs(e.topRows(8000 - lag).cwiseProduct(e.bottomRows(8000 - lag)).sum()) / count <
          0.05);
  }
  CHECK(fit.R.isApprox(truth.R, 0.2));
  CHECK(simulate(fit, 20'000).squaredNorm() / 20'000 ==
        Approx(signal.squaredNorm() / 8000).epsilon(0.1));
  CHECK(fit.offset(0) == Approx(signal.col(0).mean()));
}

TEST_CASE("a tone in noise has its frequency and amplitude") {
  const double noise = GENERATE(0, 0.05, 0.5);
  const Dense signal = 3 * wave(3000, 0.4) + 3 * noise * Random(2).normal(3000, 1);
  const NaturalMode tone = modes(identify(signal, {.order = 2}).system)[0];
  CHECK(tone.frequency == Approx(0.2 / std::numbers::pi).epsilon(0.005));
  CHECK(tone.damping < 0.01);
  CHECK(tone.amplitude == Approx(3 / std::numbers::sqrt2).epsilon(0.1));
}

TEST_CASE("the order is chosen from the data, with its evidence") {
  for (const Index outputs : {1, 2, 6}) {
    const Identified fit = identify(simulate(two_tones(outputs), 3000));
    CHECK(fit.system.order() == 4);
    CHECK(fit.bic.size() == 8);
    CHECK(fit.bic(3) == 0);
    CHECK(fit.singular_values(3) > 3 * fit.singular_values(4));
  }
  CHECK(identify(swing(1000, 0.9, 0.5, 1).col(0)).system.order() == 2);
  CHECK(identify(Random(3).normal(500, 2)).system.order() == 1);
  CHECK(identify(wave(100, 0.3) + wave(100, 1)).system.order() == 4);
}

TEST_CASE("a fit depends on neither the units nor the order of the outputs") {
  const Dense signal = simulate(two_tones(4), 300);
  const Dense other = simulate(two_tones(4), 300, {.seed = 1});
  const Lds<double> fit = identify(signal, {.order = 4}).system;
  const Lds<double> second = identify(other, {.order = 4}).system;
  const Vector<double> units{{1e-100, 1, -1e6, 1e100}};
  const auto scaled = [&](const Dense& y) {
    return identify(Dense((y.array() + 1000).matrix() * units.asDiagonal()), {.order = 4}).system;
  };
  CHECK(error_of(scaled(signal), fit) < 1e-9);
  CHECK(KullbackLeiblerDistance{}(scaled(signal), scaled(other)) ==
        Approx(KullbackLeiblerDistance{}(fit, second)));
  const auto shuffled = [](const Dense& y) {
    Dense result(y.rows(), 4);
    result << y.col(2), y.col(0), y.col(3), y.col(1);
    return identify(result, {.order = 4}).system;
  };
  CHECK(GainDistance{}(shuffled(signal), shuffled(other)) == Approx(GainDistance{}(fit, second)));
  const auto tiny = [](const Dense& y) {
    return identify((1e-15 * y).cast<float>(), {.order = 4}).system;
  };
  CHECK(GainDistance{}(tiny(signal), tiny(10 * other)) ==
        Approx(GainDistance{}(fit, identify(10 * other, {.order = 4}).system)).epsilon(1e-3));
}

TEST_CASE("constant outputs and rounded copies add no state") {
  const double step = GENERATE(1e-12, 1e-4, 1e-2);
  std::vector<Lds<double>> all;
  std::vector<int> kinds;
  for (int i = 0; i < 10; ++i) {
    const Dense y = swing(1500, 0.9, i % 2 == 0 ? 0.5 : 0.6, i);
    Dense table(1500, 4);
    table << Dense::Constant(1500, 1, 7), y, 1.8 * y.col(0).array() + 32;
    all.push_back(identify(Dense((table / step).array().round() * step)).system);
    kinds.push_back(i % 2);
    CHECK(all.back().order() == 2);
    CHECK(all.back().C.row(0).isZero(0));
  }
  CHECK(adjusted_rand_index(k_medoids(all, MartinDistance{}, {.k = 2}).labels, kinds) == 1);
}

TEST_CASE("a trend hides no oscillation, and comes back in forecasts") {
  const Dense ramp = Vector<double>::LinSpaced(650, 0, 649);
  const Dense signal = swing(650, 0.9, 0.5, 4).col(0) + GENERATE(0.02, 50.0) * ramp;
  const Lds<double> fit = identify(signal.topRows(600), {.order = 2}).system;
  CHECK(std::abs(poles(fit)[0] - std::polar(0.9, 0.5)) < 0.05);
  CHECK(std::abs((forecast(fit, signal.topRows(600), 50).mean - signal.bottomRows(50)).mean()) <
        1.5);
  CHECK(identify(signal, {.trend = false}).system.trend.size() == 0);
  CHECK(identify(swing(650, 0.9, 0.5, 4)).system.trend.size() == 0);
}

TEST_CASE("video and short windows are fitted") {
  Random random(5);
  Lds<double> truth = two_tones(3000);
  truth.C = random.normal(3000, 4);
  truth.R.setConstant(20);
  const Lds<double> video = identify(simulate(truth, 120), {.order = 4}).system;
  CHECK(error_of(video, truth) < 0.08);
  CHECK(video.R.mean() == Approx(20).epsilon(0.15));

  Lds<double> tone(rotation(0.95, 0.7), Dense{{1, 0}});
  tone.R(0) = 1;
  std::vector<double> errors;
  errors.reserve(21);
  for (std::uint64_t seed = 0; seed < 21; ++seed) {
    errors.push_back(error_of(
        identify(simulate(tone, 60, {.seed = seed}).bottomRows(40), {.order = 2}).system, tone));
  }
  CHECK(median(errors) < 0.11);
}

TEST_CASE("signals fitted together are fitted as they are alone") {
  std::vector<Dense> signals;
  signals.reserve(21);
  Random random(6);
  for (Index i = 0; i < 21; ++i)
    signals.push_back(simulate(two_oscillations(random, 2, 0.3), i % 4 == 0 ? 90 : 150));
  signals[5].col(1).setZero();
  const auto order = GENERATE(std::optional<Index>(), std::optional<Index>(4));
  const auto fits = with_threads(3, [&] { return identify_all(signals, {.order = order}); });
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const Identified alone = identify(signals[i], {.order = order});
    REQUIRE(alone.system.order() == fits[i].system.order());
    CHECK(alone.system.A.isApprox(fits[i].system.A, 1e-9));
    CHECK(alone.system.Q.isApprox(fits[i].system.Q, 1e-7));
    CHECK(alone.first_state.isApprox(fits[i].first_state, 1e-9));
  }
}

TEST_CASE("many short trials are as good as one long one") {
  const Lds<double> truth = two_tones(2);
  Random random(7);
  std::vector<Dense> trials;
  trials.reserve(150);
  for (Index i = 0; i < 150; ++i)
    trials.push_back(simulate(truth, 3 * random.normal(4, 1), 1 + i % 50, {.seed = random.bits()}));
  CHECK(error_of(identify_trials(trials, {.order = 4}).system, truth) < 0.02);
  CHECK(error_of(identify_trials(trials, {.order = 4, .refine = true}).system, truth) < 0.015);
}

TEST_CASE("known inputs give B and D") {
  Random random(8);
  Lds<double> truth = two_tones(2);
  truth.B = 3 * random.normal(4, 2);
  truth.D = 3 * random.normal(2, 2);
  truth.offset.setConstant(-20);
  const Dense inputs = swing(3000, 0.6, 0.3, 9).array() + 5;
  const double noise = GENERATE(0, 1);
  const bool refine = noise > 0 && GENERATE(false, true);
  const Dense signal = simulate_response(truth, inputs, {.noise = noise, .seed = 1});
  const Identified fit = identify(signal, inputs, {.refine = refine});
  REQUIRE(fit.system.order() == 4);
  const double tolerance = noise > 0 ? 0.1 : 1e-6;
  CHECK(fit.system.D.isApprox(truth.D, tolerance));
  const Dense steps =
      Dense::Constant(600, 2, 5) + 2 * wave(600, 0.1).array().sign().matrix() * Dense{{1, -1}};
  const auto response = [&](const Lds<double>& s) {
    return Dense(simulate_response(s, steps, {.noise = 0}).bottomRows(50));
  };
  CHECK(response(fit.system).isApprox(response(truth), tolerance / 2));
  if (noise == 0)
    CHECK(simulate_response(fit.system, inputs, {.noise = 0}, fit.first_state)
              .isApprox(signal, tolerance));
}

TEST_CASE("EM never lowers the likelihood, and passes that of the truth") {
  Lds<double> truth = two_tones(GENERATE(1, 4));
  truth.trend = truth.R;
  Dense signal = simulate(truth, 500);
  Random random(10);
  const Index missing = GENERATE(0, 25);
  for (const Index i : random.sample(signal.size(), signal.size() * missing / 100))
    signal(i) = std::nan("");
  signal.middleRows(200, missing).setConstant(std::nan(""));
  const Identified fit = identify(signal, {.order = 4, .refine = missing == 0});
  REQUIRE(fit.log_likelihoods.size() > 3);
  CHECK(std::ranges::is_sorted(fit.log_likelihoods));
  CHECK(fit.converged);
  CHECK(fit.log_likelihoods.back() == Approx(log_likelihood(fit.system, signal)));
  CHECK(fit.log_likelihoods.back() > log_likelihood(truth, signal));
  CHECK(error_of(fit.system, truth) < 0.05);
  CHECK_FALSE(identify(signal, {.order = 4, .refine = true, .max_iterations = 1}).converged);
}

TEST_CASE("a plain step of EM gains, without the check that guards it") {
  const Lds<double> truth = two_tones(3);
  detail::Recording<Dense> data{simulate(truth, 400), {}, {{0, 150}, {150, 250}}};
  for (const Index i : Random(11).sample(1200, 200)) data.outputs(i) = std::nan("");
  Random random(12);
  Lds<double> system = random_system(random, 4, 3, 0.5);
  system.R.setConstant(10);
  double last = -std::numeric_limits<double>::infinity();
  for (int step = 0; step < 15; ++step) {
    detail::Expectations<Dense> expected(system, data);
    CHECK(expected.log_likelihood > last);
    last = expected.log_likelihood;
    system = expected.maximise();
  }
}

}  // namespace subspace_tests
