#pragma once
/// @file
/// Lays one disc flat on the unit square.

#include <dynsurf/mesh/detail/cut.hpp>

#include <Eigen/SparseCholesky>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The signed area of each face in the plane.
template <class = void>
[[nodiscard]] Vector<double> plane_areas(const PlanePoints& uv, const Faces& faces) {
  Vector<double> areas(faces.rows());
  for (Index f = 0; f < faces.rows(); ++f) {
    const Eigen::RowVector2d a = uv.row(faces(f, 1)) - uv.row(faces(f, 0));
    const Eigen::RowVector2d b = uv.row(faces(f, 2)) - uv.row(faces(f, 0));
    areas[f] = (a.x() * b.y() - a.y() * b.x()) / 2;
  }
  return areas;
}

/// The point `along` (0 to 1) one side of the square, going anticlockwise from the origin.
/// The sides bow out by a thousandth, so that a face with three corners on one keeps an area.
template <class = void>
[[nodiscard]] Eigen::RowVector2d on_square(Index side, double along) {
  constexpr double bow = 1e-3;
  Eigen::RowVector2d point(bow + (1 - 2 * bow) * along, bow * std::pow(2 * along - 1, 2));
  for (; side > 0; --side) point = Eigen::RowVector2d(1 - point.y(), point.x());
  return point;
}

/// The cotangent of the angle opposite each half-edge. It is finite, and a face's pairs are
/// positive.
template <class = void>
[[nodiscard]] std::vector<double> cotangents(const Sheet& disc) {
  constexpr double padding = 1e-3;  // Of a face's squared edges, added to each: no face is flat.
  const VertexView<double> points(disc.points);
  std::vector<double> result(disc.topology.faces().size());
  for (int h = 0; h < std::ssize(result); h += 3) {
    Eigen::Array3d squares;
    for (int i = 0; i < 3; ++i)
      squares[i] =
          (points[disc.topology.head(h + i)] - points[disc.topology.tail(h + i)]).squaredNorm();
    const double sum = squares.sum();
    if (sum > 0) squares /= sum;
    squares += padding;
    // Heron's formula, and the law of cosines.
    const double four_areas = std::sqrt(squares.sum() * squares.sum() - 2 * squares.square().sum());
    for (int i = 0; i < 3; ++i) result[h + i] = (squares.sum() - 2 * squares[i]) / four_areas;
  }
  return result;
}

/// Springs along the edges of a disc whose rim is pinned round the square. While all of them pull,
/// no face turns over (Tutte 1963; Floater 2003).
template <class = void>
class TutteEmbedding {
 public:
  /// `shares` has each face's part of the area.
  TutteEmbedding(const Sheet& disc, const std::vector<double>& shares)
      : disc_(disc),
        rim_(PlanePoints::Zero(disc.points.rows(), 2)),
        shares_(Vector<double>::Zero(disc.points.rows())),
        springs_(cotangents(disc)) {
    constexpr double weakest = 0.01;  // An obtuse angle's spring would push.
    constexpr double strongest = 10;  // A sliver's would crush its neighbours.
    pin_rim();
    for (int h = 0; h < std::ssize(springs_); ++h) {
      shares_[disc.topology.tail(h)] += shares[h / 3] / 3;
      springs_[h] = std::clamp(springs_[h], weakest, strongest);
    }
  }

  /// Each vertex's part of the surface's area.
  [[nodiscard]] const Vector<double>& shares() const { return shares_; }

