#pragma once
/// @file
/// The half of filtering and smoothing that depends only on which values are missing: covariances
/// and gains. Once they have settled, frames share them.

#include <dynsurf/dynamics/detail/riccati.hpp>
#include <dynsurf/dynamics/detail/stabilise.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// What is believed of the state in frame 0, before it is seen.
struct Prior {
  Panel mean;
  Panel covariance;
};

/// Where a stable system settles, under white inputs of the mean and covariance of `inputs`, frames
/// × k. For any other system, zero with a variance that dwarfs the noises.
template <class System>
Prior default_prior(Workspace& work, const System& system, const View& inputs) {
  const Index n = system.order();
  const Panel a = work.copy(system.A);
  const Panel q = work.copy(system.Q);
  if (!surely_inside(work, a, 1, 40)) {
    constexpr double diffuse = 1e6;  // More would cost the smoother's first variances their digits.
    double noise = 0;
    for (Index i = 0; i < n; ++i) noise = std::max(noise, q(i, i));
    for (Index j = 0; j < system.outputs(); ++j) {
      const double reach = system.C.row(j).squaredNorm();
      if (reach > 0) noise = std::max(noise, system.R(j) / reach);
    }
    const Prior prior{work.zeros(n, 1), work.identity(n)};
    prior.covariance.scale(diffuse * (noise > 0 ? noise : 1));
    return prior;
  }
  const Panel bias = work.copy(system.g);
  if (inputs.cols > 0 && inputs.rows > 0) {
    const double share = 1 / static_cast<double>(inputs.rows);
    const Panel driven =
        product(work, work.copy(system.B),
                View{inputs.data, inputs.cols, inputs.rows, inputs.col_step, inputs.row_step});
    const Panel mean = work.zeros(n, 1);
    for (Index t = 0; t < driven.cols; ++t) combine(mean, 1, column(driven, t), share);
    for (Index t = 0; t < driven.cols; ++t) combine(column(driven, t), 1, mean, -1);
    combine(bias, 1, mean, 1);
    combine(q, 1, product(work, driven, driven.transposed()), share);
  }
  return {solve_stein(work, a, work.identity(1), bias), solve_stein(work, a, a, q)};
}

/// A panel for each frame. Frames in a row may have the same one.
struct PanelSeries {
  std::shared_ptr<Workspace> memory = std::make_shared<Workspace>();
  std::vector<Panel> panels;
  std::vector<Index> of_frame;

  const Panel& operator[](Index t) const { return panels[of_frame[t]]; }
};

template <class System>
class KalmanGains {
 public:
  struct Step {
    Panel gains;      ///< A column for each output.
    double* weights;  ///< For each output, 1 / the innovation's deviation; 0 if it is passed over.
    double constant;  ///< The frame's log-likelihood at innovations of zero.
  };

  /// `signal` is frames × outputs, and only read for its NaNs.
  KalmanGains(const System& system, const Panel& prior, const View& signal)
      : a(work_.copy(system.A)),
        at(work_.copy(a.transposed())),
        ct(work_.copy(system.C.transpose())),
        q_(work_.copy(system.Q)) {
    const Index n = a.rows;
    const Index m = ct.cols;
    Panel predicted = work_.copy(prior);
    Panel next = work_.blank(n, n);
    const Panel half = work_.blank(n, n);
    const Panel scratch = work_.blank(n, 1);
    std::vector<char> changes(signal.rows);  // Whether other outputs are missing than a frame ago.
    for (Index j = 0; j < m; ++j) {
      for (Index t = 1; t < signal.rows; ++t) {
        if (std::isnan(signal(t, j)) != std::isnan(signal(t - 1, j))) changes[t] = 1;
      }
    }
    filtered.of_frame.resize(signal.rows);
    bool settled = false;
    for (Index t = 0; t < signal.rows; ++t) {
      if (!settled || changes[t] != 0) {
        const Panel p = filtered.panels.emplace_back(filtered.memory->blank(n, n));
        combine(p, 0, predicted, 1);
        Step& step = steps_.emplace_back(Step{work_.zeros(n, m), work_.take<double>(m), 0});
        double density = 1;
        for (Index j = 0; j < m; ++j) {
          const double variance = std::isnan(signal(t, j))
                                      ? 0
                                      : measure_output(p, predicted, column(ct, j), system.R(j),
                                                       column(step.gains, j), scratch);
          step.weights[j] = variance > 0 ? 1 / std::sqrt(variance) : 0;
          if (variance > 0)
            density *= step.weights[j] * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
          if (!(density > 1e-100 && density < 1e100))
            step.constant += std::log(std::exchange(density, 1));
        }
        step.constant += std::log(density);
        symmetrise(p);
        multiply(half, a, p);
        combine(next, 0, q_, 1);
        multiply(next, half, at, Into::add);
        settled = agree(next, predicted, tolerance);
        std::swap(next, predicted);
      }
      filtered.of_frame[t] = std::ssize(steps_) - 1;
    }
  }

  const Step& step(Index t) const { return steps_[filtered.of_frame[t]]; }

  /// The covariances of the states given all frames (de Jong 1989). If asked for, `lagged[t]` is
  /// that of state t + 1 with state t.
  PanelSeries smooth(PanelSeries* lagged = nullptr) const {
    const Index n = a.rows;
    const Index frames = std::ssize(filtered.of_frame);
    PanelSeries smoothed;
    smoothed.of_frame.resize(frames);
    Workspace work;
    Panel later = work.zeros(n, n);  // What the later frames tell of the next state.
    Panel now = work.blank(n, n);
    const Panel half = work.blank(n, n);
    const Panel moved = work.blank(n, n);
    const Panel fed = work.blank(n, 1);
    bool settled = false;
    for (Index t = frames - 1; t >= 0; --t) {
      if (!settled || filtered.of_frame[t] != filtered.of_frame[t + 1]) {
        const Panel& p = filtered[t];
        multiply(half, at, later);
        multiply(now, half, a);
        multiply(half, p, now);
        const Panel v = smoothed.panels.emplace_back(smoothed.memory->blank(n, n));
        multiply(v, half, p);
        combine(v, -1, p, 1);
        symmetrise(v);
        if (lagged != nullptr) {  // A V − Q N A P
          const Panel cross = lagged->panels.emplace_back(lagged->memory->blank(n, n));
          multiply(half, a, p);
          multiply(moved, later, half);
          multiply(cross, q_, moved);
          cross.scale(-1);
          multiply(cross, a, v, Into::add);
        }
        for (Index j = ct.cols - 1; j >= 0; --j) {
          const double weight = step(t).weights[j];
          if (weight == 0) continue;
          const Panel gain = column(step(t).gains, j);
          multiply(fed, now, gain);
          combine(fed, 1, column(ct, j), -(inner(gain, fed) + weight * weight) / 2);
          subtract_outer(now, fed, column(ct, j));
          subtract_outer(now, column(ct, j), fed);
        }
        symmetrise(now);
        settled = agree(now, later, tolerance);
        std::swap(now, later);
      }
      smoothed.of_frame[t] = std::ssize(smoothed.panels) - 1;
    }
    if (lagged != nullptr) lagged->of_frame = smoothed.of_frame;
    return smoothed;
  }

 private:
  static constexpr double tolerance = 1e-13;  // A change in a frame that is only rounding.

  Workspace work_;

 public:
  Panel a, at, ct;
  PanelSeries filtered;

 private:
  Panel q_;
  std::vector<Step> steps_;
};

}  // namespace dynsurf::detail
