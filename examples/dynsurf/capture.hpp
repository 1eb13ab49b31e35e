#pragma once
// A sequence as the classifier's commands use it: tracked first, if it needs to be.

#include <dynsurf/io/labels.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include "sequence_options.hpp"

#include <memory>
#include <string>
#include <vector>

namespace dynsurf::cli {

class Capture {
 public:
  /// Opens the sequence `name`. Nothing is tracked until it is measured.
  Capture(const SequenceArguments& arguments, const std::string& name, Console& console);

  /// The files as they were given.
  [[nodiscard]] const FileSequence<float>& source() const { return source_; }
  /// The mesh that labels refer to: the template, or else frame 0.
  [[nodiscard]] const Mesh<float>& reference() const { return reference_; }

  /// The signals of `range`, which lies within the frames that were opened.
  /// `options.fps` is that of the whole sequence, whatever the range's step.
  [[nodiscard]] PatchSignals measure(const FrameRange& range, const FeatureTag& feature,
                                     SignalOptions options);

  /// The frames of `range` over the reference's vertices. Call it after `measure`.
  [[nodiscard]] FileSequence<float> tracked(FrameRange range) const;

 private:
  void track();

  Console* console_;
  FileSequence<float> source_;
  Mesh<float> reference_;
  bool has_template_;
  std::shared_ptr<const Path>
      scratch_;                 // The folder of tracked frames, removed with the last copy.
  FileSequence<float> frames_;  // The source, or those frames.
  Index start_ = 0;             // Where they start in the source.
};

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

/// Adds --patches and --seed.
inline void add_patch_options(CLI::App& command, SignalOptions& options) {
  command.add_option("--patches", options.patches, "Patches to divide the surface into")
      ->check(CLI::Range(Index{2}, max_patches))
      ->capture_default_str();
  command.add_option("--seed", options.seed, "Seed of every random choice")->capture_default_str();
}

}  // namespace dynsurf::cli
