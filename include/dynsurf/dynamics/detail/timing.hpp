#pragma once
/// @file
/// The timing of a hybrid model.

#include <dynsurf/dynamics/hybrid_lds.hpp>

#include <algorithm>
#include <cmath>

namespace dynsurf::detail {

/// Derives the shares, durations and transitions from the intervals.
template <Real Scalar>
void summarise_timing(HybridLds<Scalar>& model) {
  const Index modes = std::ssize(model.modes);
  model.share.setZero(modes);
  model.mean_duration.setZero(modes);
  model.duration_deviation.setZero(modes);
  model.transitions.setZero(modes, modes);
  for (Index i = 1; i < std::ssize(model.intervals); ++i) {
    model.transitions(model.intervals[i - 1].mode, model.intervals[i].mode) += 1;
  }
  for (Index k = 0; k < modes; ++k) {
    double visits = 0;
    double frames = 0;
    double squares = 0;
    for (const Interval& interval : model.intervals) {
      if (interval.mode != k) continue;
      const auto duration = static_cast<double>(interval.duration());
      visits += 1;
      frames += duration;
      squares += duration * duration;
    }
    model.share(k) = static_cast<Scalar>(frames / static_cast<double>(model.intervals.back().end));
    model.mean_duration(k) = static_cast<Scalar>(frames / visits);
    model.duration_deviation(k) =
        static_cast<Scalar>(std::sqrt(visits * squares - frames * frames) / visits);
    model.transitions.row(k) /= std::max(model.transitions.row(k).sum(), Scalar{1});
  }
}

/// @throws InvalidInput if the intervals, first states and timing do not fit the modes.
template <Real Scalar>
void validate(const HybridLds<Scalar>& model) {
  const Index modes = std::ssize(model.modes);
  require(!model.intervals.empty() && model.first_states.cols() == std::ssize(model.intervals),
          "the model has ", model.intervals.size(), " intervals and ", model.first_states.cols(),
          " first states, but needs as many of each and at least one");
  require(model.share.size() == modes && model.mean_duration.size() == modes &&
              model.duration_deviation.size() == modes && model.transitions.rows() == modes &&
              model.transitions.cols() == modes,
          "the model's timing does not cover its ", modes, " modes");
  for (const Lds<Scalar>& mode : model.modes) {
    mode.validate();
    require(mode.order() == model.first_states.rows() && mode.outputs() == model.modes[0].outputs(),
            "the model's modes and first states differ in their order or their outputs");
  }
  const auto counts = [](const auto& values) {
    return std::all_of(values.data(), values.data() + values.size(),
                       [](Scalar value) { return value >= 0 && value < 1e15; });
  };
  require(counts(model.share) && counts(model.mean_duration) && counts(model.duration_deviation) &&
              counts(model.transitions) && model.first_states.allFinite(),
          "the model's timing is negative or out of range, or a first state is not finite");
  for (Index next = 0; const Interval& interval : model.intervals) {
    require(interval.begin == next && interval.end > next, "the model's interval ", interval.begin,
            ":", interval.end, " must start at frame ", next, " and not be empty");
    require(interval.mode >= 0 && interval.mode < modes, "an interval has mode ", interval.mode,
            " but the model has ", modes, " modes");
    next = interval.end;
  }
}

}  // namespace dynsurf::detail
