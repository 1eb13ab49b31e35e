#pragma once
/// @file
/// What a model makes of one window of a capture.

#include <dynsurf/surface/detail/patch_description.hpp>

#include <utility>
#include <variant>

namespace dynsurf::detail {

struct WindowScores {
  Activity activity;
  PatchFeatures features;  // Not those that are distances to the training patches.
  Matrix<double> scores;
};

template <SystemDistance D, Classifier C>
[[nodiscard]] WindowScores score_window(const Model<D, C>& model, const PatchSignals& signals,
                                        const Window& window, const Blend& pooling) {
  const MethodSettings& method = model.method;
  Activity activity = measure_activity(signals, window.begin, window.end, method.activity);
  const PatchWindow patches{
      signals, window,
      method.adaptive ? activity.excess(model.motion, method.activity) : Vector<double>(), pooling};
  PatchFeatures features =
      std::visit([&](const auto& own) { return describe_patches(own, patches); }, model.describer);
  Matrix<double> scores = class_scores(
      model.classifier,
      method.looseness ? looseness_features(patches, *method.looseness) : features.rows);
  require(scores.cols() == std::ssize(model.classes), "the classifier has ", scores.cols(),
          " classes, not ", model.classes.size());
  if (std::holds_alternative<SystemDistances<D>>(model.describer)) features = {};
  return {std::move(activity), std::move(features), std::move(scores)};
}

/// The scores of a whole capture, from those of its windows.
///
/// Cloth can hang still, but skin cannot flap. So a window counts for a patch by its variance
/// there or, if not `by_variance`, at all only if the patch moves in it.
class ScoreMean {
 public:
  ScoreMean(const MethodSettings& method, Eigen::RowVectorXd still, Index patches, bool by_variance)
      : method_(method),
        still_(std::move(still)),
        sums_(Matrix<double>::Zero(patches, still_.size())),
        weights_(patches),
        by_variance_(by_variance) {}

  /// Takes in a window, and gives its still patches their scores.
  void add(WindowScores& found) {
    ++windows_;
    for (Index p = 0; p < sums_.rows(); ++p) {
      const bool still = found.activity.still[p] && method_.adaptive;
      const double weight =
          by_variance_ ? std::exp(2 * found.activity.amplitudes[p]) : (still ? 0 : 1);
      for (Index k = 0; k < sums_.cols(); ++k) {
        if (still) found.scores(p, k) = still_[k];
        sums_(p, k) += weight * found.scores(p, k);
      }
      weights_[p] += weight;
    }
  }

  /// Patches × classes.
  [[nodiscard]] Matrix<double> mean() const {
    const double least = by_variance_ ? 0 : method_.activity.moving_share * windows_;
    Matrix<double> scores(sums_.rows(), sums_.cols());
    for (Index p = 0; p < scores.rows(); ++p) {
      const bool moves = weights_[p] > 0 && weights_[p] >= least;
      for (Index k = 0; k < scores.cols(); ++k)
        scores(p, k) = moves ? sums_(p, k) / weights_[p] : still_[k];
    }
    return scores;
  }

 private:
  const MethodSettings& method_;
  Eigen::RowVectorXd still_;
  Matrix<double> sums_;
  std::vector<double> weights_;
  bool by_variance_;
  double windows_ = 0;
};

}  // namespace dynsurf::detail
