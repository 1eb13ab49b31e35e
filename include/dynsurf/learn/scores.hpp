#pragma once
/// @file
/// Class labels, and how predictions are scored against them.
///
/// Classes are numbered from 0. A classifier gives a matrix of scores, samples × classes, in which
/// higher is likelier and −∞ marks a class that it has never seen.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace dynsurf {

/// The most classes that a classifier takes. Its tables grow with their square.
inline constexpr int max_classes = 1024;

namespace detail {

/// The highest label plus one, after checking that there is a class for each of `samples`.
inline int class_count(std::span<const int> labels, Index samples) {
  require(std::ssize(labels) == samples, "there are ", labels.size(), " labels for ", samples,
          " samples");
  int classes = 0;
  for (Index i = 0; i < samples; ++i) {
    require(labels[i] >= 0 && labels[i] < max_classes, "the label of sample ", i, " is ", labels[i],
            ": it must be between 0 and ", max_classes - 1);
    classes = std::max(classes, labels[i] + 1);
  }
  return classes;
}

/// Per class, the positions of its samples.
[[nodiscard]] inline std::vector<std::vector<Index>> class_members(std::span<const int> labels) {
  std::vector<std::vector<Index>> members(class_count(labels, std::ssize(labels)));
  for (Index i = 0; i < std::ssize(labels); ++i) members[labels[i]].push_back(i);
  return members;
}

}  // namespace detail

/// Per row of `scores`, the class that scores highest; the first of them in a tie.
/// @throws InvalidInput if there are samples but no classes.
[[nodiscard]] inline std::vector<int> best_classes(const Matrix<double>& scores) {
  require(scores.cols() > 0 || scores.rows() == 0, "the scores have no classes");
  std::vector<int> classes(scores.rows());
  for (Index i = 0; i < scores.rows(); ++i) scores.row(i).maxCoeff(&classes[i]);
  return classes;
}

/// How often each class was taken for each other. Add `counts` to pool several tests.
struct Confusion {
  Matrix<double> counts;  ///< True class × predicted class.

  /// Per class, the share of its samples that were found; NaN if it has none.
  [[nodiscard]] Vector<double> recalls() const {
    return counts.diagonal().cwiseQuotient(counts.rowwise().sum());
  }

  /// The share of all samples that were right; NaN if there are none.
  [[nodiscard]] double accuracy() const { return counts.trace() / counts.sum(); }

  /// The mean recall of the classes that have samples; NaN if there are none.
  [[nodiscard]] double balanced_accuracy() const {
    double sum = 0;
    double present = 0;
    for (const double recall : recalls()) {
      if (std::isnan(recall)) continue;
      sum += recall;
      ++present;
    }
    return sum / present;
  }
};

/// Counts predictions against the truth. Samples whose truth is negative are unlabelled: skipped.
///
/// Each sample counts as its entry of `weights`, an area for instance, or as 1 if that is empty.
/// @throws InvalidInput if the sizes differ, a class is out of range or a weight is negative.
[[nodiscard]] inline Confusion confusion(std::span<const int> truth, std::span<const int> predicted,
                                         int classes, std::span<const double> weights = {}) {
  require(classes >= 1 && classes <= max_classes, "the number of classes is ", classes,
          ": it must be between 1 and ", max_classes);
  require(predicted.size() == truth.size(), "there are ", predicted.size(), " predictions for ",
          truth.size(), " samples");
  require(weights.empty() || weights.size() == truth.size(), "there are ", weights.size(),
          " weights for ", truth.size(), " samples");
  Confusion result{Matrix<double>::Zero(classes, classes)};
  for (Index i = 0; i < std::ssize(truth); ++i) {
    if (truth[i] < 0) continue;
    require(truth[i] < classes && predicted[i] >= 0 && predicted[i] < classes, "sample ", i,
            " is of class ", truth[i], " and was taken for ", predicted[i],
            ": both must be between 0 and ", classes - 1);
    const double weight = weights.empty() ? 1 : weights[i];
    require(weight >= 0 && std::isfinite(weight), "the weight of sample ", i, " is ", weight,
            ": it must be finite and not negative");
    result.counts(truth[i], predicted[i]) += weight;
  }
  return result;
}

}  // namespace dynsurf
