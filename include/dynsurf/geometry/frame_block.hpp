#pragma once
/// @file
/// SIMD across time: each lane takes one frame of a tracked sequence.
///
/// All frames share a topology, so a kernel written for one frame runs on a block of them with no
/// gathers. Threads take whole blocks, and memory does not grow with the number of frames.

#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>
#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// One point or direction in each lane of `L`.
template <Lane L>
struct Vec3 {
  L x;  ///< First coordinate.
  L y;  ///< Second coordinate.
  L z;  ///< Third coordinate.

  /// Sum.
  friend Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  /// Difference.
  friend Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  /// Multiple.
  friend Vec3 operator*(const L& s, const Vec3& a) { return {s * a.x, s * a.y, s * a.z}; }
  /// Adds `b`.
  Vec3& operator+=(const Vec3& b) { return *this = *this + b; }
  /// Scalar product.
  friend L dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  /// Vector product.
  friend Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

/// Up to `lane_count<L>` consecutive frames. Spare lanes repeat the last of them.
template <Lane L>
class FrameBlock {
 public:
  /// Takes the frames from `start` on. Those that `sequence` has in memory are read in place.
  /// @throws InvalidInput if there is no such frame, or one does not have `vertex_count` vertices.
  template <TrackedSequence S>
  void load(const S& sequence, Index start, Index vertex_count) {
    const auto size = static_cast<Index>(sequence.size());
    require(start >= 0 && start < size, "there is no frame ", start, " among ", size);
    first_ = start;
    count_ = std::min(lane_count<L>, size - start);
    for (Index t = start; t < start + count_; ++t) {
      // One frame replaces another: all freed at once would go back to the system, and fault in.
      View frame(sequence.vertices(t));
      require(frame.size() == vertex_count, "frame ", t, " has ", frame.size(), " vertices, not ",
              vertex_count);
      frames_[t - start] = std::move(frame);
    }
    for (Index lane = 0; lane < lane_count<L>; ++lane) {
      packed_[lane] = frames_[std::min(lane, count_ - 1)].packed();
    }
  }

  [[nodiscard]] Index first() const { return first_; }  ///< The frame in lane 0.
  [[nodiscard]] Index count() const { return count_; }  ///< Lanes that hold a frame of their own.

  /// Fills `positions` with those of all #V vertices.
  void gather(std::vector<Vec3<L>>& positions) const {
    interleave(frames_[0].size(), [](Index v) { return v; }, positions);
  }

  /// Likewise with those of some `vertices`, such as a `Tile`'s.
  void gather(std::span<const int> vertices, std::vector<Vec3<L>>& positions) const {
    interleave(std::ssize(vertices), [=](Index i) { return vertices[i]; }, positions);
  }

 private:
  using Scalar = LaneScalar<L>;
  using View = detail::VertexView<Scalar>;

  template <class VertexOf>
  void interleave(Index count, const VertexOf& vertex_of, std::vector<Vec3<L>>& positions) const {
    constexpr Index run = 16;
    constexpr Index width = lane_count<L>;
    // Whole points are copied first: compilers turn the second step into a few shuffles.
    std::array<std::array<Scalar, 3 * width>, run> points;
    positions.resize(count);
    for (Index begin = 0; begin < count; begin += run) {
      const Index size = std::min(run, count - begin);
      for (Index i = 0; i < size; ++i) {
        const Index at = Index{3} * vertex_of(begin + i);
#pragma GCC unroll 16
        for (Index lane = 0; lane < width; ++lane) {
          std::memcpy(&points[i][3 * lane], packed_[lane] + at, 3 * sizeof(Scalar));
        }
      }
      for (Index i = 0; i < size; ++i) {
        std::array<Scalar, width> x, y, z;
        for (Index lane = 0; lane < width; ++lane) {
          x[lane] = points[i][3 * lane];
          y[lane] = points[i][3 * lane + 1];
          z[lane] = points[i][3 * lane + 2];
        }
        positions[begin + i] = {simd::load<L>(x.data()), simd::load<L>(y.data()),
                                simd::load<L>(z.data())};
      }
    }
  }

  Index first_ = 0;
  Index count_ = 0;
  std::array<View, lane_count<L>> frames_;
  std::array<const Scalar*, lane_count<L>> packed_{};
};

/// Calls `body(block, scratch)` for each `FrameBlock<L>` of `sequence`, in any order and from
/// several threads. Each thread has one `Scratch`, which keeps its memory from block to block.
template <Lane L, std::default_initializable Scratch, TrackedSequence S,
          std::invocable<const FrameBlock<L>&, Scratch&> Body>
void for_each_block(const S& sequence, Index vertex_count, const Body& body) {
  std::vector<FrameBlock<L>> blocks(thread_count());
  std::vector<Scratch> scratch(blocks.size());
  parallel_for(chunk_count(sequence.size(), lane_count<L>), [&](Index b, int worker) {
    blocks[worker].load(sequence, b * lane_count<L>, vertex_count);
    body(blocks[worker], scratch[worker]);
  });
}

/// The same, and after each `body` calls `finish(block, scratch)` on the calling thread, in the
/// order of the frames: the place to write a file.
template <Lane L, std::default_initializable Scratch, TrackedSequence S,
          std::invocable<const FrameBlock<L>&, Scratch&> Body,
          std::invocable<const FrameBlock<L>&, Scratch&> Finish>
void for_each_block(const S& sequence, Index vertex_count, const Body& body, const Finish& finish) {
  std::vector<FrameBlock<L>> blocks(thread_count());
  std::vector<Scratch> scratch(blocks.size());
  const Index total = chunk_count(sequence.size(), lane_count<L>);
  for (Index done = 0; done < total; done += std::ssize(blocks)) {
    const Index wave = std::min<Index>(std::ssize(blocks), total - done);
    parallel_for(wave, [&](Index b) {
      blocks[b].load(sequence, (done + b) * lane_count<L>, vertex_count);
      body(blocks[b], scratch[b]);
    });
    for (Index b = 0; b < wave; ++b) finish(blocks[b], scratch[b]);
  }
}

/// Writes lane t of `value(v)` to `rows(t, v)`, for every column and up to `lane_count<L>` rows.
template <Lane L, std::invocable<Index> Value>
void store_rows(Eigen::Ref<RowMatrix<LaneScalar<L>>> rows, const Value& value) {
  constexpr Index run = 64;
  std::array<std::array<LaneScalar<L>, lane_count<L>>, run> buffer;
  for (Index begin = 0; begin < rows.cols(); begin += run) {
    const Index size = std::min(run, rows.cols() - begin);
    for (Index i = 0; i < size; ++i) simd::store<L>(buffer[i].data(), value(begin + i));
    for (Index t = 0; t < rows.rows(); ++t) {
      for (Index i = 0; i < size; ++i) rows(t, begin + i) = buffer[i][t];
    }
  }
}

}  // namespace dynsurf
