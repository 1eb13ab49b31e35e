#pragma once
/// @file
/// Thins and quantises a report's frames and signals, so that the page stays small.

#include "report/report.hpp"

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// Every `stride`-th of some frames, from the first.
struct Thinning {
  Index stride = 1;
  Index count = 0;

  Thinning() = default;
  /// Keeps as many of `frames` as fit in `room` bytes at `bytes_each`, but room is made for
  /// `least`.
  Thinning(Index frames, Index bytes_each, Index room, Index least)
      : stride(std::max<Index>(1, chunk_count(frames, std::max(least, room / bytes_each)))),
        count(chunk_count(frames, stride)) {}
};

/// An interval, whose numbers are stored as whole steps. The highest code stands for NaN.
struct Span {
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();

  /// Grows to hold the finite ones of `values`.
  template <class Values>
  void include(const Values& values) {
    for (const float value : values) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }

  /// The code of `value`: 0 at `low`, and the highest but one at `high`.
  template <std::unsigned_integral Code>
  [[nodiscard]] Code encode(float value) const {
    constexpr Code missing = std::numeric_limits<Code>::max();
    if (!std::isfinite(value)) return missing;
    const float share = high > low ? std::clamp((value - low) / (high - low), 0.F, 1.F) : 0;
    return static_cast<Code>(std::rint(share * (missing - 1)));
  }
};

/// The frames that the page shows.
struct PackedFrames {
  Thinning thinning;
  Index vertices = 0;
  std::vector<Span> boxes;                ///< Frames × 3.
  std::vector<std::uint16_t> positions;   ///< Frames × 3 × vertices, within `boxes`.
  std::vector<std::uint8_t> shape_index;  ///< Frames × vertices, from -1 to 1; or empty.
};

/// Asks `surface` for as many evenly spaced frames as fit in `room` bytes.
/// @throws InvalidInput if the frames differ in size.
inline PackedFrames pack_frames(const ReportSurface& surface, Index room) {
  const Vertices<float> first = surface.vertices(0);
  const Index n = first.rows();
  require(n > 0, "the report's surface has no vertices");
  PackedFrames packed;
  packed.vertices = n;
  packed.thinning = {surface.frames, (surface.shape_index ? 7 : 6) * n, room, 2};
  packed.boxes.resize(packed.thinning.count * 3);
  packed.positions.resize(packed.thinning.count * 3 * n);
  if (surface.shape_index) packed.shape_index.resize(packed.thinning.count * n);

  parallel_for(packed.thinning.count, [&](Index kept) {
    const Index t = kept * packed.thinning.stride;
    const auto require_size = [&](Index size) {
      require(size == n, "the report's frame ", t, " has ", size, " vertices, not ", n);
    };
    const Vertices<float> frame = t == 0 ? first : surface.vertices(t);
    require_size(frame.rows());
    for (Index axis = 0; axis < 3; ++axis) {
      Span box;
      box.include(frame.col(axis));
      packed.boxes[3 * kept + axis] = box;
      std::uint16_t* const codes = &packed.positions[(3 * kept + axis) * n];
      for (Index v = 0; v < n; ++v) codes[v] = box.encode<std::uint16_t>(frame(v, axis));
    }
    if (!surface.shape_index) return;
    const Vector<float> shape = surface.shape_index(t);
    require_size(shape.size());
    std::transform(shape.begin(), shape.end(), &packed.shape_index[kept * n],
                   [](float value) { return Span{-1, 1}.encode<std::uint8_t>(value); });
  });
  return packed;
}

/// The patches' signals as the page shows them.
struct PackedSignals {
  Thinning thinning;
  Index channels = 0;
  std::vector<Span> spans;          ///< Patches × channels.
  std::vector<std::uint8_t> codes;  ///< Patches × channels × (signal, reconstruction) × frames.
  std::vector<std::uint8_t> modes;  ///< Patches × frames; 255 is none.
};

/// Asks `report` for each of its `patches`, and keeps as many frames as fit in `room` bytes.
/// @throws InvalidInput if the signals differ in shape.
inline PackedSignals pack_signals(const Report& report, Index patches, Index room) {
  const Matrix<float> first = report.patch(0).signal;
  PackedSignals packed;
  packed.channels = first.cols();
  packed.thinning = {first.rows(), patches * (2 * packed.channels + 1), room, 20};
  const Index stride = packed.thinning.stride;
  const Index count = packed.thinning.count;
  packed.spans.resize(patches * packed.channels);
  packed.codes.assign(patches * packed.channels * 2 * count, 255);
  packed.modes.assign(patches * count, 255);

  parallel_for(patches, [&](Index p) {
    const ReportPatch patch = report.patch(p);
    std::vector<const Matrix<float>*> curves = {&patch.signal};
    if (patch.reconstruction.size() > 0) curves.push_back(&patch.reconstruction);
    for (const Matrix<float>* curve : curves) {
      require(curve->rows() == first.rows() && curve->cols() == first.cols(), "the report's patch ",
              p, " is ", curve->rows(), " x ", curve->cols(), ", not ", first.rows(), " x ",
              first.cols());
    }
    for (Index c = 0; c < packed.channels; ++c) {
      Span& span = packed.spans[p * packed.channels + c];
      for (const Matrix<float>* curve : curves) span.include(curve->col(c));
      Index next = (p * packed.channels + c) * 2 * count;
      for (const Matrix<float>* curve : curves) {
        for (Index i = 0; i < count; ++i) {
          packed.codes[next++] = span.encode<std::uint8_t>((*curve)(i * stride, c));
        }
      }
    }
    for (const auto& [mode, begin, end] : patch.intervals) {
      for (Index i = chunk_count(begin, stride); i < count && i * stride < end; ++i) {
        packed.modes[p * count + i] = static_cast<std::uint8_t>(mode);
      }
    }
  });
  return packed;
}

}  // namespace dynsurf::cli
