#pragma once
/// @file
/// Learns a model from labelled captures. A program that trains an SVM links libsvm.

#include <dynsurf/surface/classify.hpp>
#include <dynsurf/surface/detail/variant_training.hpp>
#include <dynsurf/surface/method.hpp>

#include <algorithm>
#include <cstdint>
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
  Progress progress{};       ///< Hears of the variants tried.
};

/// Learns to tell `classes` apart from captures labelled with their numbers.
///
/// The codebook comes from all patches, labelled or not. The learner's settings and the variant are
/// chosen by cross-validation, which holds out whole captures if every class is in two or more, and
/// areas of the surface otherwise. If looseness wins, yet misses much of one capture's class, the
/// learner also reads the patches' shape, and is validated on areas. The model has the frame rate
/// of the first capture.
/// @throws InvalidInput if there are fewer than two classes, one of them holds no patch, the
///   captures are too short, never deform or measure different features, or an option is out of
///   range.
template <SystemDistance D = GainDistance, Learner L = PatchLearner>
[[nodiscard]] Model<D, ClassifierOf<L>> train(std::span<const LabelledSignals> captures,
                                              const std::vector<std::string>& classes,
                                              const Method<D, L>& method = default_method(),
                                              const TrainOptions& options = {}) {
  constexpr double least_scale = 0.02;  // Scores that validate at chance still rank the classes.
  // Validation on a few captures is noisy, so the first variant, and the one after looseness, yield
  // only to a clear gain: this much accuracy and, if there are borders for wide pooling to blur,
  // this share of its error.
  constexpr double least_gain = 0.03;
  constexpr double least_share = 1.0 / 3;
  constexpr double tolerated_error = 0.15;  // Of one capture's class. Borders cost less than this.
  require(!captures.empty(), "there is no capture to learn from");
  require(classes.size() >= 2, "one class only: training needs two or more");
  method.validate();
  const PatchSignals& first = captures[0].signals;
  const double fps = first.fps > 0 ? first.fps : default_fps;
  for (const LabelledSignals& capture : captures) {
    detail::require_same_feature(first.feature, first.outputs(), capture.signals);
  }

  detail::TrainingSet set;
  set.captures = captures;
  detail::choose_windows(set, method.settings(method.variants[0]), fps, options.max_windows);
  detail::choose_samples(set, classes, method.per_region, options.max_samples, options.seed);
  detail::require_deformation(set);
  const MotionLevel motion = set.mean_motion();
  const std::vector<Index> stillest = detail::stillest_samples(set, motion, method.activity);
  const std::vector<int> unvalidated =
      make_folds(set.labels, set.groups, default_folds).ungrouped_classes;

  detail::SampleDescriber describe_samples(set, motion, options.seed);
  ProgressCounter counter(options.progress, "training", std::ssize(method.variants));
  using Trained = Model<D, ClassifierOf<L>>;
  const auto assemble = [&](const MethodSettings& settings, PatchDescriber<D> describer,
                            const Features& samples, Validated<ClassifierOf<L>> learnt) {
    const Matrix<double> still =
        class_scores(learnt.classifier, detail::rows_of(samples, stillest));
    return Trained{classes,
                   settings,
                   first.feature,
                   first.outputs(),
                   first.patches_asked,
                   fps,
                   motion,
                   std::move(describer),
                   std::move(learnt.classifier),
                   {std::max(fit_calibration(learnt.scores, set.labels).scale, least_scale)},
                   still.colwise().mean(),
                   detail::held_out_accuracy(learnt.scores, set.labels, unvalidated),
                   unvalidated,
                   first.as_given};
  };

  std::optional<Trained> best;
  double bar = -1;
  double worst_error = 0;
  for (const Variant<D>& variant : method.variants) {
    if (bar >= 1) break;
    MethodSettings settings = method.settings(variant);
    if (variant.looseness &&
        !(classes.size() == 2 && first.feature.name == CurvatureFeature::name && method.adaptive &&
          !method.per_region)) {
      counter.advance();
      continue;
    }
    // A capture's own level would cancel its class, if it has only one.
    if (!variant.looseness) settings.adaptive &= set.mixed();
    auto [describer, samples] = std::visit(
        [&](const auto& description) {
          return describe_samples(description, variant.distance, settings);
        },
        variant.description);
    if (variant.looseness) samples.rows = describe_samples.looseness(settings, *variant.looseness);
    auto learnt = learn(method.learner, samples.rows, set.labels, set.groups, {options.seed});
    counter.advance();
    const double accuracy = detail::held_out_accuracy(learnt.scores, set.labels).value_or(0);
    if (accuracy <= bar) continue;
    const bool preferred = !best || best->method.looseness;
    bar = accuracy +
          (preferred ? std::max(least_gain, set.mixed() ? least_share * (1 - accuracy) : 0) : 0);
    worst_error = detail::worst_error(set, learnt.scores);
    best.emplace(assemble(settings, std::move(describer), samples.rows, std::move(learnt)));
  }
  require(best.has_value(), "the method has only variants of looseness, which does not apply");
  Trained chosen = std::move(best).value();
  std::optional<LoosenessOptions>& looseness = chosen.method.looseness;
  if (!looseness || !looseness->shape_means.empty() || worst_error <= tolerated_error)
    return chosen;

  // The labels contradict looseness. What only one capture shows cannot be validated on others.
  describe_samples.add_shape(chosen.method, *looseness);
  const Features samples = describe_samples.looseness(chosen.method, *looseness);
  return assemble(
      chosen.method, std::move(chosen.describer), samples,
      learn(method.learner, samples, set.labels, detail::area_groups(set), {options.seed}));
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Model<> train(std::span<const LabelledSignals>, const std::vector<std::string>&,
                              const Method<>&, const TrainOptions&);
#endif

}  // namespace dynsurf
