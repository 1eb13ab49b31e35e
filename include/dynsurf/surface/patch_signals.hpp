#pragma once
/// @file
/// From a sequence to a short vector signal for each patch (section 4.2 of the paper).

#include <dynsurf/core/progress.hpp>
#include <dynsurf/surface/detail/features.hpp>
#include <dynsurf/surface/detail/patch_summary.hpp>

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
  RowMatrix<float> radii;   ///< #P × frames: the distance from the surface's centroid.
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

/// A feature of any type.
struct ErasedFeature {
  std::function<void(PointBlock&)> evaluate;
  Summary summary = Summary::mean;
  bool pointwise = false;
};

/// What measuring needs of the first frame.
struct SignalPlan {
  PatchLayout layout;
  std::vector<Tile> tiles;
  std::vector<TileWeights> weights;  // By tile.
};

[[nodiscard]] inline SignalPlan plan_signals(const Vertices<float>& first, const Seamless& seamless,
                                             const SignalOptions& options, Index tiling) {
  const Topology& topology = seamless.topology;
  const Index used = first.rows() - topology.defects().unused_vertices;
  const Index count = std::min(options.patches, std::max<Index>(used / 4, 1));
  const Index most = std::max<Index>(count, topology.component_count());
  require(most <= max_patches, "the surface would have ", most, " patches, with ",
          topology.component_count(), " separate pieces; the limit is ", max_patches);

  SignalPlan plan;
  Vector<double> areas;
  parallel_invoke(
      [&] {
        plan.layout = make_layout(first, topology, seamless.welded_to,
                                  {.count = count, .seed = options.seed});
      },
      [&] {
        plan.tiles = make_tiles(topology, tiling);
        areas = dynsurf::vertex_areas(first, topology);
      });
  plan.weights.resize(plan.tiles.size());
  parallel_for(std::ssize(plan.tiles),
               [&](Index i) { plan.weights[i] = {plan.tiles[i], plan.layout.to_vertices, areas}; });
  return plan;
}

/// One thread's memory.
struct SignalWork {
  PointBlock points;
  PatchMeans means;
  std::vector<FrameLanes> sorted;
};

/// Writes the frames of `block`, which `work` has measured, to `signals`.
inline void store_signals(const FrameBlock<FrameLanes>& block, SignalWork& work, Summary summary,
                          const Patches& patches, PatchSignals& signals) {
  const auto store = [&](RowMatrix<float>& to, Index p, Index output, const FrameLanes& value) {
    std::copy_n(simd::unpack(value).data(), block.count(),
                &to(p, output * signals.frames() + block.first()));
  };
  const Vec3<FrameLanes> centroid = work.means.centroid();
  for (Index p = 0; p < patches.size(); ++p) {
    for (Index c = 0, output = 0; c < work.points.channel_count(); ++c) {
      const FrameLanes mean = work.means.mean(p, c);
      if (summary == Summary::mean) {
        store(signals.values, p, output++, mean);
        continue;
      }
      for (const FrameLanes& value :
           quantiles(work.points, c, patches.members[p], mean, work.sorted)) {
        store(signals.values, p, output++, value);
      }
    }
    store(signals.spans, p, 0, work.means.span(p, patches.neighbours[p]));
    store(signals.radii, p, 0, work.means.distance(p, centroid));
  }
}

[[nodiscard]] inline PatchSignals patch_signals(const UnitSurface& surface,
                                                const ErasedFeature& feature,
                                                const SignalOptions& options) {
  require(options.fps >= 0 && std::isfinite(options.fps), "the frame rate is ", options.fps,
          "; it must be finite and not negative");
  const Vertices<float> first = surface.vertices(0);
  // Only the means of a feature of points can be gathered tile by tile.
  const bool averaging = feature.summary == Summary::mean;
  SignalPlan plan = plan_signals(first, surface.seamless(), options,
                                 feature.pointwise && averaging ? tile_size : whole_mesh);
  const Patches& patches = plan.layout.patches;
  const Index frames = surface.size();
  PatchSignals signals{{}, {}, {}, {}, {}, surface.lost(), options.fps, options.patches};
  signals.spans.resize(patches.size(), frames);
  signals.radii.resize(patches.size(), frames);
  std::once_flag sized;
  ProgressCounter counter(options.progress, "measuring frames", frames);

  const auto measure = [&](const FrameBlock<FrameLanes>& block, SignalWork& work) {
    work.points.start(block, surface);
    work.means.reset(patches.size());
    for (std::size_t i = 0; i < plan.tiles.size(); ++i) {
      work.points.fit(plan.tiles[i]);
      feature.evaluate(work.points);
      work.means.add(plan.weights[i], work.points);
    }
    const Index outputs = work.points.channel_count() * (averaging ? 1 : quantile_count);
    std::call_once(sized, [&] { signals.values.resize(patches.size(), outputs * frames); });
    require(outputs * frames == signals.values.cols(), "the feature's number of channels varies");
    store_signals(block, work, feature.summary, patches, signals);
    counter.advance(block.count());
  };
  for_each_block<FrameLanes, SignalWork>(surface, first.rows(), measure);
  for (auto* series : {&signals.values, &signals.spans, &signals.radii})
    bridge_gaps(*series, signals.lost);
  signals.layout = std::move(plan.layout);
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
  detail::ErasedFeature erased{[&](detail::PointBlock& points) { points.evaluate(feature); }};
  erased.pointwise = PointFeature<F>;
  if constexpr (requires { feature.summary; }) erased.summary = feature.summary;
  PatchSignals signals = detail::patch_signals(detail::UnitSurface(sequence), erased, options);
  if constexpr (requires { feature.refine(signals.values, signals.layout); }) {
    signals.values = feature.refine(signals.values, signals.layout);
    require(signals.values.rows() == signals.layout.size() && signals.outputs() > 0 &&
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
  require(is_built_in(tag), "the feature '", tag.name,
          "' is not built in: measure it with the code that defines it");
  return patch_signals(sequence, tag.as<CurvatureFeature>(), options);
}

}  // namespace dynsurf
