#pragma once
/// @file
/// Maximum likelihood by expectation-maximisation (Shumway and Stoffer 1982), with missing values.

#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/kalman_means.hpp>
#include <dynsurf/dynamics/detail/window_moments.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Trials, one below another.
template <DenseMatrix Dense>
struct Recording {
  Dense outputs;
  Dense inputs;
  std::vector<Stretch> trials;
};

/// The smoothed states of a recording under one system, and the system that suits them best.
template <DenseMatrix Dense>
class Expectations {
 public:
  using System = Lds<typename Dense::Scalar>;

  double log_likelihood = 0;

  Expectations(const System& system, const Recording<Dense>& data)
      : system_(system),
        data_(data),
        n_(system.order()),
        k_(system.inputs()),
        z_(work_.zeros(n_ + k_ + (system.trend.size() > 0 ? 2 : 1), data.outputs.rows())),
        all_(work_.zeros(n_, n_)),
        lagged_(work_.zeros(n_, n_)) {
    covariances_.reserve(z_.cols);
    for (const auto& [begin, length] : data.trials) {
      const View signal = view_of(data.outputs, begin, length);
      const View inputs = view_of(data.inputs, begin, length);
      const Prior prior = default_prior(work_, system, inputs);
      const KalmanGains<System> gains(system, prior.covariance, signal);
      KalmanMeans<double, System> means(system, gains);
      means.values.set(0, signal);
      log_likelihood += means.filter(prior.mean, inputs);
      means.smooth();
      PanelSeries lagged;
      const PanelSeries& smoothed = kept_.emplace_back(gains.smooth(&lagged));
      for (Index t = 0; t < length; ++t) {
        double* const z = &z_(0, begin + t);
        std::copy_n(means.states[t], n_, z);
        for (Index k = 0; k < k_; ++k) z[n_ + k] = inputs(t, k);
        z[z_.rows - 1] = static_cast<double>(t);
        z[n_ + k_] = 1;
        covariances_.push_back(smoothed[t].data);
        combine(all_, 1, smoothed[t], 1);
        if (t + 1 < length) combine(lagged_, 1, lagged[t], 1);
      }
    }
  }

  /// The state in frame 0.
  Eigen::Map<const Vector<double>> first_state() const { return {z_.data, n_}; }

  /// The outputs without their noise, outputs × frames.
  Panel explained() {
    const Panel weights = work_.zeros(system_.outputs(), z_.rows);
    for (Index j = 0; j < weights.rows; ++j) {
      for (Index i = 0; i < z_.rows; ++i) weights(j, i) = output_weight(system_, j, i);
    }
    return product(work_, weights, z_);
  }

  System maximise() {
    System next = system_;
    const Panel squares = product(work_, z_, z_.transposed());
    maximise_transition(next, squares);
    maximise_outputs(next, squares);
    return next;
  }

 private:
  /// The weight of regressor i, among (x, u, 1, t), in output j or in the next state j.
  template <class S>
  auto& output_weight(S& s, Index j, Index i) const {
    return i < n_         ? s.C(j, i)
           : i < n_ + k_  ? s.D(j, i - n_)
           : i == n_ + k_ ? s.offset(j)
                          : s.trend(j);
  }
  template <class S>
  auto& state_weight(S& s, Index j, Index i) const {
    return i < n_ ? s.A(j, i) : i < n_ + k_ ? s.B(j, i - n_) : s.g(j);
  }

  Panel covariance(Index t) const { return {covariances_[t], n_, n_, all_.stride}; }

