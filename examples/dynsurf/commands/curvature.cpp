// dynsurf curvature: one channel of curvature for every vertex in every frame.

#include "capture.hpp"
#include "command_line.hpp"
#include "curvature_pass.hpp"

#include <algorithm>
#include <string>

namespace dynsurf::cli {
namespace {

void run_curvature(const CurvatureArguments& arguments, Console& console) {
  SequenceOptions options = arguments.sequence.options;
  options.allow_points = true;
  const FileSequence<double> sequence(arguments.sequence.name, options);
  check_output(arguments.out, arguments.sequence.inputs(sequence));
  if (Path(arguments.out).has_extension() && extension_of(arguments.out) != ".npy") {
    fail_in(arguments.out, "--out is a NumPy array and must end in .npy; ",
            "--pictures writes meshes and images");
  }
  if (arguments.sequence.template_mesh.empty() && sequence.looks_tracked()) {
    try {
      arguments.sequence.note_welding(sequence, console);
      std::vector<bool> lost;
      if (std::filesystem::exists(sequence.origin_path().parent_path() / track_log_name)) {
        lost = Capture(sequence.name(), {options}).frames(options.frames).lost;
      }
      return CurvaturePass(arguments, sequence, sequence.origin(), nullptr, console).run(lost);
    } catch (const NotTracked& error) {
      console.note(error.what());
    }
  }
  Capture capture = open_capture(arguments.sequence, arguments.sequence.name, console);
  capture.track();
  const CaptureFrames frames = capture.frames(options.frames);
  Mesh<double> subject{widened(capture.reference().vertices, capture.reference_offset()),
                       frames.faces};
  CurvaturePass(arguments, sequence, std::move(subject), &frames, console).run(frames.lost);
}

}  // namespace

void add_curvature(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "curvature", "Write the shape index, or another curvature, of every vertex",
                  "captures/dance --out shape.npy --scale 0.01 --pictures shape", run_curvature);
  add_sequence(command, arguments.sequence);
  add_template_option(command, arguments.sequence);
  command.add_option("--out", arguments.out, "Frames x vertices as float32; NaN where undefined")
      ->required()
      ->type_name("F.npy");
  command.add_option("--channel", arguments.channel, "What to write; convex is positive")
      ->transform(CLI::IsMember(curvature_channels(), CLI::ignore_case,
                                [](std::string name) {
                                  std::ranges::replace(name, '_', '-');
                                  return name;
                                }))
      ->capture_default_str();
  command
      .add_option("--scale", arguments.options.scale,
                  "Standard deviation of a smoothing along the surface, in the mesh's units")
      ->check(not_negative())
      ->capture_default_str();
  CLI::Option* pictures =
      command
          .add_option("--pictures", arguments.pictures.folder,
                      "Also write coloured PLY frames, and PNG maps of the surface on a square")
          ->type_name("DIR");
  command.add_option("--map-size", arguments.pictures.side, "Pixels along a side of the maps")
      ->check(CLI::Range(16, 8192))
      ->capture_default_str()
      ->needs(pictures);
  command.add_option("--patches", arguments.pictures.patches, "Patches on the map of patches")
      ->check(positive())
      ->capture_default_str()
      ->needs(pictures);
  command
      .add_option("--range", arguments.pictures.range,
                  "The value at the end of the colour scale (default: from the first frame)")
      ->check(positive())
      ->needs(pictures);
}

}  // namespace dynsurf::cli
