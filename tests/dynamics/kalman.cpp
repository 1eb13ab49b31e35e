#include <dynsurf/dynamics/kalman.hpp>
#include <dynsurf/dynamics/lyapunov.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <numbers>

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

namespace kalman_tests {

using namespace dynsurf;
using namespace systems;

/// The states of all frames as one Gaussian, conditioned on the outputs by the textbook's formula.
struct Joint {
  Dense mean;
  Dense covariance;
  double log_likelihood = 0;

  /// Only the first `seen` frames are.
  Joint(const Lds<double>& s, const Dense& signal, const KalmanOptions& options, Index seen) {
    const Index n = s.order();
    const Index size = n * signal.rows();
    mean.setZero(size, 1);
    covariance.setZero(size, size);
    mean.topRows(n) = options.first_mean;
    covariance.topLeftCorner(n, n) = options.first_covariance;
    for (Index i = n; i < size; i += n) {
      mean.middleRows(i, n) = times(s.A, mean.middleRows(i - n, n)) + s.g +
                              times(s.B, options.inputs.row(i / n - 1).transpose());
      covariance.block(i, 0, n, i) = times(s.A, covariance.block(i - n, 0, n, i));
      covariance.block(0, i, i, n) = Dense(covariance.block(i, 0, n, i)).transpose();
      covariance.block(i, i, n, n) = times(covariance.block(i, i - n, n, n), s.A.transpose()) + s.Q;
    }
    for (Index t = 0; t < seen; ++t) {
      for (Index j = 0; j < s.outputs(); ++j) {
        if (std::isnan(signal(t, j))) continue;
        const Dense cross = times(covariance.middleCols(t * n, n), s.C.row(j).transpose());
        const double variance = times(s.C.row(j), cross.middleRows(t * n, n))(0) + s.R(j);
        const double error = signal(t, j) - times(s.C.row(j), mean.middleRows(t * n, n))(0) -
                             s.offset(j) - static_cast<double>(t) * s.trend(j) -
                             s.D.row(j).dot(options.inputs.row(t));
        mean += cross * (error / variance);
        covariance -= times(cross, cross.transpose() / variance);
        log_likelihood -=
            (std::log(2 * std::numbers::pi * variance) + error * error / variance) / 2;
      }
    }
  }
};

TEST_CASE("the filter and the smoother condition the joint Gaussian") {
  const Index n = GENERATE(1, 3, 9);
  const Index frames = n == 9 ? 12 : 70;  // Enough to settle before the gaps, and after.
  Random random(n);
  Lds<double> s = random_system(random, n, 2, n == 9 ? 1.1 : 0.7);
  const Dense root = random.normal(n, chunk_count(n, 2));
  s.Q = times(root, root.transpose());
  s.R = Vector<double>{{0.5, n == 9 ? 0 : 2.0}};
  s.g = random.normal(n, 1);
  s.B = random.normal(n, 2);
  s.D = random.normal(2, 2);
  s.offset = random.normal(2, 1);
  s.trend = random.normal(2, 1);
  const KalmanOptions options{random.normal(frames, 2), random.normal(n, 1),
                              3 * Dense::Identity(n, n)};
  Dense signal = simulate_response(s, options.inputs);
  signal.row(frames / 2).setConstant(std::nan(""));
  signal(frames / 2 + 1, 0) = signal(frames - 1, 1) = std::nan("");

  const auto check = [&](const StateEstimate& estimate, const Joint& joint, Index t) {
    CAPTURE(n, t);
    CHECK(
        Dense(estimate.states.row(t).transpose()).isApprox(joint.mean.middleRows(t * n, n), 1e-9));
    CHECK(
        Dense(estimate.covariances[t]).isApprox(joint.covariance.block(t * n, t * n, n, n), 1e-9));
  };
  const StateEstimate filtered = kalman_filter(s, signal, options);
  const StateEstimate smoothed = kalman_smoother(s, signal, options);
  const Joint whole(s, signal, options, frames);
  for (Index t = 0; t < frames; ++t) check(smoothed, whole, t);
  for (const Index t : {Index{0}, frames / 2 - 1, frames / 2 + 1})
    check(filtered, Joint(s, signal, options, t + 1), t);
  CHECK(filtered.log_likelihood == Approx(whole.log_likelihood).epsilon(1e-10));
  CHECK((filtered.innovations.array().isNaN() == signal.array().isNaN()).all());
  if (n == 1) CHECK(filtered.covariances[30].data() == filtered.covariances[31].data());
}

TEST_CASE("signals filtered together are filtered as they are alone") {
  Random random(1);
  const Lds<double> system = two_oscillations(random, 3, 0.3);
  std::vector<Dense> signals;
  signals.reserve(21);
  for (Index i = 0; i < 21; ++i)
    signals.push_back(simulate(system, i % 5 == 0 ? 30 : 80, {.seed = random.bits()}));
  signals[3](10, 1) = std::nan("");
  const auto all = with_threads(3, [&] { return kalman_smoother_all(system, signals); });
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const StateEstimate alone = kalman_smoother(system, signals[i]);
    CHECK(alone.states.isApprox(all[i].states, 1e-12));
    CHECK(alone.covariances[10] == all[i].covariances[10]);
    CHECK(alone.log_likelihood == Approx(all[i].log_likelihood).epsilon(1e-12));
  }
}

