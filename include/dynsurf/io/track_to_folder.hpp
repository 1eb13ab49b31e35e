#pragma once
/// @file
/// Tracks a raw sequence into a folder: the meshes, their corrected curvature and the log.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/io/track_log.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/surface/correction.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include <nlohmann/json.hpp>

#include <functional>
#include <iomanip>
#include <numeric>

namespace dynsurf {

/// Options of `track_to_folder`.
struct TrackFolderOptions {
  Path template_file{};     ///< The mesh to follow. If empty, it comes from the frames.
  Path start_file{};        ///< The template in a pose near the first frame's, or empty.
  TrackOptions tracking{};  ///< Of the tracker.
  /// If set, it gives the silhouette overlap error of frame t's mesh, for the log.
  std::function<double(Index, const Vertices<float>&, const Faces&)> pixel_error{};
};

namespace detail {

/// The inputs' own names if those are a series without gaps, or else a new series.
inline std::vector<Path> tracked_names(const FileSequence<float>& raw,
                                       const std::string& extension) {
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

}  // namespace detail

/// Tracks `raw`, and stages the files in `out`, for the caller to commit.
/// @throws FileError if a file is bad or cannot be written, or no frame can be tracked.
/// @throws Cancelled if `progress` returns false.
template <class = void>
TrackLog track_to_folder(const FileSequence<float>& raw, OutputFolder& out,
                         const TrackFolderOptions& options = {}, const Progress& progress = {}) {
  using Json = nlohmann::ordered_json;
  const auto blaming = [](const Path& file, const auto& work) {
    try {
      return work();
    } catch (const InvalidInput& error) {
      detail::fail_in(file, error.what());
    }
  };
  const bool given = !options.template_file.empty();
  const Path source = given ? options.template_file : raw.origin_path();
  const Mesh<float> mesh = given ? read_mesh<float>(source, {.weld_stl = true}) : raw.origin();
  Tracker<float> tracker = blaming(source, [&] { return Tracker(mesh, options.tracking); });
  if (!options.start_file.empty()) {
    const Mesh<float> start = read_mesh<float>(options.start_file, {.weld_stl = true});
    blaming(options.start_file, [&] { tracker.start_from(start.vertices); });
  }
  std::vector<Path> files;
  const std::string extension =
      detail::is_mesh_name(source) ? detail::extension_of(source) : ".ply";
  for (const Path& name : detail::tracked_names(raw, extension)) files.push_back(out.frame(name));
  const Path log_file = out.file(track_log_name);
  NpyWriter<float> curvature(out.file(track_curvature_name), {raw.size(), mesh.vertices.rows(), 6});
  const CurvatureCorrection correct(mesh);

  TrackLog log;
  log.source_vertices.resize(mesh.vertices.rows());
  std::iota(log.source_vertices.begin(), log.source_vertices.end(), 0);
  Json frames = Json::array();
  const auto store = [&](Index t, const Mesh<float>& seen, const TrackedFrame<float>& frame) {
    write_mesh(files[t], frame.vertices, mesh.faces);
    curvature.append(correct(frame.vertices, seen));
    log.frames.push_back({files[t].filename().string(), raw.path(t).filename().string(),
                          raw.position(t), frame.iterations, frame.converged, frame.residual,
                          frame.unexplained, frame.stray, frame.strain, frame.lost});
    LoggedFrame& entry = log.frames.back();
    frames.push_back({{"file", entry.file},
                      {"source", entry.source},
                      {"position", entry.position},
                      {"iterations", frame.iterations},
                      {"converged", frame.converged},
                      {"residual", frame.residual},
                      {"unexplained", frame.unexplained},
                      {"stray", frame.stray},
                      {"strain", frame.strain},
                      {"lost", frame.lost}});
    if (!options.pixel_error) return;
    entry.pixel_error = options.pixel_error(t, frame.vertices, mesh.faces);
    frames.back()["pixel_error"] = *entry.pixel_error;
  };
  track_sequence(raw, tracker, store, progress);
  curvature.commit();
  if (log.lost_frames() == raw.size()) {
    detail::fail_in(raw.name(), "no frame could be tracked with ", source.string());
  }

  const auto mean = [&](const char* field) {
    double sum = 0;
    for (const Json& frame : frames)
      sum += frame["lost"].get<bool>() ? 0 : frame[field].get<double>();
    return sum / static_cast<double>(raw.size() - log.lost_frames());
  };
  Json document{{"lost_frames", log.lost_frames()},
                {"mean_iterations", mean("iterations")},
                {"mean_residual", mean("residual")}};
  if (options.pixel_error) document["mean_pixel_error"] = mean("pixel_error");
  document["frames"] = std::move(frames);
  log.json = document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
  write_file(log_file, log.json);
  return log;
}

/// Likewise into `folder`, which gets the whole result or stays as it was.
template <class = void>
TrackLog track_to_folder(const FileSequence<float>& raw, const Path& folder,
                         const TrackFolderOptions& options = {}, const Progress& progress = {}) {
  std::vector<Path> inputs = raw.inputs();
  inputs.insert(inputs.end(), {options.template_file, options.start_file});
  OutputFolder out(folder, inputs);
  TrackLog log = track_to_folder(raw, out, options, progress);
  out.commit();
  return log;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template TrackLog track_to_folder<>(const FileSequence<float>&, OutputFolder&,
                                           const TrackFolderOptions&, const Progress&);
#endif

}  // namespace dynsurf
