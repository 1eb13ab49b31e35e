#include "track_folder.hpp"

#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/tracked_folder.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/surface/correction.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "pixel_error.hpp"

#include <iomanip>

namespace dynsurf::cli {
namespace {

/// The inputs' own names if those are a series without gaps, or else a new series.
std::vector<Path> tracked_names(const FileSequence<float>& raw, const std::string& extension) {
  bool keep = !raw.is_point_cache() && std::filesystem::is_directory(raw.name());
  for (Index t = 1; keep && t < raw.size(); ++t) {
    auto expected = detail::NumberedName(raw.path(t - 1).filename()).numbers;
    if (!expected.empty()) ++expected.back();
    keep = detail::NumberedName(raw.path(t).filename()).numbers == expected;
  }
  std::vector<Path> names;
  for (Index t = 0; t < raw.size(); ++t) {
    const std::string stem =
        keep ? raw.path(t).stem().string() : concat("frame_", std::setfill('0'), std::setw(4), t);
    names.emplace_back(stem + extension);
  }
  return names;
}

/// The number that a frame's images carry: that in its file's name, or else its position.
std::uint64_t image_number(const FileSequence<float>& raw, Index t) {
  const auto numbers = detail::NumberedName(raw.path(t).stem()).numbers;
  return raw.is_point_cache() || numbers.empty() ? raw.position(t) : numbers.back();
}

/// The mean of a field over the frames that were not lost, or null.
Json tracked_mean(const Json& frames, const char* field) {
  double sum = 0, count = 0;
  for (const Json& frame : frames) {
    if (frame["lost"].get<bool>()) continue;
    sum += frame[field].get<double>();
    ++count;
  }
  return count > 0 ? Json(sum / count) : Json();
}

}  // namespace

Json track_into(OutputFolder& out, const FileSequence<float>& raw, const Mesh<float>& template_mesh,
                Tracker<float>& tracker, const TrackOutput& output, const Progress& progress) {
  std::vector<Path> files;
  for (const Path& name : tracked_names(raw, output.extension)) files.push_back(out.frame(name));
  for (const CameraImages& camera : output.cameras) {
    for (Index t = 0; t < raw.size(); ++t) std::ignore = camera.image(image_number(raw, t));
  }
  const Path log_file = out.file(track_log_name);
  NpyWriter<float> curvature(out.file(track_curvature_name),
                             {raw.size(), template_mesh.vertices.rows(), 6});
  const CurvatureCorrection correct(template_mesh);

  Json frames = Json::array();
  Index lost = 0;
  const auto store = [&](Index t, const Mesh<float>& seen, const TrackedFrame<float>& frame) {
    write_mesh(files[t], frame.vertices, template_mesh.faces);
    curvature.append(correct(frame.vertices, seen));
    lost += static_cast<Index>(frame.lost);
    frames.push_back({{"file", files[t].filename().string()},
                      {"source", raw.path(t).filename().string()},
                      {"position", raw.position(t)},
                      {"iterations", frame.iterations},
                      {"converged", frame.converged},
                      {"residual", frame.residual},
                      {"unexplained", frame.unexplained},
                      {"stray", frame.stray},
                      {"strain", frame.strain},
                      {"lost", frame.lost}});
    if (output.cameras.empty()) return;
    frames.back()["pixel_error"] =
        pixel_error(output.cameras, image_number(raw, t), frame.vertices, template_mesh.faces);
  };
  track_sequence(raw, tracker, store, progress);
  curvature.commit();

  Json log{{"lost_frames", lost},
           {"mean_iterations", tracked_mean(frames, "iterations")},
           {"mean_residual", tracked_mean(frames, "residual")}};
  if (!output.cameras.empty()) log["mean_pixel_error"] = tracked_mean(frames, "pixel_error");
  log["frames"] = std::move(frames);
  write_file(log_file, log.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
  return log;
}

Index track_into(const Path& folder, const FileSequence<float>& raw,
                 const Mesh<float>& template_mesh, const Progress& progress) {
  OutputFolder out(folder, raw.inputs());
  Tracker tracker(template_mesh);
  const Json log = track_into(out, raw, template_mesh, tracker, {}, progress);
  out.commit();
  return log["lost_frames"].get<Index>();
}

}  // namespace dynsurf::cli
