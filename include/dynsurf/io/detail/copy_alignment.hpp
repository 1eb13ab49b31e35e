#pragma once
/// @file
/// The similarity transforms that lay one set of points on another that is a copy of it.

#include <dynsurf/core/types.hpp>

#include <Eigen/Geometry>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Finds those transforms. No two points of a set may coincide.
template <Real Scalar>
class CopyAlignment {
 public:
  using Point = Eigen::Vector3<Scalar>;
  using Linear = Eigen::Matrix3<Scalar>;

  /// A transform between the centred sets, and the partners that it gives.
  struct Fit {
    Linear rotation;             ///< From which the search started.
    Linear linear;               ///< With the scale, and refined.
    Point shift;                 ///< Added after that.
    std::vector<int> nearest{};  ///< For each point of the copy, one of the original, or -1.
    Scalar error = 0;            ///< The root mean square distance, in tolerances.
  };

  CopyAlignment(std::vector<Point> copy, std::vector<Point> original)
      : copy_(std::move(copy)),
        original_(std::move(original)),
        tolerance_(spacings * original_.radius / std::sqrt(original_.count())) {
    for (const Point& point : original_.points) {
      by_height_.emplace_back(point.dot(upward_), static_cast<int>(by_height_.size()));
    }
    std::sort(by_height_.begin(), by_height_.end());
  }

  /// Every fit of the first kind that has any: the whole set turned, the whole set mirrored, or a
  /// part of the set left in its place, but for a change of axes.
  [[nodiscard]] std::vector<Fit> fits() const {
    std::vector<Fit> found;
    if (!(copy_.radius > 0 && original_.radius > 0)) return found;
    const auto attempt = [&](const Linear& rotation, Scalar scale, const Point& shift) {
      const auto known = [&](const Fit& fit) { return fit.rotation.isApprox(rotation, 1e-2); };
      if (found.size() == max_fits || std::any_of(found.begin(), found.end(), known)) return;
      if (Fit fit{rotation, scale * rotation, shift}; refine(fit)) found.push_back(std::move(fit));
    };
    for (const Scalar handedness : {1, -1}) {
      for (const std::vector<Linear>& turns : {axis_turns(handedness), anchor_turns(handedness)}) {
        for (const Linear& turn : turns) attempt(turn, scale(), Point::Zero());
      }
      if (!found.empty()) return found;
    }
    for (const Linear& turn : axis_turns(1))
      attempt(turn, 1, turn * copy_.centre - original_.centre);
    return found;
  }

  /// Whether `fit` takes the point `from`, in the copy's coordinates, to `to`.
  [[nodiscard]] bool takes(const Fit& fit, const Point& from, const Point& to) const {
    return (moved(fit, from - copy_.centre) + original_.centre - to).norm() <= tolerance_;
  }

 private:
  /// The tolerance, in radii over the root of the count: on a surface, a tenth of the spacing.
  static constexpr Scalar spacings = 0.25;
  /// The share of a copy's points that may be off, as after a small repair.
  static constexpr Scalar max_missed = 0.01;
  /// More than this only a sphere or the like has, and one is as good as another.
  static constexpr std::size_t max_fits = 48;

  struct CentredSet {
    std::vector<Point> points;
    Point centre = Point::Zero();
    Scalar radius = 0;  // The root mean square.

    explicit CentredSet(std::vector<Point> given) : points(std::move(given)) {
      for (const Point& point : points) centre += point - points[0];
      centre = points[0] + centre / count();
      for (Point& point : points) radius += (point -= centre).squaredNorm();
      radius = std::sqrt(radius / count());
    }
    [[nodiscard]] Scalar count() const { return static_cast<Scalar>(points.size()); }

    /// The `most` points of the least `cost`, as far as that is below `limit`.
    template <class Cost>
    [[nodiscard]] std::vector<Point> best(std::size_t most, Scalar limit, const Cost& cost) const {
      std::vector<std::pair<Scalar, int>> costs;
      for (int i = 0; i < std::ssize(points); ++i) {
        if (const Scalar own = cost(points[i]); own <= limit) costs.emplace_back(own, i);
      }
      std::sort(costs.begin(), costs.end());
      std::vector<Point> chosen(std::min(most, costs.size()));
      for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = points[costs[i].second];
      return chosen;
    }
  };

  [[nodiscard]] Scalar scale() const { return original_.radius / copy_.radius; }
  static Point moved(const Fit& fit, const Point& point) { return fit.linear * point + fit.shift; }

  /// The axes that start along `a`, and go on towards `b`.
  static Linear axes(const Point& a, const Point& b, Scalar handedness) {
    Linear columns;
    const Point x = a.normalized();
    const Point z = Point(a.cross(b)).normalized();
    columns.col(0) = x;
    columns.col(1) = z.cross(x);
    columns.col(2) = handedness * z;
    return columns;
  }

