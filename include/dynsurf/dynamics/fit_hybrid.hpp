#pragma once
/// @file
/// Fitting a hybrid LDS to a signal, or to many at once.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/dynamics/detail/principal_components.hpp>
#include <dynsurf/dynamics/detail/segmentation.hpp>
#include <dynsurf/dynamics/detail/stabilise.hpp>
#include <dynsurf/dynamics/hybrid_lds.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// A frames × outputs matrix of `float` or `double`.
template <class T>
concept Signal = DenseMatrix<T> && Real<typename T::Scalar>;

/// A vector, span or view of signals. Its elements are read from several threads.
template <class T>
concept Signals = std::ranges::random_access_range<const T> && std::ranges::sized_range<const T> &&
                  Signal<std::ranges::range_value_t<T>>;

/// The scalar of a range of signals.
template <Signals Range>
using SignalScalar = typename std::ranges::range_value_t<Range>::Scalar;

/// How `fit_hybrid` works.
struct HybridOptions {
  Index modes = 4;  ///< N, up to 64. Each needs max(n + 2, `min_duration`) steps and some use.
  Index order = 6;  ///< n, up to 256. Lowered to the outputs, half the frames and the rank.
  /// Lower n to the outputs only, padding with idle states, so that all systems share one order.
  bool keep_order = false;
  bool choose_modes = false;  ///< Take the N up to `modes` with the best BIC.
  double max_radius = 0.99;   ///< Poles beyond this, which is below 1, are moved onto it.
  double gain_floor = 1e-12;  ///< The least gain, in the signal's units.
  Index min_duration = 5;     ///< The shortest interval, in frames.
  double switch_cost = 4;     ///< Log-likelihood that a change of mode must gain.
  double shrinkage = 4;       ///< Imagined steps of the signal's single LDS added to each mode.
  int rounds = 10;            ///< Most rounds of segmental EM.
};

