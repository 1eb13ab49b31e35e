#pragma once
/// @file
/// Ever coarser versions of a disc, by half-edge collapses (Hoppe 1996).

#include <dynsurf/mesh/detail/cut.hpp>
#include <dynsurf/mesh/measures.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A disc at one resolution. All levels have the same rim.
struct DiscLevel {
  Sheet disc;
  std::vector<double> shares;  ///< The part of the finest level's area that each face stands for.
  std::vector<int> target;     ///< The neighbour that each vertex collapses onto, or itself.
};

/// Collapses short edges, so that no two vertices that go are neighbours.
template <class = void>
class Decimation {
 public:
  explicit Decimation(DiscLevel& level)
      : level_(level),
        topology_(level.disc.topology),
        points_(level.disc.points),
        shares_(level.shares),
        linked_to_(points_.size(), -1) {}

  /// Sets the level's `target`, and returns the next one. Its vertices keep their order.
  [[nodiscard]] DiscLevel run() {
    // Only edges up to about the mean go, so that the result is even.
    const double limit =
        2 * vertex_areas(points_, topology_.faces()).sum() / static_cast<double>(points_.size());
    std::vector<int>& target = level_.target;
    target.resize(points_.size());
    std::iota(target.begin(), target.end(), 0);
    std::vector<char> locked(points_.size());
    std::vector<int> kept;
    std::vector<int> number(points_.size());
    for (int v = 0; v < points_.size(); ++v) {
      const int w = locked[v] == 0 && is_inside(v) ? nearest(v, limit) : v;
      if (w != v && stays_manifold(v, w) && share_out(v, w)) {
        target[v] = w;
        for (const int x : topology_.neighbours(v)) locked[x] = 1;
      } else {
        number[v] = static_cast<int>(kept.size());
        kept.push_back(v);
      }
    }

    Faces faces(topology_.faces().rows() - 2 * (points_.size() - std::ssize(kept)), 3);
    std::vector<double> shares;
    for (int h = 0; h < topology_.faces().size(); h += 3) {
      const int a = target[topology_.tail(h)];
      const int b = target[topology_.tail(h + 1)];
      const int c = target[topology_.tail(h + 2)];
      if (a == b || b == c || c == a) continue;
      std::ranges::copy(std::array{number[a], number[b], number[c]}, &faces(std::ssize(shares), 0));
      shares.push_back(shares_[h / 3]);
    }
    return {level_.disc.part(faces, kept), std::move(shares), {}};
  }

 private:
  static constexpr std::size_t max_valence = 16;  // Of a target: beyond it, fans of slivers grow.
  static constexpr double min_cosine = 0.3;       // Between a new face and the surface: no folds.
  static constexpr double min_area = 0.1;         // Of a new face, over the one that it replaces.

  [[nodiscard]] bool is_inside(int v) const { return topology_.status(v) == VertexStatus::regular; }

  /// The nearest possible target within the squared distance `limit`, or else `v`.
  [[nodiscard]] int nearest(int v, double limit) const {
    std::pair<double, int> best{limit, v};
    for (const int w : topology_.neighbours(v)) {
      if (!is_inside(w) || topology_.neighbours(w).size() > max_valence) continue;
      best = std::min(best, {(points_[w] - points_[v]).squaredNorm(), w});
    }
    return best.second;
  }

  /// The link condition, after the collapses so far: the ends share only the edge's two apexes.
  [[nodiscard]] bool stays_manifold(int v, int w) {
    for (const int x : topology_.neighbours(w)) {
      linked_to_[level_.target[x]] = v;
      if (level_.target[x] != w) continue;
      for (const int y : topology_.neighbours(x)) linked_to_[y] = v;
    }
    return std::ranges::count_if(topology_.neighbours(v),
                                 [&](int x) { return x != w && linked_to_[x] == v; }) == 2;
  }

  /// Divides the shares of the faces of `v` among those that remain, unless one would fold.
  [[nodiscard]] bool share_out(int v, int w) {
    const auto face = [&](int corner, int h) -> Eigen::Vector3d {
      return (points_[topology_.head(h)] - points_[corner])
          .cross(points_[topology_.apex(h)] - points_[corner]);
    };
    const std::span<const int> fan = topology_.outgoing(v);
    Eigen::Vector3d normal = Eigen::Vector3d::Zero();
    for (const int h : fan) normal += face(v, h);
    normal.normalize();
    double share = 0;
    double area = 0;
    for (const int h : fan) {
      share += shares_[h / 3];
      if (topology_.head(h) == w || topology_.apex(h) == w) continue;
      const Eigen::Vector3d after = face(w, h);
      if (after.dot(normal) <=
          std::max(min_cosine * after.norm(), min_area * face(v, h).dot(normal)))
        return false;
      area += after.dot(normal);
    }
    for (const int h : fan) shares_[h / 3] = share / area * face(w, h).dot(normal);
    return true;
  }

  DiscLevel& level_;
  const Topology& topology_;
  VertexView<double> points_;
  std::vector<double> shares_;
  std::vector<int> linked_to_;
};

/// `disc`, and ever coarser levels down to about `inside` vertices off the rim.
template <class = void>
[[nodiscard]] std::vector<DiscLevel> decimate(Sheet disc, Index inside) {
  constexpr double trace = 1e-3;    // Of the mean, added so that spots without area do not vanish.
  constexpr double stalled = 0.95;  // A pass that keeps so many of the vertices is the last.
  const Faces& faces = disc.topology.faces();
  const VertexView<double> points(disc.points);
  std::vector<double> shares(faces.rows());
  for (Index f = 0; f < faces.rows(); ++f) shares[f] = area_vector(points, faces, f).norm();
  const double area = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double mean = 1 / static_cast<double>(shares.size());
  for (double& share : shares) share = area > 0 ? std::lerp(share / area, mean, trace) : mean;

  const Index rim = disc.topology.defects().boundary_edges;
  std::vector<DiscLevel> levels;
  levels.push_back({std::move(disc), std::move(shares), {}});
  for (Index count = points.size() - rim; count > inside;) {
    levels.push_back(Decimation<>(levels.back()).run());
    const Index before = std::exchange(count, levels.back().disc.points.rows() - rim);
    if (static_cast<double>(count) > stalled * static_cast<double>(before)) break;
  }
  return levels;
}

}  // namespace dynsurf::detail
