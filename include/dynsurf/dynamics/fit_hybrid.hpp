#pragma once
/// @file
/// Fitting a hybrid LDS to a signal, or to many at once.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/dynamics/detail/assemble.hpp>
#include <dynsurf/dynamics/detail/hybrid_options.hpp>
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

namespace detail {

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
/// `signal` is frames × outputs.
/// @throws InvalidInput if there are fewer than 2 frames, a value is not finite, or an option is
/// out of range.
template <Signal Source>
[[nodiscard]] HybridLds<typename Source::Scalar> fit_hybrid(const Source& signal,
                                                            const HybridOptions& options = {}) {
  return std::move(fit_hybrid_all(std::span(&signal, 1), options)[0]);
}

}  // namespace dynsurf
