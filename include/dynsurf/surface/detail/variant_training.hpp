#pragma once
/// @file
/// Trains one variant of a method on a training set.

#include <dynsurf/surface/detail/training_set.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Learns descriptions from the windows of a set, and the features of its samples. Variants that
/// fit their bags' systems alike share them.
class SampleDescriber {
 public:
  /// `set` must outlive it.
  SampleDescriber(const TrainingSet& set, const MotionLevel& motion, std::uint64_t seed)
      : set_(set), motion_(motion), seed_(seed) {}

  template <SystemDistance D>
  std::pair<PatchDescriber<D>, PatchFeatures> operator()(const BagOfSystems<>& bag,
                                                         const D& distance,
                                                         const MethodSettings& method) {
    if (fitted_ != bag.source.hybrid) {
      systems_ = of_windows<PatchSystems>(method, [&](Index, const PatchWindow& window) {
        return fit_patches(bag.source, window);
      });
      fitted_ = bag.source.hybrid;
    }
    PatchBags<D> bags{bag.fit_systems(systems_, distance, seed_)};
    PatchFeatures samples =
        gather(of_windows<PatchFeatures>(method, [&](Index part, const PatchWindow& window) {
          return pooled_bags(bags, systems_[part], window.pooling);
        }));
    summarise(samples, bags.class_histograms, bags.usual_novelty);
    return {std::move(bags), std::move(samples)};
  }

  template <SystemDistance D>
  std::pair<PatchDescriber<D>, PatchFeatures> operator()(const SingleSystem& single,
                                                         const D& distance,
                                                         const MethodSettings& method) {
    const std::vector<PatchSystems> all =
        of_windows<PatchSystems>(method, [&](Index, const PatchWindow& window) {
          return fit_patches(single.one_mode(), window, true);
        });
    PatchSystems samples;
    for (const auto& [part, patch] : set_.samples) samples.push_back(all[part][patch]);
    SystemDistances<D> references = single.fit_systems(samples, distance);
    PatchFeatures features{references.measure(samples)};
    return {std::move(references), std::move(features)};
  }

  template <SystemDistance D>
  std::pair<PatchDescriber<D>, PatchFeatures> operator()(const Amplitudes& amplitudes,
                                                         const D& /*distance*/,
                                                         const MethodSettings& method) {
    return {amplitudes,
            gather(of_windows<PatchFeatures>(method, [&](Index, const PatchWindow& window) {
              return describe_patches(amplitudes, window);
            }))};
  }

  /// The samples' looseness, as a learner takes it.
  template <std::same_as<MethodSettings> Settings>
  [[nodiscard]] Features looseness(const Settings& method, const LoosenessOptions& options) const {
    return gather(of_windows<PatchFeatures>(method,
                                            [&](Index, const PatchWindow& window) {
                                              return PatchFeatures{
                                                  looseness_features(window, options)};
                                            }))
        .rows;
  }

  /// Has `options` add the patches' lasting shape, at the scale that it has among the samples.
  template <std::same_as<MethodSettings> Settings>
  void add_shape(const Settings& method, LoosenessOptions& options) const {
    constexpr double least_deviation = 0.05;  // Less than this is noise.
    const Features shapes =
        gather(of_windows<PatchFeatures>(method, [&](Index, const PatchWindow& patches) {
          return PatchFeatures{lasting_shape(patches.signals, patches.window.begin,
                                             patches.window.end, patches.pooling)};
        })).rows;
    for (Index k = 0; k < shapes.cols(); ++k) {
      const double mean = options.shape_means.emplace_back(shapes.col(k).mean());
      const double square = shapes.col(k).squaredNorm() / static_cast<double>(shapes.rows());
      options.shape_deviations.push_back(std::sqrt(std::max(square - mean * mean, 0.0)) +
                                         least_deviation);
    }
  }

 private:
  /// `make(part, window)` of each part.
  template <class Made>
  std::vector<Made> of_windows(const MethodSettings& method,
                               const std::function<Made(Index, const PatchWindow&)>& make) const {
    std::vector<Made> made(set_.parts.size());
    parallel_tasks(std::ssize(made), [&](Index i) {
      const auto& [capture, window, activity] = set_.parts[i];
      const PatchSignals& signals = set_.captures[capture].signals;
      made[i] =
          make(i, {signals, window,
                   method.adaptive ? activity.excess(motion_, method.activity) : Vector<double>(),
                   pooling_of(method, signals.layout, set_.regions[capture])});
    });
    return made;
  }

