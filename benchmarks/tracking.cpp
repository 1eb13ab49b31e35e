// The tracker, the forest and the rasteriser, on simulated figures. An item is a frame, but for
// training, where it is a pose.

#include <dynsurf/render/silhouette.hpp>
#include <dynsurf/track/forest_training.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "support/timing.hpp"
#include "support/tracking.hpp"

#include <map>
#include <string>

namespace tracking_benchmark {
using namespace raw_frames;
using Frames = MeshSequence<float>;

const Frames& figure(Index vertices) {
  static std::map<Index, Frames> made;
  if (!made.contains(vertices)) {
    made[vertices] = cli::simulate_figure({.vertices = vertices, .frames = 20}).sequence;
  }
  return made[vertices];
}

/// The default forest, from a tenth of the poses.
Forest grow(const Frames& frames) { return train_forest(frames, frames.mesh(0), {.poses = 60}); }

void track(benchmark::State& state, const Frames& frames, const TrackOptions& options) {
  Tracker tracker(frames.mesh(0), options);
  timing::measure(state, frames.size(), [&] {
    Index iterations = 0;
    tracker.start_from(frames.vertices(0));
    track_sequence(Shuffled<Frames>{frames}, tracker,
                   [&](Index, const Mesh<float>&, const TrackedFrame<float>& frame) {
                     iterations += frame.iterations;
                   });
    return iterations;
  });
}

void add_size(Index vertices) {
  const auto add = [=](const std::string& stage, void (*run)(benchmark::State&, const Frames&)) {
    timing::add(concat(stage, "/figure_v", vertices),
                [=](benchmark::State& state) { run(state, figure(vertices)); });
  };
  add("track", [](benchmark::State& state, const Frames& frames) { track(state, frames, {}); });
  add("track_setup", [](benchmark::State& state, const Frames& frames) {
    timing::measure(state, 1, [&] { return Tracker(frames.mesh(0)); });
  });
  add("voxelise", [](benchmark::State& state, const Frames& frames) {
    timing::measure(
        state, 1, [&] { return NormalField(frames.vertices(0), frames.faces(), {.cell = 0.018}); });
  });
  add("silhouette", [](benchmark::State& state, const Frames& frames) {
    const Camera camera = look_at({0, 1, 4}, {0, 1, 0}, {0, 1, 0}, 0.6, 1600, 1200);
    const Silhouette seen = render_silhouette(camera, frames.vertices(1), frames.faces());
    timing::measure(state, 1, [&] {
      return overlap_error(render_silhouette(camera, frames.vertices(0), frames.faces()), seen);
    });
  });
  add("train_forest", [](benchmark::State& state, const Frames& frames) {
    timing::measure(state, 60, [&] { return grow(frames); });
  });
  add("detect", [](benchmark::State& state, const Frames& frames) {
    static std::map<const Frames*, std::shared_ptr<const Forest>> forests;
    if (!forests[&frames]) forests[&frames] = std::make_shared<const Forest>(grow(frames));
    const Tracker tracker(frames.mesh(0), {.forest = forests[&frames]});
    const Observation observation = tracker.observe(frames.mesh(1));
    timing::measure(state, 1, [&] { return tracker.detect(observation); });
  });
}

const bool added = [] {
  for (const Index vertices : {2'000, 40'000}) add_size(vertices);
  return true;
}();

}  // namespace tracking_benchmark