namespace detail {

inline void validate(const HybridOptions& options) {
  const auto at_least = [](const char* name, auto value, double least) {
    require(static_cast<double>(value) >= least && std::isfinite(static_cast<double>(value)), name,
            " is ", value, " but must be finite and at least ", least);
  };
  at_least("modes", options.modes, 1);
  at_least("order", options.order, 1);
  at_least("gain_floor", options.gain_floor, 1e-30);
  at_least("min_duration", options.min_duration, 1);
  at_least("switch_cost", options.switch_cost, 0);
  at_least("shrinkage", options.shrinkage, 0);
  at_least("rounds", options.rounds, 1);
  require(options.order <= 256, "order is ", options.order, " but must be at most 256");
  require(options.modes <= 64, "modes is ", options.modes, " but must be at most 64");
  require(options.max_radius > 0 && options.max_radius < 1, "max_radius is ", options.max_radius,
          " but must lie between 0 and 1");
}

/// Refuses a signal that is too short, or whose squares `Scalar` cannot hold.
template <Real Scalar>
void validate_signal(const Matrix<double>& signal, Index which) {
  require(signal.rows() >= 2 && signal.cols() >= 1, "signal ", which, " has ", signal.rows(),
          " frames of ", signal.cols(), " outputs, but needs at least 2 frames of 1");
  constexpr double limit = std::same_as<Scalar, float> ? 1e15 : 1e140;
  if (signal.norm() <= limit) return;
  for (Index i = 0; i < signal.size(); ++i) {
    require(std::abs(signal(i)) <= limit, "signal ", which, " is ", signal(i), " at frame ",
            i % signal.rows(), ", output ", i / signal.rows(), ", but must be finite and within ",
            limit);
  }
}

/// The runs of one lane's labels. Step t produces frame t + 1; frame 0 joins the first run.
inline std::vector<Interval> read_intervals(const std::vector<Wide>& labels, Index lane) {
  std::vector<Interval> intervals;
  intervals.reserve(8);
  for (Index t = 0; t < std::ssize(labels); ++t) {
    const auto mode = static_cast<Index>(get_lane(labels[t], lane));
    if (t == 0 || mode != intervals.back().mode) intervals.push_back({mode, t == 0 ? 0 : t + 1});
    intervals.back().end = t + 2;
  }
  return intervals;
}

/// Fills in what the modes share or read off the outputs: C, R, the offset and the gains.
template <Real Scalar>
void describe_outputs(HybridLds<Scalar>& model, const Components& signal, double gain_floor) {
  const Index order = model.modes[0].order();
  const Index outputs = signal.centred.cols();
  const Index modes = std::ssize(model.modes);
  Workspace work;
  const Panel centred = work.copy(signal.centred.transpose());
  const Panel errors = work.copy(signal.centred.transpose());
  const View states{signal.states.data(), signal.states.cols(), errors.cols, errors.cols, 1};
  multiply(errors, work.copy(-signal.axes), states, Into::add);
  const Panel sums = work.zeros(outputs, 2 * modes);
  for (const Interval& interval : model.intervals) {
    for (Index i = 0; i < sums.stride; i += lane_width) {
      for (const auto& [panel, column] :
           {std::pair(&centred, interval.mode), std::pair(&errors, modes + interval.mode)}) {
        Wide sum = simd::load<Wide>(&sums(i, column));
        for (Index t = interval.begin; t < interval.end; ++t) {
          const Wide values = simd::load<Wide>(&(*panel)(i, t));
          sum += values * values;
        }
        simd::store(&sums(i, column), sum);
      }
    }
  }
  for (Index k = 0; k < modes; ++k) {
    Lds<Scalar>& mode = model.modes[k];
    const double frames = std::round(model.share(k) * static_cast<double>(centred.cols));
    const double unit = signal.scale * signal.scale / frames;
    mode.C = signal.axes.leftCols(order).cast<Scalar>();
    mode.offset = signal.mean.cast<Scalar>();
    mode.gain = (sums.matrix().col(k) * unit).cwiseSqrt().cwiseMax(gain_floor).cast<Scalar>();
    mode.R = (sums.matrix().col(modes + k) * unit).cast<Scalar>();
  }
}

/// Turns each lane of a segmentation into its signal's model.
template <Real Scalar>
std::vector<HybridLds<Scalar>> assemble(const Segmentation& found,
                                        std::span<const Components> signals,
                                        const HybridOptions& options) {
  const Index full_order = signals[0].axes.cols();
  const auto order_of = [&](Index lane) {
    return options.keep_order ? full_order : std::max(signals[lane].rank, Index{1});
  };
  const Index count = std::ssize(signals);
  std::vector<HybridLds<Scalar>> models(count);
  // Each lane numbers its modes by first appearance.
  Matrix<Index> names = Matrix<Index>::Constant(std::ssize(found.models), count, -1);
  for (Index lane = 0; lane < count; ++lane) {
    HybridLds<Scalar>& model = models[lane];
    model.intervals = read_intervals(found.labels, lane);
    model.first_states.resize(order_of(lane), std::ssize(model.intervals));
    Index used = 0;
    for (Index i = 0; Interval & interval : model.intervals) {
      if (names(interval.mode, lane) < 0) names(interval.mode, lane) = used++;
      interval.mode = names(interval.mode, lane);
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
    describe_outputs(models[lane], signals[lane], options.gain_floor);
  }
  return models;
}

/// Fits up to `lane_width` signals of one shape, one per lane.
template <Real Scalar>
std::vector<HybridLds<Scalar>> fit_lanes(std::span<Components> signals,
                                         const HybridOptions& options) {
  const Index frames = signals[0].centred.rows();
  const Index steps = frames - 1;
  Index order = std::min(options.order, signals[0].centred.cols());
  if (!options.keep_order) order = std::clamp(steps / 2, Index{1}, order);
  const Index most_modes =
      std::clamp(steps / std::max(order + 2, options.min_duration), Index{1}, options.modes);

  find_components(signals, order, std::numeric_limits<Scalar>::epsilon());
  Trajectory path(frames, order);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) {
    path.states.set(lane, signals[lane].states);
  }
  Segmenter segmenter(path, options.min_duration, options.switch_cost, options.shrinkage);

  std::vector<HybridLds<Scalar>> best(signals.size());
  std::vector<double> least(signals.size(), std::numeric_limits<double>::infinity());
  for (Index modes = options.choose_modes ? 1 : most_modes; modes <= most_modes; ++modes) {
    const Segmentation found = segmenter.run(modes, options.rounds);
    std::vector<HybridLds<Scalar>> models = assemble<Scalar>(found, signals, options);
    for (Index lane = 0; lane < std::ssize(signals); ++lane) {
      const Index rank = signals[lane].rank;
      const Index unknowns = std::ssize(models[lane].modes) * 3 * rank * (rank + 1) / 2;  // A, g, Q
      const double bic =
          get_lane(found.cost, lane) + static_cast<double>(unknowns) * std::log(steps);
      if (best[lane].modes.empty() || bic < least[lane]) {
        least[lane] = bic;
        best[lane] = std::move(models[lane]);
      }
    }
  }
  return best;
}

/// Fits the signals that `read` gives, whose frames and outputs are `shapes`.
template <Real Scalar>
std::vector<HybridLds<Scalar>> fit_signals(const std::vector<std::pair<Index, Index>>& shapes,
                                           const std::function<Matrix<double>(Index)>& read,
                                           const HybridOptions& options) {
  validate(options);
  std::vector<Index> queue(shapes.size());
  std::iota(queue.begin(), queue.end(), Index{0});
  std::ranges::stable_sort(queue, {}, [&](Index i) { return shapes[i]; });
  std::vector<std::vector<Index>> groups;
  for (const Index i : queue) {
    // Large signals go alone: their time is all in the components, where lanes do not help.
    const Index room = shapes[i].first * shapes[i].second > 250'000 ? 1 : lane_width;
    if (groups.empty() || std::ssize(groups.back()) == room ||
        shapes[groups.back()[0]] != shapes[i]) {
      groups.emplace_back();
    }
    groups.back().push_back(i);
  }

  std::vector<HybridLds<Scalar>> models(shapes.size());
  parallel_for(std::ssize(groups), [&](Index group) {
    std::vector<Components> signals;
    signals.reserve(lane_width);
    for (const Index i : groups[group]) {
      Matrix<double> signal = read(i);
      validate_signal<Scalar>(signal, i);
      signals.emplace_back(std::move(signal));
    }
    for (Index lane = 0; HybridLds<Scalar> & model : fit_lanes<Scalar>(signals, options)) {
      models[groups[group][lane++]] = std::move(model);
    }
  });
  return models;
}

}  // namespace detail

