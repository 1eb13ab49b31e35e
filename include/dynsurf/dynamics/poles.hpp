#pragma once
/// @file
/// The poles of a system, and the motions that they stand for.

#include <dynsurf/dynamics/detail/stationary.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <tuple>
#include <utility>
#include <vector>

namespace dynsurf {

/// The eigenvalues of A, largest first; of a conjugate pair, the one above the real axis first.
///
/// A pole's modulus is what is left of its motion after a frame, and its argument is that motion's
/// frequency in radians per frame.
/// @throws InvalidInput if the system is malformed.
template <Real Scalar>
[[nodiscard]] std::vector<std::complex<double>> poles(const Lds<Scalar>& system) {
  system.validate();
  detail::Workspace work;
  const detail::Schur schur(work, work.copy(system.A));
  std::vector<std::complex<double>> found;
  for (Index i = 0; i < system.order(); ++i) {
    if (schur.pair_at(i)) {
      const detail::PolePair pair(schur.t, i++);
      // A complex root may leave a real part, and the pair would then not be conjugate.
      const std::complex<double> half_gap(std::sqrt(std::max(pair.discriminant, 0.0)),
                                          std::sqrt(std::max(-pair.discriminant, 0.0)));
      found.insert(found.end(), {pair.centre + half_gap, pair.centre - half_gap});
    } else {
      found.emplace_back(schur.t(i, i));
    }
  }
  std::ranges::sort(found, std::ranges::greater{}, [](const std::complex<double>& pole) {
    return std::tuple(std::norm(pole), pole.real(), pole.imag());
  });
  return found;
}

/// A natural mode: the motion of one real pole, or of one conjugate pair.
struct NaturalMode {
  std::complex<double> pole;  ///< On or above the real axis.
  double frequency = 0;  ///< In cycles per frame, 0 to ½. Times the frame rate, it is in hertz.
  /// The damping ratio: 0 for a motion that never fades, 1 for a decay without oscillation.
  double damping = 0;
  double amplitude = 0;  ///< The root of the summed squares of `amplitudes`.
  /// Per output, the RMS of this motion under the process noise, in the output's units. Modes of
  /// nearly equal poles cancel each other, so none is given more than all have together.
  Vector<double> amplitudes;
};

/// The natural modes of a stable system, strongest first.
/// @throws InvalidInput if the system is malformed or unstable.
template <Real Scalar, DenseMatrix Dense = Matrix<double>>
[[nodiscard]] std::vector<NaturalMode> modes(const Lds<Scalar>& system) {
  system.validate();
  detail::Workspace work;
  const detail::Panel covariance = detail::stationary_covariance(work, system);
  const detail::Panel c = work.copy(system.C);
  const detail::Panel seen = product(work, c, covariance);
  // In this real basis, a pair of conjugate poles has two states to itself.
  const Eigen::EigenSolver<Dense> solver(Dense(system.A.template cast<double>()));
  const detail::Panel shapes = product(work, c, work.copy(solver.pseudoEigenvectors()));
  const detail::Panel to_modes = work.copy(Dense(solver.pseudoEigenvectors().inverse()));
  const detail::Panel power =
      product(work, product(work, to_modes, covariance), to_modes.transposed());

  std::vector<NaturalMode> found;
  for (Index first = 0, end = 0; first < system.order(); first = end) {
    const std::complex<double> pole = solver.eigenvalues()(first);
    end = first + (pole.imag() == 0 ? 1 : 2);
    NaturalMode& mode = found.emplace_back();
    mode.pole = {pole.real(), std::abs(pole.imag())};
    const std::complex<double> rate = std::log(mode.pole);
    mode.frequency = pole == 0.0 ? 0 : rate.imag() / (2 * std::numbers::pi);
    mode.damping = pole == 0.0 ? 1 : -rate.real() / std::abs(rate);
    mode.amplitudes.resize(c.rows);
    for (Index k = 0; k < c.rows; ++k) {
      double own = 0;
      double all = 0;
      for (Index i = first; i < end; ++i) {
        for (Index j = first; j < end; ++j) own += shapes(k, i) * power(i, j) * shapes(k, j);
      }
      for (Index i = 0; i < c.cols; ++i) all += seen(k, i) * c(k, i);
      mode.amplitudes(k) = std::sqrt(std::max(std::fmin(own, all), 0.0));
      mode.amplitude = std::hypot(mode.amplitude, mode.amplitudes(k));
    }
  }
  std::sort(found.begin(), found.end(), [](const NaturalMode& a, const NaturalMode& b) {
    return std::pair(a.amplitude, b.frequency) > std::pair(b.amplitude, a.frequency);
  });
  return found;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::vector<std::complex<double>> poles(const Lds<double>&);
extern template std::vector<NaturalMode> modes(const Lds<double>&);
#endif

}  // namespace dynsurf
