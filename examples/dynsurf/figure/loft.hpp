#pragma once
/// @file
/// Grows a surface of branching tubes, one row of vertices at a time.

#include "figure/hinges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// The elliptical cross-section centre + cos θ · across + sin θ · deep.
struct Section {
  Point centre;
  Point across;
  Point deep;
  int bone = 0;  ///< What carries the stretch of tube that ends here.
};

/// Builds a mesh of nearly equilateral triangles by extending its open rims until all are closed.
class Loft {
 public:
  /// The vertices round an opening, in the order that the next triangles will visit them.
  using Rim = std::vector<int>;

  /// What a vertex was made for.
  struct Origin {
    int piece;  ///< As given to the call that made it.
    int bone;
  };

  /// Edges will be about `spacing` long.
  explicit Loft(float spacing) : spacing_(spacing) {}

  /// A first ring of vertices. It has two sides: the rim returned, and its reverse.
  Rim start(const Section& section, int piece) {
    return add_row(outline(section), {piece, section.bone});
  }

  /// Extends `rim` through `sections` and returns the new rim. A last section of no size closes it.
  Rim extend(Rim rim, const std::vector<Section>& sections, int piece) {
    Curve corners;
    for (const int v : rim) corners.push_back(points_[v]);
    std::vector<Curve> keys = {resample(corners, resolution)};
    const auto [shift, direction] = alignment(keys[0], outline(sections[0]));
    std::vector<float> reach = {0};
    for (const Section& section : sections) {
      keys.push_back(outline(section, shift, direction));
      reach.push_back(reach.back() + gap(keys.back(), keys[keys.size() - 2]));
    }
    const int rows = steps(reach.back() * 2 / std::numbers::sqrt3_v<float>, 1);
    for (int row = 1; row <= rows; ++row) {
      const float along = reach.back() * (static_cast<float>(row) / static_cast<float>(rows));
      const auto key = std::lower_bound(reach.begin(), reach.end() - 1, along) - reach.begin();
      const float rest = (reach[key] - along) / (reach[key] - reach[key - 1]);
      Curve curve = keys[key];
      for (int i = 0; i < resolution; ++i) curve[i] += rest * (keys[key - 1][i] - curve[i]);
      Rim next = add_row(curve, {piece, sections[key - 1].bone});
      stitch(rim, next);
      rim = std::move(next);
    }
    return rim;
  }

  /// Divides `rim` by an arch from near `front` over `apex` to near `back`. Returns the two rims,
  /// the one on the side of greater x first.
  std::array<Rim, 2> fork(Rim rim, const Point& front, const Point& apex, const Point& back,
                          Origin origin) {
    std::ranges::rotate(rim, nearest(rim, front));
    const auto far = nearest(rim, back);
    const Point middle = (points_[rim[0]] + points_[*far]) / 2;
    const Curve ellipse = outline({middle, points_[rim[0]] - middle, apex - middle});
    const int count = steps(perimeter(ellipse) / 2, 2);
    const Curve spaced = resample(ellipse, 2 * count);
    Rim arch;
    for (int i = 1; i < count; ++i) arch.push_back(add(spaced[i], origin));

    std::array<Rim, 2> rims = {Rim(rim.begin(), far + 1), Rim(far, rim.end())};
    rims[0].insert(rims[0].end(), arch.rbegin(), arch.rend());
    rims[1].push_back(rim[0]);
    rims[1].insert(rims[1].end(), arch.begin(), arch.end());
    if (points_[rim[(far - rim.begin()) / 2]].x() < middle.x()) std::swap(rims[0], rims[1]);
    return rims;
  }

  /// The surface so far.
  [[nodiscard]] Mesh<float> mesh() const {
    return {Vertices<float>::Map(points_[0].data(), std::ssize(points_), 3),
            Faces::Map(corners_.data(), std::ssize(corners_) / 3, 3)};
  }

  /// One entry per vertex.
  [[nodiscard]] const std::vector<Origin>& origins() const { return origins_; }

 private:
  using Curve = std::vector<Point>;  // Closed.
  static constexpr int resolution = 48;