  /// W with Wᵀ W the inverse of the first `size` regressors' second moments. A slight ridge makes
  /// the steps short, not wrong, where the regressors are collinear.
  Panel whiten(Workspace& work, const Panel& squares, const Panel& covariances, Index size) const {
    const Panel moments = work.copy(View{squares.data, size, size, 1, squares.stride});
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; j < n_ && i < n_; ++i) moments(i, j) += covariances(i, j);
      if (!(moments(j, j) > 0)) moments(j, j) = 1;
    }
    return Cholesky(work, moments, 1e-10).inverse;
  }

  void maximise_transition(System& next, const Panel& all_squares) {
    const Index size = n_ + k_ + 1;
    const View regressors{z_.data, size, z_.cols, 1, z_.stride};
    const Panel weights = work_.zeros(n_, size);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < size; ++i) weights(j, i) = state_weight(system_, j, i);
    }
    const Panel errors = product(work_, weights, regressors);
    const Panel squares = work_.copy(all_squares);
    const Panel before = work_.copy(all_);
    const Panel after = work_.copy(all_);
    for (const auto& [begin, length] : data_.trials) {
      const Index last = begin + length - 1;
      for (Index t = begin; t <= last; ++t) {
        for (Index i = 0; i < n_; ++i) errors(i, t) = t < last ? z_(i, t + 1) - errors(i, t) : 0;
      }
      subtract_outer(squares, column(z_, last), column(z_, last));
      combine(before, 1, covariance(last), -1);
      combine(after, 1, covariance(begin), -1);
    }
    const Panel a = column(weights, 0, n_);
    const Panel uncertain = product(work_, a, before);  // Cov(next state − A x, x)
    combine(uncertain, -1, lagged_, 1);
    const Panel cross = product(work_, errors, View{z_.data, z_.cols, size, z_.stride, 1});
    combine(column(cross, 0, n_), 1, uncertain, 1);
    const Panel white = whiten(work_, squares, before, size);
    const Panel gained = product(work_, cross, white.transposed());
    const Panel step = product(work_, gained, white);
    const Panel lost = product(work_, uncertain, a.transposed());
    multiply(lost, a, lagged_.transposed(), Into::add);
    multiply(lost, gained, gained.transposed(), Into::add);
    multiply(after, errors, errors.transposed(), Into::add);
    combine(after, 1, lost, -1);
    symmetrise(after);
    after.scale(1 / static_cast<double>(count_windows(data_.trials, 2)));
    next.Q = after.matrix();
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < size; ++i) state_weight(next, j, i) += step(j, i);
    }
  }

  void maximise_outputs(System& next, const Panel& all_squares) {
    constexpr double least_noise = 1e-12;  // Of an output's variance: the likelihood stays bounded.
    const Panel errors = explained();
    for (Index j = 0; j < errors.rows; ++j) {
      for (Index t = 0; t < errors.cols; ++t) {
        const double value = data_.outputs(t, j);
        errors(j, t) = std::isnan(value) ? 0 : value - errors(j, t);
      }
    }
    const Panel crosses = product(work_, z_, errors.transposed());
    const Panel all_white = whiten(work_, all_squares, all_, z_.rows);
    for (Index j = 0; j < errors.rows; ++j) {
      if (system_.R(j) == 0) continue;  // It is constant.
      Workspace work;
      const Panel squares = work.copy(all_squares);
      const Panel covariances = work.copy(all_);
      Index count = 0;
      double sum = 0;
      for (Index t = 0; t < errors.cols; ++t) {
        sum += errors(j, t) * errors(j, t);
        if (!std::isnan(data_.outputs(t, j))) {
          ++count;
          continue;
        }
        subtract_outer(squares, column(z_, t), column(z_, t));
        combine(covariances, 1, covariance(t), -1);
      }
      const Panel white =
          count == errors.cols ? all_white : whiten(work, squares, covariances, z_.rows);
      const Panel c = work.copy(system_.C.row(j).transpose());
      const Panel uncertain = product(work, covariances, c);
      for (Index i = 0; i < n_; ++i) crosses(i, j) -= uncertain(i, 0);
      const Panel gained = product(work, white, column(crosses, j));
      for (Index i = 0; i < z_.rows; ++i)
        output_weight(next, j, i) += inner(column(white, i), gained);
      next.R(j) =
          std::max((sum + inner(c, uncertain) - squared_norm(gained)) / static_cast<double>(count),
                   least_noise * system_.gain(j) * system_.gain(j));
    }
  }

  Workspace work_;
  System system_;
  const Recording<Dense>& data_;
  Index n_, k_;
  Panel z_;             // The regressors (x, u, 1, t) of each frame; t only with a trend.
  Panel all_, lagged_;  // The sums of the states' covariances, and of those a frame apart.
  std::vector<double*> covariances_;
  std::vector<PanelSeries> kept_;
};

/// `from` moved `stride` times as far as to `to`, with its poles within `max_radius`.
template <class System>
System extrapolate(const System& from, const System& to, double stride, double max_radius,
                   bool& stabilised) {
  System far = to;
  const auto extend = [stride](const auto& old, auto& moved) {
    for (Index i = 0; i < old.size(); ++i)
      moved.data()[i] += (stride - 1) * (moved.data()[i] - old.data()[i]);
  };
  for (const auto member : {&System::A, &System::B, &System::C, &System::D, &System::Q})
    extend(from.*member, far.*member);
  for (const auto member : {&System::g, &System::offset, &System::trend})
    extend(from.*member, far.*member);
  for (Index j = 0; j < far.outputs(); ++j) {
    constexpr double most_change = 10;  // Of a variance, in one extrapolation.
    if (from.R(j) > 0)
      far.R(j) *=
          std::clamp(std::pow(to.R(j) / from.R(j), stride - 1), 1 / most_change, most_change);
  }
  Workspace work;
  if (std::isinf(Cholesky(work, work.copy(far.Q)).condition)) far.Q = to.Q;
  const Panel a = work.copy(far.A);
  stabilised = stabilise<double>(work, a, max_radius);
  far.A = a.matrix();
  return far;
}

struct EmRun {
  std::vector<double> log_likelihoods;
  bool converged = false;
  bool stabilised = false;
};

/// Improves `system` until an iteration gains less than `tolerance`.
///
/// Steps are lengthened for as long as that pays (Salakhutdinov and Roweis 2003). A step ignores
/// that the first state is stationary, and may have a pole moved, so none is taken that loses.
template <DenseMatrix Dense, class System>
EmRun maximise_likelihood(System& system, const Recording<Dense>& data, int iterations,
                          double tolerance, double max_radius) {
  constexpr double growth = 1.6;
  constexpr double longest_stride = 50;
  std::optional<Expectations<Dense>> now(std::in_place, system, data);
  EmRun run{{now->log_likelihood}};
  for (double stride = 1; !run.converged && std::ssize(run.log_likelihoods) <= iterations;) {
    const System target = now->maximise();
    const double before = run.log_likelihoods.back();
    if (!std::isfinite(target.A.sum() + target.C.sum() + target.Q.sum())) break;
    for (;; stride = 1) {
      bool stabilised = false;
      System next = extrapolate(system, target, stride, max_radius, stabilised);
      const double gain = now.emplace(next, data).log_likelihood - before;
      if (gain > 0) {
        system = std::move(next);
        run.log_likelihoods.push_back(now->log_likelihood);
        run.stabilised = stabilised;
      }
      run.converged = stride == 1 && !(gain > tolerance);
      if (gain > 0 || stride == 1) break;
    }
    const bool small = run.log_likelihoods.back() - before <= tolerance;
    stride = small ? 1 : std::min(stride * growth, longest_stride);
  }
  return run;
}

}  // namespace dynsurf::detail
