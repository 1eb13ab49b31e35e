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
#include <functional>
#include <numeric>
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

inline void require_two_classes(std::span<const int> labels, Index samples) {
  class_count(labels, samples);
  require(std::ranges::adjacent_find(labels, std::not_equal_to()) != labels.end(),
          "training needs samples of at least 2 classes, but there ",
          labels.empty() ? "are none" : "is 1");
}

}  // namespace detail

/// Per row of `scores`, the class that scores highest; the first of them in a tie.
/// @throws InvalidInput if there are samples but no classes.
[[nodiscard]] inline std::vector<int> best_classes(const Matrix<double>& scores) {
  require(scores.cols() > 0 || scores.rows() == 0, "the scores have no classes");
  std::vector<int> classes(scores.rows());
  for (int k = 1; k < scores.cols(); ++k) {
    for (Index i = 0; i < scores.rows(); ++i) {
      if (scores(i, k) > scores(i, classes[i])) classes[i] = k;
    }
  }
  return classes;
}

/// A class for each of some things, and how sure it is.
struct Labelling {
  std::vector<int> classes;        ///< -1 for a thing that has none, such as a vertex in no face.
  std::vector<double> confidence;  ///< The probability of that class; 0 for such a thing.
};

/// The likeliest class of each row of `probabilities`. A row of zeros has none.
[[nodiscard]] inline Labelling likeliest(const RowMatrix<float>& probabilities) {
  Labelling result;
  for (Index i = 0; i < probabilities.rows(); ++i) {
    const float* const row = &probabilities(i, 0);
    const float* const best = std::max_element(row, row + probabilities.cols());
    result.classes.push_back(*best > 0 ? static_cast<int>(best - row) : -1);
    result.confidence.push_back(std::min(1.0F, *best));
  }
  return result;
}

/// How often each class was taken for each other. Add `counts` to pool several tests.
struct Confusion {
  Matrix<double> counts;  ///< True class × predicted class.

  /// Per class, the share of its samples that were found; NaN if it has none.
  [[nodiscard]] Vector<double> recalls() const {
    Vector<double> shares(counts.rows());
    for (Index k = 0; k < counts.rows(); ++k) {
      double total = 0;
      for (Index found = 0; found < counts.cols(); ++found) total += counts(k, found);
      shares[k] = counts(k, k) / total;
    }
    return shares;
  }

  /// The share of all samples that were right; NaN if there are none.
  [[nodiscard]] double accuracy() const {
    double right = 0;
    for (Index k = 0; k < counts.rows(); ++k) right += counts(k, k);
    return right / std::reduce(counts.data(), counts.data() + counts.size());
  }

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
