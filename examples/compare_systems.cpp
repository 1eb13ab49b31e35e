// Fits a linear dynamical system to each of three signals, and compares the systems.

#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <iostream>

int main() try {
  const Eigen::MatrixXd sensors{{1, 0}, {0, 1}, {1, -1}};
  const dynsurf::Lds<double> slow(Eigen::MatrixXd{{0.9, -0.2}, {0.2, 0.9}}, sensors);
  const dynsurf::Lds<double> fast(Eigen::MatrixXd{{0.3, -0.9}, {0.9, 0.3}}, sensors);

  // A signal has a row for each frame and a column for each output.
  const auto fit = [](const Eigen::MatrixXd& signal) {
    return dynsurf::identify(signal, {.order = 2}).system;
  };
  const auto sway = fit(dynsurf::simulate(slow, 500, {.seed = 1}));
  const auto wide_sway = fit(10 * dynsurf::simulate(slow, 500, {.seed = 2}));
  const auto flutter = fit(dynsurf::simulate(fast, 500, {.seed = 3}));

  // The Martin distance hears rhythm alone. The gain distance hears amplitude too.
  const double same_rhythm = dynsurf::martin_distance(sway, wide_sway);
  const double other_rhythm = dynsurf::martin_distance(sway, flutter);
  const double with_gain = dynsurf::GainDistance{}(sway, wide_sway);
  std::cout << "sway to flutter:               " << other_rhythm << '\n'
            << "sway to wide sway:             " << same_rhythm << '\n'
            << "sway to wide sway, with gains: " << with_gain << '\n';
  return same_rhythm < other_rhythm && same_rhythm < with_gain ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