/// `fit_hybrid` of each signal, on all threads and with a signal in each SIMD lane.
template <Signals Range>
[[nodiscard]] std::vector<HybridLds<SignalScalar<Range>>> fit_hybrid_all(
    const Range& signals, const HybridOptions& options = {}) {
  std::vector<std::pair<Index, Index>> shapes;
  shapes.reserve(std::ranges::size(signals));
  for (const auto& signal : signals) shapes.emplace_back(signal.rows(), signal.cols());
  const auto read = [&](Index i) -> Matrix<double> {
    return std::ranges::begin(signals)[i].template cast<double>();
  };
  return detail::fit_signals<SignalScalar<Range>>(shapes, read, options);
}

/// Fits stable systems that share C, and the intervals in which each drives `signal` (Eq. 3).
///
/// C holds the principal components. Short segments are merged bottom-up into modes, which
/// segmental EM then refines. Nothing is random, and the time is linear in the frames.
/// @param signal frames × outputs.
/// @throws InvalidInput if there are fewer than 2 frames, a value is not finite, or an option is
/// out of range.
template <Signal Source>
[[nodiscard]] HybridLds<typename Source::Scalar> fit_hybrid(const Source& signal,
                                                            const HybridOptions& options = {}) {
  return std::move(fit_hybrid_all(std::span(&signal, 1), options)[0]);
}

}  // namespace dynsurf
