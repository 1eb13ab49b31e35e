#include "capture.hpp"

namespace dynsurf::cli {

Capture open_capture(const SequenceArguments& arguments, const std::string& name,
                     Console& console) {
  Capture capture(name, {.sequence = arguments.options,
                         .template_file = arguments.template_mesh,
                         .progress = console.progress(),
                         .note = [&console](const std::string& text) { console.note(text); },
                         .warn = [&console](const std::string& text) { console.warn(text); }});
  arguments.note_welding(capture.source(), console);
  return capture;
}

LabelledCaptures open_labelled(const std::vector<std::string>& pairs,
                               const SequenceArguments& arguments, Console& console) {
  if (pairs.size() % 2 != 0) {
    fail<BadUsage>(pairs.back(), ": each SEQ needs its LABELS after it");
  }
  LabelledCaptures opened;
  std::vector<VertexLabels> labels;
  std::string files;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    SequenceArguments own = arguments;
    own.options.allow_points = true;
    if (pairs.size() > 2 && !own.template_mesh.empty() &&
        FileSequence<float>(pairs[i], own.options).looks_tracked()) {
      own.template_mesh.clear();
    }
    const Capture& capture =
        opened.items.emplace_back(LabelledCapture{open_capture(own, pairs[i], console), {}})
            .capture;
    labels.push_back(capture.labels(pairs[i + 1]));
    const std::vector<Path> inputs = arguments.inputs(capture.source(), {pairs[i + 1]});
    opened.inputs.insert(opened.inputs.end(), inputs.begin(), inputs.end());
    files += (i == 0 ? "" : ", ") + pairs[i + 1];
  }
  opened.classes = blame(files, [&] { return share_classes(labels); });
  if (opened.classes.size() < 2) {
    fail_in(files, "one class only, '", opened.classes[0], "': training needs two classes or more");
  }
  for (std::size_t i = 0; i < labels.size(); ++i) opened.items[i].labels = std::move(labels[i]);
  return opened;
}

}  // namespace dynsurf::cli
