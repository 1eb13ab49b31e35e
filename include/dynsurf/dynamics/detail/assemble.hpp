#pragma once
/// @file
/// From what the lanes found to one `HybridLds` per signal, in the signal's own units.

#include <dynsurf/dynamics/detail/principal_components.hpp>
#include <dynsurf/dynamics/detail/segmentation.hpp>
#include <dynsurf/dynamics/detail/stabilise.hpp>
#include <dynsurf/dynamics/detail/timing.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// The runs of one lane's labels. Step t produces frame t + `lags`; the frames before join the
/// first run.
inline std::vector<Interval> read_intervals(const std::vector<Wide>& labels, Index lane,
                                            Index lags = 1) {
  std::vector<Interval> intervals;
  intervals.reserve(8);
  for (Index t = 0; t < std::ssize(labels); ++t) {
    const auto mode = static_cast<Index>(get_lane(labels[t], lane));
    if (t == 0 || mode != intervals.back().mode) intervals.push_back({mode, t == 0 ? 0 : t + lags});
    intervals.back().end = t + lags + 1;
  }
  return intervals;
}

/// Numbers the modes of `intervals` by first appearance, and returns the number that each had.
inline std::vector<Index> number_modes(std::vector<Interval>& intervals) {
  std::vector<Index> old;
  for (Interval& interval : intervals) {
    const Index number = std::find(old.begin(), old.end(), interval.mode) - old.begin();
    if (number == std::ssize(old)) old.push_back(interval.mode);
    interval.mode = number;
  }
  return old;
}

/// Fills in what the modes share or read off the outputs: C, R, the offset and the gains.
template <Real Scalar, DenseMatrix Dense>
void describe_outputs(HybridLds<Scalar>& model, const Components<Dense>& signal,
                      double gain_floor) {
  const Index order = model.modes[0].order();
  const Index outputs = signal.centred.cols();
  Workspace work;
  const Panel errors = work.copy(signal.centred);
  multiply(errors, work.copy(signal.states), work.copy(-signal.axes).transposed(), Into::add);
  for (Index k = 0; k < std::ssize(model.modes); ++k) {
    Eigen::ArrayX2<typename Dense::Scalar> squares;
    squares.setZero(outputs, 2);
    Index frames = 0;
    for (const Interval& interval : model.intervals) {
      if (interval.mode != k) continue;
      const Index length = interval.duration();
      frames += length;
      for (Index j = 0; j < outputs; ++j) {
        squares(j, 0) += signal.centred.col(j).segment(interval.begin, length).squaredNorm();
        squares(j, 1) += errors.matrix().col(j).segment(interval.begin, length).squaredNorm();
      }
    }
    squares *= signal.scale * signal.scale / static_cast<double>(frames);
    Lds<Scalar>& mode = model.modes[k];
    mode.C = signal.axes.leftCols(order).template cast<Scalar>();
    mode.offset = signal.mean.template cast<Scalar>();
    mode.gain = squares.col(0).sqrt().max(gain_floor).template cast<Scalar>();
    mode.R = squares.col(1).template cast<Scalar>();
  }
}

/// Turns each lane of a segmentation into its signal's model.
template <Real Scalar, DenseMatrix Dense>
std::vector<HybridLds<Scalar>> assemble(const ModeAssignment& found,
                                        std::span<Components<Dense>> signals,
                                        const HybridOptions& options) {
  const Index full_order = signals[0].axes.cols();
  const auto order_of = [&](Index lane) {
    return options.keep_order ? full_order : std::max(signals[lane].rank, Index{1});
  };
  const Index count = std::ssize(signals);
  std::vector<HybridLds<Scalar>> models(count);
  // Each lane numbers its modes by first appearance.
  std::vector<Index> numbers(found.models.size() * count, -1);
  const auto names = [&](Index mode, Index lane) -> Index& { return numbers[mode * count + lane]; };
  for (Index lane = 0; lane < count; ++lane) {
    HybridLds<Scalar>& model = models[lane];
    model.intervals = read_intervals(found.labels, lane);
    model.first_states.resize(order_of(lane), std::ssize(model.intervals));
    Index used = 0;
    for (const Index old : number_modes(model.intervals)) names(old, lane) = used++;
    for (Index i = 0; const Interval& interval : model.intervals) {
      const auto state = signals[lane].states.row(interval.begin).head(order_of(lane));
      model.first_states.col(i++) = (signals[lane].scale * state).template cast<Scalar>();
    }
    model.modes.resize(used);
    model.order_lowered = order_of(lane) < options.order;
    model.modes_lowered = used < options.modes;
    model.converged = get_lane(found.changes, lane) == 0;
  }

  for (Index k = 0; k < std::ssize(found.models); ++k) {
    LaneMatrix a = found.models[k].transition();
    for (Index lane = 0; lane < count; ++lane) {
      if (names(k, lane) < 0) continue;
      Workspace work;
      const Panel transition = work.zeros(order_of(lane), order_of(lane));
      a.get(lane, transition.matrix());
      models[lane].stabilised |= stabilise<Scalar>(work, transition, options.max_radius);
      a.set(lane, transition.matrix());
      models[lane].modes[names(k, lane)].A = transition.matrix().cast<Scalar>();
    }
    const LaneMatrix g = found.models[k].bias(a);
    const LaneMatrix q = found.models[k].noise(a);
    for (Index lane = 0; lane < count; ++lane) {
      if (names(k, lane) < 0) continue;
      Lds<Scalar>& mode = models[lane].modes[names(k, lane)];
      mode.g.resize(mode.order());
      mode.Q.resize(mode.order(), mode.order());
      g.get(lane, mode.g, signals[lane].scale);
      q.get(lane, mode.Q, signals[lane].scale * signals[lane].scale);
    }
  }

  for (Index lane = 0; lane < count; ++lane) {
    summarise_timing(models[lane]);
    describe_outputs(models[lane], signals[lane],
                     options.gain_floor > 0 ? options.gain_floor : 1e-12);
  }
  return models;
}

}  // namespace dynsurf::detail
