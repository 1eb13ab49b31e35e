#pragma once
/// @file
/// From a sequence to a short vector signal for each patch (section 4.2 of the paper).

#include <dynsurf/core/progress.hpp>
#include <dynsurf/surface/features.hpp>
#include <dynsurf/surface/point_block.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <vector>

namespace dynsurf {

/// The most patches that a surface is divided into, and so the most separate pieces.
inline constexpr Index max_patches = 5000;

/// Options of `patch_signals`.
struct SignalOptions {
  Index patches = 450;     ///< Lowered so that a patch has 4 vertices or more, on average.
  double fps = 0;          ///< Frames a second. 0 is the model's rate, or 25 in training.
  std::uint64_t seed = 0;  ///< Each seed gives other patches.
  Progress progress{};     ///< Hears of the frames read.
};

/// All that the classifier needs of a sequence. Its size is patches × frames.
struct PatchSignals {
  PatchLayout layout;       ///< The patches, laid out on the first frame.
  FeatureTag feature;       ///< What was measured.
  RowMatrix<float> values;  ///< #P × (outputs · frames), one output after another.
  RowMatrix<float> spans;   ///< #P × frames: the mean distance to the neighbouring patches.
  std::vector<bool> lost;   ///< Per frame. The values of lost frames are interpolated.
  double fps = 0;           ///< As in `SignalOptions`.
  Index patches_asked = 0;  ///< `SignalOptions::patches`.