  /// The 24 changes of axes, the identity first.
  static std::vector<Linear> axis_turns(Scalar handedness) {
    const auto axis = [](int i) -> Point { return Point::Unit(i % 3) * (i < 3 ? 1 : -1); };
    std::vector<Linear> turns;
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j < 6; ++j) {
        if (i % 3 != j % 3) turns.push_back(axes(axis(i), axis(j), handedness));
      }
    }
    return turns;
  }

  /// Those that take two outlying points of the copy to points at the same distances from the
  /// centre and each other. Principal axes would not do, as a square has none.
  [[nodiscard]] std::vector<Linear> anchor_turns(Scalar handedness) const {
    constexpr std::size_t first_choices = 32;
    constexpr std::size_t second_choices = 4;
    Point a = Point::Zero();
    Point b = Point::Zero();
    for (const Point& point : copy_.points) a = point.norm() > a.norm() ? point : a;
    for (const Point& point : copy_.points)
      b = a.cross(point).norm() > a.cross(b).norm() ? point : b;
    const Linear back = axes(a, b, 1).transpose();
    const auto misfit = [&](const Point& own, const Point& other) {
      return std::abs(scale() * own.norm() - other.norm());
    };
    std::vector<Linear> turns;
    for (const Point& p : original_.best(first_choices, tolerance_,
                                         [&](const Point& point) { return misfit(a, point); })) {
      const auto cost = [&](const Point& q) { return misfit(b, q) + misfit(b - a, q - p); };
      for (const Point& q : original_.best(second_choices, 2 * tolerance_, cost)) {
        turns.push_back(axes(p, q, handedness) * back);
      }
    }
    return turns;
  }

  /// The nearest point of the original within the tolerance, or -1. The search by height ends at
  /// once where there is a close match, so it needs no tree.
  [[nodiscard]] int nearest(const Point& point) const {
    const Scalar height = point.dot(upward_);
    Index above = std::lower_bound(by_height_.begin(), by_height_.end(), std::pair(height, 0)) -
                  by_height_.begin();
    Scalar reach = tolerance_;
    int found = -1;
    const auto visit = [&](Index i) {
      if (i < 0 || i >= std::ssize(by_height_)) return false;
      if (!(std::abs(by_height_[i].first - height) <= reach)) return false;
      const Scalar distance = (original_.points[by_height_[i].second] - point).norm();
      if (distance <= reach) found = by_height_[i].second;
      reach = std::min(reach, distance);
      return true;
    };
    for (Index below = above - 1;; --below, ++above) {
      if (const bool more = visit(below); !visit(above) && !more) return found;
    }
  }

  /// Pairs the points, corrects the transform by least squares, and pairs them again. False if too
  /// many have no partner, which a wrong transform shows on a few.
  bool refine(Fit& fit) const {
    constexpr std::size_t probes = 16;
    const std::vector<Point>& points = copy_.points;
    std::size_t missed = 0;
    for (std::size_t i = 0; i < probes; ++i) {
      missed += nearest(moved(fit, points[i * points.size() / probes])) < 0 ? 1 : 0;
      if (missed > probes / 4) return false;
    }
    fit.nearest.resize(points.size());
    for (int pass = 0; pass < 2; ++pass) {
      Linear moments = Linear::Identity() * (1e-9 * copy_.count() * copy_.radius * copy_.radius);
      Linear gradient = Linear::Zero();
      Point offset = Point::Zero();
      fit.error = 0;
      missed = 0;
      for (std::size_t i = 0; i < points.size(); ++i) {
        const Point place = moved(fit, points[i]);
        fit.nearest[i] = nearest(place);
        missed += fit.nearest[i] < 0 ? 1 : 0;
        if (fit.nearest[i] < 0) continue;
        const Point residual = original_.points[fit.nearest[i]] - place;
        moments += points[i].lazyProduct(points[i].transpose());
        gradient += residual.lazyProduct(points[i].transpose());
        offset += residual;
        fit.error += residual.squaredNorm() / (tolerance_ * tolerance_);
      }
      if (pass > 0) break;
      fit.linear += gradient.lazyProduct(Linear(moments.inverse()));
      fit.shift += offset / copy_.count();
    }
    fit.error = std::sqrt((fit.error + static_cast<Scalar>(missed)) / copy_.count());
    return static_cast<Scalar>(missed) <= max_missed * copy_.count();
  }

  CentredSet copy_;
  CentredSet original_;
  Scalar tolerance_;
  Point upward_ = Point(0.5377, 0.3188, 0.7805).normalized();  // Along no grid.
  std::vector<std::pair<Scalar, int>> by_height_;
};

}  // namespace dynsurf::detail
