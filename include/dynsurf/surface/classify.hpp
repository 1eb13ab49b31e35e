#pragma once
/// @file
/// Applies a trained model to a capture. Nothing here needs libsvm.

#include <dynsurf/bag/detail/histograms.hpp>
#include <dynsurf/surface/detail/window_scores.hpp>

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf {

/// What a model makes of some frames alone.
struct WindowClassification {
  Index begin = 0;                 ///< The first of them, in the signals.
  Index end = 0;                   ///< The frame after the last.
  RowMatrix<float> probabilities;  ///< Patches × classes.

  /// Interpolated between the patches of `layout`.
  template <std::same_as<PatchLayout> Layout>
  [[nodiscard]] Labelling vertices(const Layout& layout) const {
    return likeliest(blended(layout.to_vertices, probabilities));
  }
};

/// What a model makes of a capture.
struct Classification {
  Labelling vertices;              ///< Interpolated between the patches.
  Labelling patches;               ///< Those of `PatchSignals::layout`.
  RowMatrix<float> probabilities;  ///< Patches × classes, taking the classes as equally common.
  /// Patches × bins: the descriptors, averaged over time. Empty under `SingleSystem`.
  RowMatrix<float> descriptors;
  /// Per patch, its distance from the codebook as a multiple of `PatchBags::usual_novelty`. Empty
  /// unless the model is a bag of systems.
  Vector<float> novelty;
  /// The share of the capture's codewords that no mixture of the classes' histograms accounts for.
  /// 0 unless the model is a bag of systems.
  double mismatch = 0;
  double still_share = 0;  ///< The share of the area and the time that shows only noise.
  double motion = 1;       ///< How many times as much the capture deforms as those in training.

  std::vector<WindowClassification> windows{};  ///< In the order of time.

  /// Whether the capture is unlike anything in training, so that its labels deserve little trust.
  [[nodiscard]] bool unfamiliar() const {
    return mismatch > familiar_mismatch || unfamiliar_motion();
  }
  /// Whether that is so of its `motion`.
  [[nodiscard]] bool unfamiliar_motion() const {
    return motion < 1 / familiar_motion || motion > familiar_motion;
  }

  static constexpr double familiar_mismatch = 0.35;  ///< Other people stay well below it.
  static constexpr double familiar_motion = 10;      ///< Either way; adapting covers this much.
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
  std::vector<double> weights(layout.size());
  if (vertices.empty()) std::copy_n(patches.areas.data(), layout.size(), weights.begin());
  for (const int v : vertices) {
    require(v >= 0 && v < layout.vertex_count(), "there is no vertex ", v, " among ",
            layout.vertex_count());
    const int p = patches.patch_of[v];
    if (p >= 0) weights[p] += patches.areas[p] / static_cast<double>(patches.members[p].size());
  }
  const double area = std::reduce(weights.begin(), weights.end());
  require(area > 0, "the region has no area");
  Vector<float> mean(classification.descriptors.cols());
  for (Index k = 0; k < mean.size(); ++k) {
    double sum = 0;
    for (Index p = 0; p < layout.size(); ++p) sum += weights[p] * classification.descriptors(p, k);
    mean[k] = static_cast<float>(sum / area);
  }
  return mean;
}

/// Options of `classify`.
struct ClassifyOptions {
  std::span<const int> regions{};  ///< Per vertex, or -1. Only a `per_region` model needs them.
  Progress progress{};             ///< Hears of the frames read and the windows classified.
};

/// Classifies each patch and vertex. Long signals are judged window by window, and a window counts
/// for a patch by how much the patch moves in it.
/// @throws InvalidInput if the signals are too short or measure another feature than the model's.
template <SystemDistance D, Classifier C>
[[nodiscard]] Classification classify(const Model<D, C>& model, const PatchSignals& signals,
                                      const ClassifyOptions& options = {}) {
  detail::require_same_feature(model.feature, model.outputs, signals);
  const PatchLayout& layout = signals.layout;
  const Blend pooling = detail::pooling_of(
      model.method, layout,
      options.regions.empty() ? std::vector<int>() : patch_majorities(layout, options.regions));
  const std::vector<detail::Window> windows =
      detail::cut_windows(signals, model.method.window, model.fps);
  ProgressCounter counter(options.progress, "classifying windows", std::ssize(windows));

  Classification result;
  const bool by_variance = model.method.adaptive && !model.as_given;
  detail::ScoreMean scores(model.method, model.still_scores, layout.size(), by_variance);
  double total = 0;
  double level = 0;
  const auto count = [&](detail::WindowScores& found) {
    scores.add(found);
    const detail::Window& window = windows[result.windows.size()];
    result.windows.push_back(
        {window.begin, window.end,
         probabilities(model.calibration, found.scores).template cast<float>()});
    // A long rest says nothing of what the capture is like.
    const double weight = by_variance ? std::exp(2 * found.activity.whole.level) : 1;
    total += weight;
    level += weight * found.activity.whole.level;
    detail::add_share(result.descriptors, static_cast<float>(weight), found.features.rows);
    detail::add_share(result.novelty, static_cast<float>(weight), found.features.novelty);
    result.still_share +=
        std::max(0.0, 1 - found.activity.moving_share) / static_cast<double>(windows.size());
  };
  const Index wave = Index{4} * thread_count();
  for (Index first = 0; first < std::ssize(windows); first += wave) {
    std::vector<detail::WindowScores> found(std::min(wave, std::ssize(windows) - first));
    parallel_tasks(std::ssize(found), [&](Index i) {
      found[i] = detail::score_window(model, signals, windows[first + i], pooling);
      counter.advance();
    });
    std::ranges::for_each(found, count);
  }
  for (Index i = 0; i < result.descriptors.size(); ++i)
    result.descriptors(i) /= static_cast<float>(total);
  result.motion = std::exp(level / total - model.motion.level);
  result.probabilities = probabilities(model.calibration, scores.mean()).template cast<float>();
  result.patches = likeliest(result.probabilities);
  result.vertices = likeliest(blended(layout.to_vertices, result.probabilities));
  if (const PatchBags<D>* const bags = model.bags()) {
    for (Index p = 0; p < layout.size(); ++p)
      result.novelty[p] /= static_cast<float>(total * bags->usual_novelty);
    result.mismatch = detail::mismatch(bags->class_histograms, surface_descriptor(result, layout));
  }
  return result;
}

/// The same from a sequence at the model's frame rate, for a model of a built-in feature.
template <SystemDistance D, Classifier C, TrackedSequence S>
[[nodiscard]] Classification classify(const Model<D, C>& model, const S& sequence,
                                      const ClassifyOptions& options = {}) {
  SignalOptions measuring = model.signal_options();
  measuring.progress = options.progress;
  return classify(model, patch_signals(sequence, model.feature, measuring), options);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Classification classify(const Model<>&, const PatchSignals&,
                                        const ClassifyOptions&);
#endif

}  // namespace dynsurf
