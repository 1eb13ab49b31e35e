#pragma once
// Linear dynamical systems for tests and benchmarks.

#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <vector>

namespace systems {

using dynsurf::Index;
using Dense = dynsurf::Matrix<double>;

/// One out-of-line product keeps the tests quick to compile.
inline Dense times(const Dense& a, const Dense& b) { return a.lazyProduct(b); }

/// By Gelfand's formula, so that it shares nothing with the library.
inline double spectral_radius(Dense a) {
  double log_radius = 0;
  for (int k = 0; k < 40; ++k) {
    const double size = a.norm();
    if (size == 0) return 0;
    log_radius += std::ldexp(std::log(size), -k);
    a = times(a / size, a / size);
  }
  return std::exp(log_radius);
}

/// Dense, with real and complex poles of which the largest has the given radius.
template <class Scalar = double>
dynsurf::Lds<Scalar> random_system(dynsurf::Random& random, Index order, Index outputs,
                                   double radius = 0.9) {
  Dense a = random.normal(order, order);
  a *= radius / spectral_radius(a);
  return {a.cast<Scalar>(), random.normal<Scalar>(outputs, order)};
}

/// Systems with radii from 0.5 to 0.95 and gains around 1.
template <class Scalar = double>
std::vector<dynsurf::Lds<Scalar>> random_systems(Index count, Index order, Index outputs) {
  dynsurf::Random random(order, outputs);
  std::vector<dynsurf::Lds<Scalar>> all(count);
  for (auto& system : all) {
    system = random_system<Scalar>(random, order, outputs, random.uniform(0.5, 0.95));
    for (Scalar& gain : system.gain) gain = static_cast<Scalar>(std::exp(random.normal()));
  }
  return all;
}

/// The same system in another basis, reached by a random shear and stretch of each state.
template <class Scalar>
dynsurf::Lds<Scalar> in_another_basis(dynsurf::Lds<Scalar> system, dynsurf::Random& random) {
  const Index n = system.order();
  for (Index i = 0; i < n; ++i) {
    Dense forth = Dense::Identity(n, n);
    forth.row(i) = random.normal(1, n) / static_cast<double>(n);
    const double stretch = forth(i, i) = random.uniform(0.5, 2);
    Dense back = forth;
    back.row(i) /= -stretch;
    back(i, i) = 1 / stretch;
    const auto mapped = [](const Dense& left, const auto& middle, const Dense& right) {
      return times(times(left, middle.template cast<double>()), right)
          .template cast<Scalar>()
          .eval();
    };
    system.A = mapped(forth, system.A, back);
    system.Q = mapped(forth, system.Q, forth.transpose());
    system.C = mapped(Dense::Identity(system.outputs(), system.outputs()), system.C, back);
  }
  return system;
}

/// A damped rotation by `angle` in each step.
inline Dense rotation(double radius, double angle) {
  return radius * Dense{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
}

/// Two oscillations of random frequency and damping, seen through `outputs` random channels whose
/// noise is the share `noise` of the signal's RMS.
inline dynsurf::Lds<double> two_oscillations(dynsurf::Random& random, Index outputs, double noise) {
  Dense a = Dense::Zero(4, 4);
  dynsurf::Lds<double> system(a, random.normal(outputs, 4));
  double power = 0;
  for (const Index k : {0, 2}) {
    const double radius = random.uniform(0.8, 0.98);
    system.A.block(k, k, 2, 2) =
        rotation(radius, k == 0 ? random.uniform(0.1, 1.2) : random.uniform(1, 2.8));
    power += system.C.middleCols(k, 2).squaredNorm() / (1 - radius * radius);
  }
  system.R.setConstant(noise * noise * power / static_cast<double>(outputs));
  return system;
}

/// The mean distance between two lists of poles, matched as well as they can be.
inline double pole_error(const std::vector<std::complex<double>>& found,
                         const std::vector<std::complex<double>>& truth) {
  double least = std::numeric_limits<double>::infinity();
  if (found.size() != truth.size()) return least;
  std::vector<std::size_t> order(truth.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    double sum = 0;
    for (std::size_t i = 0; i < order.size(); ++i) sum += std::abs(found[order[i]] - truth[i]);
    least = std::min(least, sum / static_cast<double>(order.size()));
  } while (std::next_permutation(order.begin(), order.end()));
  return least;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace systems
