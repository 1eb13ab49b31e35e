#pragma once
/// @file
/// Evaluates a feature on a block of frames.

#include <dynsurf/geometry/curvature_tensor.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/surface/patch_summary.hpp>
#include <dynsurf/surface/unit_surface.hpp>

#include <algorithm>
#include <vector>

namespace dynsurf::detail {

/// The `SurfacePoint`s of a block of frames, and a feature's channels at them.
class PointBlock {
 public:
  /// The arguments must stay as they are until the next call.
  void fit(const FrameBlock<FrameLanes>& block, const UnitSurface& surface,
           const Topology& topology) {
    block_ = &block;
    faces_ = &topology.faces();
    field_.fit(block.positions, topology);
    if (!surface.is_corrected()) return;
    corrected_.resize(block.positions.size() * 6 * width);
    for (Index lane = 0; lane < block.count; ++lane) {
      const CurvatureTensors tensors = surface.curvature(block.first + lane);
      for (Index i = 0; i < tensors.size(); ++i) corrected_[i * width + lane] = tensors.data()[i];
    }
  }

  template <PointFeature F>
  void evaluate(const F& feature) {
    count_ = std::tuple_size_v<decltype(feature(point(0)))>;
    channels_.resize(vertex_count() * count_ * width);
    for (Index v = 0; v < vertex_count(); ++v) {
      for (Index c = 0; const FrameLanes& value : feature(point(v))) {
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

  [[nodiscard]] Index channel_count() const { return count_; }
  [[nodiscard]] FrameLanes channel(Index c, Index v) const {
    return simd::load<FrameLanes>(&channels_[place(c, v)]);
  }

 private:
  static constexpr Index width = lane_count<FrameLanes>;

  [[nodiscard]] Index vertex_count() const { return std::ssize(block_->positions); }
  [[nodiscard]] Index place(Index c, Index v) const { return (c * vertex_count() + v) * width; }

  [[nodiscard]] SurfacePoint<FrameLanes> point(Index v) const {
    SurfacePoint<FrameLanes> here{block_->positions[v], field_.element(v).normal,
                                  field_.element(v).area, field_.shape_operator(v)};
    for (Index c = 0; c < 6 && !corrected_.empty(); ++c) {
      here.curvature[c] = simd::load<FrameLanes>(&corrected_[(6 * v + c) * width]);
    }
    return here;
  }

  [[nodiscard]] std::vector<Frame> frames() const {
    const Index count = vertex_count();
    std::vector<Frame> frames;
    frames.reserve(block_->count);
    for (Index lane = 0; lane < block_->count; ++lane) {
      frames.push_back({block_->first + lane, Vertices<float>(count, 3), Vertices<float>(count, 3),
                        CurvatureTensors(count, 6), *faces_});
    }
    for (Index v = 0; v < count; ++v) {
      const auto spread = [&](auto member, const auto& values) {
        for (Index c = 0; const FrameLanes& lanes : values) {
          const auto each = simd::unpack(lanes);
          for (Index lane = 0; lane < block_->count; ++lane)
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

  const FrameBlock<FrameLanes>* block_ = nullptr;
  const Faces* faces_ = nullptr;
  CurvatureField<FrameLanes> field_;
  std::vector<float, Eigen::aligned_allocator<float>> corrected_;
  std::vector<float, Eigen::aligned_allocator<float>> channels_;
  Index count_ = 0;
};

}  // namespace dynsurf::detail
