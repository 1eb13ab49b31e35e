// How the calls and subcommands on meshes grow with their input. An item is a vertex, a frame, a
// patch or a capture.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/geometry/strain.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/render/rasteriser.hpp>
#include <dynsurf/surface/built_in_model.hpp>
#include <dynsurf/surface/capture_distances.hpp>
#include <dynsurf/surface/oscillations.hpp>

#include "support/command.hpp"
#include "support/figures.hpp"
#include "support/looped.hpp"
#include "support/timing.hpp"
#include "support/tracking.hpp"

#include <memory>

namespace scaling_surfaces {

using namespace figures;
using timing::sweep;

constexpr Index usual_vertices = 10'000;

const Sample& figure(Index vertices) {
  static std::map<Index, Sample> made;
  if (!made.contains(vertices))
    made[vertices] = make_sample({.vertices = vertices, .frames = 40, .seed = 21});
  return made[vertices];
}

/// `call(mesh, topology)`, by vertices in a random order.
template <class Call>
void by_vertices(const std::string& name, const Call& call) {
  sweep(name, usual_vertices, [=](Index vertices) {
    const Mesh<float> mesh = raw_frames::shuffled(figure(vertices).sequence.mesh(0), 1);
    return [=, topology = Topology(mesh)] { return call(mesh, topology); };
  });
}

/// `call(signals)`, by frames and by patches.
template <class Call>
void by_signals(const std::string& name, const Call& call) {
  sweep(name + "_by_frames", 200, [=](Index frames) {
    std::ignore = model();
    return [=, signals = patch_signals(Looped{figure(usual_vertices).sequence, frames})] {
      return call(signals);
    };
  });
  sweep(name + "_by_patches", 450, [=](Index patches) {
    const auto& take = figure(10 * usual_vertices).sequence;
    return [=, signals = patch_signals(take, CurvatureFeature{}, {.patches = patches})] {
      return call(signals);
    };
  });
}

/// A folder with the frames `take`, the same as `raw` frames, and `take.csv`.
std::shared_ptr<const Workspace> files(Index vertices, Index frames) {
  static std::map<std::pair<Index, Index>, std::shared_ptr<const Workspace>> made;
  auto& folder = made[{vertices, frames}];
  if (folder) return folder;
  folder = std::make_shared<const Workspace>();
  const Looped take{figure(vertices).sequence, frames};
  for (const char* name : {"take", "raw"}) std::filesystem::create_directory(*folder / name);
  parallel_for(frames, [&](Index t) {
    const Mesh<float> mesh{take.vertices(t), take.faces()};
    write_mesh(*folder / concat("take/", t, ".ply"), mesh);
    write_mesh(*folder / concat("raw/", t, ".ply"), raw_frames::shuffled(mesh, t));
  });
  write_labels(*folder / "take.csv", figure(vertices).labels);
  return folder;
}

void add_command(const std::string& name, const std::string& call) {
  const auto run = [=](const std::shared_ptr<const Workspace>& folder) {
    return [=] {
      std::filesystem::remove_all(*folder / "out");
      const Outcome outcome = folder->run(call + " -q --threads 1");
      require(outcome.status == 0, outcome.err);
      return outcome.status;
    };
  };
  sweep("command_" + name + "_by_vertices", usual_vertices,
        [=](Index vertices) { return run(files(vertices, 40)); });
  sweep("command_" + name + "_by_frames", 400,
        [=](Index frames) { return run(files(2000, frames)); });
}

void add_meshes() {
  using Frame = const Mesh<float>&;
  using Edges = const Topology&;
  by_vertices("topology", [](Frame mesh, Edges) { return Topology(mesh); });
  by_vertices("weld", [](Frame mesh, Edges) { return weld(mesh); });
  by_vertices("outward_seamless",
              [](Frame mesh, Edges) { return outward_seamless(mesh.vertices, mesh.faces); });
  by_vertices("make_patches",
              [](Frame mesh, Edges edges) { return make_patches(mesh.vertices, edges); });
  by_vertices("make_tiles", [](Frame, Edges edges) { return make_tiles(edges); });
  by_vertices("shortest_paths", [](Frame mesh, Edges edges) {
    return shortest_paths(edge_graph(mesh.vertices, edges), {0});
  });
  by_vertices("vertex_normals",
              [](Frame mesh, Edges edges) { return vertex_normals(mesh.vertices, edges); });
  by_vertices("principal_curvatures",
              [](Frame mesh, Edges edges) { return principal_curvatures(mesh.vertices, edges); });
  by_vertices("smoothed_curvatures", [](Frame mesh, Edges edges) {
    return principal_curvatures(mesh.vertices, edges, {0.05});
  });
  by_vertices("strain", [](Frame mesh, Edges edges) {
    return strain(mesh.vertices, RestShape(mesh.vertices, edges));
  });
  by_vertices("square_map",
              [](Frame mesh, Edges edges) { return square_map(mesh.vertices, edges); });
  by_vertices("overlay", [](Frame mesh, Edges) {
    return overlay(mesh.vertices, close_seams(mesh.vertices, mesh.faces), mesh);
  });
  by_vertices("rasterise", [](Frame mesh, Edges) {
    return rasterise(look_at({0, 1, 4}, {0, 1, 0}, {0, 1, 0}, 0.6, 800, 600), mesh.vertices,
                     mesh.faces);
  });
  sweep("painted_labels", usual_vertices, [](Index vertices) {
    const auto folder = std::make_shared<const Workspace>();
    const Mesh<float> mesh = figure(vertices).sequence.mesh(0);
    write_mesh(*folder / "painted.ply",
               raw_frames::shuffled({turned(mesh.vertices, 1), mesh.faces}, 1),
               {.colours = VertexColours::Constant(mesh.vertices.rows(), 3, 40)});
    return [=] { return read_labels(*folder / "painted.ply", mesh); };
  });
}

void add_classifier() {
  using Signals = const PatchSignals&;
  by_signals("classify_built_in",
             [](Signals signals) { return classify(built_in_model(), signals); });
  by_signals("classify_trained", [](Signals signals) { return classify(model(), signals); });
  by_signals("segment_surface", [](Signals signals) { return segment(signals); });
  by_signals("patch_oscillations", [](Signals signals) { return patch_oscillations(signals); });
  by_signals("patch_series", [](Signals signals) { return patch_series(signals); });
  sweep("capture_distances", 20, [](Index count) {
    return [all = std::vector(count, figure(2000).measured.signals)] {
      return capture_distances(all);
    };
  });
  sweep("train_surface", 10, [](Index count) {
    return
        [all = std::vector(count, figure(2000).measured)] { return train(all, {"cloth", "skin"}); };
  });
  add_command("info", "info raw");
  add_command("curvature", "curvature take --out c.npy --scale 0.02");
  add_command("pictures", "curvature take --out c.npy --pictures out --map-size 128");
  add_command("train", "train take take.csv --model m.json");
  add_command("classify", "classify take --out out --tables");
  add_command("segment", "segment take --parts 3 --out out");
  add_command("compare", "compare take take --out d.csv");
  add_command("evaluate", "evaluate take take.csv --method default --seeds 1");
  add_command("track", "track raw --out out");
  add_command("train_forest", "train-forest take --model f.forest --poses 20");
}

const bool registered = (add_meshes(), add_classifier(), true);

}  // namespace scaling_surfaces
