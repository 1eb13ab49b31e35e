// dynsurf classify and dynsurf segment: a label for each vertex, by a model or by clustering.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/io/result_tables.hpp>
#include <dynsurf/surface/built_in_model.hpp>
#include <dynsurf/surface/segment.hpp>

#include "capture.hpp"
#include "commands/classifier.hpp"
#include "labelled_output.hpp"
#include "report/surface_report.hpp"

#include <optional>

namespace dynsurf::cli {
namespace {

/// The steps that the two commands share, before and after they label the surface.
class LabellingJob {
 public:
  LabellingJob(const LabellingArguments& arguments, Console& console)
      : capture(open_capture(arguments.sequence, arguments.sequence.name, console)),
        arguments_(arguments),
        console_(console),
        out_(arguments.out,
             arguments.sequence.inputs(capture.source(),
                                       {arguments.model.value_or(""), arguments.regions})) {
    spare_own_labels(arguments.out);
    for (const char* name : {"labels.csv", "labels.ply", "report.html"}) out_.retire(name);
    retire_tables(out_, arguments.out, arguments.tables);
  }

  /// Writes the tables, if they were asked for.
  void tabulate(const PatchSignals& signals, const std::vector<std::string>& classes,
                const Labelling& patches, std::span<const WindowClassification> windows = {}) {
    if (!arguments_.tables) return;
    write_vertex_patches(out_.file("vertex_patches.csv"), signals.layout);
    write_patch_table(out_.file("patches.csv"), signals.layout, classes, patches,
                      patch_oscillations(signals));
    if (!windows.empty())
      write_window_table(out_.file("windows.csv"), classes, windows,
                         arguments_.sequence.options.frames);
  }

  /// Writes the files and prints the result. `complete(report)` adds what only the command knows.
  template <class Complete>
  void finish(const char* heading, const PatchSignals& signals, const HybridOptions& hybrid,
              const std::vector<std::string>& classes, const Labelling& vertices, Json document,
              const Complete& complete) {
    std::string text;
    parallel_invoke(
        [&] {
          write_labelling(out_, capture.reference(), capture.reference_offset(), classes, vertices);
        },
        [&] { tally(capture.reference(), classes, vertices, document, text); });
    const FrameRange& range = arguments_.sequence.options.frames;
    if (!arguments_.no_report) {
      const CaptureFrames frames = capture.frames(range);
      Report report =
          surface_report(frames.faces, frames.vertices, signals, hybrid, classes, vertices);
      report.title = heading + display_name(arguments_.sequence.name);
      report.first_frame = range.begin;
      report.frame_step = range.step;
      complete(report);
      save_report(out_.file("report.html"), report);
    }
    out_.commit();
    document["frames"] = signals.frames();
    std::vector<Index> lost;
    for (Index t = 0; t < signals.frames(); ++t) {
      if (signals.lost[t]) lost.push_back(range.begin + t * range.step);
    }
    document["lost_frames"] = lost.size();
    document["lost"] = lost;
    document["patches"] = signals.layout.size();
    document["out"] = arguments_.out;
    console_.result(
        document, concat(text, "Wrote labels.csv", arguments_.tables ? ", the tables" : "",
                         arguments_.no_report ? " and labels.ply" : ", labels.ply and report.html",
                         " in ", arguments_.out, '\n'));
  }

  Capture capture;

 private:
  const LabellingArguments& arguments_;
  Console& console_;
  OutputFolder out_;
};

}  // namespace

void run_classify(const LabellingArguments& arguments, Console& console) {
  const Model<> model = arguments.model ? read_model(*arguments.model) : built_in_model();
  if (model.method.per_region && arguments.regions.empty()) {
    fail_in(arguments.model.value_or(""),
            "the model classifies whole regions: name them with --regions");
  }
  if (!is_built_in(model.feature)) {
    fail_in(arguments.model.value_or(""), "its feature '", model.feature.name,
            "' is not one of the command's");
  }
  LabellingJob job(arguments, console);
  VertexLabels known;
  if (!arguments.regions.empty()) {
    known = job.capture.labels(arguments.regions);
    if (known.region_names.empty()) fail_in(arguments.regions, "names no region");
  }
  SignalOptions options = model.signal_options();
  options.fps = arguments.signals.fps;
  options.unit = arguments.signals.unit;
  PatchSignals signals = job.capture.measure(model.feature, options);
  const Classification result =
      classify(model, signals, {.regions = known.regions, .progress = console.progress()});
  if (result.unfamiliar()) console.warn(arguments.sequence.name, ' ', doubt(result));

  Json document{{"unfamiliar", result.unfamiliar()},
                {"mismatch", result.mismatch},
                {"still_share", result.still_share},
                {"motion", result.motion}};
  if (model.bags() != nullptr) {
    const Vector<float> descriptor = surface_descriptor(result, signals.layout);
    document["descriptor"] = std::vector(descriptor.begin(), descriptor.end());
  }
  if (signals.fps == 0) signals.fps = model.fps;
  job.tabulate(signals, model.classes, result.patches, result.windows);
  job.finish("Classes of ", signals, model.hybrid(), model.classes, result.vertices, document,
             [&](Report& report) { add_classification(report, model, signals, result); });
}

void run_segment(const LabellingArguments& arguments, Console& console) {
  LabellingJob job(arguments, console);
  const PatchSignals signals = job.capture.measure(tag_of(CurvatureFeature{}), arguments.signals);
  SegmentOptions options = arguments.segment;
  options.seed = arguments.signals.seed;
  options.progress = console.progress();
  const Segmentation result =
      blame(arguments.sequence.name, [&] { return segment(signals, options); });
  std::vector<std::string> names(options.parts);
  for (Index k = 0; k < options.parts; ++k) names[k] = concat("part", k);
  job.tabulate(signals, names, result.patches);
  job.finish(
      "Parts of ", signals, patch_hybrid, names, result.vertices, Json::object(),
      [&](Report& report) { add_codebook(report, result.codebook, result.part_histograms); });
}

}  // namespace dynsurf::cli
