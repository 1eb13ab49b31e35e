#pragma once
// The options of the classifier's subcommands.

#include "commands/classifier.hpp"
#include "options/command_line.hpp"
#include "options/sequence.hpp"

#include <string>
#include <vector>

namespace dynsurf::cli {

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

inline void add_labelling_options(CLI::App& command, LabellingArguments& arguments) {
  command.add_option("--out", arguments.out, "The folder for the results")
      ->required()
      ->type_name("DIR");
  add_sequence(command, arguments.sequence);
  add_template_option(command, arguments.sequence);
  add_unit_option(command, arguments.signals.unit);
  command.add_flag(
      "--tables", arguments.tables,
      "Also write CSV tables of the patches: their oscillations, and their labels over time");
  command.add_flag("--no-report", arguments.no_report, "Do not write report.html");
}

inline void add_demo(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "demo", "Simulate two clothed figures, train on one and classify the other",
                  "--out demo", run_demo);
  command.add_option("--out", arguments.out, "The folder for the sequences and the results")
      ->type_name("DIR")
      ->capture_default_str();
}

inline void add_train(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "train", "Learn a model from labelled sequences",
                  "dance dance.labels.csv walk walk.labels.csv --model m.json", run_train);
  add_labelled_sequences(command, arguments.pairs);
  command.add_option("--model", arguments.model, "The model file to write")
      ->required()
      ->type_name("FILE");
  command.add_option("--method", arguments.method, "The default, a baseline or one of the paper's")
      ->check(CLI::IsMember(std::vector<std::string>(method_names.begin(), method_names.end())));
  add_sequence_options(command, arguments.sequence);
  add_template_option(command, arguments.sequence);
  add_fps_option(command, arguments.signals.fps, "25");
  add_unit_option(command, arguments.signals.unit);
  add_patch_options(command, arguments.signals);
  command.add_option("--modes", arguments.modes, "N, the most modes of a patch")
      ->check(CLI::Range(1, 64));
  command.add_option("--order", arguments.order, "n, the order of each mode")
      ->check(CLI::Range(1, 64));
  command.add_option("--codewords", arguments.codewords, "K, the size of the codebook")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--per-region", arguments.per_region, "One descriptor for each labelled region");
  command.add_flag("--absolute", arguments.absolute,
                   "Judge amplitude as it is, not against each capture's own level");
}

inline void add_classify(CLI::App& app) {
  const auto [command, arguments] = add_command(
      app, "classify", "Label each vertex as rigid or non-rigid, or with a trained model",
      "jump --out result", run_classify);
  command
      .add_option("--model", arguments.model,
                  "From dynsurf train (default: the built-in model of skin against cloth)")
      ->type_name("FILE");
  add_labelling_options(command, arguments);
  add_fps_option(command, arguments.signals.fps, "the frames chosen are at the model's rate");
  command
      .add_option("--regions", arguments.regions, "Labels with regions, for a --per-region model")
      ->type_name("FILE");
}

inline void add_segment(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "segment", "Divide a surface by its dynamics, without labels",
                  "heart --parts 3 --out result", run_segment);
  command.add_option("--parts", arguments.segment.parts, "How many: part0 is the stillest")
      ->required()
      ->check(CLI::Range(1, 256));
  add_labelling_options(command, arguments);
  add_fps_option(command, arguments.signals.fps, "25");
  add_patch_options(command, arguments.signals);
  command
      .add_option("--smoothness", arguments.segment.smoothness,
                  "The price of a border between parts")
      ->check(CLI::Range(0.0, 1000.0))
      ->capture_default_str();
}

inline void add_compare(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "compare", "Measure how unlike each other some captures move",
                  "walk run jump --out distances.csv", run_compare);
  command.add_option("SEQ", arguments.names, "Two sequences or more")
      ->required()
      ->expected(2, -1)
      ->type_name("");
  command.add_option("--out", arguments.out, "The CSV file to write")
      ->required()
      ->type_name("FILE");
  add_sequence_options(command, arguments.sequence);
  add_fps_option(command, arguments.signals.fps, "25");
  add_unit_option(command, arguments.signals.unit);
  add_patch_options(command, arguments.signals);
}

inline void add_evaluate(CLI::App& app) {
  const auto [command, arguments] = add_command(
      app, "evaluate", "Score the methods, on the same sequence and on unseen subjects",
      "dance dance.labels.csv walk walk.labels.csv --method default --out scores", run_evaluate);
  add_labelled_sequences(command, arguments.pairs);
  command
      .add_option("--method", arguments.methods,
                  "A method to score; repeat it for more (default: all)")
      ->allow_extra_args(false)
      ->check(CLI::IsMember(arguments.methods));
  add_ranges_option(command, "--train-frames", arguments.training,
                    "Frames to learn from (default: 0:59)")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_ranges_option(command, "--test-frames", arguments.tests,
                    "A window to test on; repeat it for more (default: 59:99, 99:139, 139:174)");
  command.add_option("--seeds", arguments.seeds, "Runs with other patches and codebooks")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  command.add_option("--out", arguments.out, "A folder for report.html")->type_name("DIR");
  add_sequence_options(command, arguments.sequence);
  command.remove_option(command.get_option("--frames"));
  add_template_option(command, arguments.sequence);
  add_fps_option(command, arguments.signals.fps, "25");
  add_patch_options(command, arguments.signals);
}

}  // namespace dynsurf::cli
