#pragma once
/// @file
/// Thins and quantises a report's frames and signals, so that the page stays small.

#include "report/report.hpp"
#include "report/spectrum.hpp"

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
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
  void include(std::span<const float> values) {
    Wide lows(low), highs(high);
    for_each_run(values, [&](Index /*first*/, const Wide& run) {
      lows = simd::select(is_finite(run), simd::min(lows, run), lows);
      highs = simd::select(is_finite(run), simd::max(highs, run), highs);
    });
    low = simd::unpack(lows).minCoeff();
    high = simd::unpack(highs).maxCoeff();
  }

  /// Writes the code of each value: 0 at `low`, and the highest but one at `high`.
  template <std::unsigned_integral Code>
  void encode(std::span<const float> values, Code* codes) const {
    constexpr float missing = std::numeric_limits<Code>::max();
    const Wide scale(high > low ? (missing - 1) / (high - low) : 0);
    for_each_run(values, [&](Index first, const Wide& run) {
      const Wide code = simd::min(simd::max((run - Wide(low)) * scale, Wide(0)), Wide(missing - 1));
      const auto wide =
          simd::unpack(simd::select(is_finite(run), code + Wide(0.5F), Wide(missing)));
      std::array<Code, width> narrow;
      for (Index i = 0; i < width; ++i) narrow[i] = static_cast<Code>(wide[i]);
      std::copy_n(narrow.begin(), std::min(width, std::ssize(values) - first), codes + first);
    });
  }

  /// Both in turn.
  template <std::unsigned_integral Code>
  void pack(std::span<const float> values, Code* codes) {
    include(values);
    encode(values, codes);
  }

 private:
  using Wide = Lanes<float>;
  static constexpr Index width = lane_count<Wide>;

  static Wide::batch_bool_type is_finite(const Wide& run) {
    return simd::abs(run) < Wide(std::numeric_limits<float>::infinity());
  }

  /// Calls `body(first, run)` for all `values`. The last run is filled up with NaN.
  template <class Body>
  static void for_each_run(std::span<const float> values, const Body& body) {
    Index first = 0;
    for (; first + width <= std::ssize(values); first += width)
      body(first, simd::load<Wide>(&values[first]));
    std::array<float, width> rest;
    rest.fill(std::numeric_limits<float>::quiet_NaN());
    std::copy(values.begin() + first, values.end(), rest.begin());
    body(first, simd::load<Wide>(rest.data()));
  }
};

/// The numbers of a matrix, or of a part that lies in one piece.
template <class Values>
[[nodiscard]] std::span<const float> numbers_of(const Values& values) {
  return {values.data(), values.data() + values.size()};
}

/// The frames that tracking did worst on: the first of each run of lost ones, then by residual.
inline std::vector<int> worst_frames(const std::vector<ReportTrackedFrame>& frames) {
  constexpr Index most = 5;  // Of either kind.
  std::vector<int> worst;
  std::vector<std::pair<double, int>> tracked;
  for (int t = 0; t < std::ssize(frames); ++t) {
    if (!frames[t].lost && std::isfinite(frames[t].residual))
      tracked.emplace_back(-frames[t].residual, t);
    if (frames[t].lost && (t == 0 || !frames[t - 1].lost) && std::ssize(worst) < most)
      worst.push_back(t);
  }
  std::sort(tracked.begin(), tracked.end());
  for (Index i = 0; i < std::min(most, std::ssize(tracked)); ++i)
    worst.push_back(tracked[i].second);
  return worst;
}

/// The frames that the page shows.
struct PackedFrames {
  Thinning thinning;
  Index vertices = 0;
  std::vector<int> times;                 ///< Which frames they are, ascending.
  std::vector<Span> boxes;                ///< Frames × 3.
  std::vector<std::uint16_t> positions;   ///< Frames × 3 × vertices, within `boxes`.
  std::vector<std::uint8_t> shape_index;  ///< Frames × vertices, from -1 to 1; or empty.
  std::vector<Span> distance_spans;       ///< Frames; or empty.
  std::vector<std::uint8_t> distances;    ///< Frames × vertices: their square roots, within those.
};

