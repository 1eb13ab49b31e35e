#pragma once
// The captures and labels that the classifier's commands name.

#include <dynsurf/io/capture.hpp>

#include "sequence_arguments.hpp"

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

}  // namespace dynsurf::cli