  /// Where the vertices come to rest.
  [[nodiscard]] PlanePoints solve() {
    const Topology& topology = disc_.topology;
    PlanePoints uv = rim_;
    Vector<double> diagonal = Vector<double>::Zero(rim_.rows());
    std::vector<Eigen::Triplet<double>> entries;
    for (int h = 0; h < std::ssize(springs_); ++h) {
      const int a = topology.tail(h);
      const int b = topology.head(h);
      for (const auto& [v, w] : {std::pair{a, b}, std::pair{b, a}}) {
        if (pinned(v)) continue;
        diagonal[v] += springs_[h];
        if (pinned(w)) {
          uv.row(v) += springs_[h] * rim_.row(w);
        } else if (v > w) {
          entries.emplace_back(v, w, -springs_[h]);
        }
      }
    }
    for (int v = 0; v < diagonal.size(); ++v)
      entries.emplace_back(v, v, pinned(v) ? 1 : diagonal[v]);
    Eigen::SparseMatrix<double> stiffness(diagonal.size(), diagonal.size());
    stiffness.setFromTriplets(entries.begin(), entries.end());
    if (!std::exchange(analysed_, true)) solver_.analyzePattern(stiffness);
    solver_.factorize(stiffness);
    for (Index axis = 0; axis < 2; ++axis) {
      const Vector<double> load = uv.col(axis);
      uv.col(axis) = Vector<double>(solver_.solve(load));
    }
    return uv;
  }

  /// For each vertex, its part of the square over its part of the surface.
  [[nodiscard]] Vector<double> magnification(const PlanePoints& uv) const {
    const Faces& faces = disc_.topology.faces();
    const Vector<double> areas = plane_areas(uv, faces);
    Vector<double> sums = Vector<double>::Zero(uv.rows());
    for (Index h = 0; h < faces.size(); ++h) sums[faces.data()[h]] += areas[h / 3] / 3;
    for (Index v = 0; v < sums.size(); ++v)
      sums[v] = std::max(sums[v] / shares_[v], std::numeric_limits<double>::min());
    return sums;
  }

  /// Stiffens the springs where the map is too large and slackens them where it is too small,
  /// after Yoshizawa, Belyaev and Seidel (2004).
  void even_out(const Vector<double>& magnification) {
    constexpr double most = 16;  // The magnification that one round answers; more would overshoot.
    std::vector<double> gains(magnification.size());
    for (Index v = 0; v < magnification.size(); ++v)
      gains[v] = std::sqrt(std::sqrt(std::clamp(magnification[v], 1 / most, most)));
    for (int h = 0; h < std::ssize(springs_); ++h) {
      springs_[h] *= gains[disc_.topology.tail(h)] * gains[disc_.topology.head(h)];
    }
  }

 private:
  [[nodiscard]] bool pinned(int v) const {
    return disc_.topology.status(v) == VertexStatus::boundary;
  }

  /// Spreads the rim by length, with a vertex in each corner.
  void pin_rim() {
    const Topology& topology = disc_.topology;
    std::vector<int> after(topology.vertex_count());
    for (int h = 0; h < topology.faces().size(); ++h) {
      if (topology.twin(h) == Topology::no_twin) after[topology.tail(h)] = topology.head(h);
    }
    std::vector<int> loop = disc_.rim();
    const Index count = std::ssize(loop);
    std::vector<double> way(count + 1, 0);
    for (Index i = 0; i < count; ++i) {
      if (i > 0) loop[i] = after[loop[i - 1]];
      way[i + 1] = way[i] + (disc_.points.row(after[loop[i]]) - disc_.points.row(loop[i])).norm();
    }
    // No two vertices may share a place, even if they do on the surface.
    constexpr double least_gap = 0.05;  // Of the mean.
    const double spacing = way.back() > 0 ? least_gap * way.back() / static_cast<double>(count) : 1;
    for (Index i = 0; i <= count; ++i) way[i] += spacing * static_cast<double>(i);

    const Index sides = std::min<Index>(4, count);
    for (Index side = 0, begin = 0; side < sides; ++side) {
      const double goal = way.back() * static_cast<double>(side + 1) / 4;
      const Index last = count - (sides - 1 - side);
      Index end = begin + 1;
      while (end < last && (side + 1 == sides || way[end] + way[end + 1] < 2 * goal)) ++end;
      for (Index i = begin; i < end; ++i) {
        rim_.row(loop[i]) = on_square(side, (way[i] - way[begin]) / (way[end] - way[begin]));
      }
      begin = end;
    }
  }

  const Sheet& disc_;
  PlanePoints rim_;
  Vector<double> shares_;
  std::vector<double> springs_;  // Each half-edge's.
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
  bool analysed_ = false;
};

}  // namespace dynsurf::detail
