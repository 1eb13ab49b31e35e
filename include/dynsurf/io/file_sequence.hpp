#pragma once
/// @file
/// A sequence of meshes on disk, read a frame at a time.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/progress.hpp>
#include <dynsurf/io/detail/cache_frames.hpp>
#include <dynsurf/io/detail/frame_range.hpp>
#include <dynsurf/io/detail/mesh_frames.hpp>
#include <dynsurf/io/detail/sequence_source.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf {

/// A frame was asked for as part of a tracked sequence, but has a connectivity of its own.
class NotTracked : public FileError {
 public:
  using FileError::FileError;
};

/// Options of `FileSequence`.
struct SequenceOptions {
  FrameRange frames{};      ///< The frames to use.
  bool allow_gaps = false;  ///< Accept numbered files with numbers missing.
  bool weld_stl = false;    ///< As in `ReadMeshOptions`.
  Path faces{};             ///< A point cache's mesh or faces array, if not the one beside it.
};

/// Frames streamed from files: a `RawSequence`, and a `TrackedSequence` if the files are one.
///
/// A frame is tracked if it has the vertex count and the polygons, in any order, of the `origin`.
/// That is checked as each frame is read, mostly by comparing bytes. Only the origin is kept in
/// memory. All members may be called concurrently, and copies are cheap.
template <Real Scalar>
class FileSequence {
 public:
  /// Opens a folder of numbered meshes, a glob, a text file that lists meshes, a point cache (PC2,
  /// MDD, or .npy of frames × vertices × 3) with its faces beside it, or a single mesh.
  /// @throws FileError if there is no such sequence, the numbering is ambiguous or has a gap, the
  /// range lies outside it, or its first frame is bad.
  explicit FileSequence(const Path& name, const SequenceOptions& options = {})
      : shared_(open(name, options)) {
    choose(options.frames);
  }

  /// The number of frames chosen.
  [[nodiscard]] Index size() const { return size_; }
  /// The number of frames in the whole sequence.
  [[nodiscard]] Index total_size() const {
    return shared_->cache ? shared_->cache->size() : std::ssize(shared_->source.meshes);
  }
  /// Frame 0 of the whole sequence, whatever the range. Labels refer to its vertices.
  [[nodiscard]] const Mesh<Scalar>& origin() const { return shared_->origin; }
  /// The origin's triangles.
  [[nodiscard]] const Faces& faces() const { return origin().faces; }

  /// The #V × 3 positions in frame `t`.
  /// @throws NotTracked if its connectivity is not the origin's.
  /// @throws FileError if it is bad.
  [[nodiscard]] Vertices<Scalar> vertices(Index t) const {
    if (position(t) == 0) return origin().vertices;
    if (shared_->cache) return shared_->cache->vertices(position(t));
    const auto frame = read(t);
    if (!frame.tracked) {
      detail::fail_in<NotTracked>(path(t), "its connectivity is not that of ",
                                  origin_path().filename().string(),
                                  ", so the frames are not tracked");
    }
    return frame.parsed.vertices();
  }

  /// Frame `t` with its own faces; those are `faces()` if it is tracked.
  /// @throws FileError if it is bad.
  [[nodiscard]] Mesh<Scalar> mesh(Index t) const {
    if (position(t) == 0 || shared_->cache) return {vertices(t), faces()};
    const auto [parsed, tracked] = read(t);
    if (tracked || parsed.repeats) return {parsed.vertices(), faces()};
    return {parsed.vertices(), detail::triangulate(parsed.polygons, parsed.coordinates, path(t))};
  }

  /// A guess from the first, middle and last frames. False is certain; after true, `vertices` may
  /// yet throw `NotTracked`.
  [[nodiscard]] bool looks_tracked() const {
    return tracked(size_ - 1) && tracked(size_ / 2) && tracked(0);
  }

  /// Reads every frame, and returns the first that is not tracked, if any.
  /// @throws FileError if any frame is bad.
  [[nodiscard]] std::optional<Index> first_untracked(const Progress& progress = {}) const {
    ProgressCounter counter(progress, "reading frames", size_);
    std::vector<char> flags(size_);
    parallel_for(size_, [&](Index t) {
      flags[t] = static_cast<char>(shared_->cache ? vertices(t).size() > 0 : tracked(t));
      counter.advance();
    });
    const Index first = std::ranges::find(flags, 0) - flags.begin();
    return first < size_ ? std::optional(first) : std::nullopt;
  }

