#pragma once
/// @file
/// Lloyd's algorithm and its starts.

#include <dynsurf/core/random.hpp>

#include <utility>
#include <vector>

namespace dynsurf::detail {

template <DenseMatrix Points>
using PerPoint = Eigen::ArrayX<typename Points::Scalar>;

/// The squared distance from each point to one row of `centres`.
template <DenseMatrix Points>
[[nodiscard]] PerPoint<Points> squared_distances(const Points& points, const Points& centres,
                                                 Index centre) {
  PerPoint<Points> squares = PerPoint<Points>::Zero(points.rows());
  for (Index axis = 0; axis < points.cols(); ++axis) {
    squares += (points.col(axis).array() - centres(centre, axis)).square();
  }
  return squares;
}

/// k-means++: each centre is a point drawn by its squared distance from the centres before it.
template <DenseMatrix Points>
[[nodiscard]] Points spread_centres(const Points& points, Index k, Random random) {
  Points centres(k, points.cols());
  PerPoint<Points> weights = PerPoint<Points>::Ones(points.rows());
  for (Index centre = 0; centre < k; ++centre) {
    double left = random.uniform(0, weights.sum());
    Index pick = 0;
    for (; pick + 1 < points.rows() && left >= weights[pick]; ++pick) left -= weights[pick];
    centres.row(centre) = points.row(pick);
    const PerPoint<Points> squares = squared_distances(points, centres, centre);
    weights = centre == 0 ? squares : PerPoint<Points>(weights.min(squares));
  }
  return centres;
}

/// Labels each point with its nearest centre. An empty cluster takes the worst placed point.
template <DenseMatrix Points>
[[nodiscard]] std::vector<Index> label_points(const Points& points, const Points& centres) {
  std::vector<Index> labels(points.rows());
  PerPoint<Points> least = squared_distances(points, centres, 0);
  for (Index centre = 1; centre < centres.rows(); ++centre) {
    const PerPoint<Points> squares = squared_distances(points, centres, centre);
    for (Index i = 0; i < points.rows(); ++i) {
      labels[i] += static_cast<Index>(squares[i] < least[i]) * (centre - labels[i]);
    }
    least = least.min(squares);
  }
  std::vector<Index> sizes(centres.rows());
  for (const Index label : labels) ++sizes[label];
  for (Index centre = 0; centre < centres.rows(); ++centre) {
    if (sizes[centre] > 0) continue;
    Index worst = -1;
    for (Index i = 0; i < points.rows(); ++i) {
      if (sizes[labels[i]] > 1 && (worst < 0 || least[i] > least[worst])) worst = i;
    }
    --sizes[labels[worst]];
    labels[worst] = centre;
    sizes[centre] = 1;
  }
  return labels;
}

template <class KMeans, DenseMatrix Points>
[[nodiscard]] KMeans lloyd(const Points& points, Points centres, int max_passes) {
  KMeans run{std::move(centres), {}};
  for (int pass = 0; pass < max_passes && !run.converged; ++pass) {
    std::vector<Index> labels = label_points(points, run.centres);
    run.converged = labels == run.labels;
    run.labels = std::move(labels);
    PerPoint<Points> sizes = PerPoint<Points>::Zero(run.centres.rows());
    run.centres.setZero();
    for (Index i = 0; i < points.rows(); ++i) {
      run.centres.row(run.labels[i]) += points.row(i);
      ++sizes[run.labels[i]];
    }
    run.centres.array().colwise() /= sizes;
  }
  for (Index i = 0; i < points.rows(); ++i) {
    run.cost += (points.row(i) - run.centres.row(run.labels[i])).squaredNorm();
  }
  return run;
}

}  // namespace dynsurf::detail
