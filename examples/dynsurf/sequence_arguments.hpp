#pragma once
// The sequence that a subcommand reads.

#include <dynsurf/io/file_sequence.hpp>

#include "console.hpp"

#include <string>
#include <vector>

namespace dynsurf::cli {

struct SequenceArguments {
  std::string name;           ///< SEQ.
  std::string template_mesh;  ///< --template, or empty.
  /// STL has no vertex numbers to keep, and nothing can be measured on separate triangles.
  SequenceOptions options{.weld_stl = true};

  /// Opens SEQ.
  template <Real Scalar>
  [[nodiscard]] FileSequence<Scalar> open(Console& console) const {
    FileSequence<Scalar> sequence(name, options);
    note_welding(sequence, console);
    return sequence;
  }

  /// Says so if the sequence's vertex numbers are not those of its files.
  template <Real Scalar>
  void note_welding(const FileSequence<Scalar>& sequence, Console& console) const {
    if (!options.weld_stl || extension_of(sequence.path(0)) != ".stl") return;
    console.note(sequence.name().string(),
                 ": STL has no vertex numbers, so corners that coincide are joined into ",
                 sequence.origin().vertices.rows(), " vertices, in order of first appearance");
  }

  /// The mesh that labels refer to: --template, or else frame 0 of the whole sequence.
  template <Real Scalar>
  [[nodiscard]] Mesh<Scalar> reference(const FileSequence<Scalar>& sequence) const {
    if (template_mesh.empty()) return sequence.origin();
    return sequence.read_companion(template_mesh);
  }

  /// The files that no output may replace: the sequence's, the template and `others`.
  template <Real Scalar>
  [[nodiscard]] std::vector<Path> inputs(const FileSequence<Scalar>& sequence,
                                         const std::vector<Path>& others = {}) const {
    std::vector<Path> files = sequence.inputs();
    files.insert(files.end(), others.begin(), others.end());
    if (!template_mesh.empty()) files.emplace_back(template_mesh);
    return files;
  }
};

}  // namespace dynsurf::cli
