#include "report/surface_report.hpp"

#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/mesh/seams.hpp>
#include <dynsurf/surface/oscillations.hpp>

#include "labelled_output.hpp"

#include <iomanip>
#include <memory>

namespace dynsurf::cli {

namespace {

/// Each patch's signal, its hybrid system and its oscillation.
std::function<ReportPatch(Index)> fit_patches(const PatchSignals& signals,
                                              const HybridOptions& hybrid) {
  std::vector<Matrix<double>> series(signals.layout.size());
  for (Index p = 0; p < signals.layout.size(); ++p) series[p] = signals.signal(p).cast<double>();
  return [&signals, fits = fit_hybrid_all(series, hybrid),
          found = patch_oscillations(signals)](Index p) {
    return ReportPatch{
        signals.signal(p),
        reconstruct(fits[p]).cast<float>(),
        fits[p].intervals,
        {static_cast<float>(found[p].frequency), static_cast<float>(found[p].damping),
         static_cast<float>(found[p].amplitude)}};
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
    report.warnings.push_back(concat(lost,
                                     " of the frames were lost by the tracker, or are glitches. "
                                     "They are shown, but were left out of the dynamics."));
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
  for (const WindowClassification& window : result.windows) {
    if (result.windows.size() > 1)
      report.surface.windows.push_back(
          {window.begin, window.end, window.vertices(signals.layout).classes});
  }
  const PatchBags<GainDistance>* const bags = model.bags();
  if (bags == nullptr) return;
  const Vector<float> novelty = signals.layout.to_vertices * result.novelty;
  report.surface.novelty.assign(novelty.begin(), novelty.end());
  add_codebook(report, bags->codebook, bags->class_histograms);
}

}  // namespace dynsurf::cli
