#pragma once
// The options of every subcommand that reads a sequence.

#include <dynsurf/io/file_sequence.hpp>

#include "console.hpp"

#include <CLI/CLI.hpp>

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

/// Adds an option that takes A:B[:STEP]. Any other form is bad usage.
inline CLI::Option* add_range_option(CLI::App& command, const std::string& name, FrameRange& range,
                                     const std::string& description) {
  const auto parse = [name, &range](const std::string& text) {
    try {
      range = parse_frame_range(text);
    } catch (const InvalidInput& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, parse, description)
      ->type_name("A:B[:STEP]");
}

/// Adds --frames, --allow-gaps and --faces, for a subcommand that has its own positionals.
inline void add_sequence_options(CLI::App& command, SequenceArguments& arguments) {
  add_range_option(command, "--frames", arguments.options.frames,
                   "Frames to use, counted from 0, without B (default: all)");
  command.add_flag("--allow-gaps", arguments.options.allow_gaps,
                   "Accept numbered files with numbers missing");
  command
      .add_option_function<std::string>(
          "--faces", [&arguments](const std::string& file) { arguments.options.faces = file; },
          "A point cache's mesh or faces array (default: the one beside it)")
      ->type_name("FILE");
}

/// Adds SEQ and those options.
inline void add_sequence(CLI::App& command, SequenceArguments& arguments) {
  command
      .add_option("SEQ", arguments.name,
                  "A folder of numbered meshes, a quoted glob, a list file, a point cache "
                  "(PC2, MDD, .npy) or one mesh")
      ->required()
      ->type_name("");
  add_sequence_options(command, arguments);
}

/// Adds --template.
inline void add_template_option(CLI::App& command, SequenceArguments& arguments) {
  command
      .add_option("--template", arguments.template_mesh,
                  "The mesh to track, which labels refer to (default: frame 0)")
      ->type_name("MESH");
}

}  // namespace dynsurf::cli
