#pragma once
// Tracks a raw sequence into a folder: the meshes, their corrected curvature and the log.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/io/cameras.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/output_folder.hpp>

#include "console.hpp"

#include <string>
#include <vector>

namespace dynsurf {
template <Real Scalar>
class Tracker;
}

namespace dynsurf::cli {

/// What a run writes, beyond the least.
struct TrackOutput {
  std::string extension = ".ply";       ///< The meshes' format.
  std::vector<CameraImages> cameras{};  ///< With any, the log has the silhouette overlap error.
};

/// Stages all the files in `out`, and returns the log.
Json track_into(OutputFolder& out, const FileSequence<float>& raw, const Mesh<float>& template_mesh,
                Tracker<float>& tracker, const TrackOutput& output, const Progress& progress);

/// Likewise with default options, into `folder`. Returns the number of lost frames.
Index track_into(const Path& folder, const FileSequence<float>& raw,
                 const Mesh<float>& template_mesh, const Progress& progress);

}  // namespace dynsurf::cli
