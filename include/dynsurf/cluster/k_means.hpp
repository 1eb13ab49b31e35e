#pragma once
/// @file
/// k-means clustering of points.

#include <dynsurf/cluster/detail/restarts.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `k_means`.
struct KMeansOptions {
  Index k = 8;             ///< Number of clusters, 1 to the number of points.
  int restarts = 4;        ///< Runs from different starts; the cheapest wins.
  std::uint64_t seed = 0;  ///< Draws the starts.
  int max_passes = 100;    ///< Passes over the points in one run.
};

/// Points in clusters around their means. No cluster is empty.
struct KMeans {
  Matrix<double> centres;     ///< k × dimensions.
  std::vector<Index> labels;  ///< Per point, its cluster.
  double cost = 0;            ///< The summed squared distance from points to their centres.
  bool converged = false;     ///< False if the winning run used up `max_passes`.
};

namespace detail {

/// The squared distance from each point to one row of `centres`.
[[nodiscard]] inline Eigen::ArrayXd squared_distances(const Matrix<double>& points,
                                                      const Matrix<double>& centres, Index centre) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(points.rows());
  for (Index axis = 0; axis < points.cols(); ++axis) {
    squares += (points.col(axis).array() - centres(centre, axis)).square();
  }
  return squares;
}

/// k-means++: each centre is a point drawn by its squared distance from the centres before it.
[[nodiscard]] inline Matrix<double> spread_centres(const Matrix<double>& points, Index k,
                                                   Random random) {
  Matrix<double> centres(k, points.cols());
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(points.rows());
  for (Index centre = 0; centre < k; ++centre) {
    double left = random.uniform(0, weights.sum());
    Index pick = 0;
    for (; pick + 1 < points.rows() && left >= weights[pick]; ++pick) left -= weights[pick];
    centres.row(centre) = points.row(pick);
    const Eigen::ArrayXd squares = squared_distances(points, centres, centre);
    weights = centre == 0 ? squares : Eigen::ArrayXd(weights.min(squares));
  }
  return centres;
}

/// Labels each point with its nearest centre. An empty cluster takes the worst placed point.
[[nodiscard]] inline std::vector<Index> label_points(const Matrix<double>& points,
                                                     const Matrix<double>& centres) {
  std::vector<Index> labels(points.rows());
  Eigen::ArrayXd least = squared_distances(points, centres, 0);
  for (Index centre = 1; centre < centres.rows(); ++centre) {
    const Eigen::ArrayXd squares = squared_distances(points, centres, centre);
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

[[nodiscard]] inline KMeans lloyd(const Matrix<double>& points, Matrix<double> centres,
                                  int max_passes) {
  KMeans run{std::move(centres), {}};
  for (int pass = 0; pass < max_passes && !run.converged; ++pass) {
    std::vector<Index> labels = label_points(points, run.centres);
    run.converged = labels == run.labels;
    run.labels = std::move(labels);
    Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(run.centres.rows());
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

}  // namespace detail

/// Lloyd's algorithm on the rows of `points`, from k-means++ starts.
/// @throws InvalidInput if an option is out of range or a coordinate is not finite.
[[nodiscard]] inline KMeans k_means(const Matrix<double>& points,
                                    const KMeansOptions& options = {}) {
  detail::check_clustering_options(options, points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    require(points.row(i).allFinite(), "point ", i, " has a coordinate that is not finite");
  }
  return detail::cheapest_run(options, [&](Random random) {
    return detail::lloyd(points, detail::spread_centres(points, options.k, random),
                         options.max_passes);
  });
}

}  // namespace dynsurf
