#pragma once
/// @file
/// How well a number of states predicts, for the choice of the order.

#include <dynsurf/dynamics/detail/fit_problem.hpp>
#include <dynsurf/dynamics/detail/lane_solvers.hpp>

namespace dynsurf::detail {

/// The log-determinant of the errors in predicting a window's last frame, by a recursive filter
/// that starts from the `states` of its past.
template <Lane L>
L filter_log_det(const LaneView<L>& covariance, const LaneView<L>& states, const FitShape& shape) {
  LaneArena& arena = *states.arena;
  const Index n = states.rows;
  const Index c = shape.channels();
  const Index past = states.cols;
  const LaneView<L> known =
      LaneView<L>::zeros(arena, n + c, past + c);  // The state, and its frame.
  known.block(0, 0, n, past).assign(states);
  known.block(n, past, c, c).add_to_diagonal(1.0);
  const LaneView<L> cross = known * covariance.block(0, 0, past + c, past + c);
  const LaneView<L> own = cross * known.t();
  own.add_to_diagonal(100 * Regularisation::floor);
  const LaneView<L> step = solve(own, cross.middle_cols(c, past) * states.t()).t();

  const LaneView<L> last =
      LaneView<L>::zeros(arena, n + c, covariance.cols);  // State, inputs, outputs.
  last.block(0, 0, n, past).assign(states);
  Index done = past;
  for (; done + c < covariance.cols; done += c) {
    const LaneArena::Scope scope(arena);
    last.block(0, 0, n, done).assign(step.middle_cols(0, n) * last.block(0, 0, n, done));
    last.block(0, done, n, c).assign(step.middle_cols(n, c));
  }
  last.block(n, done + shape.outputs, shape.inputs, shape.inputs).add_to_diagonal(1.0);
  last.block(n + shape.inputs, done, shape.outputs, shape.outputs).add_to_diagonal(1.0);
  const LaneView<L> joint = congruence(last, covariance);
  joint.add_to_diagonal(100 * Regularisation::floor);
  const LaneView<L> white = whitener(joint);
  LogProduct<L> precision;
  for (Index i = n + shape.inputs; i < n + c; ++i)
    precision.times(simd::max(white(i, i), L(1e-10)));
  return -2.0 * precision.log();
}

}  // namespace dynsurf::detail
