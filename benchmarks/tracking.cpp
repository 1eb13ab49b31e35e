// The tracker, the forest and the rasteriser, on simulated figures. An item is a frame, but for
// training, where it is a pose.

#include <dynsurf/render/silhouette.hpp>
#include <dynsurf/track/forest_training.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "support/timing.hpp"
#include "support/tracking.hpp"

#include <Eigen/SparseCholesky>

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

/// One factorisation and solve on the patches' graph. A frame takes about seven.
void solve_patches(benchmark::State& state, bool by_eigen) {
  namespace own = detail::tracking;
  const Frames& frames = figure(2'000);
  const auto neighbours = own::TemplateBuilder<>(detail::VertexView<double>(frames.vertices(0)),
                                                 frames.faces(), TrackOptions().patches, false)
                              .model()
                              .patches.neighbours();
  const auto count = static_cast<int>(neighbours.size());
  const auto fill = [&](const auto& set) {
    for (int k = 0; k < count; ++k) {
      for (int i = 0; i < 36; ++i) {
        set(k, k, i / 6, i % 6, i % 7 == 0 ? 100.F : 1.F);
        for (const int l : neighbours[k]) set(k, l, i / 6, i % 6, 1.F);
      }
    }
  };
  if (by_eigen) {
    std::vector<Eigen::Triplet<float>> entries;
    fill([&](int k, int l, int i, int j, float x) {
      entries.emplace_back(6 * k + i, 6 * l + j, x);
    });
    Eigen::SparseMatrix<float> matrix(Index{6} * count, Index{6} * count);
    matrix.setFromTriplets(entries.begin(), entries.end());
    Eigen::SimplicialLLT<Eigen::SparseMatrix<float>> solver(matrix);
    timing::measure(state, 1, [&]() -> Vector<float> {
      solver.factorize(matrix);
      return solver.solve(Vector<float>::Ones(matrix.rows()));
    });
    return;
  }
  own::BlockCholesky<> filled(neighbours), system = filled;
  fill([&](int k, int l, int i, int j, float x) {
    if (filled.stores(k, l)) filled.at(k, l)(i, j) = x;
  });
  timing::measure(state, 1, [&] {
    std::vector<own::Vec6> b(count, own::Vec6::Unit(0));
    system = filled;
    return system.factorise() && system.solve(b);
  });
}

const bool added = [] {
  benchmark::RegisterBenchmark("patch_solve/figure/dynsurf", solve_patches, false);
  benchmark::RegisterBenchmark("patch_solve/figure/eigen", solve_patches, true);
  for (const Index vertices : {2'000, 40'000}) add_size(vertices);
  return true;
}();

}  // namespace tracking_benchmark
