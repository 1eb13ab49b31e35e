#pragma once
/// @file
/// Tracked frames with what `track_to_folder` stores beside them.

#include <dynsurf/io/detail/array_layout.hpp>
#include <dynsurf/io/detail/track_json.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/track_log.hpp>
#include <dynsurf/surface/feature.hpp>

#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf {

/// A `CorrectedSequence` streamed from the output folder of a tracking run.
///
/// Each frame is checked, as it is read, to be the one that the log and the curvature were made
/// for.
class TrackedFolder {
 public:
  /// Whether the frames lie beside a log.
  [[nodiscard]] static bool holds(const FileSequence<float>& frames) {
    return (!frames.is_point_cache() || frames.path(0).stem() == track_cache_stem) &&
           std::filesystem::exists(frames.path(0).parent_path() / track_log_name);
  }

  /// Takes any selection of the folder's frames.
  /// @throws FileError if the log or the curvature is missing, damaged or of other frames.
  template <class Void = void>
  explicit TrackedFolder(FileSequence<float> frames)
      : frames_(std::move(frames)),
        log_file_(frames_.path(0).parent_path() / track_log_name),
        curvature_file_(log_file_.parent_path() / track_curvature_name),
        log_(detail::parse_track_log<Void>(read_file(log_file_), log_file_)),
        layout_(detail::read_array_layout(curvature_file_)) {
    const Index count = frames_.origin().vertices.rows();
    const std::vector<Index> shape{std::ssize(log_.frames), count, 6};
    if (layout_.shape != shape || layout_.fortran_order) {
      fail_in(curvature_file_, "its shape is ", detail::shape_text(layout_.shape),
              ", but the frames need ", detail::shape_text(shape), " in C order");
    }
    layout_.shape[0] = 1;
    if (log_.source_vertex_count == 0) {
      log_.source_vertices.resize(log_.source_vertex_count = count);
      std::iota(log_.source_vertices.begin(), log_.source_vertices.end(), 0);
    }
    if (std::ssize(log_.source_vertices) != count)
      fail_in(log_file_, "it is of a mesh with other vertices");

    std::map<std::string, Index> first_row;
    for (Index row = 0; const LoggedFrame& entry : log_.frames)
      first_row.emplace(entry.file, row++);
    for (Index t = 0; t < size(); ++t) {
      const auto found = first_row.find(frames_.path(t).filename().string());
      const Index within = frames_.is_point_cache() ? frames_.position(t) : 0;
      if (found == first_row.end() || found->second + within >= shape[0]) {
        fail_in(log_file_, "does not list ", frames_.path(t).string());
      }
      rows_.push_back(found->second + within);
    }
  }

  [[nodiscard]] Index size() const { return frames_.size(); }           ///< The number of frames.
  [[nodiscard]] const Faces& faces() const { return frames_.faces(); }  ///< The template's.
  /// Whether the tracker lost frame `t`.
  [[nodiscard]] bool lost(Index t) const { return log_.frames[rows_[t]].lost; }
  /// Each vertex's number in the mesh that labels refer to: the template, or the raw frame 0.
  [[nodiscard]] const std::vector<int>& source_vertices() const { return log_.source_vertices; }
  /// How many vertices that mesh has.
  [[nodiscard]] Index source_vertex_count() const { return log_.source_vertex_count; }

  /// The positions in frame `t`.
  /// @throws FileError if they are not those that the tracker wrote.
  template <class = void>
  [[nodiscard]] Vertices<float> vertices(Index t) const {
    Vertices<float> positions = frames_.vertices(t);
    if (!unchanged(t, 0, detail::Fingerprint(detail::entries_of(positions), frames_.offset()))) {
      fail_in(frames_.path(t), "it has changed since it was tracked, so ", curvature_file_.string(),
              " no longer fits it; track again, or remove ", track_log_name,
              " to measure the meshes themselves");
    }
    return positions;
  }

  /// The raw frame's curvature at the vertices of frame `t`.
  /// @throws FileError if it is not what the tracker wrote.
  template <class = void>
  [[nodiscard]] CurvatureTensors curvature(Index t) const {
    const std::uint64_t bytes = layout_.size() * layout_.type.size;
    const std::vector<float> values = layout_.decode<float>(
        detail::read_part(curvature_file_, layout_.offset + rows_[t] * bytes, bytes));
    if (!unchanged(t, 1, detail::Fingerprint(values))) {
      fail_in(curvature_file_, "it is not the curvature that was measured for ",
              frames_.path(t).string());
    }
    return CurvatureTensors::Map(values.data(), layout_.shape[1], 6);
  }

 private:
  [[nodiscard]] bool unchanged(Index t, int which, const detail::Fingerprint& now) const {
    const std::vector<double>& logged = log_.frames[rows_[t]].fingerprints;
    return logged.empty() || now.is(logged[which]);
  }

  FileSequence<float> frames_;
  Path log_file_, curvature_file_;
  TrackLog log_;
  detail::ArrayLayout layout_;  // Of one frame.
  std::vector<Index> rows_;
};

}  // namespace dynsurf
