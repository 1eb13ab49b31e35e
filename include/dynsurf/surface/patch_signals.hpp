#pragma once
/// @file
/// From a sequence to a short vector signal for each patch (section 4.2 of the paper).

#include <dynsurf/core/progress.hpp>
#include <dynsurf/surface/detail/point_block.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace dynsurf {

/// The fewest frames that a sequence may have.
inline constexpr Index min_frames = 20;

/// The frame rate of a capture that states none.
inline constexpr double default_fps = 25;

/// The most patches that a surface is divided into, and so the most separate pieces.
inline constexpr Index max_patches = 5000;

/// Options of `patch_signals`.
struct SignalOptions {
  Index patches =
      450;         ///< Of each body. Lowered so that a patch has 4 vertices or more, on average.
  double fps = 0;  ///< Frames a second. 0 is the model's rate, or 25 in training.
  std::uint64_t seed = 0;  ///< Each seed gives other patches.
  Progress progress{};     ///< Hears of the frames read.
  /// Metres in one unit of length. With it, a surface is measured as a part of a person would be.
  /// With 0, each body is taken to be whole, and is measured at its own scale.
  double unit = 0;
  /// Measures the scene as one body, with glitched frames and any corrected curvature, which is how
  /// models of version 1 were trained.
  bool as_given = false;
};

/// All that the classifier needs of a sequence. Its size is patches × frames.
struct PatchSignals {
  PatchLayout layout;       ///< The patches, laid out on the first frame.
  FeatureTag feature;       ///< What was measured.
  RowMatrix<float> values;  ///< #P × (outputs · frames), one output after another.
  RowMatrix<float> spans;   ///< #P × frames: the mean distance to the neighbouring patches.
  RowMatrix<float> radii;   ///< #P × frames: the distance from the surface's centroid.
  std::vector<bool>
      lost;        ///< Per frame: lost by the tracker, or glitched. Its values are interpolated.
  double fps = 0;  ///< As in `SignalOptions`.
  Index patches_asked = 0;       ///< `SignalOptions::patches`.
  RowMatrix<float> positions{};  ///< #P × (3 · frames): the centroid's x, then y, then z.
  RowMatrix<float> areas{};      ///< #P × frames: in proportion to the patch's area.
  bool as_given = false;         ///< As in `SignalOptions`.

  [[nodiscard]] Index frames() const { return spans.cols(); }               ///< How many.
  [[nodiscard]] Index outputs() const { return values.cols() / frames(); }  ///< m.
  /// The signal of patch `p`: frames × outputs.
  [[nodiscard]] Eigen::Map<const Matrix<float>> signal(Index p) const {
    return {values.row(p).data(), frames(), outputs()};
  }
};

/// Each patch as a time series for the `train` and `classify` of series/classifier.hpp, whose many
/// systems tell materials apart from a single patch. Lost frames are gaps.
///
/// Its columns are the outputs, less the default feature's wide ones; the patch's area and its
/// distance from its neighbours, as shares of their means; and the logarithm of the acceleration
/// that loads it, per frame squared. So compare takes of one frame rate.
/// @throws InvalidInput if there are fewer than 3 frames.
template <Real Scalar = float>
[[nodiscard]] std::vector<Matrix<Scalar>> patch_series(const PatchSignals& signals) {
  constexpr float least_acceleration = 1e-6F;  // Rounding, on a body of area 1.
  const Index frames = signals.frames();
  require(frames >= 3, "too few frames: there are ", frames, ", and an acceleration needs 3");
  const Index outputs =
      signals.outputs() / (signals.feature.name == CurvatureFeature::name ? 2 : 1);
  std::vector<Matrix<Scalar>> all(signals.layout.size());
  for (Index p = 0; Matrix<Scalar> & series : all) {
    series.resize(frames, outputs + 3);
    series.leftCols(outputs) = signals.signal(p).leftCols(outputs).cast<Scalar>();
    for (Index k = outputs; const RowMatrix<float>* sizes : {&signals.areas, &signals.spans}) {
      const float mean = sizes->row(p).mean();
      series.col(k++) = (sizes->row(p) / (mean > 0 ? mean : 1)).cast<Scalar>();
    }
    for (Index t = 0; t < frames; ++t) {
      const auto along = [&](Index axis) {
        const float* const x =
            &signals.positions(p, axis * frames + std::clamp<Index>(t, 1, frames - 2));
        return x[-1] - 2 * x[0] + x[1];
      };
      series(t, outputs + 2) =
          std::log(std::hypot(along(0), along(1), along(2)) + least_acceleration);
      if (signals.lost[t]) series.row(t).setConstant(std::numeric_limits<Scalar>::quiet_NaN());
    }
    ++p;
  }
  return all;
}

