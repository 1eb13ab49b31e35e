#include "capture.hpp"

#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/io/tracked_folder.hpp>
#include <dynsurf/surface/detail/windows.hpp>

#include "track_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

namespace dynsurf::cli {
namespace {

/// A new private folder, which is removed with the last copy of the pointer.
std::shared_ptr<const Path> make_scratch_folder() {
  std::string name = std::filesystem::temp_directory_path() / "dynsurf-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    detail::fail_in(name, "cannot create: ", detail::system_reason());
  return {new Path(name), [](const Path* folder) {
            std::error_code ignored;
            std::filesystem::remove_all(*folder, ignored);
            delete folder;
          }};
}

/// How many vertices of `mesh` have the surface of `frame` near them.
Index overlap(const Mesh<float>& mesh, const Mesh<float>& frame) {
  const Overlay found = overlay(mesh.vertices, close_seams(mesh.vertices, mesh.faces), frame);
  return std::ranges::count_if(found.nearest, [](int v) { return v >= 0; });
}

}  // namespace

Capture::Capture(const SequenceArguments& arguments, const std::string& name, Console& console)
    : console_(&console),
      source_(arguments.open<float>(name, console)),
      reference_(arguments.reference(source_)),
      has_template_(!arguments.template_mesh.empty()),
      frames_(source_) {
  source_.require_frames(min_frames);
}

PatchSignals Capture::measure(const FrameRange& range, const FeatureTag& feature,
                              SignalOptions options) {
  source_.with_frames(range).require_frames(min_frames);
  options.fps /= static_cast<double>(range.step);
  options.progress = console_->progress();
  const auto from_tracked = [&] {
    const FileSequence<float> frames = tracked(range);
    try {
      if (!TrackedFolder::holds(frames)) return patch_signals(frames, feature, options);
      return patch_signals(TrackedFolder(frames), feature, options);
    } catch (const InvalidInput& error) {
      detail::fail_in(source_.name(), error.what());
    }
  };
  const bool same_mesh =
      reference_.vertices.rows() == source_.origin().vertices.rows() &&
      std::ranges::equal(reference_.faces.reshaped(), source_.faces().reshaped());
  if (!scratch_ && same_mesh && source_.looks_tracked()) {
    try {
      return from_tracked();
    } catch (const NotTracked&) {
      track();
    }
  }
  if (!scratch_) track();
  return from_tracked();
}

FileSequence<float> Capture::tracked(FrameRange range) const {
  range.end = std::min(range.end.value_or(source_.total_size()) - start_, frames_.total_size());
  range.begin -= start_;
  return frames_.with_frames(range);
}

void Capture::track() {
  // The tracker needs every frame from the one whose pose the template has.
  if (has_template_ &&
      overlap(reference_, source_.mesh(0)) > overlap(reference_, source_.origin())) {
    start_ = source_.position(0);
  }
  const FileSequence<float> raw =
      source_.with_frames({start_, source_.position(source_.size() - 1) + 1});
  console_->note(source_.name().string(), ": the frames are not tracked",
                 has_template_ ? " over the template" : "", "; tracking ", raw.size(),
                 " of them first");
  scratch_ = make_scratch_folder();
  const Index lost = track_into(*scratch_, raw, reference_, console_->progress());
  if (lost > 0) {
    console_->warn(source_.name().string(), ": the tracker lost ", lost, " of ", raw.size(),
                   " frames, which are left out");
  }
  frames_ = FileSequence<float>(*scratch_);
}

LabelledCaptures open_labelled(const std::vector<std::string>& pairs,
                               const SequenceArguments& arguments, Console& console) {
  if (pairs.size() % 2 != 0)
    throw CLI::ValidationError(pairs.back(), "each SEQ needs its LABELS after it");
  LabelledCaptures opened;
  std::set<std::string> names;
  std::string files;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    SequenceArguments own = arguments;
    if (pairs.size() > 2 && !own.template_mesh.empty() &&
        FileSequence<float>(pairs[i], own.options).looks_tracked()) {
      own.template_mesh.clear();
    }
    Capture capture(own, pairs[i], console);
    VertexLabels labels = read_labels(pairs[i + 1], capture.reference().vertices.rows());
    names.insert(labels.class_names.begin(), labels.class_names.end());
    const std::vector<Path> inputs = arguments.inputs(capture.source(), {pairs[i + 1]});
    opened.inputs.insert(opened.inputs.end(), inputs.begin(), inputs.end());
    opened.items.push_back({std::move(capture), std::move(labels)});
    files += (i == 0 ? "" : ", ") + pairs[i + 1];
  }
  if (names.size() < 2) {
    detail::fail_in(
        files, names.empty() ? "no vertex is labelled" : "one class only, '" + *names.begin() + "'",
        ": training needs two classes or more");
  }
  opened.classes.assign(names.begin(), names.end());
  for (auto& [capture, labels] : opened.items) {
    for (int& label : labels.classes) {
      if (label < 0) continue;
      label = static_cast<int>(std::ranges::lower_bound(opened.classes, labels.class_names[label]) -
                               opened.classes.begin());
    }
    labels.class_names = opened.classes;
  }
  return opened;
}

}  // namespace dynsurf::cli
