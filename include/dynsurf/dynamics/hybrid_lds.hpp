#pragma once
/// @file
/// A signal as a few systems that take turns (Tung and Matsuyama 2013, section 4.1).

#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf {

/// Frames [begin, end), all of which one mode produced.
struct Interval {
  Index mode = 0;   ///< Its place in `HybridLds::modes`.
  Index begin = 0;  ///< The first frame.
  Index end = 0;    ///< The frame after the last.

  [[nodiscard]] Index duration() const { return end - begin; }  ///< In frames.
  bool operator==(const Interval&) const = default;             ///< Member by member.
};

/// N systems that share C and the offset, and the timing with which they take turns.
template <Real Scalar = double>
struct HybridLds {
  std::vector<Lds<Scalar>> modes;     ///< In order of first appearance.
  std::vector<Interval> intervals;    ///< In time order; together they cover the signal.
  Matrix<Scalar> first_states;        ///< n × intervals: the state in each one's first frame.
  Vector<Scalar> share;               ///< N: each mode's part of the frames (Eq. 11).
  Vector<Scalar> mean_duration;       ///< N: of each mode's intervals, in frames.
  Vector<Scalar> duration_deviation;  ///< N: their standard deviation.
  /// N × N: entry (i, j) is the chance that mode j comes next when mode i ends. A mode that was
  /// never left has a row of zeros.
  Matrix<Scalar> transitions;

  bool stabilised = false;     ///< A pole had to be moved inside the radius cap.
  bool order_lowered = false;  ///< The signal could not carry the order asked for.
  bool modes_lowered = false;  ///< There are fewer modes than asked for.
  bool converged = true;       ///< The intervals had stopped moving by the last round.
};

namespace detail {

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

}  // namespace detail
}  // namespace dynsurf
