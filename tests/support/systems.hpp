#pragma once
// Linear dynamical systems for tests and benchmarks.

#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <cmath>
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

}  // namespace systems