  static Curve outline(const Section& section, int shift = 0, int direction = 1) {
    Curve curve;
    for (int i = 0; i < resolution; ++i) {
      const float angle =
          static_cast<float>(shift + direction * i) * 2 * std::numbers::pi_v<float> / resolution;
      curve.emplace_back(section.centre + std::cos(angle) * section.across +
                         std::sin(angle) * section.deep);
    }
    return curve;
  }

  static float side(const Curve& curve, std::size_t i) {
    return (curve[(i + 1) % curve.size()] - curve[i]).norm();
  }

  static float perimeter(const Curve& curve) {
    float length = 0;
    for (std::size_t i = 0; i < curve.size(); ++i) length += side(curve, i);
    return length;
  }

  /// `count` points at equal distances along `curve`, the first `offset` steps from its start.
  static Curve resample(const Curve& curve, int count, float offset = 0) {
    const float step = perimeter(curve) / static_cast<float>(count);
    Curve result;
    std::size_t i = 0;
    for (float ahead = offset * step; std::ssize(result) < count; ahead += step) {
      for (; ahead > side(curve, i); ++i) ahead -= side(curve, i);
      result.emplace_back(curve[i] +
                          ahead * (curve[(i + 1) % curve.size()] - curve[i]).normalized());
    }
    return result;
  }

  /// The root mean square distance between matching points of two curves.
  static float gap(const Curve& a, const Curve& b, int shift = 0, int direction = 1) {
    float sum = 0;
    for (int i = 0; i < resolution; ++i) {
      sum += (a[i] - b[(resolution + shift + direction * i) % resolution]).squaredNorm();
    }
    return std::sqrt(sum / resolution);
  }

  /// Where to start on `b`, and which way to go, to keep closest to `a`.
  static std::pair<int, int> alignment(const Curve& a, const Curve& b) {
    std::pair best = {0, 1};
    for (const int direction : {1, -1}) {
      for (int shift = 0; shift < resolution; ++shift) {
        if (gap(a, b, shift, direction) < gap(a, b, best.first, best.second)) {
          best = {shift, direction};
        }
      }
    }
    return best;
  }

  [[nodiscard]] int steps(float length, int least) const {
    return std::max(least, static_cast<int>(std::lround(length / spacing_)));
  }

  [[nodiscard]] Rim::iterator nearest(Rim& rim, const Point& point) const {
    return std::ranges::min_element(rim, {}, [&](int v) { return (points_[v] - point).norm(); });
  }

  int add(const Point& point, Origin origin) {
    points_.push_back(point);
    origins_.push_back(origin);
    return static_cast<int>(points_.size()) - 1;
  }

  Rim add_row(const Curve& curve, Origin origin) {
    const float length = perimeter(curve);
    if (length < 1e-4F) return {add(curve[0], origin)};
    staggered_ = !staggered_;
    Rim row;
    for (const Point& point : resample(curve, steps(length, 4), staggered_ ? 0.5F : 0)) {
      row.push_back(add(point, origin));
    }
    return row;
  }

  /// Fills the strip between two rims, advancing along whichever is less far round.
  void stitch(const Rim& old_rim, Rim new_rim) {
    std::ranges::rotate(new_rim, nearest(new_rim, points_[old_rim[0]]));
    const std::size_t old_edges = old_rim.size();
    const std::size_t new_edges = new_rim.size() > 1 ? new_rim.size() : 0;
    const auto at = [](const Rim& rim, std::size_t i) { return rim[i % rim.size()]; };
    for (std::size_t i = 0, j = 0; i < old_edges || j < new_edges;) {
      const int on_old = at(old_rim, i);
      const int on_new = at(new_rim, j);
      const bool old_lags = (2 * i + 1) * new_edges <= (2 * j + 1) * old_edges;
      const int next = i < old_edges && old_lags ? at(old_rim, ++i) : at(new_rim, ++j);
      corners_.insert(corners_.end(), {on_old, next, on_new});
    }
  }

  float spacing_;
  bool staggered_ = false;
  std::vector<Point> points_;
  std::vector<Origin> origins_;
  std::vector<int> corners_;
};

}  // namespace dynsurf::cli
