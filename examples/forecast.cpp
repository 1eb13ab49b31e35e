// Identifies a noisy signal with gaps and a trend, checks the fit, and forecasts what follows.

#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/kalman.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <cmath>
#include <iostream>

int main() try {
  // One sensor on something that rings every 20 frames, and drifts.
  dynsurf::Lds<double> truth(Eigen::MatrixXd{{0.93, -0.3}, {0.3, 0.93}}, Eigen::MatrixXd{{1, 0}});
  truth.R(0) = 4;
  truth.trend = Eigen::VectorXd{{0.05}};
  const Eigen::MatrixXd all = dynsurf::simulate(truth, 1200, {.seed = 1});
  Eigen::MatrixXd signal = all.topRows(1000);
  signal.middleRows(400, 50).setConstant(NAN);
  for (int t = 0; t < 1000; t += 13) signal(t) = NAN;

  // The order and the trend are found from the data.
  const auto system = dynsurf::identify(signal).system;
  const auto mode = dynsurf::modes(system)[0];
  std::cout << "order " << system.order() << ", period " << 1 / mode.frequency
            << " frames, damping " << mode.damping << ", amplitude " << mode.amplitude << '\n';

  // The right system leaves innovations that are white and of unit variance.
  const Eigen::ArrayXd e = dynsurf::kalman_filter(system, signal).innovations;
  const auto mean = [](const Eigen::ArrayXd& v) {
    return v.isNaN().select(0, v).sum() / static_cast<double>(v.isFinite().count());
  };
  const double correlation = mean(e.head(999) * e.tail(999));
  std::cout << "innovations: variance " << mean(e * e) << ", correlation " << correlation << '\n';

  const auto filled = dynsurf::smooth_outputs(system, signal);
  std::cout << "frame 402 was " << all(402) << ": " << filled.mean(402) << " ± "
            << std::sqrt(filled.variance(402)) << '\n';

  const auto next = dynsurf::forecast(system, signal, 200);
  const Eigen::ArrayXd error = next.mean - all.bottomRows(200);
  const double covered = (error.abs() < 1.96 * next.variance.array().sqrt()).cast<double>().mean();
  std::cout << "the 95% intervals cover " << 100 * covered << "% of the next 200 frames\n";
  return system.order() == 2 && std::abs(correlation) < 0.1 && covered > 0.85 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
