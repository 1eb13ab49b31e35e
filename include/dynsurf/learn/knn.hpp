#pragma once
/// @file
/// k-nearest-neighbour classification.

#include <dynsurf/cluster/nearest.hpp>
#include <dynsurf/learn/scores.hpp>

#include <span>
#include <vector>

namespace dynsurf {

/// Options of `knn_scores`.
struct KnnOptions {
  bool balanced = false;  ///< Divides each vote by the size of its class among the references.
};

/// Each class's share of the votes of each query's neighbours: queries × classes.
///
/// `neighbours` comes from `nearest`, whose `count` is the k; `labels` has the class of every
/// reference. Nearer votes count up to a billionth more, so a tie goes to the nearest.
/// @throws InvalidInput if a label is out of range or a neighbour has none.
[[nodiscard]] inline Matrix<double> knn_scores(const Neighbours& neighbours,
                                               std::span<const int> labels,
                                               const KnnOptions& options = {}) {
  const std::vector<std::vector<Index>> members = detail::class_members(labels);
  Matrix<double> scores = Matrix<double>::Zero(neighbours.indices.cols(), std::ssize(members));
  for (Index query = 0; query < scores.rows(); ++query) {
    double bonus = 1e-9;
    for (const Index reference : neighbours.indices.col(query)) {
      require(reference >= 0 && reference < std::ssize(labels), "reference ", reference,
              " has no label: there are ", labels.size());
      const int label = labels[reference];
      const double size = options.balanced ? static_cast<double>(members[label].size()) : 1;
      scores(query, label) += (1 + bonus) / size;
      bonus /= 2;
    }
    scores.row(query) /= scores.row(query).sum();
  }
  return scores;
}

}  // namespace dynsurf
