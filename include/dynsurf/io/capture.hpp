#pragma once
/// @file
/// From files to the classifier's signals, whether or not the frames are tracked.

#include <dynsurf/io/detail/renumbered_folder.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/track_to_folder.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `Capture`.
struct CaptureOptions {
  /// Which frames. STL is always welded, and point clouds are accepted.
  SequenceOptions sequence{};
  /// The mesh to track, which labels then refer to. If empty, they refer to frame 0.
  Path template_file{};
  /// Hears of tracking and measuring.
  Progress progress{};
  /// Hears remarks on the way, such as that the frames are tracked first.
  std::function<void(const std::string&)> note{};
  /// Hears what bears on the result, such as which frames the tracker lost.
  std::function<void(const std::string&)> warn{};
};

/// Frames over the vertices of a capture's reference. Those not of the subject are in no face.
struct CaptureFrames {
  Faces faces;                                     ///< The subject's.
  std::function<Vertices<float>(Index)> vertices;  ///< Of a frame; it may be called concurrently.
  Eigen::RowVector3d offset;                       ///< As in `FileSequence`.
  std::vector<bool> lost;                          ///< For each frame, whether the tracker lost it.
};

/// A sequence on disk as the classifier needs it. Raw frames are tracked into a temporary folder
/// when they are first measured, and a tracker's folder brings its curvature and its lost frames.
/// Results always refer to the vertices of the `reference`. Not thread-safe.
class Capture {
 public:
  /// Opens the sequence `name`, as `FileSequence` does.
  /// @throws FileError if it or the template is bad.
  explicit Capture(const Path& name, CaptureOptions options = {})
      : options_(std::move(options)),
        source_(name, accepting(options_.sequence)),
        reference_(options_.template_file.empty()
                       ? source_
                       : FileSequence<float>(options_.template_file, {.weld_stl = true})) {}

  /// The frames as they were given.
  [[nodiscard]] const FileSequence<float>& source() const { return source_; }
  /// The mesh that labels refer to: the template, or else frame 0.
  [[nodiscard]] const Mesh<float>& reference() const { return reference_.origin(); }
  /// What has been subtracted from its positions, as in `FileSequence`.
  [[nodiscard]] Eigen::RowVector3d reference_offset() const { return reference_.offset(); }
  /// The files that no output may replace.
  [[nodiscard]] std::vector<Path> inputs() const {
    std::vector<Path> files = source_.inputs();
    files.push_back(reference_.name());
    return files;
  }

  /// Reads the labels of the reference, as `read_labels` does. For a tracker's folder of the
  /// subject alone, a table may also be of the whole mesh that was tracked.
  template <class Scalar = double>
  [[nodiscard]] VertexLabels labels(const Path& file) const;

  /// The signals of the chosen frames: a `Feature`, or the `FeatureTag` of a model.
  /// `options.fps` is that of the whole sequence, whatever the range's step.
  /// @throws FileError if a frame is bad, there are too few, or none can be tracked.
  template <class F = CurvatureFeature>
  [[nodiscard]] PatchSignals measure(const F& feature = {}, const SignalOptions& options = {}) {
    return measure(options_.sequence.frames, feature, options);
  }

  /// Likewise for a `range` of the whole sequence that lies within the chosen frames.
  template <class F>
  [[nodiscard]] PatchSignals measure(const FrameRange& range, const F& feature,
                                     SignalOptions options);

  /// Tracks the chosen frames, unless that has been done.
  /// @throws FileError if a frame is bad, or none can be tracked.
  template <class = void>
  void track();

  /// The frames of `range`, as they were measured or tracked.
  template <class = void>
  [[nodiscard]] CaptureFrames frames(const FrameRange& range) const;

 private:
  static SequenceOptions accepting(SequenceOptions options) {
    options.weld_stl = options.allow_points = true;
    return options;
  }
  template <class = void>
  [[nodiscard]] std::optional<detail::RenumberedFolder> folder(FrameRange range) const;
  void tell(const std::function<void(const std::string&)>& listener,
            const std::string& text) const {
    if (listener) listener(detail::one_line(source_.name().native() + ": " + text));
  }

  CaptureOptions options_;
  FileSequence<float> source_;
  FileSequence<float> reference_;
  std::shared_ptr<const TemporaryFolder> tracked_;
  Index start_ = 0;  // Where the tracked frames start in the source.
  std::vector<std::string> warned_;
};

