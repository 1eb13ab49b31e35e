// dynsurf track: fits one template to every frame of a raw capture.

#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/track_to_folder.hpp>

#include "commands/meshes.hpp"
#include "pixel_error.hpp"
#include "report/track_report.hpp"

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <iomanip>
#include <memory>
#include <string>
#include <vector>

namespace dynsurf::cli {
namespace {

/// Has `options` measure each frame against its silhouettes. Returns the images.
std::vector<Path> add_views(const Path& folder, const FileSequence<float>& raw,
                            TrackFolderOptions& options) {
  const std::vector<CameraImages> cameras = read_cameras(folder);
  std::vector<double> numbers;
  std::vector<Path> images;
  for (Index t = 0; t < raw.size(); ++t) {
    const auto position = static_cast<double>(raw.position(t));
    numbers.push_back(raw.is_point_cache()  ? position
                      : raw.frame_number(t) ? *raw.frame_number(t)
                                            : cameras[0].frame_of(raw.path(t), position));
    for (const CameraImages& camera : cameras) images.push_back(camera.image(numbers[t]));
  }
  options.pixel_error = [=, offset = raw.offset()](Index t, const Vertices<float>& vertices,
                                                   const Faces& faces) {
    return pixel_error(cameras, numbers[t], vertices, faces, offset);
  };
  return images;
}

/// As in "lost 2 of 90 frames: a.obj (why), b.obj (why)"; empty if none is.
std::string describe_losses(const TrackLog& log) {
  constexpr Index most_named = 5;
  std::string names;
  Index lost = 0;
  for (const LoggedFrame& frame : log.frames) {
    if (!frame.lost || ++lost > most_named) continue;
    const std::string name =
        Path(frame.file).stem() == track_cache_stem ? concat("frame ", frame.position) : frame.file;
    names += concat(lost > 1 ? ", " : "", name, " (", frame.reason, ")");
  }
  if (lost == 0) return {};
  return concat("lost ", lost, " of ", log.frames.size(), " frames: ", names,
                lost > most_named ? concat(", and more in ", track_log_name) : "");
}

}  // namespace

void run_track(const TrackArguments& arguments, Console& console) {
#ifdef M_TRIM_THRESHOLD
  // Each frame frees what the next allocates. Handing it back to the system costs a tenth of a run.
  mallopt(M_TRIM_THRESHOLD, 1 << 28);
  mallopt(M_MMAP_THRESHOLD, 1 << 25);
#endif
  SequenceArguments sequence = arguments.sequence;
  sequence.options.allow_points = true;
  const FileSequence<float> raw = sequence.open<float>(console);
  TrackFolderOptions options{sequence.template_mesh, arguments.start, arguments.options};
  options.tracking.assignment = arguments.icp ? Assignment::nearest : Assignment::soft;
  options.tracking.fit_vertices = !arguments.no_vertex_fit;
  if (!arguments.cache.empty())
    options.format = arguments.cache == "pc2" ? TrackedFormat::pc2 : TrackedFormat::npy;
  if (!arguments.forest.empty())
    options.tracking.forest = std::make_shared<const Forest>(read_forest(arguments.forest));
  std::vector<Path> others;
  if (!arguments.views.empty()) others = add_views(arguments.views, raw, options);
  others.insert(others.end(), {arguments.forest, arguments.start});

  OutputFolder out(arguments.out, sequence.inputs(raw, others));
  const TrackLog log = track_to_folder(raw, out, options, console.progress());
  const std::string losses = describe_losses(log);
  if (arguments.no_report) {
    out.retire("report.html");
  } else {
    const Path page = out.file("report.html");
    Report report = track_report(raw, page.parent_path(), log);
    if (!losses.empty()) report.warnings.push_back(losses);
    save_report(page, report);
  }
  out.commit();

  for (const std::string& note : log.notes) console.note(note);
  if (!losses.empty()) console.warn(losses);
  std::string text = concat("tracked ", raw.size() - log.lost_frames(), " of ", raw.size(),
                            " frames into ", arguments.out, std::setprecision(4),
                            "\nmean iterations: ", log.mean(&LoggedFrame::iterations),
                            "\nmean residual: ", log.mean(&LoggedFrame::residual), "\n");
  if (options.pixel_error) {
    text += concat("mean pixel error: ", std::setprecision(4),
                   log.mean([](const LoggedFrame& frame) { return frame.pixel_error.value_or(0); }),
                   "\n");
  }
  console.result(console.json ? Json::parse(log.json) : Json(), text);
}

}  // namespace dynsurf::cli
