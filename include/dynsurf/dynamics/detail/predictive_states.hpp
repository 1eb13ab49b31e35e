#pragma once
/// @file
/// The first half of stochastic subspace identification (N4SID; Van Overschee and De Moor 1994).
///
/// The future is regressed on the past, and the leading directions of that prediction are the
/// states. Noise in the past cannot predict the future, so it does not bias them.

#include <dynsurf/dynamics/detail/fit_problem.hpp>
#include <dynsurf/dynamics/detail/lane_spectra.hpp>
#include <dynsurf/dynamics/detail/order_score.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace dynsurf::detail {

/// The states of problems of one shape, one in each lane.
template <Lane L>
class PredictiveStates {
 protected:
  PredictiveStates(std::span<const FitProblem* const> problems, bool choose_order)
      : problems_(problems), s_(problems[0]->shape), past_(s_.past * s_.channels()) {
    load();
    condition_on_inputs();
    find_states();
    bic_ = zeros(choose_order ? s_.order : 0, 1);
    if (choose_order) choose_by_bic();
  }

  using R = Regularisation;

  LaneView<L> zeros(Index rows, Index cols) { return LaneView<L>::zeros(arena_, rows, cols); }

  /// The rows of `window` for `count` channels, from `first` on, in each frame of the future.
  LaneView<L> future_rows(const LaneView<L>& window, Index first, Index count) {
    const LaneView<L> rows = LaneView<L>::blank(arena_, s_.future * count, window.cols);
    for (Index t = 0; t < s_.future; ++t) {
      rows.middle_rows(t * count, count)
          .assign(window.middle_rows(past_ + t * s_.channels() + first, count));
    }
    return rows;
  }

  /// Rows of future outputs, in units of the prediction errors and tapered with time.
  LaneView<L> weigh(const LaneView<L>& rows) {
    const LaneView<L> weighted = zeros(rows.rows, rows.cols);
    const double fade = std::pow(R::taper, 1 / static_cast<double>(s_.future));
    double weight = 1;
    for (Index i = 0; i < rows.rows; i += s_.outputs, weight *= fade) {
      accumulate(weighted.middle_rows(i, s_.outputs), output_weight_,
                 rows.middle_rows(i, s_.outputs), weight);
    }
    return weighted;
  }

  /// Spare lanes repeat the first problem.
  void load() {
    const Index size = s_.span() * s_.channels();
    covariance_ = LaneView<L>::blank(arena_, size, size);
    mean_ = LaneView<L>::blank(arena_, size, 1);
    sources_ = zeros(s_.outputs, s_.outputs);
    std::array<const FitProblem*, lane_count<L>> all;
    for (Index lane = 0; lane < lane_count<L>; ++lane)
      all[lane] = problems_[lane < std::ssize(problems_) ? lane : 0];
    std::array<const double*, lane_count<L>> values;
    for (Index lane = 0; lane < lane_count<L>; ++lane) {
      const FitProblem& problem = *all[lane];
      values[lane] = problem.moments.data();
      set_lane(frames_, lane, problem.moments.count());
      for (Index j = 0; j < size; ++j) set_lane(mean_(j, 0), lane, problem.moments.mean(j));
      sources_.each([&](L& to, Index i, Index j) {
        set_lane(to, lane, problem.sources ? problem.sources->coeff(j, i) : double(i == j));
      });
    }
    const LaneView<L> covariance = covariance_;
    for (Index j = 0; j < size; ++j) {
      for (Index i = j; i < size; ++i) {
#pragma GCC unroll 8
        for (Index lane = 0; lane < lane_count<L>; ++lane)
          set_lane(covariance(j, i), lane, values[lane][j * size + i]);
      }
      for (Index i = 0; i < j; ++i) covariance(j, i) = covariance(i, j);
    }
  }

  /// Takes out what the future inputs explain.
  void condition_on_inputs() {
    given_inputs_ = covariance_;
    if (s_.inputs == 0) return;
    const LaneView<L> cross = future_rows(covariance_, s_.outputs, s_.inputs);
    const LaneView<L> own = future_rows(cross.t(), s_.outputs, s_.inputs);
    own.add_to_diagonal(R::floor);
    from_inputs_ = solve(own, cross).t();
    given_inputs_ = covariance_.copy();
    accumulate(given_inputs_, from_inputs_, cross, -1);
  }

