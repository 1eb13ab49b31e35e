#pragma once
/// @file
/// The grid of γ and C on which an SVM is validated, and how it grows.

#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The median of those `distances` that are positive and finite, or 1 if there are none.
[[nodiscard]] inline double positive_median(std::vector<double> distances) {
  std::erase_if(distances, [](double distance) { return distance <= 0 || std::isinf(distance); });
  return median(std::move(distances), 1.0);
}

/// That of the distances between samples: of all pairs, or evenly spaced ones if there are many.
template <Real Scalar>
[[nodiscard]] double median_distance(const Matrix<Scalar>& distances) {
  constexpr Index enough = 50'000;
  const Index step = (distances.size() / (2 * enough)) | 1;
  std::vector<double> some;
  for (Index j = 1; j < distances.cols(); ++j) {
    for (Index i = j % step; i < j; i += step) some.push_back(distances(i, j));
  }
  return positive_median(std::move(some));
}

/// The median distance to the nearest sample of another fold, and each such sample's class.
template <Real Scalar, class Fold>
[[nodiscard]] std::pair<double, std::vector<int>> nearest_in_other_folds(
    const Matrix<Scalar>& distances, std::span<const int> labels, const Fold& fold_of) {
  std::vector<int> folds(labels.size());
  for (Index i = 0; i < distances.rows(); ++i) folds[i] = fold_of(i);
  std::vector<double> least(labels.size(), std::numeric_limits<double>::infinity());
  std::vector<int> classes(labels.size());
  for (Index j = 0; j < distances.cols(); ++j) {
    for (Index i = 0; i < distances.rows(); ++i) {
      if (distances(i, j) >= least[j] || folds[i] == folds[j]) continue;
      least[j] = distances(i, j);
      classes[j] = labels[i];
    }
  }
  return {positive_median(std::move(least)), std::move(classes)};
}

/// Trials by γ and C, of which the best is kept. A `Trial` has an `accuracy`.
template <class Trial>
class SvmGrid {
 public:
  /// `run(gamma, costs)` gives a trial for each C.
  explicit SvmGrid(std::function<std::vector<Trial>(double, std::span<const double>)> run)
      : run_(std::move(run)) {}

  void search(const std::vector<double>& gammas, const std::vector<double>& costs) {
    costs_ = costs;
    for (const double gamma : gammas) add_gamma(gamma);
  }

  /// Extends each axis of several values for as long as the accuracy on `samples` climbs towards
  /// one of its ends. A kernel that is far too wide gives no such sign: it shows in that the
  /// `nearest` neighbour alone does better, and then γ goes up to `narrowest`.
  void widen(Index samples, double nearest, double narrowest) {
    const bool any_gamma = gammas_.size() > 1;
    const bool any_cost = costs_.size() > 1;
    for (int added = 0; added < most_added; ++added) {
      // Less than half a standard error is chance.
      const double noise = std::sqrt(best_.accuracy * (1 - best_.accuracy) / double(samples)) / 2;
      const auto lead = [&](const std::vector<double>& axis, double Point::* member, bool upper) {
        const double end = upper ? axis.back() : axis.front();
        double inside = 0;
        for (const auto& [point, accuracy] : accuracies_) {
          if (point.*member != end) inside = std::max(inside, accuracy);
        }
        return best_.accuracy > inside + noise;
      };
      const bool too_wide = nearest > best_.accuracy + 2 * noise && gammas_.back() < narrowest;
      if (any_gamma && (too_wide || lead(gammas_, &Point::gamma, true))) {
        add_gamma(gammas_.back() * step);
      } else if (any_gamma && lead(gammas_, &Point::gamma, false)) {
        add_gamma(gammas_.front() / step);
      } else if (any_cost && lead(costs_, &Point::cost, true)) {
        add_cost(costs_.back() * step);
      } else if (any_cost && lead(costs_, &Point::cost, false)) {
        add_cost(costs_.front() / step);
      } else {
        return;
      }
    }
  }

  /// Writes the grid and its best point to `search`, and gives up that trial.
  template <class Search>
  [[nodiscard]] Trial finish(Search& search) {
    search.gamma = chosen_.gamma;
    search.cost = chosen_.cost;
    search.gammas = gammas_;
    search.costs = costs_;
    search.grid.resize(std::ssize(gammas_), std::ssize(costs_));
    for (Index g = 0; g < search.grid.rows(); ++g) {
      for (Index c = 0; c < search.grid.cols(); ++c)
        search.grid(g, c) = accuracies_.at({gammas_[g], costs_[c]});
    }
    return std::move(best_);
  }

 private:
  struct Point {
    double gamma = 0;
    double cost = 0;
    auto operator<=>(const Point&) const = default;
  };

  static constexpr double step = 4;      // From an end to the next value.
  static constexpr int most_added = 16;  // Values, on both axes together.

  void add_gamma(double gamma) {
    gammas_.insert(std::ranges::upper_bound(gammas_, gamma), gamma);
    record(gamma, costs_);
  }

  void add_cost(double cost) {
    costs_.insert(std::ranges::upper_bound(costs_, cost), cost);
    for (const double gamma : gammas_) record(gamma, {&cost, 1});
  }

  void record(double gamma, std::span<const double> costs) {
    for (std::size_t c = 0; Trial & trial : run_(gamma, costs)) {
      const Point point{gamma, costs[c++]};
      const double gain = accuracies_.empty() ? 1 : trial.accuracy - best_.accuracy;
      accuracies_[point] = trial.accuracy;
      if (std::abs(gain) <= 1e-12 ? point > chosen_ : gain < 0)
        continue;  // Ties go to the smoother.
      chosen_ = point;
      best_ = std::move(trial);
    }
  }

  std::function<std::vector<Trial>(double, std::span<const double>)> run_;
  std::vector<double> gammas_;
  std::vector<double> costs_;
  std::map<Point, double> accuracies_;
  Point chosen_;
  Trial best_{};
};

}  // namespace dynsurf::detail
