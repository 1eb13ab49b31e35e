#pragma once
/// @file
/// Applies a trained model to a capture. Nothing here needs libsvm.

#include <dynsurf/learn/knn.hpp>
#include <dynsurf/surface/detail/describe.hpp>

#include <cmath>
#include <span>
#include <vector>

namespace dynsurf {

/// What a model makes of a capture.
struct Classification {
  Labelling vertices;              ///< Interpolated between the patches.
  Labelling patches;               ///< Those of `PatchSignals::layout`.
  RowMatrix<float> probabilities;  ///< Patches × classes, taking the classes as equally common.
  /// Patches × bins: the descriptors, averaged over time. Empty under `Descriptor::system`.
  RowMatrix<float> descriptors;
  /// Per patch, its distance from the codebook as a multiple of `Model::usual_novelty`. Empty
  /// unless the model is a bag of systems.
  Vector<float> novelty;
  /// The share of the capture's codewords that no mixture of the classes' histograms accounts for.
  /// 0 unless the model is a bag of systems.
  double mismatch = 0;
  double still_share = 0;  ///< The share of the area and the time that shows only noise.
  double motion = 1;       ///< How many times as much the capture deforms as those in training.

  /// Whether the capture is unlike anything in training, so that its labels deserve little trust.
  [[nodiscard]] bool unfamiliar() const { return mismatch > 0.35 || motion < 0.1 || motion > 10; }
};

/// One descriptor for a whole surface, or for the `vertices` of a region of it: the mean of its
/// patches' by area. Compare those of one model with `histogram_distances`, and cluster them.
/// @throws InvalidInput if the model has no histograms, or the vertices are not on the surface.
[[nodiscard]] inline Vector<float> surface_descriptor(const Classification& classification,
                                                      const PatchLayout& layout,
                                                      std::span<const int> vertices = {}) {
  require(classification.descriptors.rows() == layout.size(), "there are descriptors for ",
          classification.descriptors.rows(), " of the ", layout.size(), " patches");
  const Patches& patches = layout.patches;
  Vector<double> weights = patches.areas * (vertices.empty() ? 1 : 0);
  for (const int v : vertices) {
    require(v >= 0 && v < layout.vertex_count(), "there is no vertex ", v, " among ",
            layout.vertex_count());
    const int p = patches.patch_of[v];
    if (p >= 0) weights[p] += patches.areas[p] / static_cast<double>(patches.members[p].size());
  }
  require(weights.sum() > 0, "the region has no area");
  return classification.descriptors.transpose().lazyProduct(
      (weights / weights.sum()).cast<float>().eval());
}

/// Options of `classify`.
struct ClassifyOptions {
  std::span<const int> regions{};  ///< Per vertex, or -1. Only a `per_region` model needs them.
  Progress progress{};             ///< Hears of the frames read and the windows classified.
};

namespace detail {

/// Class scores, queries × classes, from the distances between references and queries.
template <SystemDistance D>
[[nodiscard]] Matrix<double> class_scores(const Model<D>& model, const Matrix<float>& distances) {
  if (model.method.neighbours == 0) return svm_scores(model.machine, distances);
  return knn_scores(nearest(distances, std::min(model.method.neighbours, distances.rows())),
                    model.reference_classes, {.balanced = true});
}

/// What a model makes of one window.
struct Verdict {
  Activity activity;
  Descriptors described;
  Matrix<double> scores;
};

template <SystemDistance D>
[[nodiscard]] Verdict judge(const Model<D>& model, const PatchSignals& signals,
                            const Window& window, const Blend& pooling) {
  Activity activity = measure_activity(signals, window);
  Descriptors described = describe(
      model, fit_window(model.method, signals, window, activity.excess(model.liveliness), pooling),
      pooling);
  Matrix<double> scores = class_scores(model, reference_distances(model, described));
  return {std::move(activity), std::move(described), std::move(scores)};
}

/// The total variation between `histogram` and the mixture of rows that EM fits to it.
[[nodiscard]] inline double mismatch(const RowMatrix<float>& rows, const Vector<float>& histogram) {
  Vector<float> shares = Vector<float>::Ones(rows.rows());
  Vector<float> mixture;
  for (int round = 0; round < 30; ++round) {
    mixture = rows.transpose().lazyProduct(shares);
    const Vector<float> ratios = histogram.array() / (mixture.array() + 1e-12F);
    shares.array() *= rows.lazyProduct(ratios).array();
  }
  return 1 - mixture.cwiseMin(histogram).sum();
}

inline void require_same_feature(const FeatureTag& expected, Index outputs,
                                 const PatchSignals& signals) {
  require(signals.feature.name == expected.name, "the signals measure the feature '",
          signals.feature.name, "', not '", expected.name, "'");
  require(signals.feature == expected, "the feature '", expected.name, "' has other parameters");
  require(signals.outputs() == outputs, "the signals have ", signals.outputs(), " outputs, not ",
          outputs);
}

}  // namespace detail

/// Classifies each patch and vertex. Long signals are judged window by window, and the scores
/// averaged.
/// @throws InvalidInput if the signals are too short or measure another feature than the model's.
template <SystemDistance D>
[[nodiscard]] Classification classify(const Model<D>& model, const PatchSignals& signals,
                                      const ClassifyOptions& options = {}) {
  detail::require_same_feature(model.feature, model.outputs, signals);
  const PatchLayout& layout = signals.layout;
  const Vector<double> areas = layout.patches.areas / layout.patches.areas.sum();
  const Blend pooling = detail::pooling_of(
      model.method, model.variant(), layout,
      options.regions.empty() ? std::vector<int>() : patch_majorities(layout, options.regions));
  const std::vector<Window> windows = cut_windows(signals, model.method.window, model.fps);
  ProgressCounter counter(options.progress, "classifying windows", std::ssize(windows));

  Classification result;
  // A window in which a patch is still says little: cloth can hang still, but skin cannot flap.
  Matrix<double> scores = Matrix<double>::Zero(layout.size(), std::ssize(model.classes));
  Vector<double> votes = Vector<double>::Zero(layout.size());
  const auto share = 1 / static_cast<float>(windows.size());
  const auto add = [&](auto& mean, const auto& term) {
    if (mean.size() == 0) mean.setZero(term.rows(), term.cols());
    mean += share * term;
  };
  const auto count = [&](const detail::Verdict& verdict) {
    for (Index p = 0; p < layout.size(); ++p) {
      if (verdict.activity.still[p]) result.still_share += share * areas[p];
      if (verdict.activity.still[p] && model.method.adaptive) continue;
      scores.row(p) += verdict.scores.row(p);
      ++votes[p];
    }
    add(result.descriptors, verdict.described.rows);
    add(result.novelty, verdict.described.novelty);
    result.motion *= std::exp(share * (verdict.activity.whole.level - model.liveliness.level));
  };
  const Index wave = Index{4} * thread_count();
  for (Index first = 0; first < std::ssize(windows); first += wave) {
    std::vector<detail::Verdict> verdicts(std::min(wave, std::ssize(windows) - first));
    parallel_tasks(std::ssize(verdicts), [&](Index i) {
      verdicts[i] = detail::judge(model, signals, windows[first + i], pooling);
      counter.advance();
    });
    std::ranges::for_each(verdicts, count);
  }
  for (Index p = 0; p < layout.size(); ++p) {
    // A patch that is still in most windows is still: a few may pass for motion by chance.
    const bool moves = 4 * votes[p] >= static_cast<double>(windows.size());
    scores.row(p) = moves ? (scores.row(p) / votes[p]).eval() : model.still_scores;
  }

  result.probabilities = probabilities(model.calibration, scores).template cast<float>();
  result.patches = likeliest(result.probabilities);
  result.vertices = likeliest(layout.to_vertices * result.probabilities);
  if (model.method.descriptor == Descriptor::bag) {
    result.novelty /= static_cast<float>(model.usual_novelty);
    result.mismatch = detail::mismatch(model.class_histograms, surface_descriptor(result, layout));
  }
  return result;
}

/// The same from a sequence at the model's frame rate, for a model of a built-in feature.
template <SystemDistance D, TrackedSequence S>
[[nodiscard]] Classification classify(const Model<D>& model, const S& sequence,
                                      const ClassifyOptions& options = {}) {
  const SignalOptions measuring{.patches = model.patches, .progress = options.progress};
  return classify(model, patch_signals(sequence, model.feature, measuring), options);
}

}  // namespace dynsurf