  /// Another `range` of the whole sequence, without opening it again.
  /// @throws FileError if it lies outside.
  [[nodiscard]] FileSequence with_frames(const FrameRange& range) const {
    FileSequence other = *this;
    other.choose(range);
    return other;
  }

  /// @throws FileError if fewer than `count` frames are chosen.
  void require_frames(Index count) const {
    if (size_ >= count) return;
    detail::fail_in(name(), "too few frames: ", size_, ", where at least ", count, " are needed");
  }

  /// Where frame `t` stands in the whole sequence.
  /// @throws InvalidInput unless 0 ≤ t < `size()`.
  [[nodiscard]] Index position(Index t) const {
    require(t >= 0 && t < size_, "frame ", t, " is not among the ", size_, " chosen");
    return begin_ + t * step_;
  }
  /// The name that the sequence was opened by.
  [[nodiscard]] const Path& name() const { return shared_->name; }
  /// Whether all frames lie in one file.
  [[nodiscard]] bool is_point_cache() const { return shared_->cache != nullptr; }
  /// The file that holds frame `t`.
  [[nodiscard]] const Path& path(Index t) const {
    return shared_->cache ? shared_->source.cache : shared_->source.meshes[position(t)];
  }
  /// The file that holds the origin's faces.
  [[nodiscard]] const Path& origin_path() const { return shared_->origin_path; }
  /// Every file of the whole sequence: those that an output must not replace.
  [[nodiscard]] std::vector<Path> inputs() const {
    std::vector<Path> files = shared_->source.meshes;
    if (shared_->cache) files = {shared_->source.cache, origin_path()};
    files.push_back(name());
    return files;
  }

 private:
  struct Shared {
    Path name;
    Path origin_path;
    detail::SequenceSource source;
    std::unique_ptr<detail::MeshFrames<Scalar>> meshes;
    std::unique_ptr<detail::CacheFrames<Scalar>> cache;
    Mesh<Scalar> origin;
  };

  static std::shared_ptr<const Shared> open(const Path& name, const SequenceOptions& options) {
    const auto shared = std::make_shared<Shared>();
    const ReadMeshOptions reading{.weld_stl = options.weld_stl};
    shared->name = name;
    const auto& source = shared->source = detail::find_source(name, options.allow_gaps);
    Path& first = shared->origin_path;
    if (source.cache.empty()) {
      first = source.meshes[0];
      shared->meshes =
          std::make_unique<detail::MeshFrames<Scalar>>(read_file(first), first, reading);
      shared->origin = shared->meshes->first();
    } else {
      shared->cache = std::make_unique<detail::CacheFrames<Scalar>>(source.cache);
      first = options.faces.empty() ? detail::faces_beside(source.cache) : options.faces;
      shared->origin = {shared->cache->vertices(0), shared->cache->read_faces(first, reading)};
    }
    return shared;
  }

  void choose(const FrameRange& range) {
    const Index end = range.end.value_or(total_size());
    if (range.begin < 0 || range.begin >= end || end > total_size() || range.step < 1) {
      detail::fail_in(name(), "the frames ", range.begin, ':', end,
                      range.step == 1 ? "" : ':' + std::to_string(range.step),
                      " are out of range or empty: the sequence has ", total_size(),
                      ", 0:", total_size());
    }
    begin_ = range.begin;
    step_ = range.step;
    size_ = (end - begin_ - 1) / step_ + 1;
  }

  [[nodiscard]] typename detail::MeshFrames<Scalar>::Frame read(Index t) const {
    return shared_->meshes->parse(read_file(path(t)), path(t));
  }

  [[nodiscard]] bool tracked(Index t) const {
    return shared_->cache || position(t) == 0 || read(t).tracked;
  }

  std::shared_ptr<const Shared> shared_;
  Index begin_ = 0;
  Index step_ = 1;
  Index size_ = 0;
};

}  // namespace dynsurf
