#pragma once
/// @file
/// Lays the patches out, and streams the frames of a surface past a feature.

#include <dynsurf/series/detail/gaps.hpp>
#include <dynsurf/series/detail/glitches.hpp>
#include <dynsurf/surface/detail/patch_summary.hpp>
#include <dynsurf/surface/detail/scene.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Replaces the values of each series that are not finite, or are of lost frames.
inline void bridge_lost_frames(RowMatrix<float>& values, const std::vector<bool>& lost) {
  std::vector<Index> gone;
  for (Index t = 0; t < std::ssize(lost); ++t) {
    if (lost[t]) gone.push_back(t);
  }
  parallel_chunks(values.size() / std::ssize(lost), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const std::span<float> series(values.data() + i * std::ssize(lost), lost.size());
      for (const Index t : gone) series[t] = std::numeric_limits<float>::quiet_NaN();
      bridge_gaps(series);
    }
  });
}

inline void bridge_lost_frames(PatchSignals& signals) {
  for (auto* series :
       {&signals.values, &signals.spans, &signals.radii, &signals.positions, &signals.areas})
    bridge_lost_frames(*series, signals.lost);
}

template <class>
void drop_glitches(PatchSignals& signals) {
  // A glitch shows in the first output if it is rough, and in the spans if it is large.
  constexpr float rounding = 1e-4F;  // Of their root mean squares.
  bool found = false;
  std::array<std::vector<Index>, 2> glitches;
  parallel_for(2, [&](Index i) {
    const Matrix<float> series =
        (i == 0 ? signals.values : signals.spans).leftCols(signals.frames());
    const float floor =
        rounding * std::sqrt(series.array().square().mean()) + std::numeric_limits<float>::min();
    glitches[i] = glitched_frames(series, floor);
  });
  for (const std::vector<Index>& frames : glitches) {
    for (const Index t : frames) signals.lost[t] = found = true;
  }
  if (found) bridge_lost_frames(signals);
}

/// `welded_to` names, for each vertex, the one that stands for
/// it in `topology`.
template <Real Scalar>
[[nodiscard]] PatchLayout make_layout(const Vertices<Scalar>& vertices, const Topology& topology,
                                      std::span<const int> welded_to, const Vector<double>& areas,
                                      const PatchOptions& options, const Scene& scene) {
  PatchLayout layout{
      dynsurf::make_patches(without_fragments(vertices, topology, scene), topology, options),
      {},
      {}};
  Patches& patches = layout.patches;
  std::vector<int> body_of;
  body_of.reserve(patches.size());
  for (const int v : patches.centres) body_of.push_back(scene.body_of[topology.component(v)]);
  layout.bodies = group_by(body_of, std::ranges::max(body_of) + 1);
  layout.centroids.resize(patches.size(), 3);
  for (Index p = 0; p < patches.size(); ++p) {
    for (Index axis = 0; axis < 3; ++axis) {
      double sum = 0;
      double area = 0;
      for (const int v : patches.members[p]) {
        const double weight = areas[v] + 1e-30;  // A patch may have no area.
        sum += weight * vertices(v, axis);
        area += weight;
      }
      layout.centroids(p, axis) = static_cast<float>(sum / area);
      if (body_of[p] < 0) patches.areas[p] = area;
    }
  }

  // A Gaussian about half as wide as the spacing of the patches, less its far tail.
  const float falloff =
      1.5F * static_cast<float>(static_cast<double>(layout.bodies.items.size()) / scene.area);
  layout.to_vertices = make_blend(vertices.rows(), patches.size(), [&](int v, BlendRow& pairs) {
    const int own = patches.patch_of[v] = patches.patch_of[welded_to[v]];
    if (own < 0) return;
    const auto spread = [&](int p) {
      return falloff * square_distance(vertices, v, layout.centroids, p);
    };
    pairs.emplace_back(own, 1.0F);
    for (const int p : patches.neighbours[own]) {
      const float excess = std::max(spread(p) - spread(own), -1.0F);
      if (excess < 3) pairs.emplace_back(p, std::exp(-excess));
    }
  });
  return layout;
}

/// What measuring needs of the first frame.
struct SignalPlan {
  PatchLayout layout;
  std::vector<Tile> tiles;
  std::vector<TileWeights> weights;  // By tile.
};

