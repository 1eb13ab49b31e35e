#pragma once
/// @file
/// Probabilities from a classifier's scores, and how far they can be trusted.

#include <dynsurf/learn/scores.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf {

/// Temperature scaling: probabilities are softmax(`scale` · scores), so the best class stays best.
struct Calibration {
  double scale = 1;  ///< Positive. The larger, the surer.
};

/// Options of `fit_calibration`.
struct CalibrationOptions {
  bool balanced = true;  ///< Takes the classes to be equally common, whatever their samples.
};

namespace detail {

/// Per row, the scores less the highest: at most 0, and −∞ for a class never seen.
[[nodiscard]] inline Eigen::ArrayXXd score_deficits(const Matrix<double>& scores) {
  Eigen::ArrayXXd deficits = scores;
  for (Index i = 0; i < scores.rows(); ++i) {
    require(scores.cols() > 0 && !scores.row(i).hasNaN() && std::isfinite(scores.row(i).maxCoeff()),
            "the scores of sample ", i, " must hold a finite number, and no NaN or +inf");
    deficits.row(i) -= scores.row(i).maxCoeff();
  }
  return deficits;
}

[[nodiscard]] inline Eigen::ArrayXXd softmax(const Eigen::ArrayXXd& deficits, double scale) {
  Eigen::ArrayXXd odds = (scale * deficits).exp();
  odds *= deficits.isFinite().cast<double>();
  const Eigen::ArrayXd sums = odds.rowwise().sum();
  odds.colwise() /= sums;
  return odds;
}

}  // namespace detail

/// Class probabilities, samples × classes, from scores of the same shape.
/// @throws InvalidInput if the scale is not positive, or a row has NaN, +∞ or nothing finite.
[[nodiscard]] inline Matrix<double> probabilities(const Calibration& calibration,
                                                  const Matrix<double>& scores) {
  require(calibration.scale > 0 && std::isfinite(calibration.scale), "the calibration's scale is ",
          calibration.scale, ": it must be positive and finite");
  return detail::softmax(detail::score_deficits(scores), calibration.scale);
}

/// The scale under which `labels` are likeliest. Fit it to scores of samples that the classifier
/// was not trained on, such as `SvmSearch::scores`.
///
/// As in Platt's method, a label of a class of n samples is believed with probability
/// (n + 1) / (n + 2), so that a flawless test does not give certainty. Samples whose own class
/// scores −∞ are left out.
/// @throws InvalidInput if the sizes differ or a label is out of range.
[[nodiscard]] inline Calibration fit_calibration(const Matrix<double>& scores,
                                                 std::span<const int> labels,
                                                 const CalibrationOptions& options = {}) {
  const int classes = detail::class_count(labels, scores.rows());
  require(classes <= scores.cols(), "there is a label ", classes - 1, ", but scores for ",
          scores.cols(), " classes");
  const Eigen::ArrayXXd deficits = detail::score_deficits(scores);
  const Eigen::ArrayXXd finite = deficits.isFinite().select(deficits, 0.0);
  const std::vector<std::vector<Index>> members = detail::class_members(labels);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(scores.rows());
  double observed = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    const double own = deficits(i, labels[i]);
    const auto rivals = static_cast<double>(deficits.row(i).isFinite().count() - 1);
    if (!std::isfinite(own) || rivals == 0) continue;
    const auto size = static_cast<double>(members[labels[i]].size());
    weights[i] = options.balanced ? 1 / size : 1;
    observed += weights[i] * ((size + 1) * own + (finite.row(i).sum() - own) / rivals) / (size + 2);
  }
  if (observed == 0) return {};

  // The likelihood peaks where the expected score, which rises with the scale, is that observed.
  const double unit = -1 / finite.mean();
  double low = -10;
  double high = 10;
  while (high - low > 1e-5) {
    const double middle = (low + high) / 2;
    const Eigen::ArrayXXd chances = detail::softmax(deficits, unit * std::exp(middle));
    (((chances * finite).rowwise().sum() * weights).sum() < observed ? low : high) = middle;
  }
  return {unit * std::exp(low)};
}

/// The predictions whose confidence falls in one range.
struct ReliabilityBin {
  Index count = 0;        ///< How many there are.
  double confidence = 0;  ///< Their mean confidence; 0 if there are none.
  double accuracy = 0;    ///< The share of them that were right; 0 if there are none.
};

/// How well confidence foretells being right.
struct Reliability {
  std::vector<ReliabilityBin> bins;  ///< Equal ranges of confidence from 0 to 1.
  /// Expected calibration error: the mean over samples of their bin's |accuracy − confidence|.
  double expected_error = 0;
};

/// Compares each prediction's `confidence`, 0 to 1, with whether it was right. Samples whose truth
/// is negative are unlabelled: skipped.
/// @throws InvalidInput if the sizes differ, `bins` is below 1 or a confidence is out of range.
[[nodiscard]] inline Reliability reliability(std::span<const int> truth,
                                             std::span<const int> predicted,
                                             std::span<const double> confidence, int bins = 10) {
  require(bins >= 1, "the number of bins is ", bins, ": it must be at least 1");
  require(predicted.size() == truth.size() && confidence.size() == truth.size(), "there are ",
          predicted.size(), " predictions and ", confidence.size(), " confidences for ",
          truth.size(), " samples");
  Reliability result{std::vector<ReliabilityBin>(bins)};
  double total = 0;
  for (Index i = 0; i < std::ssize(truth); ++i) {
    if (truth[i] < 0) continue;
    require(confidence[i] >= 0 && confidence[i] <= 1, "the confidence of sample ", i, " is ",
            confidence[i], ": it must be between 0 and 1");
    ReliabilityBin& bin = result.bins[std::min(bins - 1, static_cast<int>(confidence[i] * bins))];
    ++bin.count;
    bin.confidence += confidence[i];
    bin.accuracy += predicted[i] == truth[i] ? 1 : 0;
    ++total;
  }
  for (ReliabilityBin& bin : result.bins) {
    if (bin.count == 0) continue;
    result.expected_error += std::abs(bin.accuracy - bin.confidence) / total;
    bin.confidence /= static_cast<double>(bin.count);
    bin.accuracy /= static_cast<double>(bin.count);
  }
  return result;
}

}  // namespace dynsurf
