#pragma once
/// @file
/// The spectrum and the cepstrum of a stable system's outputs, about their means and without
/// inputs.
///
/// Frequencies are in cycles per frame. Densities are two-sided: from −½ to ½ they integrate to the
/// variance. Every call throws `InvalidInput` if the system is malformed or unstable.

#include <dynsurf/dynamics/detail/covariance.hpp>
#include <dynsurf/dynamics/detail/riccati.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <Eigen/LU>

#include <cmath>
#include <complex>
#include <numbers>

namespace dynsurf {
namespace detail {

/// How white noise of unit variance in place of v reaches the outputs, at any frequency.
template <Real Scalar, DenseMatrix Dense = Matrix<std::complex<double>>>
class NoiseResponse {
 public:
  explicit NoiseResponse(const Lds<Scalar>& system) {
    system.validate();
    Workspace work;
    stationary_covariance(work, system);
    a_ = system.A.template cast<double>();
    c_ = system.C.template cast<double>();
    root_ = covariance_root<Matrix<double>>(system.Q.template cast<double>());
  }

  Dense operator()(double frequency) const {
    require(std::isfinite(frequency), "a frequency is ", frequency);
    Dense shifted = -a_;
    shifted.diagonal().array() += std::polar(1.0, 2 * std::numbers::pi * frequency);
    return c_.lazyProduct(Dense(shifted.partialPivLu().solve(root_)));
  }

 private:
  Dense a_, c_, root_;
};

}  // namespace detail

/// The power spectral density of each output: `frequencies` × outputs.
template <Real Scalar>
[[nodiscard]] Matrix<double> spectrum(const Lds<Scalar>& system,
                                      const Vector<double>& frequencies) {
  const detail::NoiseResponse<Scalar> response(system);
  Matrix<double> power(frequencies.size(), system.outputs());
  for (Index i = 0; i < frequencies.size(); ++i) {
    power.row(i) =
        response(frequencies(i)).rowwise().squaredNorm() + system.R.template cast<double>();
  }
  return power;
}

/// The Hermitian outputs × outputs matrix of cross-spectral densities at one frequency.
template <Real Scalar>
[[nodiscard]] Matrix<std::complex<double>> cross_spectrum(const Lds<Scalar>& system,
                                                          double frequency) {
  const auto response = detail::NoiseResponse<Scalar>(system)(frequency);
  auto density = response.lazyProduct(response.adjoint()).eval();
  density.diagonal() += system.R.template cast<double>();
  return density;
}

/// The first `count` coefficients of each output's power cepstrum: `count` × outputs. The logarithm
/// of the spectrum is c₀ + 2 Σ cₖ cos 2πkf. They come from the poles and zeros, not from a grid.
template <Real Scalar>
[[nodiscard]] Matrix<double> cepstrum(const Lds<Scalar>& system, Index count) {
  using detail::Panel;
  system.validate();
  require(count >= 1, "count is ", count, " but must be at least 1");
  detail::Workspace work;
  const Panel a = work.copy(system.A);
  const Panel q = work.copy(system.Q);
  const Panel state = detail::stationary_covariance(work, system);
  constexpr double faded = 1e-200;  // The squared norm of powers that would soon be subnormal.
  Matrix<double> result = Matrix<double>::Zero(count, system.outputs());
  for (Index j = 0; j < system.outputs(); ++j) {
    detail::Workspace own;
    const double noise = system.R(j);
    const auto filter =
        detail::steady_filter(own, a, own.copy(system.C.row(j).transpose()), q, &noise, state);
    result(0, j) = filter.log_det;
    Panel poles = a;  // Powers, whose traces sum those of the poles and of the zeros.
    Panel zeros = filter.closed_loop;
    for (Index k = 1; k < count && squared_norm(poles) + squared_norm(zeros) > faded; ++k) {
      for (Index i = 0; i < a.rows; ++i)
        result(k, j) += (poles(i, i) - zeros(i, i)) / static_cast<double>(k);
      poles = product(own, poles, a);
      zeros = product(own, zeros, filter.closed_loop);
    }
  }
  return result;
}

}  // namespace dynsurf
