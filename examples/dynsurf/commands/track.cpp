// dynsurf track: fits one template to every frame of a raw capture.

#include <dynsurf/io/forest.hpp>
#include <dynsurf/track/tracker.hpp>

#include "command_line.hpp"
#include "report/report.hpp"
#include "sequence_options.hpp"
#include "track_folder.hpp"

#include <iomanip>
#include <memory>
#include <sstream>
#include <string>

namespace dynsurf::cli {
namespace {

struct TrackArguments {
  SequenceArguments sequence;
  std::string out, forest, start, views;
  TrackOptions options;
  bool icp = false, no_vertex_fit = false, no_report = false;
};

/// Runs `work`, and puts the name of `file` before its complaint about the input.
template <class Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const InvalidInput& error) {
    detail::fail_in(file, error.what());
  }
}

Tracker<float> make_tracker(const TrackArguments& arguments, const Mesh<float>& template_mesh,
                            std::string culprit) {
  TrackOptions options = arguments.options;
  options.assignment = arguments.icp ? Assignment::nearest : Assignment::soft;
  options.fit_vertices = !arguments.no_vertex_fit;
  if (!arguments.forest.empty()) {
    options.forest = std::make_shared<const Forest>(read_forest(arguments.forest));
    culprit += " with " + arguments.forest;
  }
  Tracker<float> tracker = blaming(culprit, [&] { return Tracker(template_mesh, options); });
  if (!arguments.start.empty()) {
    const Mesh<float> start = read_mesh<float>(arguments.start, {.weld_stl = true});
    blaming(arguments.start, [&] { tracker.start_from(start.vertices); });
  }
  return tracker;
}

/// As in "2 of 90 frames are lost: a.obj, b.obj"; empty if none is.
std::string describe_losses(const Json& log) {
  constexpr Index most_named = 5;
  std::string names;
  Index lost = 0;
  for (const Json& frame : log["frames"]) {
    if (!frame["lost"].get<bool>() || ++lost > most_named + 1) continue;
    names +=
        (lost > 1 ? ", " : "") + (lost > most_named ? "..." : frame["file"].get<std::string>());
  }
  if (lost == 0) return {};
  return concat("lost ", lost, " of ", log["frames"].size(), " frames: ", names,
                lost < std::ssize(log["frames"])
                    ? ""
                    : ". Is the template of this subject, in the frames' unit, and near "
                      "the first frame's pose? With --forest it need not be near");
}

void write_track_report(OutputFolder& out, const FileSequence<float>& raw, const Json& log) {
  const Json& frames = log["frames"];
  std::vector<Path> files;
  Report report;
  for (const Json& frame : frames) {
    files.push_back(out.frame(frame["file"].get<std::string>()));
    report.tracking.push_back({frame["residual"], frame["iterations"], frame["lost"],
                               frame.value("pixel_error", ReportTrackedFrame{}.pixel_error)});
  }
  report.title = "Tracking of " + raw.name().string();
  report.facts = {{"Frames", std::to_string(raw.size())}, {"Lost", log["lost_frames"].dump()}};
  if (const std::string losses = describe_losses(log); !losses.empty()) report.warnings = {losses};
  report.first_frame = raw.position(0);
  report.frame_step = raw.size() > 1 ? raw.position(1) - raw.position(0) : 1;
  // Unwelded, since STL's corners may meet in one frame and not in the next.
  report.surface.faces = read_mesh<float>(files[0]).faces;
  report.surface.frames = raw.size();
  report.surface.vertices = [&](Index t) { return read_mesh<float>(files[t]).vertices; };
  std::ostringstream page;
  write_report(page, report);
  write_file(out.file("report.html"), page.view());
}

void run_track(const TrackArguments& arguments, Console& console) {
  const FileSequence<float> raw = arguments.sequence.open<float>(console);
  const Mesh<float> template_mesh = arguments.sequence.reference(raw);
  const std::string& named = arguments.sequence.template_mesh;
  const Path template_file = named.empty() ? raw.origin_path() : Path(named);
  Tracker<float> tracker = make_tracker(arguments, template_mesh, template_file.string());

  TrackOutput output;
  if (detail::is_mesh_name(template_file)) output.extension = detail::extension_of(template_file);
  if (!arguments.views.empty()) output.cameras = read_cameras(arguments.views);
  OutputFolder out(arguments.out,
                   arguments.sequence.inputs(raw, {arguments.forest, arguments.start}));
  const Json log = track_into(out, raw, template_mesh, tracker, output, console.progress());
  if (!arguments.no_report) write_track_report(out, raw, log);
  out.commit();

  if (const std::string losses = describe_losses(log); !losses.empty()) console.warn(losses);
  std::string text = concat("tracked ", raw.size() - log["lost_frames"].get<Index>(), " of ",
                            raw.size(), " frames into ", arguments.out, "\n");
  for (const auto& [field, name] : {std::pair{"mean_iterations", "iterations"},
                                    {"mean_residual", "residual"},
                                    {"mean_pixel_error", "pixel error"}}) {
    if (!log.value(field, Json()).is_number()) continue;
    text += concat("mean ", name, ": ", std::setprecision(4), log[field].get<double>(), "\n");
  }
  console.result(log, text);
}

}  // namespace

void add_track(CLI::App& app) {
  auto [command, arguments] =
      add_command(app, "track", "Follow a template through frames that each have their own mesh",
                  "hulls/ --template actor.obj --out tracked/", run_track);
  add_sequence(command, arguments.sequence);
  command.add_option("--out", arguments.out, "Folder for the meshes and track.json")
      ->required()
      ->type_name("DIR");
  add_template_option(command, arguments.sequence);
  command
      .add_option("--forest", arguments.forest, "From train-forest: for fast motion and any start")
      ->type_name("FILE");
  command.add_option("--start", arguments.start, "The template in a pose near the first frame's")
      ->type_name("MESH");
  command
      .add_option("--views", arguments.views,
                  "Cameras NAME.txt and silhouettes NAME/FRAME.png: report the overlap error")
      ->type_name("DIR");
  command.add_flag("--no-report", arguments.no_report, "Do not write report.html");
  TrackOptions& options = arguments.options;
  for (CLI::Option* option :
       {command.add_option("--patches", options.patches, "Rigid patches")
            ->check(CLI::Range(1, 2000)),
        command.add_option("--rigidity", options.rigidity, "Factor on the stiffness")
            ->check(CLI::Range(0.01, 100.0)),
        command.add_option("--max-iterations", options.max_iterations, "From one start")
            ->check(CLI::Range(1, 10'000))}) {
    option->capture_default_str()->group("Method");
  }
  command.add_flag("--icp", arguments.icp, "Give each point wholly to its nearest patch")
      ->group("Method");
  command.add_flag("--no-vertex-fit", arguments.no_vertex_fit, "Stop at the blended patches")
      ->group("Method");
}

}  // namespace dynsurf::cli