  [[nodiscard]] Index frames() const { return spans.cols(); }               ///< How many.
  [[nodiscard]] Index outputs() const { return values.cols() / frames(); }  ///< m.
  /// The signal of patch `p`: frames × outputs.
  [[nodiscard]] Eigen::Map<const Matrix<float>> signal(Index p) const {
    return {values.row(p).data(), frames(), outputs()};
  }
};

namespace detail {

/// Replaces the values of each series that are not finite, or are of lost frames, by the line
/// between their neighbours. A series without any becomes 0.
inline void bridge_gaps(RowMatrix<float>& values, const std::vector<bool>& lost) {
  const Index frames = std::ssize(lost);
  const bool any_lost = std::find(lost.begin(), lost.end(), true) != lost.end();
  for (Index start = 0; start < values.size(); start += frames) {
    Eigen::Map<Vector<float>> series(values.data() + start, frames);
    if (!any_lost && std::isfinite(series.sum())) continue;
    for (Index before = -1, t = 0; t <= frames; ++t) {
      if (t < frames && (lost[t] || !std::isfinite(series[t]))) continue;
      const float to = t < frames ? series[t] : (before < 0 ? 0 : series[before]);
      const float from = before < 0 ? to : series[before];
      for (Index gap = before + 1; gap < t; ++gap) {
        series[gap] =
            std::lerp(from, to, static_cast<float>(gap - before) / static_cast<float>(t - before));
      }
      before = t;
    }
  }
}

[[nodiscard]] inline PatchSignals patch_signals(const UnitSurface& surface, Summary summary,
                                                const std::function<void(PointBlock&)>& evaluate,
                                                const SignalOptions& options) {
  require(options.fps >= 0 && std::isfinite(options.fps), "the frame rate is ", options.fps,
          "; it must be finite and not negative");
  const Vertices<float> first = surface.vertices(0);
  const Seamless seamless = outward_seamless(first, surface.faces());
  const Topology& topology = seamless.topology;
  const Index used = first.rows() - topology.defects().unused_vertices;
  const Index count = std::min(options.patches, std::max<Index>(used / 4, 1));
  const Index most = std::max<Index>(count, topology.component_count());
  require(most <= max_patches, "the surface would have ", most, " patches, with ",
          topology.component_count(), " separate pieces; the limit is ", max_patches);

  PatchSignals signals{
      make_layout(first, topology, seamless.welded_to, {.count = count, .seed = options.seed}),
      {},
      {},
      {},
      surface.lost(),
      options.fps,
      options.patches};
  const PatchLayout& layout = signals.layout;
  const Index frames = surface.size();
  const Index per_channel = summary == Summary::mean ? 1 : quantile_count;
  const PatchSummariser summarise(layout, dynsurf::vertex_areas(first, topology));
  signals.spans.resize(layout.size(), frames);
  std::once_flag sized;
  ProgressCounter counter(options.progress, "measuring frames", frames);

  const auto measure = [&](const FrameBlock<FrameLanes>& block, PointBlock& points) {
    points.fit(block, surface, topology);
    evaluate(points);
    const Index outputs = points.channel_count() * per_channel;
    std::call_once(sized, [&] { signals.values.resize(layout.size(), outputs * frames); });
    require(outputs * frames == signals.values.cols(), "the feature's number of channels varies");
    const auto store = [&](RowMatrix<float>& to, Index p, Index output, const FrameLanes& value) {
      std::copy_n(simd::unpack(value).data(), block.count, &to(p, output * frames + block.first));
    };
    std::vector<FrameLanes> sorted;
    for (Index c = 0; c < points.channel_count(); ++c) {
      const auto channel = [&](Index v) { return points.channel(c, v); };
      for (Index p = 0; p < layout.size(); ++p) {
        const auto keep = [&](Index k, const FrameLanes& value) {
          store(signals.values, p, c * per_channel + k, value);
        };
        if (summary == Summary::mean) {
          keep(0, summarise.mean(p, channel));
        } else {
          summarise.quantiles(p, channel, sorted, keep);
        }
      }
    }
    for (Index p = 0; const FrameLanes& span : summarise.spans(block.positions)) {
      store(signals.spans, p++, 0, span);
    }
    counter.advance(block.count);
  };
  for_each_block<FrameLanes, PointBlock>(surface, first.rows(), measure);
  bridge_gaps(signals.values, signals.lost);
  bridge_gaps(signals.spans, signals.lost);
  return signals;
}

}  // namespace detail

/// Divides the surface into patches and measures `feature` on each, in every frame.
///
/// Frames stream through SIMD lanes and threads. Seams are welded and inward faces turned; results
/// keep the sequence's own vertex numbers. A `CorrectedSequence` supplies the curvature.
/// @throws InvalidInput if there is no frame or no area, a coordinate is not finite, or an option
///   is out of range.
template <TrackedSequence S, Feature F = CurvatureFeature>
[[nodiscard]] PatchSignals patch_signals(const S& sequence, const F& feature = {},
                                         const SignalOptions& options = {}) {
  Summary summary = Summary::mean;
  if constexpr (requires { feature.summary; }) summary = feature.summary;
  PatchSignals signals = detail::patch_signals(
      detail::UnitSurface(sequence), summary,
      [&](detail::PointBlock& points) { points.evaluate(feature); }, options);
  if constexpr (requires { feature.refine(signals.values, signals.layout); }) {
    signals.values = feature.refine(signals.values, signals.layout);
    detail::require(signals.values.rows() == signals.layout.size() && signals.outputs() > 0 &&
                        signals.values.cols() % signals.frames() == 0,
                    "the feature's refine must give a row per patch, of whole outputs");
  }
  signals.feature = tag_of(feature);
  return signals;
}

/// The same for whichever of the library's own features `tag` names.
/// @throws InvalidInput also if it names another.
template <TrackedSequence S>
[[nodiscard]] PatchSignals patch_signals(const S& sequence, const FeatureTag& tag,
                                         const SignalOptions& options = {}) {
  if (tag.name == ShapeIndexFeature::name) {
    return patch_signals(sequence, tag.as<ShapeIndexFeature>(), options);
  }
  detail::require(is_built_in(tag), "the feature '", tag.name,
                  "' is not built in: measure it with the code that defines it");
  return patch_signals(sequence, tag.as<CurvatureFeature>(), options);
}

}  // namespace dynsurf
