#pragma once
/// @file
/// Signals of any type behind one, so that each fitting method is compiled once.

#include <dynsurf/dynamics/detail/panel.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The frames and outputs of some signals, and a way to read them from any thread.
struct SignalSource {
  std::vector<std::pair<Index, Index>> shapes;
  std::function<Matrix<double>(Index)> read;

  SignalSource() = default;

  /// `signals` must outlive it.
  template <Signals Range>
  explicit SignalSource(const Range& signals)
      : read([&signals](Index i) -> Matrix<double> {
          return std::ranges::begin(signals)[i].template cast<double>();
        }) {
    shapes.reserve(std::ranges::size(signals));
    for (const auto& signal : signals) shapes.emplace_back(signal.rows(), signal.cols());
  }

  Index size() const { return std::ssize(shapes); }
};

/// Calls `fit(positions)`, from several threads, on up to `lane_width` signals of one shape.
template <class = void>
void for_each_lane_group(const SignalSource& source,
                         const std::function<void(std::span<const Index>)>& fit) {
  constexpr Index most_values = 250'000;  // Larger signals go alone: lanes do not help them.
  const auto& shapes = source.shapes;
  std::vector<Index> queue(shapes.size());
  std::iota(queue.begin(), queue.end(), Index{0});
  std::sort(queue.begin(), queue.end(),
            [&](Index a, Index b) { return std::pair(shapes[a], a) < std::pair(shapes[b], b); });
  std::vector<std::span<const Index>> groups;
  for (const Index& i : queue) {
    const Index room = shapes[i].first * shapes[i].second > most_values ? 1 : lane_width;
    if (groups.empty() || std::ssize(groups.back()) == room ||
        shapes[groups.back()[0]] != shapes[i]) {
      groups.emplace_back(&i, 0);
    }
    groups.back() = {groups.back().data(), groups.back().size() + 1};
  }
  parallel_for(std::ssize(groups), [&](Index group) { fit(groups[group]); });
}

/// Refuses a signal that is too short, or whose squares `Scalar` cannot hold.
template <Real Scalar, DenseMatrix Dense>
void validate_signal(const Dense& signal, Index which) {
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

/// A `Model` for each signal. `fit(signals, positions)` gives those of one of the groups of
/// `for_each_lane_group`, whose signals have been validated.
template <Real Scalar, class Model, class Fit>
std::vector<Model> fit_by_lane_groups(const SignalSource& source, const Fit& fit) {
  std::vector<Model> models(source.size());
  for_each_lane_group(source, [&](std::span<const Index> group) {
    std::vector<Matrix<double>> signals;
    signals.reserve(group.size());
    for (const Index i : group) validate_signal<Scalar>(signals.emplace_back(source.read(i)), i);
    for (Index lane = 0; Model & model : fit(std::span(signals), group))
      models[group[lane++]] = std::move(model);
  });
  return models;
}

}  // namespace dynsurf::detail
