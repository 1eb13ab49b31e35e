#pragma once
/// @file
/// From the signals of a window to a descriptor for each patch.

#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/surface/detail/activity.hpp>
#include <dynsurf/surface/model.hpp>

#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// One window of a capture, with the systems of its patches.
struct FittedWindow {
  std::vector<Matrix<double>> signals;  // Per patch, samples × outputs.
  std::vector<Lds<double>> systems;     // Every mode of every patch.
  Bags bags;                            // Whose modes they are.
};

/// Weights that give each patch the mean of its region. A patch without one keeps its own value.
[[nodiscard]] inline Blend region_means(const PatchLayout& layout, std::span<const int> regions) {
  require(std::ssize(regions) == layout.size(), "this method needs the region of each vertex");
  const IndexLists members = group_by(regions, std::ranges::max(regions) + 1);
  return make_blend(layout.size(), layout.size(), [&](int p, auto& pairs) {
    for (const int q : regions[p] < 0 ? std::span<const int>(&p, 1) : members[regions[p]]) {
      pairs.emplace_back(q, patch_weight(layout, q));
    }
  });
}

/// The weights over which a method averages. `regions` has one per patch, if it needs them.
template <SystemDistance D>
[[nodiscard]] Blend pooling_of(const Method<D>& method, const Variant<D>& variant,
                               const PatchLayout& layout, std::span<const int> regions) {
  return method.per_region ? region_means(layout, regions)
                           : neighbourhoods(layout, variant.pooling);
}

/// Samples the window, divides each patch by exp(`excess`) and fits the systems that `method` asks
/// for. Systems cannot be averaged, so under `Descriptor::system` the signals are, by `pooling`.
template <SystemDistance D>
[[nodiscard]] FittedWindow fit_window(const Method<D>& method, const PatchSignals& signals,
                                      const Window& window, const Vector<double>& excess,
                                      const Blend& pooling) {
  const Index count = signals.layout.size();
  FittedWindow fitted{std::vector<Matrix<double>>(count), {}, {.count = count}};
  parallel_for(count, [&](Index p) {
    const double scale = method.adaptive ? std::exp(-excess[p]) : 1;
    Matrix<double>& signal = fitted.signals[p];
    if (method.descriptor != Descriptor::system) {
      signal = scale * sample(signals, p, window);
      return;
    }
    signal.setZero(window.samples(), signals.outputs());
    for (Blend::InnerIterator entry(pooling, p); entry; ++entry) {
      signal += scale * entry.value() * sample(signals, entry.col(), window);
    }
  });
  if (method.descriptor == Descriptor::amplitude) return fitted;

  HybridOptions options = method.hybrid;
  options.keep_order = true;
  if (method.descriptor == Descriptor::system) options.modes = 1;
  for (Index p = 0; HybridLds<double> & hybrid : fit_hybrid_all(fitted.signals, options)) {
    for (Index k = 0; k < std::ssize(hybrid.modes); ++k) {
      fitted.systems.push_back(std::move(hybrid.modes[k]));
      fitted.bags.bag.push_back(p);
      fitted.bags.frequency.push_back(hybrid.share[k]);
    }
    ++p;
  }
  fitted.signals = {};
  return fitted;
}

/// The codebook of the systems of all `windows`.
template <SystemDistance D>
[[nodiscard]] Codebook<Lds<double>> learn_codebook(const std::vector<FittedWindow>& windows,
                                                   const D& distance, CodebookOptions options) {
  std::vector<const Lds<double>*> all;
  for (const FittedWindow& window : windows) {
    for (const Lds<double>& system : window.systems) all.push_back(&system);
  }
  const Index wanted = options.sample_size > 0 ? options.sample_size : std::ssize(all);
  std::vector<Lds<double>> systems;
  for (const Index i : Random(options.seed).sample(std::ssize(all), wanted))
    systems.push_back(*all[i]);
  options.size = std::min(options.size, std::ssize(systems));
  return make_codebook(systems, distance, options);
}

/// Per signal, the logarithm of the deviation of each output and of its first `differences`.
[[nodiscard]] inline RowMatrix<float> log_amplitudes(const std::vector<Matrix<double>>& signals,
                                                     Index differences) {
  const Index outputs = signals[0].cols();
  RowMatrix<float> amplitudes(std::ssize(signals), outputs * (differences + 1));
  parallel_for(std::ssize(signals), [&](Index p) {
    for (Index k = 0; k < outputs; ++k) {
      Eigen::ArrayXd series = signals[p].col(k).array() - signals[p].col(k).mean();
      for (Index order = 0; order <= differences; ++order) {
        const double deviation = std::sqrt(series.square().mean()) + least_amplitude;
        amplitudes(p, order * outputs + k) = static_cast<float>(std::log(deviation));
        series = (series.tail(series.size() - 1) - series.head(series.size() - 1)).eval();
      }
    }
  });
  return amplitudes;
}

/// The descriptors of some patches: a row or a system each.
struct Descriptors {
  RowMatrix<float> rows;
  std::vector<Lds<double>> systems;
  Vector<float> novelty;  // For a bag: the distance from the codebook, over modes by duration.
};

template <SystemDistance D>
[[nodiscard]] Descriptors describe(const Model<D>& model, const FittedWindow& fitted,
                                   const Blend& pooling) {
  if (model.method.descriptor == Descriptor::system) return {{}, fitted.systems, {}};
  if (model.method.descriptor == Descriptor::amplitude) {
    return {pooling * log_amplitudes(fitted.signals, model.variant().differences), {}, {}};
  }
  const BagDescription bags = soft_weights(model.codebook, fitted.systems, model.variant().distance,
                                           fitted.bags, model.method.weighting);
  Vector<float> novelty = Vector<float>::Zero(fitted.bags.count);
  for (Index j = 0; j < bags.novelty.size(); ++j) {
    const double distance = std::min(bags.novelty[j], model.codebook.max_distance);
    novelty[fitted.bags.bag[j]] += static_cast<float>(fitted.bags.frequency[j] * distance);
  }
  const RowMatrix<float> histograms = bags.histograms.cast<float>();
  return {pooling * histograms, {}, pooling * novelty};
}

/// The distances from each of the model's references to each of `patches`.
template <SystemDistance D>
[[nodiscard]] Matrix<float> reference_distances(const Model<D>& model, const Descriptors& patches) {
  if (model.method.descriptor == Descriptor::system) {
    return pairwise(model.codebook.words, patches.systems, model.variant().distance)
        .template cast<float>();
  }
  return histogram_distances(model.references, patches.rows, model.method.kernel);
}

}  // namespace dynsurf::detail
