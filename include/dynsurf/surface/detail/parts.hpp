#pragma once
/// @file
/// Divides patches into smooth parts by their histograms, and tells how repeatable that is.

#include <dynsurf/bag/detail/histograms.hpp>
#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/surface/detail/potts.hpp>

#include <algorithm>
#include <vector>

namespace dynsurf::detail {

/// Patches × parts scores, of which a patch's own part has the highest: less its distance from the
/// medoid, in units of the usual one, and less `price` for each neighbour in another part.
template <Real Scalar>
[[nodiscard]] Matrix<double> part_scores(const IndexLists& neighbours,
                                         const Matrix<Scalar>& histograms,
                                         const Matrix<Scalar>& between_words, double price,
                                         const KMedoidsOptions& options) {
  constexpr double least_margin = 1e-3;
  const Matrix<Scalar> distances = energy_distances(histograms, between_words);
  const Clustering clusters = k_medoids(distances, options);
  const double usual = std::max(clusters.cost / static_cast<double>(distances.rows()), 1e-12);
  Matrix<double> costs(distances.rows(), options.k);
  for (Index k = 0; k < options.k; ++k) {
    for (Index p = 0; p < costs.rows(); ++p)
      costs(p, k) = distances(p, clusters.medoids[k]) / usual;
  }
  const std::vector<int> labels = potts_labels(neighbours, costs, price, clusters.medoids);
  Matrix<double> scores(costs.rows(), costs.cols());
  for (Index p = 0; p < costs.rows(); ++p) {
    for (Index k = 0; k < options.k; ++k) scores(p, k) = -costs(p, k);
    for (const int q : neighbours[p]) scores(p, labels[q]) += price;
    double& own = scores(p, labels[p]);
    for (Index k = 0; k < options.k; ++k) {
      if (k != labels[p]) own = std::max(own, scores(p, k) + least_margin);
    }
  }
  return scores;
}

/// The scale at which `scores` foretell the parts of `others`, once those are paired with theirs,
/// largest overlap first.
[[nodiscard]] inline double repeatability(const Matrix<double>& scores,
                                          const Matrix<double>& others) {
  const int parts = static_cast<int>(scores.cols());
  std::vector<int> labels = best_classes(others);
  Matrix<double> overlaps = confusion(labels, best_classes(scores), parts).counts;
  std::vector<int> paired(parts);
  for (int pair = 0; pair < parts; ++pair) {
    const Index most =
        std::max_element(overlaps.data(), overlaps.data() + overlaps.size()) - overlaps.data();
    paired[most % parts] = static_cast<int>(most / parts);
    for (Index k = 0; k < parts; ++k) overlaps(most % parts, k) = overlaps(k, most / parts) = -1;
  }
  for (int& label : labels) label = paired[label];
  return fit_calibration(scores, labels).scale;
}

}  // namespace dynsurf::detail
