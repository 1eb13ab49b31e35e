#pragma once
/// @file
/// The second half of subspace identification: from the states to a system, a signal in each lane.

#include <dynsurf/dynamics/detail/noise_fit.hpp>
#include <dynsurf/dynamics/detail/predictive_states.hpp>
#include <dynsurf/dynamics/detail/stabilise.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A system in the coordinates of its `FitProblem`. Its order may be 0, and R is per source.
struct Realisation {
  Lds<double> system;
  /// Gives the state from the window of `future` frames that starts at it, followed by a 1.
  Matrix<double> observer;
  Vector<double> singular_values;
  Vector<double> bic;
  bool stabilised = false;
};

/// Problems of one shape, one in each lane.
template <Lane L>
class SubspaceFit : PredictiveStates<L> {
  using Base = PredictiveStates<L>;
  using R = Regularisation;
  using Base::bic_, Base::covariance_, Base::frames_, Base::from_inputs_, Base::gamma_,
      Base::given_inputs_, Base::mean_, Base::order_, Base::past_, Base::problems_, Base::s_,
      Base::singular_values_, Base::sources_, Base::states_, Base::weigh, Base::zeros;

 public:
  SubspaceFit(std::span<const FitProblem* const> problems, bool choose_order)
      : Base(problems, choose_order) {
    while (!fit_transition()) continue;
    fit_rest();
  }

  void extract(Index lane, Realisation& out) const {
    const auto n = static_cast<Index>(get_lane(order_, lane));
    Lds<double>& system = out.system;
    a_.block(0, 0, n, n).get(lane, system.A);
    gamma_.block(0, 0, s_.outputs, n).get(lane, system.C);
    q_.block(0, 0, n, n).get(lane, system.Q);
    variances_.get(lane, system.R);
    bias_.middle_rows(0, n).get(lane, system.g);
    bias_.middle_rows(a_.rows, s_.outputs).get(lane, system.offset);
    if (s_.inputs > 0) {
      driven_.middle_rows(0, n).get(lane, system.B);
      driven_.middle_rows(a_.rows, s_.outputs).get(lane, system.D);
    }
    observer_.middle_rows(0, n).get(lane, out.observer);
    singular_values_.get(lane, out.singular_values);
    bic_.get(lane, out.bic);
    out.stabilised = get_lane(stabilised_, lane) > 0;
  }

 private:
  /// Sets a stable A. If a state then never reaches the outputs, lowers the order and returns
  /// false.
  ///
  /// Each frame of the predicted future is the one before, moved by A. That holds at any horizon,
  /// but weak states show too faintly in it: their A leans to the regression of state on state.
  bool fit_transition() {
    const auto n = std::max<Index>(static_cast<Index>(simd::unpack(order_).maxCoeff()), 1);
    states_ = states_.middle_rows(0, n);
    gamma_ = gamma_.middle_cols(0, n);
    for (Index k = 0; k < n; ++k) {
      const L exists = indicator(L(double(k)) < order_);
      states_.middle_rows(k, 1).scale(exists);
      gamma_.middle_cols(k, 1).scale(exists);
    }
    const L ridge = R::shift_ridge * static_cast<double>(gamma_.rows) / frames_;
    const LaneView<L> now = weigh(gamma_.middle_rows(0, gamma_.rows - s_.outputs));
    const LaneView<L> normal = now.t() * now;
    normal.add_to_diagonal(ridge);
    const LaneView<L> moved =
        states_ * given_inputs_.block(s_.channels(), 0, past_, past_) * states_.t();
    moved.scale(ridge);
    accumulate(moved, now.t(), weigh(gamma_.middle_rows(s_.outputs, now.rows)));
    a_ = solve(normal, moved);
    const auto every_state =
        static_cast<int>(std::bit_width(static_cast<std::size_t>(s_.order - 1)));
    powers_.emplace(a_, LaneLyapunov<L>::most_levels, every_state);
    stabilise_lanes();
    if (simd::any(stabilised_ > L(0.0)))
      powers_.emplace(a_, LaneLyapunov<L>::most_levels, every_state);

    const LaneView<L> c = gamma_.middle_rows(0, s_.outputs);
    const LaneView<L> reach = c.t() * c;
    powers_->sum(reach, true);
    const LaneView<L> independent = whitener(reach);
    L observable(0.0);
    for (Index k = 0; k < n; ++k)
      observable += indicator((observable == L(double(k))) & (independent(k, k) > L(0.0)));
    return !simd::any(std::exchange(order_, observable) != observable);
  }

