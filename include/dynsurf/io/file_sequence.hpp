#pragma once
/// @file
/// A sequence of meshes on disk, read a frame at a time.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/progress.hpp>
#include <dynsurf/io/detail/cache_frames.hpp>
#include <dynsurf/io/detail/mesh_frames.hpp>
#include <dynsurf/io/detail/sequence_source.hpp>
#include <dynsurf/io/sequence_options.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf {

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
  /// range lies outside it, its first frame is bad, or a cache's faces do not fit it.
  explicit FileSequence(const Path& name, const SequenceOptions& options = {});

  /// The number of frames chosen.
  [[nodiscard]] Index size() const { return size_; }
  /// The number of frames in the whole sequence.
  [[nodiscard]] Index total_size() const { return shared_->source_size(); }
  /// Frame 0 of the whole sequence, whatever the range. Labels refer to its vertices.
  [[nodiscard]] const Mesh<Scalar>& origin() const { return shared_->origin; }
  /// The origin's triangles.
  [[nodiscard]] const Faces& faces() const { return origin().faces; }

  /// What has been subtracted from every position, so that floats hold the shape of a surface that
  /// is far from the files' origin. Zero for a surface within 256 times its extent, and for
  /// doubles. `write_mesh` adds it again.
  [[nodiscard]] Eigen::RowVector3d offset() const {
    return {shared_->offset[0], shared_->offset[1], shared_->offset[2]};
  }

  /// The #V × 3 positions in frame `t`.
  /// @throws NotTracked if its connectivity is not the origin's.
  /// @throws FileError if it is bad.
  [[nodiscard]] Vertices<Scalar> vertices(Index t) const;

  /// Frame `t` with its own faces; those are `faces()` if it is tracked.
  /// @throws FileError if it is bad.
  [[nodiscard]] Mesh<Scalar> mesh(Index t) const;

  /// The normals that the PLY or OBJ file of frame `t` lists, in its order. No rows if it has none.
  /// @throws FileError if it is bad.
  [[nodiscard]] Vertices<Scalar> normals(Index t) const;

  /// Reads another mesh, such as a template, less the `offset`. If that would leave it far from the
  /// origin, it is not in the frames' coordinates, and is brought near.
  /// @throws FileError if it is bad.
  [[nodiscard]] Mesh<Scalar> read_companion(const Path& file) const;

  /// A guess from the first, middle and last frames. False is certain; after true, `vertices` may
  /// yet throw `NotTracked`.
  [[nodiscard]] bool looks_tracked() const;

  /// Reads every frame, and returns the first that is not tracked, if any.
  /// @throws FileError if any frame is bad.
  [[nodiscard]] std::optional<Index> first_untracked(const Progress& progress = {}) const;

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
    fail_in(name(), "too few frames: ", size_, ", where at least ", count, " are needed");
  }

  /// Where frame `t` stands in the whole sequence.
  /// @throws InvalidInput unless 0 ≤ t < `size()`.
  [[nodiscard]] Index position(Index t) const {
    require(t >= 0 && t < size_, "frame ", t, " is not among the ", size_, " chosen");
    return begin_ + t * step_;
  }
  /// The number in the path of frame `t` that changes along the series, if the files are one.
  [[nodiscard]] std::optional<double> frame_number(Index t) const {
    const std::vector<double>& numbers = shared_->source.meshes.numbers;
    return numbers.empty() ? std::nullopt : std::optional(numbers[position(t)]);
  }
  /// The name that the sequence was opened by.
  [[nodiscard]] const Path& name() const { return shared_->name; }
  /// Whether all frames lie in one file.
  [[nodiscard]] bool is_point_cache() const { return shared_->cache.has_value(); }
  /// The file that holds frame `t`.
  [[nodiscard]] const Path& path(Index t) const {
    return is_point_cache() ? shared_->source.cache : shared_->source.meshes.files[position(t)];
  }
  /// The file that holds the origin's faces.
  [[nodiscard]] const Path& origin_path() const { return shared_->origin_path; }
  /// Every file of the whole sequence, with a tracker's: those that an output must not replace.
  [[nodiscard]] std::vector<Path> inputs() const;

 private:
  struct Shared {
    Path name;
    Path origin_path;
    ReadMeshOptions reading;
    detail::SequenceSource source;
    std::optional<detail::MeshFrames<>> meshes;
    std::optional<detail::CacheFrames> cache;
    std::array<double, 3> offset{};
    Mesh<Scalar> origin;

    [[nodiscard]] Index source_size() const {
      return cache ? cache->size() : std::ssize(source.meshes.files);
    }
  };

  static void open_meshes(Shared& shared);
  static void open_cache(Shared& shared, const Path& faces);
  void choose(const FrameRange& range);
  [[nodiscard]] detail::ParsedFrame read(Index t) const;

  std::shared_ptr<const Shared> shared_;
  Index begin_ = 0;
  Index step_ = 1;
  Index size_ = 0;
};

/// Reads every chosen frame of the sequence `name`, and returns what is wrong with each bad one.
/// @throws FileError if there is no such sequence.
template <class = void>
[[nodiscard]] std::vector<std::string> bad_frames(const Path& name,
                                                  const SequenceOptions& options = {},
                                                  const Progress& progress = {});

}  // namespace dynsurf

#include <dynsurf/io/detail/file_sequence_members.hpp>

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template class dynsurf::FileSequence<float>;
extern template class dynsurf::FileSequence<double>;
extern template std::vector<std::string> dynsurf::bad_frames(const Path&, const SequenceOptions&,
                                                             const Progress&);
#endif