TEST_CASE("forecasts and filled gaps cover as often as they claim") {
  Random random(2);
  Lds<double> system = two_oscillations(random, 2, 0.4);
  system.trend = Vector<double>{{1, -2}};
  system.g = random.normal(4, 1);
  constexpr int trials = 1000;
  Eigen::ArrayXXd ahead = Eigen::ArrayXXd::Zero(12, 2);
  double filled = 0;
  for (int i = 0; i < trials; ++i) {
    Dense signal = simulate(system, 42, {.seed = random.bits()});
    const Prediction next = forecast(system, signal.topRows(30), 12);
    ahead +=
        ((next.mean - signal.bottomRows(12)).array().abs() < 1.645 * next.variance.array().sqrt())
            .cast<double>();
    const double hidden = std::exchange(signal(20, 0), std::nan(""));
    const Prediction guess = smooth_outputs(system, signal);
    filled += std::abs(guess.mean(20, 0) - hidden) < 1.645 * std::sqrt(guess.variance(20, 0));
  }
  CHECK((ahead / trials - 0.9).abs().maxCoeff() < 0.035);
  CHECK(filled / trials == Approx(0.9).margin(0.035));
}

TEST_CASE("the filter starts where the system settles, and bears a vague start and sharp outputs") {
  Lds<double> system(rotation(0.8, 1), Dense{{1, 0}});
  system.g = Vector<double>{{1, 2}};
  const Prediction blind = forecast(system, Dense(0, 1), 3);
  CHECK(blind.mean(0) == Approx(blind.mean(2)));
  CHECK(blind.variance(0) == Approx(solve_lyapunov(system.A, system.Q)(0, 0)));

  // A body at a constant speed, measured twice, to 10⁻⁶ and exactly alike.
  Lds<double> body(Dense{{1, 1}, {0, 1}}, Dense{{1, 0}, {1, 0}});
  body.Q.setZero();
  body.R.setConstant(GENERATE(0.0, 1e-12));
  const Dense path = simulate(body, Vector<double>{{5, 2}}, 500);
  const StateEstimate estimate =
      kalman_filter(body, path, {.first_covariance = 1e6 * Dense::Identity(2, 2)});
  CHECK(estimate.states(499, 1) == Approx(2).epsilon(1e-8));
  CHECK(std::isfinite(estimate.log_likelihood));
  for (Index t = 0; t < 500; t += 7) CHECK(estimate.covariances[t].diagonal().minCoeff() >= 0);
  body.R.setOnes();
  CHECK(kalman_smoother(body, path).states(0, 0) == Approx(5).epsilon(1e-6));
}

TEST_CASE("the filter names what is wrong with its input") {
  Lds<double> system(rotation(0.8, 1), Dense{{1, 0}});
  Dense signal = Dense::Zero(9, 1);
  CHECK_THROWS_WITH(kalman_filter(system, Dense::Zero(9, 2)), says("has 2 outputs"));
  CHECK_THROWS_WITH(kalman_filter(system, signal, {.inputs = signal}), says("must be 9 x 0"));
  CHECK_THROWS_WITH(kalman_filter(system, signal, {.first_covariance = -system.Q}),
                    says("first_covariance is not"));
  CHECK_THROWS_WITH(forecast(system, signal, -1), says("horizon is -1"));
  signal(4) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(kalman_filter(system, signal), says("inf at frame 4"));
}

}  // namespace kalman_tests
