#pragma once
/// @file
/// From the signals of a window to a row of features for each patch.

#include <dynsurf/series/detail/windows.hpp>
#include <dynsurf/surface/model.hpp>

#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The windows of about `length` samples at `fps` frames a second or, if that is 0, at their own.
[[nodiscard]] inline std::vector<Window> cut_windows(const PatchSignals& signals, Index length,
                                                     double fps) {
  return cut_windows(signals.lost, signals.fps,
                     {.length = length, .fps = fps, .least = min_frames});
}

inline void require_same_feature(const FeatureTag& expected, Index outputs,
                                 const PatchSignals& signals) {
  require(signals.feature.name == expected.name, "the signals measure the feature '",
          signals.feature.name, "', not '", expected.name, "'");
  require(signals.feature == expected, "the feature '", expected.name, "' has other parameters");
  require(signals.outputs() == outputs, "the signals have ", signals.outputs(), " outputs, not ",
          outputs);
}

/// The weights over which a method averages. `regions` has one per patch, if it needs them. A
/// patch without one keeps its own value.
template <class = void>
[[nodiscard]] Blend pooling_of(const MethodSettings& method, const PatchLayout& layout,
                               std::span<const int> regions) {
  if (!method.per_region) return neighbourhoods(layout, method.pooling);
  require(std::ssize(regions) == layout.size(), "this method needs the region of each vertex");
  const IndexLists members = group_by(regions, std::ranges::max(regions) + 1);
  return make_blend(layout.size(), layout.size(), [&](int p, BlendRow& pairs) {
    for (const int q : regions[p] < 0 ? std::span<const int>(&p, 1) : members[regions[p]]) {
      pairs.emplace_back(q, patch_weight(layout, q));
    }
  });
}

/// One window of a capture, and how it is adapted and pooled.
struct PatchWindow {
  const PatchSignals& signals;
  Window window;
  Vector<double> excess;  // Each patch is divided by exp of its own. Empty for none.
  const Blend& pooling;

  /// Per patch, samples × outputs. If `pooled`, each is the mean of those around it.
  template <Real Scalar = double>
  [[nodiscard]] std::vector<Matrix<Scalar>> samples(bool pooled = false) const {
    std::vector<Matrix<Scalar>> all(signals.layout.size());
    parallel_chunks(std::ssize(all), 16, [&](Index begin, Index end) {
      for (Index p = begin; p < end; ++p) {
        const double scale = excess.size() > 0 ? std::exp(-excess[p]) : 1;
        all[p].setZero(window.samples(), signals.outputs());
        if (!pooled) {
          add_samples(signals.signal(p), window, scale, all[p]);
          continue;
        }
        for (Blend::InnerIterator entry(pooling, p); entry; ++entry) {
          add_samples(signals.signal(entry.col()), window, scale * entry.value(), all[p]);
        }
      }
    });
    return all;
  }
};

using PatchSystems = std::vector<SignalSystems<>>;

/// The systems of each patch. Single ones cannot be averaged later, so their signals are `pooled`.
template <class = void>
[[nodiscard]] PatchSystems fit_patches(const HybridModes& source, const PatchWindow& window,
                                       bool pooled = false) {
  return source.all(SignalSet(window.samples(pooled)));
}

/// Of some patches.
struct PatchFeatures {
  Features rows;
  RowMatrix<float> novelty{};  // Of bags: one column.
};

template <SystemDistance D>
[[nodiscard]] PatchFeatures pooled_bags(const SystemBags<HybridModes, D, SoftWeighting>& bags,
                                        const PatchSystems& systems, const Blend& pooling) {
  const auto [features, novelty] = bags.measure(systems);
  RowMatrix<float> column(novelty.size(), 1);
  std::copy_n(novelty.data(), novelty.size(), column.data());
  return {blended(pooling, features), blended(pooling, column)};
}

template <SystemDistance D>
[[nodiscard]] PatchFeatures describe_patches(const PatchBags<D>& bags, const PatchWindow& window) {
  return pooled_bags(bags, fit_patches(bags.source, window), window.pooling);
}

template <SystemDistance D>
[[nodiscard]] PatchFeatures describe_patches(const SystemDistances<D>& systems,
                                             const PatchWindow& window) {
  return {systems.measure(fit_patches(systems.source, window, true))};
}

template <std::same_as<Amplitudes> T>
[[nodiscard]] PatchFeatures describe_patches(const T& amplitudes, const PatchWindow& window) {
  return {blended(window.pooling, amplitudes.describe(window.samples()))};
}

/// What a learner is given: the chances of cloth and of skin. They level off within each class, so
/// that a threshold between the classes stays near even odds, however lively its training cloth.
/// Any measures of the shape follow, each as such a pair.
template <std::same_as<LoosenessOptions> Options>
[[nodiscard]] Features looseness_features(const PatchWindow& patches, const Options& options) {
  const auto [begin, end, step] = patches.window;
  const Vector<float> looseness =
      measure_deformation(patches.signals, begin, end, patches.pooling, options).looseness;
  const Index shapes = std::ssize(options.shape_means);
  const RowMatrix<float> shape =
      shapes > 0 ? lasting_shape(patches.signals, begin, end, patches.pooling) : RowMatrix<float>();
  Features features(looseness.size(), options.feature_count());
  for (Index p = 0; p < features.rows(); ++p) {
    const auto store = [&](Index pair, double odds, double weight) {
      const double chance = (1 + std::tanh(odds / 2)) / 2;
      features(p, 2 * pair) = static_cast<float>(weight * chance);
      features(p, 2 * pair + 1) = static_cast<float>(weight * (1 - chance));
    };
    store(0, looseness[p], 1);
    for (Index k = 0; k < shapes; ++k) {
      store(1 + k, (shape(p, k) - options.shape_means[k]) / options.shape_deviations[k],
            options.shape_weight);
    }
  }
  return features;
}

/// Adds `share` of `term` to `mean`, which starts empty.
template <DenseMatrix Mean>
void add_share(Mean& mean, float share, const RowMatrix<float>& term) {
  if (term.size() == 0) return;
  if (mean.size() == 0) mean.setZero(term.rows(), term.cols());
  for (Index i = 0; i < term.size(); ++i) mean(i) += share * term(i);
}

}  // namespace dynsurf::detail
