#pragma once
/// @file
/// The Kullback-Leibler divergence between systems, as a rate (after Chan and Vasconcelos 2005).
///
/// Each system's steady-state Kalman filter predicts the other's outputs, and the divergence is how
/// much it is surprised. By Woodbury's identity, no outputs × outputs matrix is formed.

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/dynamics/detail/covariance.hpp>
#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/small.hpp>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace dynsurf {

/// A system made ready for `KullbackLeiblerDistance`: its stationary moments and its Kalman filter.
///
/// With H = R⁻¹C, G = CᵀH and Σ the covariance of the filtered state, the filter is
/// x̂ ← F x̂ + B Hᵀ y, where B = A Σ and F = A − B G. It weighs its errors by R⁻¹ − H Σ Hᵀ.
class KalmanForm {
 public:
  /// No system: a place to assign one to.
  KalmanForm() = default;

  /// @throws InvalidInput if the system is malformed or unstable.
  template <Real Scalar>
  KalmanForm(const Lds<Scalar>& system, double noise_floor) {
    system.validate();
    a_ = Small(system.A);
    ct_ = Small(system.C.transpose());
    noise_ = system.R.template cast<double>();
    const Small root(detail::covariance_root<Matrix<double>>(system.Q.template cast<double>()));
    const double least = system.gain.minCoeff();
    build(root * root.transposed(), noise_floor, least * least);
  }

  /// The mean squared, whitened error of this system's filter on the outputs of `source`, less m,
  /// which is its value on its own.
  [[nodiscard]] double surprise(const KalmanForm& source) const {
    using detail::Panel;
    detail::require_same_outputs(noise_.size(), source.noise_.size());
    detail::Workspace work;
    const auto times = [&](const Panel& a, const detail::View& b) { return product(work, a, b); };
    // The filter's input is Hᵀy = M x + Hᵀw. Its covariance is `input`, and `cross` is E[x̂ xᵀ].
    const Panel m = times(ht_.panel(), source.ct_.panel().transposed());
    const Panel noisy = work.copy(ht_.panel());
    noisy.matrix() *= source.noise_.asDiagonal();
    const Panel input = times(noisy, ht_.panel().transposed());
    const Panel seen = times(m, source.state_.panel());
    multiply(input, seen, m.transposed(), detail::Into::add);
    const Panel a = source.a_.panel();
    const Panel cross =
        solve_stein(work, f_.panel(), a, times(times(b_.panel(), seen), a.transposed()));
    return (source.variance_.array() / noise_.array() - 1).sum() +
           inner(input_weight_.panel(), input) + 2 * inner(cross, times(cross_weight_.panel(), m));
  }

 private:
  using Small = detail::Small;

  void build(const Small& q, double noise_floor, double still_variance) {
    state_ = settle(a_, q);
    const auto ct = ct_.panel().matrix();
    variance_ = (state_ * ct_).panel().matrix().cwiseProduct(ct).colwise().sum().transpose();
    const double power = (variance_ + noise_).mean();
    noise_.array() += noise_floor * (power > 0 ? power : still_variance);
    variance_ += noise_;
    ht_ = Small(ct * noise_.cwiseInverse().asDiagonal());
    const Small g = ht_ * ct_.transposed();
    const Small identity(Matrix<double>::Identity(ct.rows(), ct.rows()));

    // Newton's method for the Riccati equation (Hewer 1971), from the filter that ignores y.
    Small predicted = state_;
    Small filtered;
    for (int round = 0, settled = 0; round < 100 && settled < 2; ++round) {
      const Small root(detail::covariance_root<Matrix<double>>(predicted.panel().matrix()));
      detail::Workspace work;
      const detail::Cholesky factor(work, (identity + root.transposed() * g * root).panel());
      const Small half = root * Small(factor.inverse.matrix().transpose());
      filtered = half * half.transposed();
      b_ = a_ * filtered;
      f_ = a_ - b_ * g;
      const Small next = settle(f_, q + b_ * g * b_.transposed());
      if (squared_norm((next - predicted).panel()) <= 1e-16 * squared_norm(next.panel())) ++settled;
      predicted = next;
    }

    // The error is linear in E[x̂ x̂ᵀ], so one adjoint equation here saves one for every pair.
    const Small adjoint = settle(f_.transposed(), g - g * filtered * g);
    input_weight_ = b_.transposed() * adjoint * b_ - filtered;
    cross_weight_ = f_.transposed() * adjoint * b_ + g * filtered - identity;
  }

  Small a_, ct_, state_;
  Vector<double> noise_, variance_;  // Of w and of y.
  Small ht_, b_, f_, input_weight_, cross_weight_;
};

/// KL(1 ‖ 2) + KL(2 ‖ 1), in nats per frame, between two systems' stationary outputs.
///
/// It sees amplitude and noise, through Q and R, as well as A and C. The outputs are compared about
/// their own means, so g and the offset play no part. The work is done in double.
struct KullbackLeiblerDistance {
  /// Added to R, as a part of the system's mean output variance; at least 1e-6. Without it, outputs
  /// that leave the span of the other system's C would be infinitely surprising.
  double noise_floor = 0.01;

  static constexpr std::string_view name = "kullback-leibler";  ///< In model files.

  /// The noise floor.
  [[nodiscard]] Parameters parameters() const { return {{"noise_floor", noise_floor}}; }

  /// The inverse of `parameters`.
  [[nodiscard]] static KullbackLeiblerDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "noise_floor")};
  }

  /// The work that one system needs only once. One without any noise is given its least gain.
  /// @throws InvalidInput if the system is malformed or unstable, or the floor is out of range.
  template <Real Scalar>
  [[nodiscard]] KalmanForm prepare(const Lds<Scalar>& system) const {
    require(noise_floor >= 1e-6 && std::isfinite(noise_floor), "noise_floor is ", noise_floor,
            " but must be finite and at least 1e-6");
    return KalmanForm(system, noise_floor);
  }

  /// One pair of prepared systems.
  [[nodiscard]] double operator()(const KalmanForm& first, const KalmanForm& second) const {
    return std::max((first.surprise(second) + second.surprise(first)) / 2, 0.0);
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] double operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return (*this)(prepare(first), prepare(second));
  }
};

}  // namespace dynsurf
