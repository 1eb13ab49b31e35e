#pragma once
/// @file
/// Faces as a file lists them, and their triangles.

#include <dynsurf/io/file.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// The most corners of a concave polygon. Convex ones may have any number.
inline constexpr Index max_concave_corners = 4096;

/// Polygons of three or more corners each.
struct Polygons {
  std::vector<int> corners;  ///< Vertex numbers, polygon after polygon.
  std::vector<int> ends;     ///< Where each polygon ends in `corners`.

  [[nodiscard]] std::size_t size() const { return ends.size(); }
  [[nodiscard]] std::span<const int> operator[](std::size_t p) const {
    return {corners.data() + (p == 0 ? 0 : ends[p - 1]), corners.data() + ends[p]};
  }
  void reserve_triangles(std::size_t count) {
    corners.reserve(3 * count);
    ends.reserve(count);
  }
  /// Makes a polygon of the corners added since the last. False if they are fewer than three.
  bool close() {
    const int end = static_cast<int>(corners.size());
    const int count = end - (ends.empty() ? 0 : ends.back());
    ends.push_back(end);
    return count >= 3;
  }
  /// Makes a triangle of every three corners added since the last polygon.
  void close_triangles() {
    int end = ends.empty() ? 0 : ends.back();
    const std::size_t before = ends.size();
    ends.resize(before + (corners.size() - end) / 3);
    for (int& each : std::span(ends).subspan(before)) each = end += 3;
  }
  bool operator==(const Polygons&) const = default;
};

/// The same polygons in a form that depends neither on their order nor on their first corners.
template <class = void>
[[nodiscard]] Polygons canonical(const Polygons& polygons) {
  Polygons turned = polygons;
  auto first = turned.corners.begin();
  for (const int end : turned.ends) {
    const auto last = turned.corners.begin() + end;
    // A vertex may come twice: start at the least edge.
    const auto edge = [&](auto at) { return std::pair(*at, at + 1 == last ? *first : at[1]); };
    auto least = first;
    for (auto at = first; at != last; ++at) least = edge(at) < edge(least) ? at : least;
    std::rotate(first, least, last);
    first = last;
  }
  std::vector<std::size_t> order(turned.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(turned[a], turned[b]);
  });
  Polygons sorted;
  for (const std::size_t p : order) {
    sorted.corners.insert(sorted.corners.end(), turned[p].begin(), turned[p].end());
    sorted.close();
  }
  return sorted;
}

/// Cuts a polygon of n corners, which need be neither flat nor convex, into n - 2 triangles.
template <Real Scalar>
class PolygonCutter {
 public:
  std::vector<Eigen::Vector3<Scalar>> points;  ///< The corners' positions, to be set before `cut`.

  /// Writes the triangles' vertex numbers to `out`: a fan if that folds nowhere, or else by ear
  /// clipping in O(n²). False if that would take more than `max_concave_corners`.
  bool cut(std::span<const int> corners, int* out) {
    const int n = static_cast<int>(corners.size());
    normal_.setZero();
    for (int i = 2; i < n; ++i) normal_ += (points[i - 1] - points[0]).cross(points[i] - points[0]);
    const auto emit = [&](int a, int b, int c) {
      for (const int corner : {a, b, c}) *out++ = corners[corner];
    };
    bool fan = true;
    for (int i = 2; i < n; ++i) fan = fan && turn(0, i - 1, i) > 0;
    if (fan || normal_.squaredNorm() == 0) {
      for (int i = 2; i < n; ++i) emit(0, i - 1, i);
      return true;
    }
    if (n > max_concave_corners) return false;

    ring_.resize(n);
    for (int i = 0; i < n; ++i) ring_[i] = {.before = (i + n - 1) % n, .after = (i + 1) % n};
    for (int i = 0; i < n; ++i) ring_[i].ear = is_ear(i);
    for (int left = n, i = 1; left >= 3; --left) {
      // A polygon that crosses itself may have no ear. Then any corner goes.
      for (int tried = 0; tried < left && !ring_[i].ear; ++tried) i = ring_[i].after;
      const Corner gone = ring_[i];
      emit(gone.before, i, gone.after);
      ring_[gone.before].after = gone.after;
      ring_[gone.after].before = gone.before;
      for (const int changed : {gone.before, gone.after}) ring_[changed].ear = is_ear(changed);
      i = gone.after;
    }
    return true;
  }

 private:
  struct Corner {
    int before = 0;
    int after = 0;
    bool ear = false;
  };

  /// Positive if a, b, c turn as the polygon does.
  [[nodiscard]] Scalar turn(int a, int b, int c) const {
    return (points[b] - points[a]).cross(points[c] - points[a]).dot(normal_);
  }

  [[nodiscard]] bool is_ear(int b) const {
    const int a = ring_[b].before;
    const int c = ring_[b].after;
    if (!(turn(a, b, c) > 0)) return false;
    for (int p = ring_[c].after; p != a && p != b; p = ring_[p].after) {
      // The bridge to a hole passes through its ends twice.
      if (points[p] == points[a] || points[p] == points[b] || points[p] == points[c]) continue;
      if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0) return false;
    }
    return true;
  }

  Eigen::Vector3<Scalar> normal_;
  std::vector<Corner> ring_;
};

/// The polygons' triangles, in order. `coordinates` holds x, y and z of each vertex.
template <Real Scalar>
[[nodiscard]] Faces triangulate(const Polygons& polygons, std::span<const Scalar> coordinates,
                                const Path& file) {
  Faces faces(static_cast<Index>(polygons.corners.size() - 2 * polygons.size()), 3);
  if (polygons.corners.size() == 3 * polygons.size()) {
    std::ranges::copy(polygons.corners, faces.data());
    return faces;
  }
  PolygonCutter<Scalar> cutter;
  int* out = faces.data();
  for (std::size_t p = 0; p < polygons.size(); ++p) {
    cutter.points.clear();
    for (const std::size_t v : polygons[p]) {
      cutter.points.emplace_back(coordinates[3 * v], coordinates[3 * v + 1],
                                 coordinates[3 * v + 2]);
    }
    if (!cutter.cut(polygons[p], out)) {
      fail_in(file, "face ", p, ": a concave polygon of ", polygons[p].size(),
              " corners is past the limit of ", max_concave_corners);
    }
    out += 3 * (polygons[p].size() - 2);
  }
  return faces;
}

}  // namespace dynsurf::detail