/// Asks `surface` for as many evenly spaced frames as fit in `room` bytes, and for the `wanted`.
/// @throws InvalidInput if the frames differ in size.
inline PackedFrames pack_frames(const ReportSurface& surface, Index room,
                                const std::vector<int>& wanted = {}) {
  const Vertices<float> first = surface.vertices(0);
  const Index n = first.rows();
  require(n > 0, "the report's surface has no vertices");
  const Index bytes = n * (6 + (surface.shape_index ? 1 : 0) + (surface.distances ? 1 : 0));
  PackedFrames packed;
  packed.vertices = n;
  packed.thinning = {surface.frames, bytes, room, 2};
  for (Index t = 0; t < surface.frames; ++t) {
    if (t % packed.thinning.stride == 0 || std::ranges::count(wanted, t) > 0)
      packed.times.push_back(static_cast<int>(t));
  }
  const Index count = std::ssize(packed.times);
  packed.boxes.resize(count * 3);
  packed.positions.resize(count * 3 * n);
  packed.distance_spans.resize(surface.distances ? count : 0);
  packed.distances.resize(surface.distances ? count * n : 0);

  std::vector<Vertices<float>> frames(count);
  parallel_for(count, [&](Index kept) {
    const Index t = packed.times[kept];
    const auto require_size = [&](Index size) {
      require(size == n, "the report's frame ", t, " has ", size, " vertices, not ", n);
    };
    const Vertices<float>& frame = frames[kept] = t == 0 ? first : surface.vertices(t);
    require_size(frame.rows());
    const Eigen::MatrixX3f by_axis = frame;
    for (Index row = 3 * kept; row < 3 * kept + 3; ++row) {
      packed.boxes[row].pack(numbers_of(by_axis.col(row % 3)), &packed.positions[row * n]);
    }
    if (!surface.distances) return;
    const Vector<float> roots = surface.distances(t).cwiseSqrt();
    require_size(roots.size());
    packed.distance_spans[kept].pack(numbers_of(roots), &packed.distances[kept * n]);
  });
  if (!surface.shape_index) return packed;
  const RowMatrix<float> shape =
      surface.shape_index(MeshSequence<float>(surface.faces, std::move(frames)));
  require(shape.size() == count * n, "the report has ", shape.size(), " shape indices, not ",
          count * n);
  packed.shape_index.resize(count * n);
  Span{-1, 1}.encode(numbers_of(shape), packed.shape_index.data());
  return packed;
}

/// The patches' signals as the page shows them.
struct PackedSignals {
  Thinning thinning;
  Index channels = 0;
  std::vector<Span> spans;            ///< Patches × channels.
  std::vector<std::uint8_t> codes;    ///< Patches × channels × (signal, reconstruction) × frames.
  std::vector<std::uint8_t> modes;    ///< Patches × frames; 255 is none.
  std::vector<Span> spectrum_spans;   ///< Patches × channels.
  std::vector<std::uint8_t> spectra;  ///< Patches × channels × bins: logarithms, from every frame.
  std::vector<ReportOscillation> oscillations;  ///< Patches.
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
  packed.spectrum_spans.resize(packed.spans.size());
  packed.spectra.resize(packed.spans.size() * WelchSpectrum::bins);
  packed.oscillations.resize(patches);
  if (first.size() == 0) return packed;

  const WelchSpectrum spectrum(first.rows());
  parallel_for(patches, [&](Index p) {
    const ReportPatch patch = report.patch(p);
    std::vector<const Matrix<float>*> curves = {&patch.signal};
    if (patch.reconstruction.size() > 0) curves.push_back(&patch.reconstruction);
    for (const Matrix<float>* curve : curves) {
      require(curve->rows() == first.rows() && curve->cols() == first.cols(), "the report's patch ",
              p, " is ", curve->rows(), " x ", curve->cols(), ", not ", first.rows(), " x ",
              first.cols());
    }
    std::vector<float> kept(count);
    for (Index c = 0; c < packed.channels; ++c) {
      const Index row = p * packed.channels + c;
      for (const Matrix<float>* curve : curves)
        packed.spans[row].include(numbers_of(curve->col(c)));
      for (Index next = 2 * row; const Matrix<float>* curve : curves) {
        for (Index i = 0; i < count; ++i) kept[i] = (*curve)(i * stride, c);
        packed.spans[row].encode(kept, &packed.codes[next++ * count]);
      }
      const auto levels = spectrum(patch.signal.col(c).data()).log().eval();
      packed.spectrum_spans[row].pack(numbers_of(levels),
                                      &packed.spectra[row * WelchSpectrum::bins]);
    }
    packed.oscillations[p] = patch.oscillation;
    for (const auto& [mode, begin, end] : patch.intervals) {
      for (Index i = chunk_count(begin, stride); i < count && i * stride < end; ++i) {
        packed.modes[p * count + i] = static_cast<std::uint8_t>(mode);
      }
    }
  });
  return packed;
}

}  // namespace dynsurf::cli
