#pragma once
/// @file
/// What a tracking run records: `track.json`.

#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf {

/// The log of a tracking run: `frames` lists each frame's `file` and whether it was `lost`.
inline constexpr std::string_view track_log_name = "track.json";
/// The raw frames' curvature at the tracked vertices: frames × vertices × 6, as in the log.
inline constexpr std::string_view track_curvature_name = "curvature.npy";
/// Each tracked vertex's distance from its raw frame: frames × vertices.
inline constexpr std::string_view track_distances_name = "distances.npy";
/// The name, without its extension, of a point cache of the tracked positions and of its mesh.
inline constexpr std::string_view track_cache_stem = "tracked";

/// One frame's entry in the log. Most members are those of `TrackedFrame`.
struct LoggedFrame {
  std::string file{};                   ///< The name of the file written.
  std::string source{};                 ///< The name of the file read.
  Index position = 0;                   ///< Its place in the whole sequence.
  int iterations = 0;                   ///< Of EM.
  bool converged = false;               ///< Whether the patches came to rest.
  double residual = 0;                  ///< RMS distance from the vertices to the frame.
  double unexplained = 0;               ///< The share of the frame that is far from the fit.
  double stray = 0;                     ///< The share of the fit that is far from the frame.
  double strain = 0;                    ///< How far neighbouring patches disagree.
  bool lost = false;                    ///< Whether the vertices are not to be trusted.
  std::string reason{};                 ///< If so, why.
  std::optional<double> pixel_error{};  ///< The silhouette overlap error, if it was measured.
  /// Of its vertices and of its curvature, to tell when either file is no longer this frame's.
  std::vector<double> fingerprints{};
};

/// All that a run records.
struct TrackLog {
  std::vector<LoggedFrame> frames;   ///< One for each input frame, in order.
  std::vector<std::string> notes;    ///< What was found, chosen or left out, as sentences.
  std::vector<int> source_vertices;  ///< Each tracked vertex's number in the template or frame 0.
  Index source_vertex_count = 0;     ///< How many vertices that mesh has.
  std::string template_name;         ///< The file that gave the tracker its shape.
  int subjects = 1;                  ///< People, or other bodies that move on their own.
  std::string json;                  ///< The text of `track.json`.

  /// How many frames were lost.
  [[nodiscard]] Index lost_frames() const {
    return std::ranges::count(frames, true, &LoggedFrame::lost);
  }

  /// The mean of a member, or of a function of a frame, over the frames that were not lost.
  template <std::invocable<const LoggedFrame&> Value>
  [[nodiscard]] double mean(const Value& value) const {
    double total = 0;
    for (const LoggedFrame& frame : frames) total += frame.lost ? 0 : std::invoke(value, frame);
    return total / static_cast<double>(std::ssize(frames) - lost_frames());
  }
};

}  // namespace dynsurf
