#pragma once
// The captures and labels that the classifier's commands name, and their options.

#include <dynsurf/io/capture.hpp>

#include "sequence_options.hpp"

#include <string>
#include <vector>

namespace dynsurf::cli {

/// Opens the sequence `name`, with its remarks going to the console.
[[nodiscard]] Capture open_capture(const SequenceArguments& arguments, const std::string& name,
                                   Console& console);

/// A capture and its labels.
struct LabelledCapture {
  Capture capture;
  VertexLabels labels;  ///< Its classes are numbered as in `LabelledCaptures::classes`.
};

struct LabelledCaptures {
  std::vector<LabelledCapture> items;
  std::vector<std::string> classes;  ///< Those of all the files, sorted.
  std::vector<Path> inputs;          ///< Every file that is read.
};

/// Opens `pairs` of SEQ and LABELS. Among several, the template is for those that are not tracked.
[[nodiscard]] LabelledCaptures open_labelled(const std::vector<std::string>& pairs,
                                             const SequenceArguments& arguments, Console& console);

/// Adds the positionals SEQ LABELS [SEQ LABELS]...
inline void add_labelled_sequences(CLI::App& command, std::vector<std::string>& pairs) {
  command
      .add_option("SEQ LABELS", pairs,
                  "Sequences, each followed by its labels: a CSV file or a painted PLY")
      ->required()
      ->type_name("");
}

/// Adds --fps.
inline void add_fps_option(CLI::App& command, double& fps, const std::string& otherwise) {
  command.add_option("--fps", fps, "Frames a second of the capture (default: " + otherwise + ")")
      ->check(CLI::Range(0.01, 1e5));
}

/// Adds --unit.
inline void add_unit_option(CLI::App& command, double& unit) {
  command
      .add_option("--unit", unit,
                  "Metres in a unit of length, for a part of a body (default: each body is whole)")
      ->check(CLI::Range(1e-12, 1e12));
}

/// Adds --patches and --seed.
inline void add_patch_options(CLI::App& command, SignalOptions& options) {
  command.add_option("--patches", options.patches, "Patches to divide each body into")
      ->check(CLI::Range(Index{2}, max_patches))
      ->capture_default_str();
  command.add_option("--seed", options.seed, "Seed of every random choice")->capture_default_str();
}

}  // namespace dynsurf::cli
