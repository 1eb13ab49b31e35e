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

/// Classes × samples: the scores less the highest. At most 0, and −∞ for a class never seen.
[[nodiscard]] inline Matrix<double> score_deficits(const Matrix<double>& scores) {
  Matrix<double> deficits(scores.cols(), scores.rows());
  for (Index i = 0; i < scores.rows(); ++i) {
    double best = -std::numeric_limits<double>::infinity();
    for (Index k = 0; k < scores.cols() && !std::isnan(best); ++k)
      best = std::max(scores(i, k), best);
    require(std::isfinite(best), "the scores of sample ", i,
            " must hold a finite number, and no NaN or +inf");
    for (Index k = 0; k < scores.cols(); ++k) deficits(k, i) = scores(i, k) - best;
  }
  return deficits;
}

/// The probabilities of the classes of sample `i`.
inline void softmax(const Matrix<double>& deficits, Index i, double scale,
                    std::vector<double>& chances) {
  double sum = 0;
  chances.resize(deficits.rows());
  for (Index k = 0; k < deficits.rows(); ++k) {
    sum += chances[k] = deficits(k, i) == 0 ? 1 : std::exp(scale * deficits(k, i));
  }
  for (double& chance : chances) chance /= sum;
}

/// The scale at which the deficit that `softmax` expects, summed with `weights`, is `observed`. It
/// rises with the scale, so this is Newton's method on the scale's logarithm, within a bracket.
[[nodiscard]] inline double likeliest_scale(const Matrix<double>& deficits,
                                            std::span<const double> weights, double observed,
                                            double unit) {
  double low = -10;
  double high = 10;
  std::vector<double> chances;
  for (double guess = 0;;) {
    const double scale = unit * std::exp(guess);
    double excess = -observed;
    double slope = 0;
    for (Index i = 0; i < deficits.cols(); ++i) {
      softmax(deficits, i, scale, chances);
      double mean = 0;
      double square = 0;
      for (Index k = 0; k < deficits.rows(); ++k) {
        if (chances[k] == 0) continue;
        mean += chances[k] * deficits(k, i);
        square += chances[k] * deficits(k, i) * deficits(k, i);
      }
      excess += weights[i] * mean;
      slope += weights[i] * scale * (square - mean * mean);
    }
    (excess < 0 ? low : high) = guess;
    const double next = guess - excess / slope;
    if (std::abs(next - guess) < 1e-6 || high - low < 1e-6) return scale;
    guess = next > low && next < high ? next : (low + high) / 2;
  }
}

}  // namespace detail

/// Class probabilities, samples × classes, from scores of the same shape.
/// @throws InvalidInput if the scale is not positive, or a row has NaN, +∞ or nothing finite.
[[nodiscard]] inline Matrix<double> probabilities(const Calibration& calibration,
                                                  const Matrix<double>& scores) {
  require(calibration.scale > 0 && std::isfinite(calibration.scale), "the calibration's scale is ",
          calibration.scale, ": it must be positive and finite");
  const Matrix<double> deficits = detail::score_deficits(scores);
  Matrix<double> result(scores.rows(), scores.cols());
  std::vector<double> chances;
  for (Index i = 0; i < scores.rows(); ++i) {
    detail::softmax(deficits, i, calibration.scale, chances);
    for (Index k = 0; k < scores.cols(); ++k) result(i, k) = chances[k];
  }
  return result;
}

/// The scale under which `labels` are likeliest. Fit it to scores of samples that the classifier
/// was not trained on, such as `SvmSearch::scores`.
///
/// As in Platt's method, a label is believed with probability (n + 1) / (n + 2), so that a flawless
/// test does not give certainty: n is the size of its class or, unless `balanced`, of the sample.
/// Samples whose own class scores −∞ are left out.
/// @throws InvalidInput if the sizes differ or a label is out of range.
[[nodiscard]] inline Calibration fit_calibration(const Matrix<double>& scores,
                                                 std::span<const int> labels,
                                                 const CalibrationOptions& options = {}) {
  const int classes = detail::class_count(labels, scores.rows());
  require(classes <= scores.cols(), "there is a label ", classes - 1, ", but scores for ",
          scores.cols(), " classes");
  const Matrix<double> deficits = detail::score_deficits(scores);
  const std::vector<std::vector<Index>> members = detail::class_members(labels);
  std::vector<double> weights(scores.rows());
  double observed = 0;
  double total = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    double sum = 0;
    double rivals = -1;
    for (Index k = 0; k < scores.cols(); ++k) {
      if (std::isinf(deficits(k, i))) continue;
      sum += deficits(k, i);
      ++rivals;
    }
    total += sum;
    const double own = deficits(labels[i], i);
    if (std::isinf(own) || rivals == 0) continue;
    const auto size =
        static_cast<double>(options.balanced ? members[labels[i]].size() : labels.size());
    weights[i] = 1 / size;
    observed += weights[i] * ((size + 1) * own + (sum - own) / rivals) / (size + 2);
  }
  if (observed == 0) return {};
  return {detail::likeliest_scale(deficits, weights, observed,
                                  -static_cast<double>(scores.size()) / total)};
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
