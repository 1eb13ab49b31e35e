#pragma once
/// @file
/// Learns a model from labelled captures. A program that calls this links libsvm.

#include <dynsurf/learn/svm_training.hpp>
#include <dynsurf/surface/detail/training_set.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `train`.
struct TrainOptions {
  std::uint64_t seed = 0;    ///< Draws the codebook and the samples.
  Index max_windows = 24;    ///< Past this, evenly spaced ones are used; one per capture at least.
  Index max_samples = 2400;  ///< Past this, each class is sampled down to an equal share.
  SvmOptions svm{.gammas = {0.125, 0.25, 0.5, 1}, .costs = {0.25, 1, 4}};  ///< The grid to search.
  Progress progress{};  ///< Hears of the windows fitted and the variants tried.
};

namespace detail {

/// The descriptors of the set's samples.
template <SystemDistance D>
[[nodiscard]] Descriptors describe_samples(const Model<D>& model, const TrainingSet& set,
                                           const std::vector<FittedWindow>& windows) {
  const Index count = std::ssize(set.samples);
  Descriptors all;
  Descriptors own;
  for (Index i = 0; i < count; ++i) {
    const auto [part, patch] = set.samples[i];
    if (i == 0 || part != set.samples[i - 1].part) {
      const Index c = set.parts[part].capture;
      own = describe(model, windows[part],
                     pooling_of(model.method, model.variant(), set.captures[c].signals.layout,
                                set.regions[c]));
    }
    if (i == 0) {
      all.rows.resize(count, own.rows.cols());
      all.novelty.resize(own.novelty.size() > 0 ? count : 0);
    }
    if (own.rows.size() > 0) all.rows.row(i) = own.rows.row(patch);
    if (own.novelty.size() > 0) all.novelty[i] = own.novelty[patch];
    if (!own.systems.empty()) all.systems.push_back(own.systems[patch]);
  }
  return all;
}

/// Makes the samples at `positions` the model's references.
template <SystemDistance D>
void keep_references(Model<D>& model, const Descriptors& samples,
                     const std::vector<Index>& positions) {
  if (model.method.descriptor != Descriptor::system) {
    model.references = samples.rows(positions, Eigen::indexing::all);
    return;
  }
  model.codebook.words.clear();
  for (const Index i : positions) model.codebook.words.push_back(samples.systems[i]);
}

/// Trains the SVM or k-NN, and returns each sample's scores from when it was held out.
template <SystemDistance D>
[[nodiscard]] Matrix<double> learn_classes(Model<D>& model, const TrainingSet& set,
                                           const Descriptors& samples, SvmOptions options) {
  Matrix<float> distances =
      model.method.descriptor == Descriptor::system
          ? Matrix<float>(
                pairwise(samples.systems, model.variant().distance).template cast<float>())
          : histogram_distances(samples.rows, model.method.kernel);
  if (model.method.neighbours == 0) {
    // C prices each sample's error, so a handful of regions needs more of it than many patches.
    for (double& cost : options.costs)
      cost *= std::max(1.0, 200 / static_cast<double>(distances.rows()));
    auto [trained, search] = train_svm(distances, set.labels, set.groups, options);
    model.machine = std::move(trained.machine);
    keep_references(model, samples, trained.support);
    return std::move(search.scores);
  }
  std::vector<Index> all(set.samples.size());
  std::iota(all.begin(), all.end(), Index{0});
  keep_references(model, samples, all);
  model.reference_classes = set.labels;
  const Folds folds = make_folds(set.labels, set.groups, options.folds);
  for (const Index j : all) {
    for (const Index i : all) {
      if (folds.fold[i] == folds.fold[j]) distances(i, j) = std::numeric_limits<float>::max();
    }
  }
  return class_scores(model, distances);
}

/// Notes what is typical of the samples: of each class, of the stillest, and of their novelty.
template <SystemDistance D>
void summarise_samples(Model<D>& model, const TrainingSet& set, const Descriptors& samples) {
  const Index count = std::ssize(set.samples);
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), Index{0});
  std::vector<Vector<double>> amplitudes;
  amplitudes.reserve(set.parts.size());
  for (const auto& [capture, window, activity] : set.parts) {
    amplitudes.emplace_back(activity.amplitudes - activity.excess(model.liveliness));
  }
  std::ranges::stable_sort(
      order, {}, [&](Index i) { return amplitudes[set.samples[i].part][set.samples[i].patch]; });
  order.resize(chunk_count(count, 20));
  Descriptors stillest{samples.rows(order, Eigen::indexing::all), {}, {}};
  for (const Index i : order) {
    if (!samples.systems.empty()) stillest.systems.push_back(samples.systems[i]);
  }
  model.still_scores = class_scores(model, reference_distances(model, stillest)).colwise().mean();

  if (model.method.descriptor != Descriptor::bag) return;
  model.class_histograms.setZero(std::ssize(model.classes), samples.rows.cols());
  for (Index i = 0; i < count; ++i)
    model.class_histograms.row(set.labels[i]) += samples.rows.row(i);
  for (auto row : model.class_histograms.rowwise()) row /= row.sum();
  model.usual_novelty = std::max(
      1e-9, weighted_quantile(samples.novelty.cast<double>(), Vector<double>::Ones(count), 0.95));
}