  [[nodiscard]] PatchFeatures gather(const std::vector<PatchFeatures>& windows) const {
    PatchFeatures all;
    for (const auto member : {&PatchFeatures::rows, &PatchFeatures::novelty}) {
      const Index width = (windows[0].*member).cols();
      (all.*member).resize(std::ssize(set_.samples), width);
      for (float* next = (all.*member).data(); const auto& [part, patch] : set_.samples) {
        next = std::copy_n((windows[part].*member).data() + patch * width, width, next);
      }
    }
    return all;
  }

  void summarise(const PatchFeatures& samples, RowMatrix<float>& histograms,
                 double& usual_novelty) const {
    constexpr double usual_share = 0.95;
    const std::vector<std::vector<Index>> members = class_members(set_.labels);
    histograms.resize(std::ssize(members), samples.rows.cols());
    for (Index k = 0; k < histograms.rows(); ++k) {
      const std::span<float> sums(&histograms(k, 0), histograms.cols());
      std::ranges::fill(sums, 0.0F);
      for (const Index i : members[k])
        std::transform(sums.begin(), sums.end(), &samples.rows(i, 0), sums.begin(), std::plus());
      for (const float total = std::reduce(sums.begin(), sums.end()); float& sum : sums)
        sum /= total;
    }
    const std::span<const float> novelty(samples.novelty.data(), set_.samples.size());
    usual_novelty =
        std::max(1e-9, weighted_quantile(novelty, std::vector(novelty.size(), 1.0), usual_share));
  }

  const TrainingSet& set_;
  MotionLevel motion_;
  std::uint64_t seed_;
  std::optional<HybridOptions> fitted_;
  std::vector<PatchSystems> systems_;  // By part.
};

/// The twentieth of the set's samples that moves least, once adapted.
[[nodiscard]] inline std::vector<Index> stillest_samples(const TrainingSet& set,
                                                         const MotionLevel& motion,
                                                         const ActivityOptions& options) {
  std::vector<Vector<double>> excess;
  excess.reserve(set.parts.size());
  for (const TrainingSet::Part& part : set.parts)
    excess.push_back(part.activity.excess(motion, options));
  std::vector<std::pair<double, Index>> amplitudes;
  amplitudes.reserve(set.samples.size());
  for (const auto& [part, patch] : set.samples) {
    amplitudes.emplace_back(set.parts[part].activity.amplitudes[patch] - excess[part][patch],
                            amplitudes.size());
  }
  std::sort(amplitudes.begin(), amplitudes.end());
  std::vector<Index> stillest(chunk_count(std::ssize(amplitudes), 20));
  for (std::size_t i = 0; i < stillest.size(); ++i) stillest[i] = amplitudes[i].second;
  return stillest;
}

/// The largest share of one capture's class that `scores` get wrong. A class of few samples counts
/// as having `enough`.
[[nodiscard]] inline double worst_error(const TrainingSet& set, const Matrix<double>& scores) {
  constexpr double enough = 100;
  const std::vector<int> found = best_classes(scores);
  std::vector<std::pair<double, double>> tallies(set.captures.size() * scores.cols());
  for (std::size_t i = 0; i < found.size(); ++i) {
    auto& [wrong, all] =
        tallies[set.parts[set.samples[i].part].capture * scores.cols() + set.labels[i]];
    wrong += found[i] == set.labels[i] ? 0 : 1;
    ++all;
  }
  double worst = 0;
  for (const auto& [wrong, all] : tallies) worst = std::max(worst, wrong / std::max(all, enough));
  return worst;
}

/// The balanced accuracy of held-out `scores` over the classes that are not `left_out`, if they
/// are two or more.
[[nodiscard]] inline std::optional<double> held_out_accuracy(const Matrix<double>& scores,
                                                             std::vector<int> labels,
                                                             std::span<const int> left_out = {}) {
  if (scores.cols() - std::ssize(left_out) < 2) return std::nullopt;
  for (const int label : left_out) std::ranges::replace(labels, label, -1);
  return confusion(labels, best_classes(scores), static_cast<int>(scores.cols()))
      .balanced_accuracy();
}

}  // namespace dynsurf::detail
