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
  Matrix<double> scores = class_scores(model.classifier, features.rows);
  require(scores.cols() == std::ssize(model.classes), "the classifier has ", scores.cols(),
          " classes, not ", model.classes.size());
  if (std::holds_alternative<SystemDistances<D>>(model.describer)) features = {};
  return {std::move(activity), std::move(features), std::move(scores)};
}

inline void require_same_feature(const FeatureTag& expected, Index outputs,
                                 const PatchSignals& signals) {
  require(signals.feature.name == expected.name, "the signals measure the feature '",
          signals.feature.name, "', not '", expected.name, "'");
  require(signals.feature == expected, "the feature '", expected.name, "' has other parameters");
  require(signals.outputs() == outputs, "the signals have ", signals.outputs(), " outputs, not ",
          outputs);
}

}  // namespace dynsurf::detail
