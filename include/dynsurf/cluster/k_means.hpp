#pragma once
/// @file
/// k-means clustering of points.

#include <dynsurf/cluster/detail/lloyd.hpp>
#include <dynsurf/cluster/detail/restarts.hpp>

#include <cstdint>
#include <type_traits>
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

/// Lloyd's algorithm on the rows of `points`, from k-means++ starts.
/// @throws InvalidInput if an option is out of range or a coordinate is not finite.
template <DenseMatrix Points = Matrix<double>>
[[nodiscard]] KMeans k_means(const std::type_identity_t<Points>& points,
                             const KMeansOptions& options = {}) {
  detail::check_clustering_options(options, options.k, points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    require(points.row(i).allFinite(), "point ", i, " has a coordinate that is not finite");
  }
  return detail::cheapest_run(options.restarts, options.seed, [&](Random random) {
    return detail::lloyd<KMeans>(points, detail::spread_centres(points, options.k, random),
                                 options.max_passes);
  });
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template KMeans k_means<>(const Matrix<double>&, const KMeansOptions&);
#endif

}  // namespace dynsurf
