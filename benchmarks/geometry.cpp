// Meshes and their geometry, in frames a second. peers/libigl.py takes the same inputs.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/geometry/strain.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/mesh/patches.hpp>

#include "support/captures.hpp"
#include "support/shapes.hpp"
#include "support/timing.hpp"

#include <boost/graph/connected_components.hpp>

#include <string>

namespace geometry_benchmark {
using namespace dynsurf;
using timing::add;
using timing::measure;

constexpr double tube = 0.4;
constexpr auto channel = CurvatureChannel::shape_index;

/// A torus of 2.5 × `across`² vertices, with noise of a hundredth of an edge.
Mesh<float> noisy_torus(int across) {
  const shapes::Mesh mesh =
      shapes::noisy(shapes::torus(tube, across * 5 / 2, across), 0.025 / across, 1);
  return {mesh.vertices.cast<float>(), mesh.faces};
}

MeshSequence<float> noisy_tori(int across, Index frames) {
  const Mesh<float> mesh = noisy_torus(across);
  return MeshSequence<float>(mesh.faces, std::vector(frames, mesh.vertices));
}

/// The RMS error of the first frame's shape `index`, whose vertices should lie at `exact`.
double torus_error(const Vertices<double>& exact, const RowMatrix<float>& index) {
  Vector<double> errors(exact.rows());
  for (Index v = 0; v < exact.rows(); ++v) {
    errors[v] = index(0, v) - shape_index(1 / tube, shapes::torus_curvature(tube, exact.row(v)));
  }
  return std::sqrt(errors.squaredNorm() / static_cast<double>(errors.size()));
}

void shape_index_of_tori(benchmark::State& state, int across, Index frames, double scale) {
  const MeshSequence<float> sequence = noisy_tori(across, frames);
  const Topology topology(sequence.mesh(0));
  measure(state, frames, [&] { return curvature(sequence, topology, channel, {scale}); });
  state.counters["error"] = torus_error(shapes::torus(tube, across * 5 / 2, across).vertices,
                                        curvature(sequence, topology, channel, {scale}));
}

void shape_index_of_slivers(benchmark::State& state) {
  const shapes::Mesh mesh = shapes::uneven_torus(tube, 160, 64);
  const Vertices<float> vertices = mesh.vertices.cast<float>();
  const auto index = [&] { return curvature(vertices, Topology(mesh), channel); };
  measure(state, 1, index);
  state.counters["error"] = torus_error(mesh.vertices, index().transpose());
}

/// From positions and faces in memory: the topology is built in the time.
void shape_index_of_samba(benchmark::State& state) {
  MeshSequence<float> sequence;
  try {
    const FileSequence<float> files(capture("samba"));
    sequence = MeshSequence<float>(files.faces());
    for (Index t = 0; t < files.size(); ++t) sequence.push_back(files.vertices(t));
  } catch (const std::runtime_error& error) {
    return state.SkipWithError(error.what());
  }
  measure(state, sequence.size(), [&] {
    return curvature(sequence, Topology(sequence.faces(), sequence.vertices(0).rows()), channel);
  });
}

/// Registers `work(mesh, topology)` on one frame.
template <class Work>
void add_frame(const std::string& name, int across, const Work& work,
               const std::string& who = "dynsurf") {
  benchmark::RegisterBenchmark((name + "/" + who).c_str(), [=](benchmark::State& state) {
    const Mesh<float> mesh = noisy_torus(across);
    const Topology topology(mesh);
    measure(state, 1, [&] { return work(mesh, topology); });
  })->Unit(benchmark::kMillisecond);
}

/// What Boost.Graph alone takes for the pieces of a mesh, beside all of `Topology`.
int boost_components(const Mesh<float>& mesh, const Topology& topology) {
  std::vector<int> pieces(mesh.vertices.rows());
  return boost::connected_components(edge_graph(mesh.vertices, topology), pieces.data());
}

/// Likewise for the searches of Lloyd's relaxation, with no farthest-point sampling before them.
ShortestPaths boost_cells(const Mesh<float>& mesh, const Topology& topology) {
  const EdgeGraph graph = edge_graph(mesh.vertices, topology);
  const PatchOptions options;
  const std::vector<Index> sites = Random().sample(mesh.vertices.rows(), options.count);
  ShortestPaths paths;
  for (int round = 0; round <= options.relaxations; ++round)
    paths = shortest_paths(graph, {sites.begin(), sites.end()});
  return paths;
}

const bool registered = [] {
  add("shape_index/samba", [](benchmark::State& state) { shape_index_of_samba(state); });
  add("shape_index/slivers", [](benchmark::State& state) { shape_index_of_slivers(state); });
  for (const int across : {64, 200}) {
    const std::string size = concat("/torus_v", across * across * 5 / 2);
    constexpr Index frames = 160;
    add("shape_index" + size, [=](auto& state) { shape_index_of_tori(state, across, frames, 0); });
    add("shape_index_smoothed" + size,
        [=](auto& state) { shape_index_of_tori(state, across, frames, 0.05); });
    add("strain" + size, [=](benchmark::State& state) {
      const MeshSequence<float> sequence = noisy_tori(across, frames);
      const Topology topology(sequence.mesh(0));
      const RestShape rest(sequence.vertices(0), topology);
      measure(state, frames, [&] { return strain(sequence, rest); });
    });

    using Frame = const Mesh<float>&;
    add_frame("topology" + size, across, [](Frame mesh, auto&) { return Topology(mesh); });
    add_frame("topology" + size, across, &boost_components, "boost_graph");
    add_frame("patches" + size, across, &boost_cells, "boost_graph");
    add_frame("shape_index_wide" + size, across, [](Frame mesh, auto& topology) {
      return curvature(mesh.vertices, topology, channel, {0.5});
    });
    add_frame("weld" + size, across, [](Frame mesh, auto&) { return weld(mesh); });
    add_frame("normals" + size, across,
              [](Frame mesh, auto& topology) { return vertex_normals(mesh.vertices, topology); });
    add_frame("principal_curvatures" + size, across,
              [](Frame mesh, auto&) { return principal_curvatures(mesh); });
    add_frame("patches" + size, across,
              [](Frame mesh, auto& topology) { return make_patches(mesh.vertices, topology); });
    add_frame("overlay" + size, across, [](Frame mesh, auto&) {
      return overlay(mesh.vertices, close_seams(mesh.vertices, mesh.faces), mesh);
    });
    add_frame("square_map" + size, across,
              [](Frame mesh, auto& topology) { return square_map(mesh.vertices, topology); });
  }
  return true;
}();

}  // namespace geometry_benchmark
