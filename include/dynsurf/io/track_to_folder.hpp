#pragma once
/// @file
/// Tracks a raw sequence into a folder: the meshes, their curvature and distances, and the log.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/io/track_log.hpp>
#include <dynsurf/track/types.hpp>

#include <functional>

namespace dynsurf {

/// How the tracked positions are stored.
enum class TrackedFormat {
  meshes,  ///< A mesh for each frame.
  pc2,     ///< One mesh, and `tracked.pc2`.
  npy,     ///< One mesh, and `tracked.npy`: frames × vertices × 3.
};

/// Options of `track_to_folder`.
struct TrackFolderOptions {
  Path template_file{};     ///< The mesh to follow. If empty, it comes from the frames.
  Path start_file{};        ///< The template in a pose near the first frame's, or empty.
  TrackOptions tracking{};  ///< Of the tracker. A floor is in the sequence's own coordinates.
  TrackedFormat format = TrackedFormat::meshes;  ///< Of the positions.
  /// If set, it gives the silhouette overlap error of frame t's mesh, for the log. The vertices are
  /// less the sequence's `offset`, as its own are.
  std::function<double(Index, const Vertices<float>&, const Faces&)> pixel_error{};
};

/// Runs `track_take` on `raw`, and stages the files in `out`, for the caller to commit.
///
/// The meshes have the format, texture coordinates, materials and colours of the template or,
/// without one, of frame 0 of the whole sequence. Open `raw` with `allow_points` to take point
/// clouds and empty frames.
/// @throws FileError if a file is bad or cannot be written, or no frame can be tracked.
/// @throws Cancelled if `progress` returns false.
template <class = void>
TrackLog track_to_folder(const FileSequence<float>& raw, OutputFolder& out,
                         const TrackFolderOptions& options = {}, const Progress& progress = {});

/// Likewise into `folder`, which gets the whole result or stays as it was.
template <class Void = void>
TrackLog track_to_folder(const FileSequence<float>& raw, const Path& folder,
                         const TrackFolderOptions& options = {}, const Progress& progress = {}) {
  std::vector<Path> inputs = raw.inputs();
  inputs.insert(inputs.end(), {options.template_file, options.start_file});
  OutputFolder out(folder, inputs);
  TrackLog log = track_to_folder<Void>(raw, out, options, progress);
  out.commit();
  return log;
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
extern template dynsurf::TrackLog dynsurf::track_to_folder(const FileSequence<float>&,
                                                           OutputFolder&, const TrackFolderOptions&,
                                                           const Progress&);
/// @endcond
#else
#include <dynsurf/io/detail/folder_tracking.hpp>
#endif