template <Real Scalar>
[[nodiscard]] SignalPlan plan_signals(const Vertices<Scalar>& first, const UnitSurface& surface,
                                      const Scene& scene, std::uint64_t seed, Index tiling) {
  const Seamless& seamless = surface.seamless();
  const Topology& topology = seamless.topology;
  Index used = 0;
  for (Index v = 0; v < first.rows(); ++v)
    used += topology.component(v) >= 0 && scene.body_of[topology.component(v)] >= 0 ? 1 : 0;
  const Index fragments = std::ranges::count(scene.body_of, -1);
  const Index count = std::min(scene.patches, std::max<Index>(used / 4, 1)) + fragments;
  const Index most = std::max<Index>(count, topology.component_count());
  require(most <= max_patches, "the surface would have ", most, " patches, with ",
          topology.component_count(), " separate pieces; the limit is ", max_patches);

  SignalPlan plan;
  Vector<double> areas;
  surface.meanwhile({[&] {
                       areas = dynsurf::vertex_areas(first, topology);
                       plan.layout = make_layout(first, topology, seamless.welded_to, areas,
                                                 {.count = count, .seed = seed}, scene);
                     },
                     [&] { plan.tiles = make_tiles(topology, tiling); }});
  plan.weights.resize(plan.tiles.size());
  parallel_for(std::ssize(plan.tiles),
               [&](Index i) { plan.weights[i] = {plan.tiles[i], plan.layout.to_vertices, areas}; });
  return plan;
}

/// One thread's memory.
struct SignalWork {
  PointBlock<FrameLanes> points;
  PatchMeans means;
  std::vector<FrameLanes> sorted;
};

/// Writes the frames of `block`, which `work` has measured, to `signals`.
inline void store_signals(const FrameBlock<FrameLanes>& block, SignalWork& work, Summary summary,
                          const Patches& patches, PatchSignals& signals) {
  const auto store = [&](RowMatrix<float>& to, Index p, Index output, const FrameLanes& value) {
    float* const first = &to(p, output * signals.frames() + block.first());
    if (block.count() == lane_count<FrameLanes>) return simd::store(first, value);
    std::copy_n(simd::unpack(value).data(), block.count(), first);
  };
  const std::vector<Vec3<FrameLanes>> centroids = work.means.centroids();
  const auto distance = [&](Index p, Index q) {
    const Vec3<FrameLanes> step = centroids[p] - centroids[q];
    return simd::sqrt(dot(step, step));
  };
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
    FrameLanes span(0);
    for (const int q : patches.neighbours[p])
      span += distance(p, q) / static_cast<float>(patches.neighbours[p].size());
    store(signals.spans, p, 0, span);
    store(signals.radii, p, 0, distance(p, patches.size()));
    store(signals.areas, p, 0, work.means.area(p));
    for (Index axis = 0; const FrameLanes& place : {centroids[p].x, centroids[p].y, centroids[p].z})
      store(signals.positions, p, axis++, place);
  }
}

template <class>
PatchSignals measure_signals(const UnitSurface& surface, const ErasedFeature& feature,
                             const SignalOptions& options) {
  require(options.fps >= 0 && std::isfinite(options.fps), "the frame rate is ", options.fps,
          "; it must be finite and not negative");
  UnitSurface arranged = surface;
  if (!feature.corrected) arranged.drop_correction();
  Vertices<float> first = arranged.vertices(0);
  const Scene scene = arrange_scene(arranged, first, options);
  // Only the means of a feature of points can be gathered tile by tile.
  const bool averaging = feature.summary == Summary::mean;
  SignalPlan plan = plan_signals(first, arranged, scene, options.seed,
                                 feature.pointwise && averaging ? tile_size : whole_mesh);
  const Patches& patches = plan.layout.patches;
  const Index frames = arranged.size();
  PatchSignals signals{{}, {}, {}, {}, {}, arranged.lost(), options.fps, options.patches};
  for (auto* series : {&signals.spans, &signals.radii, &signals.areas})
    series->resize(patches.size(), frames);
  signals.positions.resize(patches.size(), 3 * frames);
  signals.as_given = options.as_given;
  std::once_flag sized;
  ProgressCounter counter(options.progress, "measuring frames", frames);

  const auto measure = [&](const FrameBlock<FrameLanes>& block, SignalWork& work) {
    work.points.start(block, arranged);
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
  for_each_block<FrameLanes, SignalWork>(arranged, first.rows(), measure);
  bridge_lost_frames(signals);
  signals.layout = std::move(plan.layout);
  return signals;
}

template <class>
PatchSignals measure_signals(const UnitSurface& surface, const FeatureTag& tag,
                             const SignalOptions& options) {
  require(is_built_in(tag), "the feature '", tag.name,
          "' is not built in: measure it with the code that defines it");
  return tag.name == ShapeIndexFeature::name
             ? measure_feature(surface, tag.as<ShapeIndexFeature>(), options)
             : measure_feature(surface, tag.as<CurvatureFeature>(), options);
}

}  // namespace dynsurf::detail
