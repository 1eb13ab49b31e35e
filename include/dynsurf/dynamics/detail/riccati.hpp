#pragma once
/// @file
/// How a Kalman filter's covariance changes with a measurement, and where it settles.
///
/// R is diagonal, so outputs are taken one at a time (Koopman and Durbin 2000). Nothing is
/// inverted, a missing output is passed over, and noise may be zero.

#include <dynsurf/dynamics/detail/stationary.hpp>

#include <algorithm>
#include <cmath>

namespace dynsurf::detail {

/// Column j.
inline Panel column(const Panel& panel, Index j, Index count = 1) {
  return {panel.data + j * panel.stride, panel.rows, count, panel.stride};
}

/// The trace of aᵀ b.
inline double inner(const Panel& a, const Panel& b) {
  Wide sum(0.0);
  for (Index i = 0; i < a.stride * a.cols; i += lane_width)
    sum += simd::load<Wide>(a.data + i) * simd::load<Wide>(b.data + i);
  return simd::unpack(sum).sum();
}

/// `to` = `keep` · `to` + `factor` · `from`. A `keep` of 0 does not read `to`.
inline void combine(const Panel& to, double keep, const Panel& from, double factor) {
  for (Index i = 0, end = to.stride * to.cols; i < end; i += lane_width) {
    const Wide kept = keep == 0 ? Wide(0.0) : keep * simd::load<Wide>(to.data + i);
    simd::store(to.data + i, kept + factor * simd::load<Wide>(from.data + i));
  }
}

/// `to` −= `left` · `right`ᵀ, for two columns.
inline void subtract_outer(const Panel& to, const Panel& left, const Panel& right) {
  const Panel self = to;  // A copy that no store can alias.
  const double* const factors = right.data;
  for (Index i = 0; i < self.stride; i += lane_width) {
    const Wide part = simd::load<Wide>(left.data + i);
    for (Index j = 0; j < self.cols; ++j)
      simd::store(&self(i, j), simd::load<Wide>(&self(i, j)) - part * factors[j]);
  }
}

inline void symmetrise(const Panel& p) {
  for (Index j = 0; j < p.cols; ++j) {
    for (Index i = 0; i < j; ++i) p(i, j) = p(j, i) = (p(i, j) + p(j, i)) / 2;
  }
}

/// Whether two covariances agree to a `tolerance`, in any units of the states.
inline bool agree(const Panel& a, const Panel& b, double tolerance) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i <= j; ++i) {
      const double gap = std::abs(a(i, j) - b(i, j));
      if (gap > tolerance * std::sqrt(std::abs(a(i, i))) * std::sqrt(std::abs(a(j, j))))
        return false;
    }
  }
  return true;
}

/// Updates the covariance `p` with an output c · x + noise, in Joseph's form, which rounding does
/// not turn indefinite. Sets `gain` and returns the innovation's variance: 0 if the output was
/// known already, to the rounding of the frame's `prior` covariance.
inline double measure_output(const Panel& p, const Panel& prior, const Panel& c, double noise,
                             const Panel& gain, const Panel& scratch) {
  multiply(scratch, p, c);
  const double variance = std::max(inner(c, scratch), 0.0) + noise;
  double scale = 0;
  for (Index i = 0; i < c.rows; ++i) scale += c.data[i] * c.data[i] * prior(i, i);
  const bool known = !(variance > (noise > 0 ? 1e-24 : 1e-14) * scale && std::isnormal(variance));
  combine(gain, 0, scratch, known ? 0 : 1 / variance);
  if (known) return 0;
  subtract_outer(p, gain, scratch);
  multiply(scratch, p, c);
  combine(scratch, 1, gain, -noise);
  subtract_outer(p, scratch, gain);
  return variance;
}

/// The Kalman filter of a stable system, once it has settled.
struct SteadyFilter {
  Panel filtered;      ///< The covariance of the state, given all outputs up to its frame.
  Panel closed_loop;   ///< How an error in the predicted state is carried on.
  double log_det = 0;  ///< Of the innovations' covariance.
};

/// By Newton's method (Hewer 1971), from the `stationary` covariance. `ct` is Cᵀ.
template <class = void>
SteadyFilter steady_filter(Workspace& work, const Panel& a, const Panel& ct, const Panel& q,
                           const double* noise, const Panel& stationary) {
  constexpr int most_rounds = 60;  // It converges quadratically, unless a zero is on the circle.
  const Panel predicted = work.copy(stationary);
  SteadyFilter filter{work.blank(a.rows, a.rows), work.blank(a.rows, a.rows)};
  for (int round = 0, settled = 0;; ++round) {
    Workspace scratch;
    const Panel gain = scratch.blank(a.rows, 1);
    const Panel seen = scratch.blank(a.rows, 1);
    const Panel kept = scratch.identity(a.rows);  // (I − K C)ᵀ
    combine(filter.filtered, 0, predicted, 1);
    filter.log_det = 0;
    for (Index j = 0; j < ct.cols; ++j) {
      const double variance =
          measure_output(filter.filtered, predicted, column(ct, j), noise[j], gain, seen);
      if (settled > 0 || round == most_rounds) filter.log_det += std::log(variance);
      multiply(seen, kept, column(ct, j));
      subtract_outer(kept, seen, gain);
    }
    multiply(filter.closed_loop, a, kept.transposed());
    if (settled > 0 || round == most_rounds) return filter;
    const Panel change = scratch.copy(q);
    multiply(change, product(scratch, a, filter.filtered), a.transposed(), Into::add);
    combine(change, 1, predicted, -1);
    const Panel next = solve_stein(scratch, filter.closed_loop, filter.closed_loop, change);
    combine(next, 1, predicted, 1);
    symmetrise(next);
    if (agree(next, predicted, 1e-7)) ++settled;
    combine(predicted, 0, next, 1);
  }
}

}  // namespace dynsurf::detail
