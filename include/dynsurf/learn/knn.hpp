#pragma once
/// @file
/// k-nearest-neighbour classification.

#include <dynsurf/cluster/nearest.hpp>
#include <dynsurf/learn/histogram_distance.hpp>

#include <limits>
#include <numeric>
#include <optional>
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
template <class = void>
[[nodiscard]] Matrix<double> knn_scores(const Neighbours& neighbours, std::span<const int> labels,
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

/// Votes among the nearest of its references.
struct KnnClassifier {
  References references;    ///< All the training samples.
  std::vector<int> labels;  ///< Per reference.
  Index neighbours = 1;     ///< k.
  KnnOptions options{};     ///< How they vote.

  /// @throws InvalidInput if the members do not fit each other.
  void validate() const {
    detail::class_count(labels, references.size());
    require(neighbours >= 1, "the number of neighbours is ", neighbours, ": it must be at least 1");
  }

  /// Samples × classes.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Matrix<double> scores(const RowMatrix<Scalar>& features) const {
    validate();
    return knn_scores(nearest(reference_distances(references, features), neighbours), labels,
                      options);
  }
};

/// k nearest neighbours, as a `Learner`.
struct KnnLearner {
  /// The distance between rows of features. Without one, they are distances, as in `references_of`.
  std::optional<HistogramKernel> kernel = HistogramKernel::gaussian;
  Index neighbours = 1;  ///< k.
  KnnOptions options{};  ///< How they vote.

  /// See `learn`.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Validated<KnnClassifier> fit_validated(const RowMatrix<Scalar>& features,
                                                       std::span<const int> labels,
                                                       std::span<const int> groups,
                                                       const TrainingContext& context) const {
    constexpr Index block = 512;
    std::vector<Index> all(features.rows());
    std::iota(all.begin(), all.end(), Index{0});
    Validated<KnnClassifier> result{
        {references_of(features, kernel, all), {labels.begin(), labels.end()}, neighbours, options},
        Matrix<double>(features.rows(), detail::class_count(labels, features.rows()))};
    const Folds folds = make_folds(labels, groups, default_folds);
    ProgressCounter counter(context.progress, "learning", features.rows());
    for (Index first = 0; first < features.rows(); first += block) {
      const Index count = std::min(block, features.rows() - first);
      Matrix<Scalar> distances =
          reference_distances(result.classifier.references,
                              detail::rows_of(features, std::span(all).subspan(first, count)));
      for (Index j = 0; j < count; ++j) {
        for (const Index i : all) {
          if (folds.fold[i] == folds.fold[first + j])
            distances(i, j) = std::numeric_limits<Scalar>::infinity();
        }
      }
      result.scores.middleRows(first, count) =
          knn_scores(nearest(distances, neighbours), labels, options);
      counter.advance(count);
    }
    return result;
  }
};

}  // namespace dynsurf
