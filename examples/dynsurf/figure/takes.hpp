#pragma once
/// @file
/// The range of takes that users bring, simulated. The built-in model learns from these.

#include "figure/figure.hpp"
#include "figure/flaws.hpp"
#include "figure/reconstruction.hpp"

#include <dynsurf/track/tracker.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace dynsurf::cli {

/// How a figure's surface reaches the classifier.
enum class Source : std::uint8_t {
  animation,  ///< As simulated, with an animator's bulges and next to no noise.
  fitted,     ///< As a template fitted to silhouettes: its fine folds are frozen, and it slides.
  scanned,    ///< Reconstructed from depth in each frame, then tracked.
  hull,       ///< Reconstructed from silhouettes in each frame, then tracked.
};

/// The names of the sources, in their order.
inline constexpr std::array<std::string_view, 4> source_names = {"animation", "fitted", "scanned",
                                                                 "hull"};

/// Between `low` and `high`, with every ratio as likely.
inline double log_uniform(Random& random, double low, double high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

/// Figure `number` of a cast without end: about two seconds of another body, outfit, fabric, dance
/// and frame rate each. The bare ones stand in for animals too, so they vary the most.
inline FigureOptions cast_member(std::uint64_t number) {
  using enum Outfit;
  constexpr std::array outfits = {shirt_and_trousers,
                                  skirt,
                                  shirt_and_shorts,
                                  bare,
                                  shirt_and_trousers,
                                  trousers,
                                  bare,
                                  skirt,
                                  shirt,
                                  shirt_and_shorts,
                                  bare,
                                  sleeves,
                                  bare};
  constexpr std::array rates = {15.0, 25.0, 25.0, 30.0, 60.0};
  Random random(number, 5);
  FigureOptions options{.outfit = outfits[number % outfits.size()],
                        .fps = rates[number % rates.size()],
                        .noise = 0,
                        .seed = number};
  const bool is_bare = options.outfit == bare;
  options.vertices = std::lround(log_uniform(random, 4000, 9000));
  options.frames = std::lround(1.92 * options.fps);
  options.speed = log_uniform(random, 0.6, 2);
  options.fabric.bending = static_cast<float>(log_uniform(random, 4e-5, 8e-4));
  options.fabric.drag = static_cast<float>(log_uniform(random, 1, 4));
  options.fabric.viscosity = static_cast<float>(log_uniform(random, 0.003, 0.02));
  options.looseness = random.uniform(0.3, 1.3);
  options.vigour = is_bare ? random.uniform(0.8, 2) : random.uniform(0.5, 1.5);
  options.build = is_bare ? random.uniform(0.8, 1.7) : random.uniform(0.9, 1.15);
  options.blending = log_uniform(random, 0.04, 0.16);
  return options;
}

/// Reconstructs each frame of `recording` with `rig`, and tracks the first through the others. Each
/// vertex takes the label of the nearest true one. Frames that the tracker loses are left out.
template <Real Scalar = float>
Recording scan_and_track(const Recording& recording, const Rig& rig) {
  const Mesh<Scalar> first = reconstruct(recording.sequence.mesh(0), rig);
  Recording tracked{MeshSequence<Scalar>(first.faces), {}, {}};
  for (const auto point : first.vertices.rowwise()) {
    Index nearest = 0;
    (recording.sequence.vertices(0).rowwise() - point).rowwise().squaredNorm().minCoeff(&nearest);
    tracked.labels.push_back(recording.labels[nearest]);
    tracked.regions.push_back(recording.regions[nearest]);
  }
  Tracker<Scalar> tracker(first);
  for (Index t = 0; t < recording.sequence.size(); ++t) {
    TrackedFrame<Scalar> frame = tracker.track(reconstruct(recording.sequence.mesh(t), rig));
    if (!frame.lost) tracked.sequence.push_back(std::move(frame.vertices));
  }
  return tracked;
}

/// The flaws that `source` leaves before any reconstruction, of a size that `random` draws.
inline Flaws flaws_of(Source source, Random& random) {
  Flaws flaws{.relief = random.uniform(0, 0.003), .seed = random.bits()};
  if (source == Source::animation) {
    flaws.error = flaws.sliding = log_uniform(random, 1e-6, 3e-4);
    flaws.error_width = flaws.persistence = 0;
    flaws.bulging = random.uniform(0, 0.04);
    return flaws;
  }
  const bool fitted = source == Source::fitted;
  flaws.frozen_width =
      fitted || random.below(2) == 0 ? random.uniform(0.015, fitted ? 0.07 : 0.04) : 0;
  flaws.error = log_uniform(random, 0.0002, fitted ? 0.002 : 0.0015);
  flaws.sliding = fitted ? log_uniform(random, 0.001, 0.008) : 0;
  flaws.error_width = fitted ? random.uniform(0.04, 0.08) : log_uniform(random, 0.015, 0.05);
  flaws.persistence = random.uniform(fitted ? 0.6 : 0, 0.95);
  return flaws;
}

/// `figure` as `source` would deliver it.
template <Real Scalar = float>
Recording deliver(const Recording& figure, Source source, Random& random) {
  Recording flawed{with_flaws(figure.sequence, flaws_of(source, random)), figure.labels,
                   figure.regions};
  if (source == Source::scanned)
    return scan_and_track<Scalar>(flawed, {10, random.uniform(0.012, 0.016), true});
  if (source == Source::hull)
    return scan_and_track<Scalar>(flawed, {10, random.uniform(0.014, 0.02), false});
  return flawed;
}

}  // namespace dynsurf::cli