/// Completes `model`, which has all but what depends on the variant.
template <SystemDistance D>
[[nodiscard]] Model<D> learn_variant(Model<D> model, const Variant<D>& variant,
                                     const TrainingSet& set,
                                     const std::vector<FittedWindow>& windows,
                                     const SvmOptions& options) {
  model.method.variants = std::vector{variant};
  if (model.method.descriptor == Descriptor::bag) {
    model.codebook = learn_codebook(windows, variant.distance, model.method.codebook);
  }
  const Descriptors samples = describe_samples(model, set, windows);
  const Matrix<double> held_out = learn_classes(model, set, samples, options);
  // Scores that validate at chance still rank the classes.
  model.calibration = {std::max(fit_calibration(held_out, set.labels).scale, 0.02)};
  model.validation_accuracy =
      confusion(set.labels, best_classes(held_out), static_cast<int>(held_out.cols()))
          .balanced_accuracy();
  summarise_samples(model, set, samples);
  return model;
}

}  // namespace detail

/// Learns to tell `classes` apart from captures labelled with their numbers.
///
/// The codebook comes from all patches, labelled or not. γ, C and the variant are chosen by
/// cross-validation, which holds out whole captures if every class is in two or more, and areas of
/// the surface otherwise. The model has the frame rate of the first capture.
/// @throws InvalidInput if there are fewer than two classes, one of them holds no patch, the
///   captures are too short or measure different features, or an option is out of range.
template <SystemDistance D = GainDistance>
[[nodiscard]] Model<D> train(std::span<const LabelledSignals> captures,
                             std::vector<std::string> classes,
                             const Method<D>& method = default_method(),
                             const TrainOptions& options = {}) {
  require(!captures.empty(), "there is no capture to learn from");
  require(classes.size() >= 2, "one class only: training needs two or more");
  method.validate();
  require(options.svm.folds >= 2, "training needs at least 2 folds, not ", options.svm.folds);
  const PatchSignals& first = captures[0].signals;
  Model<D> blank;
  blank.classes = std::move(classes);
  blank.method = method;
  blank.method.codebook.seed = options.seed;
  blank.feature = first.feature;
  blank.outputs = first.outputs();
  blank.patches = first.patches_asked;
  blank.fps = first.fps > 0 ? first.fps : 25;
  for (const LabelledSignals& capture : captures) {
    detail::require_same_feature(blank.feature, blank.outputs, capture.signals);
  }

  detail::TrainingSet set;
  set.captures = captures;
  detail::choose_windows(set, method.window, blank.fps, options.max_windows);
  detail::choose_samples(set, blank.classes, method.per_region, options.max_samples, options.seed);
  // A capture's own level would cancel its class, if it has only one.
  blank.method.adaptive &= set.mixed;
  for (const auto& part : set.parts) {
    blank.liveliness.level += part.activity.whole.level / static_cast<double>(set.parts.size());
    blank.liveliness.gesture += part.activity.whole.gesture / static_cast<double>(set.parts.size());
  }

  ProgressCounter counter(options.progress, "training",
                          std::ssize(set.parts) + std::ssize(method.variants));
  std::vector<detail::FittedWindow> windows(set.parts.size());
  parallel_tasks(std::ssize(windows), [&](Index i) {
    const detail::TrainingSet::Part& part = set.parts[i];
    const PatchSignals& signals = captures[part.capture].signals;
    windows[i] = detail::fit_window(
        blank.method, signals, part.window, part.activity.excess(blank.liveliness),
        detail::pooling_of(method, method.variants[0], signals.layout, set.regions[part.capture]));
    counter.advance();
  });

  const auto learn = [&](const Variant<D>& variant) {
    Model<D> model = detail::learn_variant(blank, variant, set, windows, options.svm);
    counter.advance();
    return model;
  };
  // Validation on a few captures is noisy, so the first variant yields only to a clear gain, the
  // clearer if there are borders for wide pooling to blur.
  std::optional<Model<D>> best = learn(method.variants[0]);
  const double error = 1 - best->validation_accuracy;
  double bar = best->validation_accuracy + std::max(0.03, set.mixed ? error / 3 : 0);
  for (std::size_t i = 1; i < method.variants.size() && bar < 1; ++i) {
    Model<D> other = learn(method.variants[i]);
    if (other.validation_accuracy <= bar) continue;
    bar = other.validation_accuracy;
    best.emplace(std::move(other));
  }
  return std::move(*best);
}

}  // namespace dynsurf
