#pragma once
// The options of every subcommand that reads a sequence.

#include "sequence_arguments.hpp"

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

namespace dynsurf::cli {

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

/// Adds an option that takes A:B[:STEP] and may be repeated.
inline CLI::Option* add_ranges_option(CLI::App& command, const std::string& name,
                                      std::vector<FrameRange>& ranges,
                                      const std::string& description) {
  const auto keep = [&ranges](const std::string& text) {
    try {
      ranges.push_back(parse_frame_range(text));
    } catch (const InvalidInput& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  return command.add_option(name, description)->each(keep)->take_all()->type_name("A:B[:STEP]");
}

}  // namespace dynsurf::cli