  /// Sets `states_`, which turns a past into white states, strongest first.
  void find_states() {
    const Index r = s_.outputs;
    const LaneView<L> past = given_inputs_.block(0, 0, past_, past_);
    const LaneView<L> hankel = future_rows(given_inputs_.middle_cols(0, past_), 0, r);
    const LaneView<L> regressors = past.copy();
    regressors.add_to_diagonal(R::floor);
    const LaneView<L> errors = given_inputs_.block(past_, past_, r, r).copy();
    {
      const LaneArena::Scope scope(arena_);
      const LaneView<L> explained = hankel.middle_rows(0, r) * whitener(regressors).t();
      accumulate(errors, explained, explained.t(), -1);
    }
    const L level = simd::max(errors.trace(), L(0.0)) / static_cast<double>(r);
    for (Index i = 0; i < past_; i += s_.channels())
      regressors.block(i, i, r, r).add(errors, R::past_ridge / frames_);
    errors.add_to_diagonal(R::even_weight * level + R::floor);
    output_weight_ = whitener(errors);

    // Frames run backward in time here, so that each adds only what later ones do not tell.
    const LaneView<L> white = reversed(whitener(reversed(reversed(regressors).t())).t());
    const LaneView<L> prediction = weigh(hankel) * white;
    const LaneView<L> tapered = prediction.copy();
    const double fade = std::pow(R::taper, 1 / static_cast<double>(s_.past));
    double weight = 1;
    for (Index j = 0; j < past_; j += s_.channels(), weight *= fade)
      tapered.middle_cols(j, s_.channels()).scale(weight);

    constexpr Index spare_directions = 2;  // They speed the iteration up, and show the noise level.
    const LaneEigenpairs<L> found = leading_directions(
        tapered, std::min(tapered.rows, std::max(s_.order + spare_directions, r)));
    singular_values_ = found.values.copy();
    singular_values_.each(
        [](L& value, Index, Index) { value = simd::sqrt(simd::max(value, L(0.0))); });
    const LaneView<L> raw =
        (white * (found.vectors.middle_rows(0, s_.order) * prediction).t()).t().copy();
    const LaneView<L> scale = whitener(congruence(raw, past), 1e-10);
    states_ = scale * raw;
    gamma_ = hankel * states_.t();
    const L rounding = simd::max(found.values(0, 0) * (10 * R::floor), L(R::floor));
    order_ = L(0.0);
    for (Index k = 0; k < s_.order; ++k) {
      order_ += indicator(order_ == L(double(k))) * indicator(found.values(k, 0) > rounding) *
                indicator(scale(k, k) > L(0.0));
    }
  }

  /// A copy of the rows of a past, with its frames in reverse.
  LaneView<L> reversed(const LaneView<L>& rows) {
    const Index c = s_.channels();
    const LaneView<L> result = LaneView<L>::blank(arena_, rows.rows, rows.cols);
    for (Index i = 0; i < past_; i += c)
      result.middle_rows(i, c).assign(rows.middle_rows(past_ - c - i, c));
    return result;
  }

  /// Sets the order to that whose filter predicts best, for its number of unknowns.
  void choose_by_bic() {
    const L penalty = simd::log(frames_) * static_cast<double>(2 * s_.outputs + s_.inputs);
    L best(0.0);
    L least(std::numeric_limits<double>::max());
    for (Index n = 1; n <= s_.order; ++n) {
      const LaneArena::Scope scope(arena_);
      const L order(static_cast<double>(n));
      const L score =
          penalty * order + frames_ * filter_log_det(covariance_, states_.middle_rows(0, n), s_);
      // States beyond the signal's rank change nothing.
      bic_(n - 1, 0) =
          n == 1 ? score : simd::select(order <= order_, score, bic_(n - 2, 0) + penalty);
      best = simd::select((bic_(n - 1, 0) < least) & (order <= order_), order, best);
      least = simd::min(bic_(n - 1, 0), least);
    }
    bic_.each([&](L& score, Index, Index) { score -= least; });
    order_ = best;
  }

  L frames_, order_;
  std::span<const FitProblem* const> problems_;
  FitShape s_;
  Index past_;  // The entries of a window's past.
  LaneArena& arena_ = LaneArena::local();
  LaneArena::Scope scope_{arena_};
  LaneView<L> covariance_, mean_, sources_;
  LaneView<L> given_inputs_, from_inputs_;  // The covariance left, and the regression that left it.
  LaneView<L> output_weight_, states_;
  LaneView<L> gamma_;  // The future outputs that each state predicts. It starts with C.
  LaneView<L> singular_values_, bic_;
};

}  // namespace dynsurf::detail
