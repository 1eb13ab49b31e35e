#pragma once
/// @file
/// The half of filtering and smoothing that reads the values: one signal, or one in each SIMD lane.

#include <dynsurf/dynamics/detail/kalman_gains.hpp>
#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <algorithm>

namespace dynsurf::detail {

/// Vectors of lanes, one for each frame: a column of `panel` each.
template <Lane L>
struct LaneSeries {
  Panel panel;

  LaneSeries(Workspace& work, Index size, Index frames)
      : panel(work.zeros(size * lane_count<L>, frames)) {}

  double* operator[](Index t) const { return panel.data + t * panel.stride; }

  /// Copies one lane from or to a frames × size matrix with contiguous columns.
  void set(Index lane, const View& from) const {
    for (Index t = 0; t < from.rows; ++t) {
      for (Index j = 0; j < from.cols; ++j) panel(j * lane_count<L> + lane, t) = from(t, j);
    }
  }
  template <DenseMatrix Dense>
  void get(Index lane, Dense& to) const {
    const Index size = panel.rows / lane_count<L>;
    to.resize(panel.cols, size);
    constexpr Index strip = 64;  // Frames that stay in the cache.
    for (Index first = 0; first < panel.cols; first += strip) {
      for (Index j = 0; j < size; ++j) {
        for (Index t = first; t < std::min(first + strip, panel.cols); ++t)
          to(t, j) = panel(j * lane_count<L> + lane, t);
      }
    }
  }
};

template <Lane L, class System>
class KalmanMeans {
 public:
  KalmanMeans(const System& system, const KalmanGains<System>& gains)
      : system_(system),
        gains_(gains),
        n_(system.order()),
        frames_(std::ssize(gains.filtered.of_frame)),
        states(work_, n_, frames_),
        values(work_, system.outputs(), frames_) {}

  /// Turns `values`, which hold the signal, into the innovations in units of their deviations, and
  /// sets `states`. Returns the log-likelihood. `inputs` are frames × k, and shared by the lanes.
  L filter(const Panel& first, const View& inputs) {
    const Index n = n_;
    const Index m = system_.outputs();
    const double* const trend = system_.trend.size() > 0 ? system_.trend.data() : nullptr;
    L sum(0.0);
    for (Index t = 0; t < frames_; ++t) {
      double* const x = states[t];
      if (t > 0) apply(x, gains_.a, states[t - 1], Into::overwrite);
      add_scaled(x, t > 0 ? system_.g.data() : first.data, L(1.0));
      for (Index k = 0; t > 0 && k < inputs.cols; ++k)
        add_scaled(x, system_.B.data() + k * n, L(inputs(t - 1, k)));
      const auto& step = gains_.step(t);
      sum += L(2 * step.constant);
      for (Index j = 0; j < m; ++j) {
        double* const value = values[t] + j * width;
        if (step.weights[j] == 0) {
          simd::store(value, simd::load<L>(value) * L(0.0));  // NaN stays NaN.
          continue;
        }
        double known = system_.offset(j) + (trend ? trend[j] * static_cast<double>(t) : 0);
        for (Index k = 0; k < inputs.cols; ++k) known += system_.D(j, k) * inputs(t, k);
        const L error = (simd::load<L>(value) - known) - dot(&gains_.ct(0, j), x);
        add_scaled(x, &step.gains(0, j), error);
        const L whitened = error * step.weights[j];
        simd::store(value, whitened);
        sum -= whitened * whitened;
      }
    }
    return sum * 0.5;
  }

  /// Turns the filtered `states` into smoothed ones.
  void smooth() {
    const LaneSeries<L> scores(work_, n_, 2);  // The slope of the later frames' log-likelihood.
    for (Index t = frames_ - 1; t >= 0; --t) {
      double* const score = scores[t % 2];
      apply(score, gains_.at, scores[1 - t % 2], Into::overwrite);
      apply(states[t], gains_.filtered[t], score, Into::add);
      const auto& step = gains_.step(t);
      for (Index j = system_.outputs() - 1; j >= 0; --j) {
        if (step.weights[j] == 0) continue;
        add_scaled(
            score, &gains_.ct(0, j),
            simd::load<L>(values[t] + j * width) * step.weights[j] - dot(&step.gains(0, j), score));
      }
    }
  }

 private:
  static constexpr Index width = lane_count<L>;

  /// `out` = (or +=) `matrix` · `in`. A single signal has its states in the lanes instead.
  void apply(double* out, const Panel& matrix, double* in, Into into) const {
    if constexpr (Real<L>) {
      multiply_columns<1>({out, n_, 1, matrix.stride}, matrix, {in, n_, 1, 1, 0}, into, 0,
                          matrix.cols);
    } else {
      multiply({out, width, n_, width}, {in, width, n_, width}, matrix.transposed(), into);
    }
  }

  L dot(const double* shared, const double* lanes) const {
    L even(0.0);
    L odd(0.0);
    for (Index i = 1; i < n_; i += 2) {
      even += simd::load<L>(lanes + (i - 1) * width) * shared[i - 1];
      odd += simd::load<L>(lanes + i * width) * shared[i];
    }
    if (n_ % 2 == 1) even += simd::load<L>(lanes + (n_ - 1) * width) * shared[n_ - 1];
    return even + odd;
  }

  void add_scaled(double* lanes, const double* shared, const L& factor) const {
    for (Index i = 0, n = n_; i < n; ++i)
      simd::store(lanes + i * width, simd::load<L>(lanes + i * width) + factor * shared[i]);
  }

  const System& system_;
  const KalmanGains<System>& gains_;
  Index n_;
  Index frames_;
  Workspace work_;

 public:
  LaneSeries<L> states, values;
};

}  // namespace dynsurf::detail
