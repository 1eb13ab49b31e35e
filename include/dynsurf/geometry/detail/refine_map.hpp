#pragma once
/// @file
/// Carries a flat map from a coarse level of a disc to the next finer (Sander et al. 2002).

#include <dynsurf/geometry/detail/tutte.hpp>
#include <dynsurf/mesh/detail/decimate.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Puts back the vertices that a level lost, and moves each vertex to where its faces are least
/// distorted. None leaves the kernel of its ring, so no face turns over.
template <class = void>
class MapRefinement {
 public:
  explicit MapRefinement(const DiscLevel& level)
      : level_(level),
        topology_(level.disc.topology),
        springs_(cotangents(level.disc)),
        uv_(topology_.vertex_count(), 2) {}

  [[nodiscard]] PlanePoints run(const PlanePoints& coarse) && {
    for (int v = 0, kept = 0; v < uv_.rows(); ++v) {
      if (level_.target[v] == v) uv_.row(v) = coarse.row(kept++);
    }
    for (int v = 0; v < uv_.rows(); ++v) {
      if (level_.target[v] == v) continue;
      insert(v);
      for (int step = 0; step < max_steps && relax(v) > small_change;) ++step;
    }
    for (int v = 0; v < uv_.rows(); ++v) {
      if (level_.target[v] == v && topology_.status(v) == VertexStatus::regular) relax(v);
    }
    return std::move(uv_);
  }

 private:
  using Point = Eigen::RowVector2d;

  static constexpr int max_steps = 12;
  static constexpr double small_change = 0.2;   // Of a face's area.
  static constexpr double max_shrinking = 0.5;  // Likewise, in one step.
  static constexpr double angle_weight = 0.25;  // Of the Dirichlet energy beside that of the areas.

  /// A quarter turn to the left.
  static Point left_of(const Point& a) { return {-a.y(), a.x()}; }

  /// The gradient at `tail(h)` of the area of the face of `h`, and that area.
  [[nodiscard]] std::pair<Point, double> face(int h) const {
    const Point a = uv_.row(topology_.head(h));
    const Point gradient = left_of(uv_.row(topology_.apex(h)) - a) / 2;
    return {gradient, gradient.dot(uv_.row(topology_.tail(h)) - a)};
  }

  /// The middle of the ring, or else a place beside the target, where there is always room.
  void insert(int v) {
    const std::span<const int> fan = topology_.outgoing(v);
    const int w = level_.target[v];
    Point middle = Point::Zero();
    for (const int h : fan) middle += uv_.row(topology_.head(h));
    uv_.row(v) = middle / static_cast<double>(fan.size());
    const auto fits = [&] {
      return std::ranges::all_of(fan, [&](int h) { return face(h).second > 0; });
    };
    if (fits()) return;
    Point inward = Point::Zero();
    for (const int h : fan) {
      if (topology_.head(h) == w || topology_.apex(h) == w) inward += face(h).first.normalized();
    }
    inward = (uv_.row(v) - uv_.row(w)).norm() * inward.normalized();
    for (int halving = 0; halving < std::numeric_limits<double>::digits && !fits(); ++halving) {
      uv_.row(v) = uv_.row(w) + (inward /= 2);
    }
  }

  /// One Newton step on the sum of share² / area and the Dirichlet energy, both convex and at
  /// rest in an affine map. Returns the largest relative change of an area.
  double relax(int v) {
    Point descent = Point::Zero();
    double xx = 0, xy = 0, yy = 0;
    for (const int h : topology_.outgoing(v)) {
      const auto [gradient, area] = face(h);
      if (area <= 0) return 0;
      const double inverse = 1 / area;
      const double pressure = level_.shares[h / 3] * level_.shares[h / 3] * inverse * inverse;
      const double to_head = angle_weight * springs_[h];
      const double to_apex = angle_weight * springs_[Topology::previous(h)];
      descent += pressure * gradient + to_head * (uv_.row(topology_.head(h)) - uv_.row(v)) +
                 to_apex * (uv_.row(topology_.apex(h)) - uv_.row(v));
      const Point stiff = 2 * pressure * inverse * gradient;
      xx += stiff.x() * gradient.x() + to_head + to_apex;
      xy += stiff.x() * gradient.y();
      yy += stiff.y() * gradient.y() + to_head + to_apex;
    }
    const Point step =
        Point(yy * descent.x() - xy * descent.y(), xx * descent.y() - xy * descent.x()) /
        (xx * yy - xy * xy);
    if (!std::isfinite(step.sum())) return 0;
    double shrinking = 0, growth = 0;
    for (const int h : topology_.outgoing(v)) {
      const auto [gradient, area] = face(h);
      const double change = gradient.dot(step) / area;
      shrinking = std::max(shrinking, -change);
      growth = std::max(growth, change);
    }
    uv_.row(v) += max_shrinking / std::max(shrinking, max_shrinking) * step;
    return std::max(shrinking, growth);
  }

  const DiscLevel& level_;
  const Topology& topology_;
  std::vector<double> springs_;
  PlanePoints uv_;
};

}  // namespace dynsurf::detail