template <class Scalar>
VertexLabels Capture::labels(const Path& file) const {
  if (reference().vertices.rows() == 0)
    fail_in(reference_.origin_path(), "it has no vertices to label");
  // A painted copy is in the files' coordinates.
  Mesh<Scalar> mesh{reference().vertices.template cast<Scalar>(), reference().faces};
  mesh.vertices.rowwise() += reference_offset();
  try {
    return read_labels(file, mesh, reference_.path(0));
  } catch (const FileError&) {
    if (is_mesh_name(file) || !TrackedFolder::holds(reference_)) throw;
    const TrackedFolder tracked(reference_);
    if (tracked.source_vertex_count() == mesh.vertices.rows()) throw;
    const VertexLabels whole = read_labels(file, tracked.source_vertex_count());
    VertexLabels part{whole.class_names, {}, whole.region_names, {}};
    for (const int v : tracked.source_vertices()) {
      part.classes.push_back(whole.classes[v]);
      part.regions.push_back(whole.regions[v]);
    }
    return part;
  }
}

template <class F>
PatchSignals Capture::measure(const FrameRange& range, const F& feature, SignalOptions options) {
  const FileSequence<float> chosen = source_.with_frames(range);
  chosen.require_frames(min_frames);
  options.fps /= static_cast<double>(range.step);
  if (!options.progress) options.progress = options_.progress;
  const auto signals = [&] {
    const auto corrected = folder(range);
    if (!corrected) return patch_signals(chosen, feature, options);
    const std::string losses = detail::describe_losses(corrected->lost(), range);
    if (!losses.empty() && std::ranges::count(warned_, losses) == 0) {
      tell(options_.warn, warned_.emplace_back(losses));
    }
    return patch_signals(*corrected, feature, options);
  };
  const Faces& faces = reference().faces;
  if (!tracked_ && reference().vertices.rows() == source_.origin().vertices.rows() &&
      faces.rows() == source_.faces().rows() &&
      std::equal(faces.data(), faces.data() + faces.size(), source_.faces().data()) &&
      source_.looks_tracked()) {
    try {
      return blame(source_.name(), signals);
    } catch (const NotTracked& error) {
      if (options_.note) options_.note(error.what());
    }
  }
  track();
  return blame(source_.name(), signals);
}

template <class Void>
void Capture::track() {
  if (tracked_) return;
  // The tracker needs every frame from the one whose pose the template has.
  const bool given = !options_.template_file.empty();
  if (given && source_.position(0) > 0) {
    const Vertices<float> pose = source_.read_companion(options_.template_file).vertices;
    const bool later = detail::mean_gap(pose, source_.mesh(0).vertices) <
                       detail::mean_gap(pose, source_.origin().vertices);
    start_ = later ? source_.position(0) : 0;
  }
  const auto raw = source_.with_frames({start_, source_.position(source_.size() - 1) + 1});
  tell(options_.note, concat("the frames are not tracked", given ? " over the template" : "",
                             "; tracking the frames first, ", raw.size(), " of them"));
  auto scratch = std::make_shared<const TemporaryFolder>();
  const TrackLog log = track_to_folder<Void>(
      raw, scratch->path(), {.template_file = options_.template_file}, options_.progress);
  for (const std::string& note : log.notes) tell(options_.note, note);
  tracked_ = std::move(scratch);
}

template <class Void>
std::optional<detail::RenumberedFolder> Capture::folder(FrameRange range) const {
  if (!tracked_) {
    if (!TrackedFolder::holds(source_)) return std::nullopt;
    return detail::RenumberedFolder(source_.with_frames(range), false);
  }
  const FileSequence<float> all(tracked_->path(), {.weld_stl = true});
  range.end = std::min(range.end.value_or(source_.total_size()) - start_, all.total_size());
  range.begin -= start_;
  return detail::RenumberedFolder(all.with_frames(range), true);
}

template <class Void>
CaptureFrames Capture::frames(const FrameRange& range) const {
  if (auto found = folder<Void>(range)) {
    const auto own = std::make_shared<const detail::RenumberedFolder>(std::move(*found));
    return {own->faces(), [own, keep = tracked_](Index t) { return own->vertices(t); },
            own->offset(), own->lost()};
  }
  const FileSequence<float> chosen = source_.with_frames(range);
  return {chosen.faces(), [chosen](Index t) { return chosen.vertices(t); }, chosen.offset(),
          std::vector<bool>(chosen.size())};
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template VertexLabels Capture::labels(const Path&) const;
extern template PatchSignals Capture::measure(const FrameRange&, const FeatureTag&, SignalOptions);
extern template void Capture::track();
extern template CaptureFrames Capture::frames(const FrameRange&) const;
#endif

}  // namespace dynsurf
