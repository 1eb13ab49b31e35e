#pragma once
/// @file
/// How unlike each other some captures move.

#include <dynsurf/surface/detail/patch_description.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace dynsurf {

/// Options of `capture_distances`.
struct CaptureDistanceOptions {
  Index windows = 4;       ///< Of each capture. Past this, evenly spaced ones are used.
  std::uint64_t seed = 0;  ///< Draws the codebook.
  Progress progress{};     ///< Hears of the captures fitted.
};

/// Captures × captures: the χ² distance between their bags of systems, each the mean by area over
/// the patches. One codebook is learnt from them all, at the frame rate of the first, so entries
/// compare within one matrix. The captures need no labels, and no common mesh.
/// @throws InvalidInput if there is none, one is too short, or they measure different features.
template <SystemDistance D = GainDistance>
[[nodiscard]] Matrix<float> capture_distances(std::span<const PatchSignals> captures,
                                              const CaptureDistanceOptions& options = {},
                                              const D& distance = {}) {
  require(!captures.empty(), "there is no capture to compare");
  const PatchSignals& first = captures[0];
  const BagOfSystems<> description{.source = {patch_hybrid}};
  ProgressCounter counter(options.progress, "fitting captures", std::ssize(captures));
  std::vector<detail::PatchSystems> systems;  // By window.
  std::vector<Index> owners;
  for (Index c = 0; c < std::ssize(captures); ++c) {
    detail::require_same_feature(first.feature, first.outputs(), captures[c]);
    const auto windows =
        detail::cut_windows(captures[c], default_window, first.fps > 0 ? first.fps : default_fps);
    for (const detail::Window& window : detail::evenly_spaced(windows, options.windows)) {
      systems.push_back(
          detail::fit_patches(description.source, {captures[c], window, {}, Blend()}));
      owners.push_back(c);
    }
    counter.advance();
  }
  const auto bags = description.fit_systems(std::span<const detail::PatchSystems>(systems),
                                            distance, options.seed);
  Features means = Features::Zero(std::ssize(captures), std::ssize(bags.codebook.words));
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const Features rows = bags.measure(systems[i]).features;
    for (Index p = 0; p < rows.rows(); ++p)
      means.row(owners[i]) += detail::patch_weight(captures[owners[i]].layout, p) * rows.row(p);
  }
  for (auto mean : means.rowwise()) mean /= mean.sum();
  return histogram_distances(means, HistogramKernel::chi_square);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<float> capture_distances(std::span<const PatchSignals>,
                                                const CaptureDistanceOptions&, const GainDistance&);
#endif

}  // namespace dynsurf
