#pragma once
/// @file
/// Cuts signals of any length and frame rate into windows that a model can compare.

#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf {

/// The fewest frames that a sequence may have.
inline constexpr Index min_frames = 20;

/// A stretch of frames, sampled at even steps.
struct Window {
  Index begin = 0;  ///< The first frame.
  Index end = 0;    ///< The frame after the last.
  double step = 1;  ///< Frames from one sample to the next.

  [[nodiscard]] Index frames() const { return end - begin; }  ///< How many it covers.
  /// How many samples it holds.
  [[nodiscard]] Index samples() const {
    return 1 + static_cast<Index>(static_cast<double>(frames() - 1) / step + 1e-9);
  }
};

/// Equal windows of about `length` samples that cover the signals, at `fps` frames a second or,
/// if that is 0, at their own rate.
///
/// None spans more than two lost frames in a row, and stretches of under `min_frames` / 2 between
/// such losses are left out. A short stretch at a high rate is sampled faster than `fps`, so that
/// it keeps `min_frames` samples.
/// @throws InvalidInput if there are too few frames, or the rates differ by more than 64 times.
[[nodiscard]] inline std::vector<Window> cut_windows(const PatchSignals& signals, Index length,
                                                     double fps) {
  require(length >= min_frames, "the window is ", length, " frames; the least is ", min_frames);
  require(signals.frames() >= min_frames, "too few frames: there are ", signals.frames(),
          ", and the dynamics need ", min_frames);
  const double ratio = signals.fps > 0 && fps > 0 ? signals.fps / fps : 1;
  require(ratio >= 1.0 / 64 && ratio <= 64, "a capture of ", signals.fps,
          " frames a second is too far from the model's ", fps, "; the limit is 64 times");

  std::vector<Window> stretches;
  for (Index t = 0; t < signals.frames(); ++t) {
    if (signals.lost[t]) continue;
    if (stretches.empty() || t - stretches.back().end > 2) stretches.push_back({t, t});
    stretches.back().end = t + 1;
  }
  std::vector<Window> windows;
  for (const Window& stretch : stretches) {
    if (stretch.frames() < min_frames / 2) continue;
    const auto frames = static_cast<double>(stretch.frames());
    const double step = std::min(ratio, std::max(1.0, (frames - 1) / (min_frames - 1)));
    const Index count = std::clamp<Index>(std::lround(frames / step / static_cast<double>(length)),
                                          1, 2 * stretch.frames() / min_frames);
    for (Index k = 0; k < count; ++k) {
      windows.push_back({stretch.begin + stretch.frames() * k / count,
                         stretch.begin + stretch.frames() * (k + 1) / count, step});
    }
  }
  require(!windows.empty(), "too many frames were lost: no ", min_frames / 2, " in a row are left");
  return windows;
}

namespace detail {

/// At most `most` of the windows, but never none.
[[nodiscard]] inline std::vector<Window> evenly_spaced(const std::vector<Window>& windows,
                                                       Index most) {
  std::vector<Window> kept(std::clamp<Index>(most, 1, std::ssize(windows)));
  for (std::size_t k = 0; k < kept.size(); ++k) {
    kept[k] = windows[(2 * k + 1) * windows.size() / (2 * kept.size())];
  }
  return kept;
}

}  // namespace detail

/// The signal of patch `p` in `window`, samples × outputs, interpolated between frames.
[[nodiscard]] inline Matrix<double> sample(const PatchSignals& signals, Index p,
                                           const Window& window) {
  Matrix<double> frames =
      signals.signal(p).middleRows(window.begin, window.frames()).cast<double>();
  if (window.step == 1) return frames;
  Matrix<double> samples(window.samples(), frames.cols());
  for (Index i = 0; i < samples.rows(); ++i) {
    const double time = static_cast<double>(i) * window.step;
    const Index before = std::min(static_cast<Index>(time), frames.rows() - 2);
    const double past = time - static_cast<double>(before);
    samples.row(i) = (1 - past) * frames.row(before) + past * frames.row(before + 1);
  }
  return samples;
}

}  // namespace dynsurf
