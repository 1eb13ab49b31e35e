#include "labelled_output.hpp"

#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/render/colour_map.hpp>

#include <iomanip>
#include <memory>
#include <sstream>

namespace dynsurf::cli {

std::string percent(double share) {
  return detail::concat(std::fixed, std::setprecision(1), 100 * share, '%');
}

void write_labelling(const Path& folder, const Mesh<float>& mesh,
                     const std::vector<std::string>& classes, const Labelling& vertices) {
  const Index count = mesh.vertices.rows();
  VertexAttributes attributes{
      VertexColours(count, 3),
      {{"label", Vector<float>(count)}, {"confidence", Vector<float>(count)}}};
  for (Index v = 0; v < count; ++v) {
    std::ranges::copy(categorical_colour(vertices.classes[v]), &attributes.colours(v, 0));
    attributes.values[0].values[v] = static_cast<float>(vertices.classes[v]);
    attributes.values[1].values[v] = static_cast<float>(vertices.confidence[v]);
  }
  write_labels(folder / "labels.csv", classes, vertices.classes, vertices.confidence);
  write_mesh(folder / "labels.ply", mesh, attributes);
}

void tally(const std::vector<std::string>& classes, const Labelling& vertices, Json& document,
           std::string& text) {
  std::vector<Index> counts(classes.size());
  std::vector<double> sums(classes.size());
  for (std::size_t v = 0; v < vertices.classes.size(); ++v) {
    if (vertices.classes[v] < 0) continue;
    ++counts[vertices.classes[v]];
    sums[vertices.classes[v]] += vertices.confidence[v];
  }
  for (std::size_t k = 0; k < classes.size(); ++k) {
    const double confidence = sums[k] / static_cast<double>(counts[k]);
    document["classes"].push_back(
        {{"name", classes[k]}, {"vertices", counts[k]}, {"confidence", confidence}});
    text += detail::concat(std::left, std::setw(15), classes[k], std::right, std::setw(8),
                           counts[k], " vertices",
                           counts[k] > 0 ? ", confidence " + percent(confidence) : "", '\n');
  }
}

Report surface_report(const Faces& faces, std::function<Vertices<float>(Index)> frame,
                      const PatchSignals& signals, const HybridOptions& hybrid,
                      const std::vector<std::string>& classes, const Labelling& vertices) {
  constexpr Index most_to_flatten = 30'000;
  const Vertices<float> first = frame(0);
  const auto seamless = std::make_shared<const Seamless>(detail::outward_seamless(first, faces));
  Report report;
  report.classes = classes;
  report.facts = {{"Frames", detail::concat(signals.frames())},
                  {"Vertices", detail::concat(first.rows())},
                  {"Patches", detail::concat(signals.layout.size())}};
  if (const Index lost = std::count(signals.lost.begin(), signals.lost.end(), true); lost > 0) {
    report.warnings.push_back(
        detail::concat("The tracker lost ", lost,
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
  surface.shape_index = [frame, seamless](Index t) {
    return curvature(frame(t), seamless->topology, CurvatureChannel::shape_index);
  };
  surface.vertices = std::move(frame);
  surface.labels = vertices.classes;
  surface.confidence.assign(vertices.confidence.begin(), vertices.confidence.end());
  surface.patch_of = signals.layout.patches.patch_of;
  if (first.rows() <= most_to_flatten) {
    SquareMap map = square_map(first, seamless->topology);
    surface.square = {map.uv.cast<float>(), std::move(map.faces), std::move(map.vertex_of)};
  }

  std::vector<Matrix<double>> series(signals.layout.size());
  for (Index p = 0; p < signals.layout.size(); ++p) series[p] = signals.signal(p).cast<double>();
  report.patch = [&signals, fits = fit_hybrid_all(series, hybrid)](Index p) {
    return ReportPatch{signals.signal(p), reconstruct(fits[p]).cast<float>(), fits[p].intervals};
  };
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
  report.facts.push_back(
      {"Motion", detail::concat(std::setprecision(2), result.motion, " × training")});
  if (result.unfamiliar()) report.warnings.push_back("This capture " + doubt(result) + ".");
  if (model.method.descriptor != Descriptor::bag) return;
  const Vector<float> novelty = signals.layout.to_vertices * result.novelty;
  report.surface.novelty.assign(novelty.begin(), novelty.end());
  add_codebook(report, model.codebook, model.class_histograms);
}

std::string doubt(const Classification& result) {
  if (!result.unfamiliar()) return "";
  std::string reason =
      detail::concat("it deforms ", std::setprecision(2), result.motion, " times as much");
  if (result.motion >= 0.1 && result.motion <= 10)
    reason =
        "no mixture of the classes accounts for " + percent(result.mismatch) + " of its motion";
  if (result.still_share > 0.9) reason = "it shows no deformation beyond noise";
  return "is unlike anything that the model was trained on: " + reason;
}

void save_report(const Path& file, const Report& report) {
  std::ostringstream page;
  write_report(page, report);
  write_file(file, page.view());
}

}  // namespace dynsurf::cli
