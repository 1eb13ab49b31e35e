#pragma once
/// @file
/// Tracked frames with what `dynsurf track` stores beside them.

#include <dynsurf/io/detail/json_archive.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/track_log.hpp>
#include <dynsurf/surface/feature.hpp>

#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf {

namespace detail {

[[nodiscard]] inline std::vector<LoggedFrame> parse_track_log(std::string_view bytes,
                                                              const Path& file) {
  const nlohmann::json document = nlohmann::json::parse(bytes, nullptr, false);
  std::vector<LoggedFrame> log;
  try {
    require(!document.is_discarded(), "it is not JSON");
    JsonReader(document).list("frames", log, [](const auto& at, LoggedFrame& frame) {
      at("file", frame.file);
      at("lost", frame.lost);
    });
  } catch (const InvalidInput& error) {
    fail_in(file, "the log is damaged: ", error.what());
  }
  return log;
}

}  // namespace detail

/// A `CorrectedSequence` streamed from the output folder of a tracking run.
class TrackedFolder {
 public:
  /// Whether the frames lie beside a log.
  [[nodiscard]] static bool holds(const FileSequence<float>& frames) {
    return !frames.is_point_cache() &&
           std::filesystem::exists(frames.origin_path().parent_path() / track_log_name);
  }

  /// Takes any selection of the folder's frames.
  /// @throws FileError if the log or the curvature is missing, damaged or of other frames.
  explicit TrackedFolder(FileSequence<float> frames)
      : frames_(std::move(frames)),
        curvature_file_(frames_.origin_path().parent_path() / track_curvature_name),
        layout_(detail::read_array_layout(curvature_file_)) {
    const Path log_file = curvature_file_.parent_path() / track_log_name;
    const auto log = detail::parse_track_log(read_file(log_file), log_file);
    const std::vector<Index> shape{std::ssize(log), frames_.origin().vertices.rows(), 6};
    if (layout_.shape != shape || layout_.fortran_order) {
      detail::fail_in(curvature_file_, "its shape is ", detail::shape_text(layout_.shape),
                      ", but the frames need ", detail::shape_text(shape), " in C order");
    }
    std::map<Path, Index> row_of;
    for (Index row = 0; const LoggedFrame& entry : log)
      row_of[curvature_file_.parent_path() / entry.file] = row++;
    for (Index t = 0; t < size(); ++t) {
      const auto found = row_of.find(frames_.path(t));
      if (found == row_of.end())
        detail::fail_in(log_file, "does not list ", frames_.path(t).string());
      rows_.push_back(found->second);
      lost_.push_back(log[found->second].lost);
    }
    layout_.shape[0] = 1;
  }

  [[nodiscard]] Index size() const { return frames_.size(); }           ///< The number of frames.
  [[nodiscard]] const Faces& faces() const { return frames_.faces(); }  ///< The template's.
  /// The positions in frame `t`.
  [[nodiscard]] Vertices<float> vertices(Index t) const { return frames_.vertices(t); }
  /// Whether the tracker lost frame `t`.
  [[nodiscard]] bool lost(Index t) const { return lost_[t]; }

  /// Each vertex's number in the mesh that labels refer to: the template, or the raw frame 0.
  [[nodiscard]] std::vector<int> source_vertices() const {
    std::vector<int> numbers(source_vertex_count());
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }
  /// How many vertices that mesh has.
  [[nodiscard]] Index source_vertex_count() const { return layout_.shape[1]; }

  /// The raw frame's curvature at the vertices of frame `t`.
  [[nodiscard]] CurvatureTensors curvature(Index t) const {
    const std::uint64_t bytes = layout_.size() * layout_.type.size;
    const std::vector<float> values = layout_.decode<float>(
        detail::read_part(curvature_file_, layout_.offset + rows_[t] * bytes, bytes));
    return CurvatureTensors::Map(values.data(), layout_.shape[1], 6);
  }

 private:
  FileSequence<float> frames_;
  Path curvature_file_;
  detail::ArrayLayout layout_;  // Of one frame.
  std::vector<Index> rows_;
  std::vector<bool> lost_;
};

}  // namespace dynsurf