/// A capture to learn from.
struct LabelledSignals {
  PatchSignals signals;        ///< From `patch_signals`.
  std::vector<int> classes;    ///< Per vertex, its class from 0, or -1.
  std::vector<int> regions{};  ///< Per vertex, its region from 0, or -1. It may be empty.
};

namespace detail {

/// Compiled once, for all sequences and features.
template <class = void>
[[nodiscard]] PatchSignals measure_signals(const UnitSurface& surface, const ErasedFeature& feature,
                                           const SignalOptions& options);

/// Takes the glitched frames for lost ones.
template <class = void>
void drop_glitches(PatchSignals& signals);

/// `measure_signals` for the library's features.
template <class = void>
[[nodiscard]] PatchSignals measure_signals(const UnitSurface& surface, const FeatureTag& tag,
                                           const SignalOptions& options);

template <Feature F>
[[nodiscard]] PatchSignals measure_feature(const UnitSurface& surface, const F& feature,
                                           const SignalOptions& options) {
  ErasedFeature erased{[&](PointBlock<FrameLanes>& points) { points.evaluate(feature); }};
  erased.pointwise = PointFeature<F>;
  if constexpr (requires { feature.summary; }) erased.summary = feature.summary;
  // Patches average the tensor, and the raw frames add more noise to that than they add folds.
  erased.corrected = options.as_given || !std::same_as<F, CurvatureFeature>;
  PatchSignals signals = measure_signals(surface, erased, options);
  if constexpr (requires { feature.refine(signals.values, signals.layout); }) {
    signals.values = feature.refine(signals.values, signals.layout);
    require(signals.values.rows() == signals.layout.size() && signals.outputs() > 0 &&
                signals.values.cols() % signals.frames() == 0,
            "the feature's refine must give a row per patch, of whole outputs");
  }
  if (!options.as_given) drop_glitches(signals);
  signals.feature = tag_of(feature);
  return signals;
}

}  // namespace detail

/// Divides the surface into patches and measures `feature` on each, in every frame.
///
/// Frames stream through SIMD lanes and threads. Seams are welded and inward faces turned; results
/// keep the sequence's own vertex numbers. A `CorrectedSequence` supplies the curvature of any
/// feature but the default. A frame that leaps away and comes straight back counts as lost.
/// @throws InvalidInput if there is no frame or no area, a coordinate is not finite, or an option
///   is out of range.
template <TrackedSequence S, Feature F = CurvatureFeature>
[[nodiscard]] PatchSignals patch_signals(const S& sequence, const F& feature = {},
                                         const SignalOptions& options = {}) {
  return detail::measure_feature(detail::UnitSurface(sequence), feature, options);
}

/// The same for whichever of the library's own features `tag` names.
/// @throws InvalidInput also if it names another.
template <TrackedSequence S>
[[nodiscard]] PatchSignals patch_signals(const S& sequence, const FeatureTag& tag,
                                         const SignalOptions& options = {}) {
  return detail::measure_signals(detail::UnitSurface(sequence), tag, options);
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf::detail {
extern template PatchSignals measure_signals<>(const UnitSurface&, const ErasedFeature&,
                                               const SignalOptions&);
extern template PatchSignals measure_signals<>(const UnitSurface&, const FeatureTag&,
                                               const SignalOptions&);
extern template void drop_glitches<>(PatchSignals&);
extern template PatchSignals measure_feature(const UnitSurface&, const CurvatureFeature&,
                                             const SignalOptions&);

}  // namespace dynsurf::detail
/// @endcond
#else
#include <dynsurf/surface/detail/signal_measuring.hpp>
#endif
