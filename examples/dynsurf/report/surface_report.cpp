#include "report/surface_report.hpp"

#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/mesh/seams.hpp>

#include "labelled_output.hpp"

#include <iomanip>
#include <memory>

namespace dynsurf::cli {

namespace {

/// Each patch's hybrid system, and the oscillations of one system for its whole signal.
std::function<ReportPatch(Index)> fit_patches(const PatchSignals& signals,
                                              const HybridOptions& hybrid) {
  std::vector<Matrix<double>> series(signals.layout.size());
  for (Index p = 0; p < signals.layout.size(); ++p) series[p] = signals.signal(p).cast<double>();
  HybridOptions single = hybrid;
  single.modes = 1;
  return [&signals, fits = fit_hybrid_all(series, hybrid),
          wholes = fit_hybrid_all(series, single)](Index p) {
    ReportPatch patch{signals.signal(p), reconstruct(fits[p]).cast<float>(), fits[p].intervals};
    for (const NaturalMode& mode : modes(wholes[p].modes[0])) {
      if (mode.frequency == 0) continue;
      patch.oscillations.push_back({static_cast<float>(mode.frequency),
                                    static_cast<float>(mode.damping),
                                    static_cast<float>(mode.amplitude)});
    }
    return patch;
  };
}

}  // namespace

Report surface_report(const Faces& faces, std::function<Vertices<float>(Index)> frame,
                      const PatchSignals& signals, const HybridOptions& hybrid,
                      const std::vector<std::string>& classes, const Labelling& vertices) {
  const Vertices<float> first = frame(0);
  const auto seamless = std::make_shared<const Seamless>(dynsurf::outward_seamless(first, faces));
  Report report;
  report.classes = classes;
  report.facts = {{"Frames", concat(signals.frames())},
                  {"Vertices", concat(first.rows())},
                  {"Patches", concat(signals.layout.size())}};
  if (const Index lost = std::count(signals.lost.begin(), signals.lost.end(), true); lost > 0) {
    report.warnings.push_back(
        concat("The tracker lost ", lost,
               " of the frames. They are shown, but were left out of the dynamics."));
  }
  if (signals.feature.name == CurvatureFeature::name) {
    report.channels.assign(CurvatureFeature::output_names.begin(),
                           CurvatureFeature::output_names.end());
  }

  ReportSurface& surface = report.surface;
  surface.faces = seamless->topology.faces();
  surface.frames = signals.frames();
  if (signals.fps > 0) surface.fps = signals.fps;
  surface.shape_index = [seamless](const MeshSequence<float>& frames) {
    return curvature(frames, seamless->topology, CurvatureChannel::shape_index);
  };
  surface.vertices = std::move(frame);
  surface.labels = vertices.classes;
  surface.confidence.assign(vertices.confidence.begin(), vertices.confidence.end());
  surface.patch_of = signals.layout.patches.patch_of;
  parallel_invoke(
      [&] {
        SquareMap map = square_map(first, seamless->topology);
        surface.square = {map.uv.cast<float>(), std::move(map.faces), std::move(map.vertex_of)};
      },
      [&] { report.patch = fit_patches(signals, hybrid); });
  return report;
}

void add_codebook(Report& report, const Codebook<Lds<double>>& codebook,
                  const RowMatrix<float>& histograms) {
  for (const Lds<double>& word : codebook.words) {
    report.codebook.push_back({poles(word), {word.gain.begin(), word.gain.end()}});
  }
  report.class_histograms = histograms.cast<double>();
}

void add_classification(Report& report, const Model<>& model, const PatchSignals& signals,
                        const Classification& result) {
  report.facts.push_back({"Method", model.method.name});
  report.facts.push_back({"Motion", concat(std::setprecision(2), result.motion, " × training")});
  if (result.unfamiliar()) report.warnings.push_back("This capture " + doubt(result) + ".");
  const PatchBags<GainDistance>* const bags = model.bags();
  if (bags == nullptr) return;
  const Vector<float> novelty = signals.layout.to_vertices * result.novelty;
  report.surface.novelty.assign(novelty.begin(), novelty.end());
  add_codebook(report, bags->codebook, bags->class_histograms);
}

}  // namespace dynsurf::cli
