// dynsurf curvature: one channel of curvature for every vertex in every frame.

#include "capture.hpp"
#include "commands/meshes.hpp"
#include "curvature_pass.hpp"

#include <algorithm>
#include <string>

namespace dynsurf::cli {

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

}  // namespace dynsurf::cli
