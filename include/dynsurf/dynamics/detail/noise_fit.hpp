#pragma once
/// @file
/// From a predictor and its errors to Q and a diagonal R, one system in each lane.
///
/// Run through the predictor, the outputs of the right system leave white errors of the covariance
/// that was seen (Mehra 1970). The errors' autocovariances are linear in Q and R, so their squared
/// misfit is convex. Multiplicative updates lower it and keep both noises positive.

#include <dynsurf/dynamics/detail/lane_spectra.hpp>

#include <limits>

namespace dynsurf::detail {

/// x ← A x + K e, y = C x + e, in units in which e has unit covariance.
template <Lane L>
struct Predictor {
  LaneView<L> a, c, k;
  LaneView<L> sources;  ///< A column for each independent measurement noise: how it reaches y.
};

template <Lane L>
struct Noises {
  LaneView<L> q;
  LaneView<L> variances;  ///< A column: of each source.
  LaneView<L> error;      ///< The covariance of the predicted state about the true one.
  LaneView<L> implied;    ///< That of the predictor's errors under these noises: I, if they fit.
};

template <Lane L>
class NoiseFit {
 public:
  explicit NoiseFit(const Predictor<L>& predictor)
      : p_(predictor),
        ct_(p_.c.t().by_rows()),
        kt_(p_.k.t().by_rows()),
        sources_t_(p_.sources.t().by_rows()),
        f_(closed_loop(predictor)),
        lyapunov_(f_, levels),
        q_weight_(p_.c.t() * p_.c) {
    lyapunov_.sum(q_weight_, true);
    const LaneView<L> r_weight = congruence(p_.k.t(), q_weight_);
    r_weight.add_to_diagonal(1.0);
    source_weights_ = by_source(r_weight);
  }

  /// Stops once a round gains less than sampling noise would, in a signal of so many `frames`.
  Noises<L> run(const L& frames) const {
    LaneArena& arena = *f_.arena;
    const LaneView<L> q = p_.k * p_.k.t();
    const LaneView<L> variances = source_weights_.copy();
    const Noises<L> best{q.copy(), variances.copy(), LaneView<L>::zeros(arena, f_.rows, f_.rows),
                         LaneView<L>::zeros(arena, p_.c.rows, p_.c.rows)};
    const LaneView<L> root = whitener(q_weight_);
    accumulate(q, root.t(), root, first_spread);
    variances.each([](L& entry, Index, Index) {
      entry = simd::select(entry > L(0.0), first_share / entry, L(0.0));
    });
    L least(std::numeric_limits<double>::max());
    L active(1.0);
    for (int round = 0; round < most_rounds; ++round) {
      const LaneArena::Scope scope(arena);
      const Errors errors = evaluate(q, variances);
      // A long step may overshoot. The short one after it mends that, so only pairs are judged.
      const bool long_step = round >= short_rounds && (round - short_rounds) % 2 == 0;
      if (round <= short_rounds || long_step) {
        const L better = active * indicator(errors.misfit < least);
        assign_where(better, best.q, q);
        assign_where(better, best.variances, variances);
        assign_where(better, best.error, errors.state);
        assign_where(better, best.implied, errors.lag_zero);
        if (long_step) active *= indicator((least - errors.misfit) * frames > L(least_gain));
        if (!simd::any(active > L(0.0))) break;
        least = simd::min(least, errors.misfit);
      }
      update(q, variances, errors, long_step ? 2 : 0);
    }
    return best;
  }

  /// What process noise of covariance `q` adds to the variance of the errors.
  L added_error(const LaneView<L>& q) const { return inner(q_weight_, q); }

 private:
  static constexpr int levels = 8;  // Autocovariances count up to a lag of 2⁸.
  static constexpr int most_rounds = 200;
  static constexpr double least_gain = 4;  // Of the misfit times the frames: one nat.
  static constexpr int short_rounds = 2;
  static constexpr double first_share = 0.5;  // Of the errors, that measurement noise starts with.
  static constexpr double first_spread = 0.03;  // Likewise, each direction of the process noise.

  static LaneView<L> closed_loop(const Predictor<L>& predictor) {
    const LaneView<L> f = predictor.a.copy();
    accumulate(f, predictor.k, predictor.c, -1);
    return f;
  }

