#pragma once
/// @file
/// Evaluates a feature on a block of frames, tile by tile.

#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/surface/detail/unit_surface.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

namespace dynsurf::detail {

using FrameLanes = Lanes<float>;

/// The `SurfacePoint`s of one tile in a block of frames, and a feature's channels at them.
template <Lane L>
class PointBlock {
 public:
  /// A vertex has a record of these columns: its position, its area, and then the channels.
  enum Column : std::uint8_t { x, y, z, area, channels };
  /// Records are padded to a multiple of this many columns, which are summed side by side.
  static constexpr Index group = 5;

  /// Turns to another block. The arguments must stay as they are until the next call.
  void start(const FrameBlock<L>& block, const UnitSurface& surface) {
    block_ = &block;
    faces_ = &surface.faces();
    corrected_.resize(surface.is_corrected() ? block.count() : 0);
    for (Index t = block.first(); CurvatureTensors & tensors : corrected_) {
      tensors = surface.curvature(t++);
    }
  }

  /// Turns to another tile, likewise. For a feature of frames it must be the whole mesh.
  void fit(const Tile& tile) {
    tile_ = &tile;
    block_->gather(tile.vertices, positions_);
    field_.fit(positions_, tile);
    if (corrected_.empty()) return;
    given_.resize(tile.own);
    for (Index v = 0; v < tile.own; ++v) {
      for (Index c = 0; c < 6; ++c) {
        given_[v][c] = across_frames([&](Index t) { return corrected_[t](tile.vertices[v], c); });
      }
    }
  }

  template <PointFeature F>
  void evaluate(const F& feature) {
    set_channel_count(std::tuple_size_v<decltype(feature(point(0)))>);
    for (Index v = 0; v < vertex_count(); ++v) {
      // As a loop, GCC would make this a call to memmove.
      std::apply([next = start_record(v)](const auto&... each) mutable { ((*next++ = each), ...); },
                 feature(point(v)));
    }
  }

  template <Feature F>
    requires(!PointFeature<F>)
  void evaluate(const F& feature) {
    std::vector<Matrix<float>> values;
    for (const Frame& frame : frames()) {
      const Matrix<float>& own = values.emplace_back(feature(frame).template cast<float>());
      const Index count = std::max<Index>(values[0].cols(), 1);
      require(own.rows() == vertex_count() && own.cols() == count, "the feature gave ", own.rows(),
              " x ", own.cols(), " values in frame ", frame.index, ", not ", vertex_count(), " x ",
              count);
    }
    set_channel_count(values[0].cols());
    for (Index v = 0; v < vertex_count(); ++v) {
      L* const own = start_record(v);
      for (Index c = 0; c < count_; ++c)
        own[c] = across_frames([&](Index t) { return values[t](v, c); });
    }
  }

  [[nodiscard]] Index channel_count() const { return count_; }
  [[nodiscard]] const L* record(Index v) const { return &records_[v * stride_]; }

 private:
  [[nodiscard]] Index vertex_count() const { return tile_->own; }

  /// `value(t)` of the block's frame t in lane t. The last fills the lanes that are left.
  template <std::invocable<Index> Value>
  [[nodiscard]] L across_frames(const Value& value) const {
    std::array<float, lane_count<L>> lanes;
    for (Index t = 0; t < lane_count<L>; ++t) lanes[t] = value(std::min(t, block_->count() - 1));
    return simd::load<L>(lanes.data());
  }

  void set_channel_count(Index count) {
    count_ = count;
    stride_ = group * chunk_count(channels + count, group);
    records_.resize(std::max<std::size_t>(records_.size(), vertex_count() * stride_));
  }

  /// Writes what comes before the channels of vertex `v`, and returns their place.
  L* start_record(Index v) {
    L* const own = &records_[v * stride_];
    own[x] = positions_[v].x;
    own[y] = positions_[v].y;
    own[z] = positions_[v].z;
    own[area] = field_.element(v).area;
    return own + channels;
  }

  [[nodiscard]] SurfacePoint<L> point(Index v) const {
    return {positions_[v], field_.element(v).normal, field_.element(v).area,
            corrected_.empty() ? field_.shape_operator(v) : given_[v]};
  }

  [[nodiscard]] std::vector<Frame> frames() const {
    const Index count = vertex_count();
    std::vector<Frame> frames;
    frames.reserve(block_->count());
    for (Index lane = 0; lane < block_->count(); ++lane) {
      frames.push_back({block_->first() + lane, Vertices<float>(count, 3),
                        Vertices<float>(count, 3), CurvatureTensors(count, 6), *faces_});
    }
    for (Index v = 0; v < count; ++v) {
      const auto spread = [&](auto member, const auto& values) {
        for (Index c = 0; const L& lanes : values) {
          const auto each = simd::unpack(lanes);
          for (Index lane = 0; lane < block_->count(); ++lane)
            (frames[lane].*member)(v, c) = each[lane];
          ++c;
        }
      };
      const SurfacePoint<L> here = point(v);
      spread(&Frame::vertices, std::array{here.position.x, here.position.y, here.position.z});
      spread(&Frame::normals, std::array{here.normal.x, here.normal.y, here.normal.z});
      spread(&Frame::curvature, here.curvature);
    }
    return frames;
  }

  const FrameBlock<L>* block_ = nullptr;
  const Faces* faces_ = nullptr;
  const Tile* tile_ = nullptr;
  std::vector<CurvatureTensors> corrected_;  // By frame, if the sequence supplies them.
  std::vector<Vec3<L>> positions_;
  CurvatureField<L> field_;
  std::vector<std::array<L, 6>> given_;  // Those of the tile, in lanes.
  std::vector<L> records_;               // It never shrinks, as tiles differ in size.
  Index count_ = 0;
  Index stride_ = 0;
};

/// A feature of any type.
struct ErasedFeature {
  std::function<void(PointBlock<FrameLanes>&)> evaluate;
  Summary summary = Summary::mean;
  bool pointwise = false;
  bool corrected = true;  // Whether it takes the curvature that a sequence supplies.
};

}  // namespace dynsurf::detail