  void stabilise_lanes() {
    stabilised_ = L(0.0);
    const L radius = powers_->radius_bound();
    for (Index lane = 0; lane < std::ssize(problems_); ++lane) {
      if (get_lane(radius, lane) <= problems_[lane]->max_radius) continue;
      Workspace work;
      const auto n = static_cast<Index>(get_lane(order_, lane));
      const Panel a = work.zeros(n, n);
      const LaneView<L> own = a_.block(0, 0, n, n);
      own.each([&](const L& entry, Index i, Index j) { a(i, j) = get_lane(entry, lane); });
      if (!stabilise<double>(work, a, problems_[lane]->max_radius)) continue;
      set_lane(stabilised_, lane, 1);
      own.each([&](L& entry, Index i, Index j) {
        set_lane(entry, lane, a(i, j));
        for (Index spare = std::ssize(problems_); lane == 0 && spare < lane_count<L>; ++spare)
          set_lane(entry, spare, a(i, j));
      });
    }
  }

  /// B, D, the biases, the noises and the observer, from what A and C leave unexplained.
  void fit_rest() {
    const Index n = a_.rows;
    const Index r = s_.outputs;
    const Index size = past_ + s_.channels();
    const LaneView<L> c = gamma_.middle_rows(0, r);
    const LaneView<L> window = covariance_.block(0, 0, size, size);
    const LaneView<L> residual =
        zeros(n + r, size);  // Gives the next state's error, and the outputs'.
    residual.block(0, s_.channels(), n, past_).assign(states_);
    residual.block(n, past_, r, r).add_to_diagonal(1.0);
    accumulate(residual.block(0, 0, n, past_), a_, states_, -1);
    accumulate(residual.block(n, 0, r, past_), c, states_, -1);
    if (s_.inputs > 0) {
      const LaneView<L> inputs = window.middle_rows(past_ + r, s_.inputs);
      driven_ = solve(inputs.middle_cols(past_ + r, s_.inputs), inputs * residual.t()).t();
      residual.middle_cols(past_ + r, s_.inputs).add(driven_, -1.0);
    }
    bias_ = residual * mean_.middle_rows(0, size);
    const LaneView<L> errors = residual * (window * residual.middle_rows(n, r).t());
    // They are smaller on the frames fitted than on others, by the degrees of freedom used.
    const L used =
        simd::min(2.0 * order_, L(static_cast<double>(past_))) + static_cast<double>(s_.inputs + 1);
    errors.scale(simd::max(frames_, L(1.0)) / simd::max(frames_ - used, L(1.0)));
    errors.middle_rows(n, r).add_to_diagonal(R::floor);
    const LaneView<L> white = whitener(errors.middle_rows(n, r));
    const NoiseFit<L> fit({a_, white * c, errors.middle_rows(0, n) * white.t(), white * sources_});
    const Noises<L> noises = fit.run(frames_);
    q_ = noises.q;
    variances_ = noises.variances;
    add_missed_variance(errors.middle_rows(n, r), white, noises.implied);
    // A mode may be one that the signal is too short to show fading.
    constexpr double decay_times = 20;
    const L persistent = indicator((1.0 - powers_->radius_bound()) * frames_ < L(decay_times));
    if (s_.inputs == 0 && simd::any(persistent + stabilised_ > L(0.0))) {
      // A motion that dies away needs no noise to sustain it, so more is only taken if it is a
      // little more, or makes up for a pole that was moved.
      constexpr double little_more = 1.5;
      noises.error.add_to_diagonal(1.0);
      const LaneView<L> sustaining = sustaining_noise(*powers_, q_, noises.error);
      assign_where(stabilised_ + persistent * indicator(fit.added_error(sustaining) <
                                                        little_more * fit.added_error(q_)),
                   q_, sustaining);
    }
    fit_observer();
  }

