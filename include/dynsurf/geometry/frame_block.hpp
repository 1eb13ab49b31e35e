#pragma once
/// @file
/// SIMD across time: each lane takes one frame of a tracked sequence.
///
/// All frames share a topology, so a kernel written for one frame runs on a block of them with no
/// gathers. Threads take whole blocks, and memory does not grow with the number of frames.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/geometry/vec3.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/mesh/vertex_view.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <vector>

namespace dynsurf {

/// Up to `lane_count<L>` consecutive frames. Spare lanes repeat the last of them.
template <Lane L>
struct FrameBlock {
  Index first = 0;                 ///< The frame in lane 0.
  Index count = 0;                 ///< Lanes that hold a frame of their own.
  std::vector<Vec3<L>> positions;  ///< #V.

  /// Reads the frames from `start` on, converting their scalar if need be.
  /// @throws InvalidInput if there is no such frame, or one does not have `vertex_count` vertices.
  template <TrackedSequence S>
  void load(const S& sequence, Index start, Index vertex_count) {
    const auto size = static_cast<Index>(sequence.size());
    detail::require(start >= 0 && start < size, "there is no frame ", start, " among ", size);
    first = start;
    count = std::min(lane_count<L>, size - first);
    std::vector<View> frames;
    frames.reserve(count);
    for (Index t = first; t < first + count; ++t) {
      const Index found = frames.emplace_back(sequence.vertices(t)).size();
      detail::require(found == vertex_count, "frame ", t, " has ", found, " vertices, not ",
                      vertex_count);
    }
    interleave(frames, vertex_count);
  }

 private:
  using Scalar = LaneScalar<L>;
  using View = detail::VertexView<Scalar>;

  void interleave(const std::vector<View>& frames, Index vertex_count) {
    constexpr Index tile = 64;
    std::array<std::array<Scalar, lane_count<L>>, 3 * tile> buffer;
    positions.resize(vertex_count);
    for (Index begin = 0; begin < vertex_count; begin += tile) {
      const Index size = std::min(tile, vertex_count - begin);
      for (Index lane = 0; lane < lane_count<L>; ++lane) {
        const View& frame = frames[std::min(lane, count - 1)];
        for (Index i = 0; i < size; ++i) {
          buffer[3 * i][lane] = frame(begin + i, 0);
          buffer[3 * i + 1][lane] = frame(begin + i, 1);
          buffer[3 * i + 2][lane] = frame(begin + i, 2);
        }
      }
      for (Index i = 0; i < size; ++i) {
        positions[begin + i] = {simd::load<L>(buffer[3 * i].data()),
                                simd::load<L>(buffer[3 * i + 1].data()),
                                simd::load<L>(buffer[3 * i + 2].data())};
      }
    }
  }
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
  constexpr Index tile = 64;
  std::array<std::array<LaneScalar<L>, lane_count<L>>, tile> buffer;
  for (Index begin = 0; begin < rows.cols(); begin += tile) {
    const Index size = std::min(tile, rows.cols() - begin);
    for (Index i = 0; i < size; ++i) simd::store<L>(buffer[i].data(), value(begin + i));
    for (Index t = 0; t < rows.rows(); ++t) {
      for (Index i = 0; i < size; ++i) rows(t, begin + i) = buffer[i][t];
    }
  }
}

}  // namespace dynsurf
