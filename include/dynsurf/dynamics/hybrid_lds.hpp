#pragma once
/// @file
/// A signal as a few systems that take turns (Tung and Matsuyama 2013, section 4.1).

#include <dynsurf/dynamics/lds.hpp>

#include <cmath>
#include <vector>

namespace dynsurf {

/// How `fit_hybrid` works.
struct HybridOptions {
  Index modes = 4;  ///< N, up to 64. Each needs max(n + 2, `min_duration`) steps and some use.
  Index order = 6;  ///< n, up to 256. It is lowered as for `identify`.
  /// Pad with idle states, so that all systems share one order.
  bool keep_order = false;
  bool choose_modes = false;  ///< Take the N up to `modes` with the best BIC.
  double max_radius = 0.99;   ///< Poles beyond this, which is below 1, are moved onto it.
  /// The least gain, in the signal's units. At 0, a constant output gets 10⁻¹² of the largest gain.
  double gain_floor = 0;
  Index min_duration = 5;  ///< The shortest interval, in frames.
  double switch_cost = 4;  ///< Log-likelihood that a change of mode must gain.
  double shrinkage = 4;    ///< Imagined steps of the signal's single LDS added to each mode.
  int rounds = 10;         ///< Most rounds of segmental EM.
  FitMethod method = FitMethod::subspace;  ///< How the modes are fitted.

  bool operator==(const HybridOptions&) const = default;  ///< Member by member.
};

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

inline void validate(const HybridOptions& options) {
  const auto at_least = [](const char* name, auto value, double least) {
    require(static_cast<double>(value) >= least && std::isfinite(static_cast<double>(value)), name,
            " is ", value, " but must be finite and at least ", least);
  };
  at_least("modes", options.modes, 1);
  at_least("order", options.order, 1);
  at_least("gain_floor", options.gain_floor, 0);
  at_least("min_duration", options.min_duration, 1);
  at_least("switch_cost", options.switch_cost, 0);
  at_least("shrinkage", options.shrinkage, 0);
  at_least("rounds", options.rounds, 1);
  require(options.order <= 256, "order is ", options.order, " but must be at most 256");
  require(options.modes <= 64, "modes is ", options.modes, " but must be at most 64");
  require(options.max_radius > 0 && options.max_radius < 1, "max_radius is ", options.max_radius,
          " but must lie between 0 and 1");
}

}  // namespace detail
}  // namespace dynsurf