  /// Noise that outputs share, and that no state carries, has no place in a diagonal R. Each output
  /// takes as its own what it then clearly lacks of its prediction `errors`.
  void add_missed_variance(const LaneView<L>& errors, const LaneView<L>& white,
                           const LaneView<L>& implied) {
    constexpr double clearly = 4;  // Sampling deviations of a variance, over √(1 / frames).
    const LaneView<L> seen = white * errors * sources_;
    const LaneView<L> explained = implied * seen;
    const L sure = simd::max(1.0 - clearly / simd::sqrt(frames_), L(0.0));
    for (Index j = 0; j < seen.cols; ++j) {
      const LaneView<L> own = seen.middle_cols(j, 1);
      variances_(j, 0) +=
          simd::max(sure * inner(own, own) - inner(own, explained.middle_cols(j, 1)), L(0.0));
    }
  }

  /// Weighted least squares of the future on the state.
  void fit_observer() {
    const Index r = s_.outputs;
    const Index size = s_.future * s_.channels();
    const LaneView<L> weighted = weigh(gamma_);
    const LaneView<L> gain = solve(weighted.t() * weighted, weighted.t());
    const LaneView<L> weights = weigh(repeated_identity());
    observer_ = zeros(a_.rows, size + 1);
    for (Index t = 0; t < s_.future; ++t) {
      accumulate(observer_.middle_cols(t * s_.channels(), r), gain.middle_cols(t * r, r),
                 weights.middle_rows(t * r, r));
    }
    const LaneView<L> linear = observer_.middle_cols(0, size);
    if (s_.inputs > 0) {
      const LaneView<L> driven = states_ * from_inputs_.middle_rows(0, past_);
      accumulate(driven, linear, from_inputs_.middle_rows(past_, size), -1);
      for (Index t = 0; t < s_.future; ++t) {
        linear.middle_cols(t * s_.channels() + r, s_.inputs)
            .assign(driven.middle_cols(t * s_.inputs, s_.inputs));
      }
    }
    accumulate(observer_.middle_cols(size, 1), states_, mean_.middle_rows(0, past_));
    accumulate(observer_.middle_cols(size, 1), linear, mean_.middle_rows(past_, size), -1);
  }

  LaneView<L> repeated_identity() {
    const LaneView<L> stack = zeros(gamma_.rows, s_.outputs);
    for (Index i = 0; i < stack.rows; ++i) stack(i, i % s_.outputs) = L(1.0);
    return stack;
  }

  L stabilised_;
  LaneView<L> a_, driven_, bias_, q_, variances_, observer_;
  std::optional<LaneLyapunov<L>> powers_;  // Of A.
};

/// Solves each problem, those of one shape side by side.
template <Lane L>
std::vector<Realisation> realise(const std::vector<FitProblem>& problems, bool choose_order) {
  std::vector<Realisation> results(problems.size());
  std::vector<const FitProblem*> waiting;
  waiting.reserve(problems.size());
  for (const FitProblem& problem : problems) waiting.push_back(&problem);
  for (auto first = waiting.begin(); first != waiting.end();) {
    const FitShape shape = (*first)->shape;
    const auto last = std::partition(first, waiting.end(),
                                     [&](const FitProblem* p) { return p->shape == shape; });
    const std::span<const FitProblem* const> group(&*first,
                                                   std::min<Index>(last - first, lane_count<L>));
    const SubspaceFit<L> fit(group, choose_order);
    for (Index lane = 0; lane < std::ssize(group); ++lane)
      fit.extract(lane, results[*first++ - problems.data()]);
  }
  return results;
}

}  // namespace dynsurf::detail