  /// The diagonal of Uᵀ `weight` U, for the sources U.
  LaneView<L> by_source(const LaneView<L>& weight) const {
    const LaneView<L> weighted = weight * p_.sources;
    const LaneView<L> result = LaneView<L>::zeros(*f_.arena, weighted.cols, 1);
    weighted.each(
        [&](const L& entry, Index i, Index j) { result(j, 0) += entry * p_.sources(i, j); });
    return result;
  }

  /// What the predictor's errors would be like under some noises.
  struct Errors {
    LaneView<L> state, lag_zero;
    LaneView<L> later;  // N times the E with which C Fʲ E is the autocovariance at lag j + 1.
    L misfit;
  };

  /// Both noises are scaled together, so that the errors have the variance that was seen.
  Errors evaluate(const LaneView<L>& q, const LaneView<L>& variances) const {
    const LaneView<L> scaled = p_.sources.copy();
    scaled.each([&](L& entry, Index, Index j) { entry *= variances(j, 0); });
    const LaneView<L> lag_zero = scaled * sources_t_;
    const LaneView<L> fed_back = p_.k * lag_zero;
    const LaneView<L> state = q.copy();
    accumulate(state, fed_back, kt_);
    lyapunov_.sum(state);
    const LaneView<L> seen = state * ct_;
    accumulate(lag_zero, p_.c, seen);
    accumulate(fed_back, f_, seen, -1);
    const L scale = static_cast<double>(p_.c.rows) / simd::max(lag_zero.trace(), L(1e-100));
    for (const LaneView<L>& part : {q, variances, state, lag_zero}) part.scale(scale);
    fed_back.scale(-scale);
    const LaneView<L> later = q_weight_ * fed_back;
    return {state, lag_zero, later, inner(lag_zero, lag_zero) + 2.0 * inner(fed_back, later)};
  }

  /// Each half of the gradient is a weight, for what was seen, less a term for what is implied.
  /// Their ratio is the step, which is squared `doublings` times.
  void update(const LaneView<L>& q, const LaneView<L>& variances, const Errors& errors,
              int doublings) const {
    const LaneView<L> half = p_.c.t() * errors.lag_zero;
    accumulate(half, f_.t(), errors.later, 2);
    const LaneView<L> implied = half * p_.c;
    for (Index i = 0; i < implied.rows; ++i) {
      for (Index j = 0; j < i; ++j)
        implied(i, j) = implied(j, i) = (implied(i, j) + implied(j, i)) * 0.5;
    }
    lyapunov_.sum(implied, true);
    errors.later.scale(-2.0);
    accumulate(errors.later, implied, p_.k);
    accumulate(errors.lag_zero, p_.k.t(), errors.later);
    const LaneView<L> implied_sources = by_source(errors.lag_zero);
    variances.each([&](L& variance, Index j, Index) {
      const L& weight = source_weights_(j, 0);
      L step = 2.0 * weight / (weight + simd::max(implied_sources(j, 0), L(0.0)));
      for (int k = 0; k <= doublings; ++k) step *= step;
      variance *= simd::select(weight > L(0.0), step, L(0.0));
    });
    implied.add(q_weight_);
    LaneView<L> step = solve(implied, q_weight_);
    step.scale(2.0);
    for (int k = 0; k < doublings; ++k) step = step * step;
    accumulate(q, step * q, step.t(), 0);
  }

  Predictor<L> p_;
  LaneView<L> ct_, kt_, sources_t_;
  LaneView<L> f_;
  LaneLyapunov<L> lyapunov_;
  LaneView<L> q_weight_;
  LaneView<L> source_weights_;
};

/// `q` stretched so that it sustains a state of covariance `target`, mode by mode.
///
/// How strongly a mode rings is its noise over its damping. Where there is little of either, their
/// separate estimates say much less about it than the signal's variance does.
template <Lane L>
LaneView<L> sustaining_noise(const LaneLyapunov<L>& transition, const LaneView<L>& q,
                             const LaneView<L>& target) {
  const LaneView<L> sustained = q.copy();
  transition.sum(sustained);
  const LaneView<L> white = whitener(target);
  const LaneEigenpairs<L> ratios = eigenpairs(congruence(white, sustained), 1e-10);
  const LaneView<L> axes = ratios.vectors * white;
  const LaneView<L> stretched = axes.copy();
  stretched.each([&](L& entry, Index i, Index) {
    const L& ratio = ratios.values(i, 0);
    entry *= simd::select(ratio > ratios.values(0, 0) * 1e-9, L(1.0) / simd::sqrt(ratio), L(1.0));
  });
  return congruence(target * axes.t() * stretched, q);
}

}  // namespace dynsurf::detail
