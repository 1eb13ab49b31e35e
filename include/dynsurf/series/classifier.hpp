#pragma once
/// @file
/// Learns to classify signals of any kind. It needs only Eigen and xsimd.

#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/learn/ridge.hpp>
#include <dynsurf/series/window_bags.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// The parts of a classifier of signals, and how it is trained.
template <class T = WindowBags<>, class D = ArDistance, Learner L = RidgeLearner>
struct SeriesOptions {
  T description{};         ///< A `Description`: from a signal to features.
  D distance{};            ///< Between the description's systems.
  L learner{};             ///< From features to classes.
  std::uint64_t seed = 0;  ///< Draws whatever is random.
  /// Per signal, a number that is equal for those that would give each other away, such as one
  /// person's. Confidence is then calibrated on unseen groups. It may be empty.
  std::span<const int> groups{};
  Progress progress{};  ///< Hears of long work, and may cancel it.
};

/// What `train` learns from signals. io/series_file.hpp saves and loads it.
template <Describer T = WindowCodebooks<ArDistance, ShareAndMatch>, Classifier C = LinearClassifier>
struct SeriesModel {
  Index outputs = 0;        ///< Of its signals.
  Index classes = 0;        ///< The highest label plus one.
  T describer;              ///< From a signal to features: `describe(model.describer, signals)`.
  C classifier;             ///< From features to scores.
  Calibration calibration;  ///< From scores to probabilities.
  /// The share of held-out training signals that were right. Those of a class of one cannot be held
  /// out, so there is no figure if all classes are such.
  std::optional<double> validation_accuracy;
};

/// The class of each signal, and how sure it is.
struct SeriesClassification : Labelling {
  RowMatrix<float> probabilities;  ///< Signals × classes.
};

namespace detail {

/// The calibration and the accuracy of those `scores` whose samples could be held out.
template <Real Scalar>
[[nodiscard]] std::pair<Calibration, std::optional<double>> judge_held_out(
    const Matrix<Scalar>& scores, std::span<const int> labels) {
  const std::vector<std::vector<Index>> members = class_members(labels);
  std::vector<Index> held;
  std::vector<int> truth;
  for (Index i = 0; i < scores.rows(); ++i) {
    if (std::isnan(scores(i, 0)) || members[labels[i]].size() < 2) continue;
    held.push_back(i);
    truth.push_back(labels[i]);
  }
  if (held.empty()) return {};
  const Matrix<Scalar> some = scores(held, Eigen::indexing::all);
  return {fit_calibration(some, truth, {.balanced = false}),
          confusion(truth, best_classes(some), static_cast<int>(scores.cols())).accuracy()};
}

}  // namespace detail

/// Learns to tell `signals` apart by their `labels`, which are classes from 0.
///
/// Each signal is frames × outputs, in any units, with NaN for gaps; their lengths may differ. The
/// result does not depend on the number of threads.
/// @throws InvalidInput if the sizes differ, there are fewer than two classes, a signal is not
/// valid, or an option is out of range. Cancelled if `options.progress` says so.
template <class T = WindowBags<>, class D = ArDistance, Learner L = RidgeLearner>
  requires Description<T, D>
[[nodiscard]] SeriesModel<DescriberOf<T, D>, ClassifierOf<L>> train(
    const SignalSet& signals, std::span<const int> labels,
    const SeriesOptions<T, D, L>& options = {}) {
  detail::require_two_classes(labels, signals.size());
  const TrainingContext context{options.seed, options.progress};
  DescriberOf<T, D> describer = options.description.fit(signals, options.distance, context);
  auto [classifier, scores] = learn(options.learner, describe(describer, signals, options.progress),
                                    labels, options.groups, context);
  const auto [calibration, accuracy] = detail::judge_held_out(scores, labels);
  return {signals.outputs(),    detail::class_count(labels, signals.size()),
          std::move(describer), std::move(classifier),
          calibration,          accuracy};
}

/// Classifies `signals`. Memory beyond the result does not grow with their number.
/// @throws InvalidInput if a signal is not valid, or has other outputs than those in training.
template <Describer T, Classifier C>
[[nodiscard]] SeriesClassification classify(const SeriesModel<T, C>& model,
                                            const SignalSet& signals,
                                            const Progress& progress = {}) {
  require(signals.size() == 0 || signals.outputs() == model.outputs, "signal 0 has ",
          signals.outputs(), " outputs, but those in training had ", model.outputs);
  RowMatrix<float> all(signals.size(), model.classes);
  detail::describe_in_batches(
      model.describer, signals, progress, [&](Index first, const Features& some) {
        const Matrix<double> chances =
            probabilities(model.calibration, class_scores(model.classifier, some));
        require(chances.cols() == all.cols(), "the classifier scores ", chances.cols(),
                " classes, not ", all.cols());
        all.middleRows(first, chances.rows()) = chances.cast<float>();
      });
  return {likeliest(all), std::move(all)};
}

}  // namespace dynsurf
