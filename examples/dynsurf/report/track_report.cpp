#include "report/track_report.hpp"

#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <fstream>
#include <numeric>

namespace dynsurf::cli {
namespace {

/// Shows the tracked meshes about `origin`.
/// Returns how many vertices they have.
Index add_meshes(ReportSurface& surface, const Path& folder, const TrackLog& log,
                 const Eigen::RowVector3d& origin) {
  const Path first_file = folder / log.frames.at(0).file;
  if (!is_mesh_name(first_file)) {
    const FileSequence<float> cache(first_file);
    surface.faces = cache.faces();
    surface.frames = cache.size();
    surface.vertices = [cache](Index t) { return cache.vertices(t); };
    return cache.origin().vertices.rows();
  }
  Mesh<double> first = read_mesh<double>(first_file);
  std::vector<int> rows(first.vertices.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (extension_of(first_file) == ".stl") {  // Welded once, as corners may meet in one frame only.
    Welded<double> welded = weld(first);
    rows = std::move(welded.original_of);
    first = std::move(welded.mesh);
  }
  surface.faces = first.faces;
  surface.frames = std::ssize(log.frames);
  surface.vertices = [folder, rows, frames = log.frames, origin](Index t) {
    const Vertices<double> read = read_mesh<double>(folder / frames[t].file).vertices;
    Vertices<float> frame(rows.size(), 3);
    for (Index v = 0; v < frame.rows(); ++v)
      frame.row(v) = (read.row(rows[v]) - origin).cast<float>();
    return frame;
  };
  return first.vertices.rows();
}

/// Reads only the rows that the page has room for, counting back from the array's end.
void add_distances(ReportSurface& surface, const Path& file, Index vertices) {
  if (!std::filesystem::exists(file)) return;
  surface.distances = [file, vertices, frames = surface.frames](Index t) {
    const auto bytes = static_cast<std::streamsize>(vertices * sizeof(float));
    Vector<float> row(vertices);
    std::ifstream in(file, std::ios::binary);
    in.seekg((t - frames) * bytes, std::ios::end).read(reinterpret_cast<char*>(row.data()), bytes);
    if (!in) fail_in(file, "has no ", vertices, " distances for frame ", t);
    return row;
  };
}

}  // namespace

Report track_report(const FileSequence<float>& raw, const Path& folder, const TrackLog& log) {
  Report report;
  const Index vertices = add_meshes(report.surface, folder, log, raw.offset());
  add_distances(report.surface, folder / "distances.npy", vertices);
  report.title = "Tracking of " + display_name(raw.name());
  report.facts = {{"Frames", concat(log.frames.size())},
                  {"Lost", concat(log.lost_frames())},
                  {"Vertices", concat(vertices)}};
  report.notes = log.notes;
  report.first_frame = log.frames[0].position;
  report.frame_step = log.frames.size() > 1 ? log.frames[1].position - report.first_frame : 1;
  for (const LoggedFrame& frame : log.frames) {
    report.tracking.push_back({frame.residual, frame.iterations, frame.lost,
                               frame.pixel_error.value_or(ReportTrackedFrame{}.pixel_error),
                               frame.reason, frame.unexplained, frame.stray});
  }
  return report;
}

}  // namespace dynsurf::cli
