#pragma once
/// @file
/// The classifier's results as CSV tables, each written whole or not at all.

#include <dynsurf/io/detail/csv.hpp>
#include <dynsurf/io/output.hpp>
#include <dynsurf/io/sequence_options.hpp>
#include <dynsurf/surface/classify.hpp>
#include <dynsurf/surface/oscillations.hpp>

#include <span>
#include <string>
#include <vector>

namespace dynsurf {

/// Writes `vertex,patch`. A vertex in no face has no patch.
/// @throws FileError if the file cannot be written.
inline void write_vertex_patches(const Path& file, const PatchLayout& layout) {
  std::string text = "vertex,patch\n";
  for (std::size_t v = 0; const int p : layout.patches.patch_of) {
    text += std::to_string(v++) + ',' + (p < 0 ? "" : std::to_string(p)) + '\n';
  }
  write_file(file, text);
}

/// Writes `patch,area_share,label,confidence,frequency,damping,amplitude`.
/// @throws InvalidInput unless there is a named class and an oscillation for each patch.
inline void write_patch_table(const Path& file, const PatchLayout& layout,
                              const std::vector<std::string>& classes, const Labelling& patches,
                              std::span<const Oscillation> oscillations) {
  require(std::ssize(patches.classes) == layout.size() &&
              std::ssize(patches.confidence) == layout.size() &&
              std::ssize(oscillations) == layout.size(),
          "there are ", patches.classes.size(), " labels and ", oscillations.size(),
          " oscillations for ", layout.size(), " patches");
  const double area = layout.patches.areas.sum();
  std::string text = "patch,area_share,label,confidence,frequency,damping,amplitude\n";
  for (Index p = 0; p < layout.size(); ++p) {
    const int label = patches.classes[p];
    require(label >= 0 && label < std::ssize(classes), "the class ", label, " has no name");
    const auto [frequency, damping, amplitude] = oscillations[p];
    text += concat(p, ',', layout.patches.areas[p] / area, ',', detail::csv_cell(classes[label]),
                   ',', patches.confidence[p], ',', frequency, ',', damping, ',', amplitude, '\n');
  }
  write_file(file, text);
}

/// Writes `first_frame,last_frame,patch,label,confidence`, with a row for each window and patch.
/// Frames are numbered as in the sequence of which `range` was measured.
/// @throws InvalidInput if a class has no name.
inline void write_window_table(const Path& file, const std::vector<std::string>& classes,
                               std::span<const WindowClassification> windows,
                               const FrameRange& range = {}) {
  std::string text = "first_frame,last_frame,patch,label,confidence\n";
  for (const auto& [begin, end, probabilities] : windows) {
    require(probabilities.cols() == std::ssize(classes), "there are ", classes.size(),
            " names for ", probabilities.cols(), " classes");
    const Labelling patches = likeliest(probabilities);
    for (Index p = 0; p < probabilities.rows(); ++p) {
      const int label = patches.classes[p];
      text += concat(range.begin + begin * range.step, ',', range.begin + (end - 1) * range.step,
                     ',', p, ',', label < 0 ? "" : detail::csv_cell(classes[label]), ',',
                     patches.confidence[p], '\n');
    }
  }
  write_file(file, text);
}

/// Writes a square matrix, with `names` over its columns and before its rows.
/// @throws InvalidInput if it does not have a row and a column for each.
inline void write_distance_table(const Path& file, const std::vector<std::string>& names,
                                 const Matrix<float>& distances) {
  require(distances.rows() == std::ssize(names) && distances.cols() == distances.rows(),
          "there are ", distances.rows(), " by ", distances.cols(), " distances for ", names.size(),
          " names");
  std::string text = "name";
  for (const std::string& name : names) text += ',' + detail::csv_cell(name);
  for (Index i = 0; i < distances.rows(); ++i) {
    text += '\n' + detail::csv_cell(names[i]);
    for (Index j = 0; j < distances.cols(); ++j) text += concat(',', distances(i, j));
  }
  write_file(file, text + '\n');
}

}  // namespace dynsurf
