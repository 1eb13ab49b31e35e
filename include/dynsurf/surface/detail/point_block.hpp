#pragma once
/// @file
/// Evaluates a feature on a block of frames, tile by tile.

#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/surface/detail/unit_surface.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace dynsurf::detail {

using FrameLanes = Lanes<float>;

/// The `SurfacePoint`s of one tile in a block of frames, and a feature's channels at them.
template <Lane L>
class PointBlock {
 public:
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
    given_.resize(tile.own * 6 * width);
    for (Index v = 0; v < tile.own; ++v) {
      for (Index lane = 0; lane < width; ++lane) {
        const auto tensor = corrected_[std::min(lane, block_->count() - 1)].row(tile.vertices[v]);
        for (Index c = 0; c < 6; ++c) {
          given_[(6 * v + c) * width + lane] = tensor[c];
        }
      }
    }
  }

  template <PointFeature F>
  void evaluate(const F& feature) {
    count_ = std::tuple_size_v<decltype(feature(point(0)))>;
    channels_.resize(vertex_count() * count_ * width);
    for (Index v = 0; v < vertex_count(); ++v) {
      for (Index c = 0; const L& value : feature(point(v))) {
        simd::store(&channels_[place(c++, v)], value);
      }
    }
  }

  template <Feature F>
    requires(!PointFeature<F>)
  void evaluate(const F& feature) {
    for (Index lane = 0; const Frame& frame : frames()) {
      const Matrix<float> values = feature(frame).template cast<float>();
      if (lane == 0) count_ = values.cols();
      require(values.rows() == vertex_count() && values.cols() == count_ && count_ > 0,
              "the feature gave ", values.rows(), " x ", values.cols(), " values in frame ",
              frame.index, ", not ", vertex_count(), " x ", std::max<Index>(count_, 1));
      channels_.resize(values.size() * width);
      for (Index i = 0; i < values.size(); ++i) channels_[i * width + lane] = values.data()[i];
      ++lane;
    }
  }

  [[nodiscard]] const std::vector<Vec3<L>>& positions() const { return positions_; }
  [[nodiscard]] L area(Index v) const { return field_.element(v).area; }
  [[nodiscard]] Index channel_count() const { return count_; }
  [[nodiscard]] L channel(Index c, Index v) const { return simd::load<L>(&channels_[place(c, v)]); }

 private:
  static constexpr Index width = lane_count<L>;

  [[nodiscard]] Index vertex_count() const { return tile_->own; }
  [[nodiscard]] Index place(Index c, Index v) const { return (c * vertex_count() + v) * width; }

  [[nodiscard]] SurfacePoint<L> point(Index v) const {
    SurfacePoint<L> here{positions_[v], field_.element(v).normal, field_.element(v).area, {}};
    if (corrected_.empty()) here.curvature = field_.shape_operator(v);
    for (Index c = 0; c < 6 && !corrected_.empty(); ++c) {
      here.curvature[c] = simd::load<L>(&given_[(6 * v + c) * width]);
    }
    return here;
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
      const auto [position, normal, area, curvature] = point(v);
      spread(&Frame::vertices, std::array{position.x, position.y, position.z});
      spread(&Frame::normals, std::array{normal.x, normal.y, normal.z});
      spread(&Frame::curvature, curvature);
    }
    return frames;
  }

  const FrameBlock<L>* block_ = nullptr;
  const Faces* faces_ = nullptr;
  const Tile* tile_ = nullptr;
  std::vector<CurvatureTensors> corrected_;  // By frame, if the sequence supplies them.
  std::vector<Vec3<L>> positions_;
  CurvatureField<L> field_;
  std::vector<float, Eigen::aligned_allocator<float>> given_;  // Those of the tile, in lanes.
  std::vector<float, Eigen::aligned_allocator<float>> channels_;
  Index count_ = 0;
};

/// A feature of any type.
struct ErasedFeature {
  std::function<void(PointBlock<FrameLanes>&)> evaluate;
  Summary summary = Summary::mean;
  bool pointwise = false;
  bool corrected = true;  // Whether it takes the curvature that a sequence supplies.
};

}  // namespace dynsurf::detail
