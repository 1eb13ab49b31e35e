#pragma once
/// @file
/// Cuts signals of any length and frame rate into windows that a model can compare.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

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

/// What `cut_windows` aims for.
struct WindowTarget {
  Index length = 0;   // Samples in a window, about.
  double fps = 0;     // Samples a second; 0 for the signal's own rate.
  Index least = 0;    // The fewest frames of a signal, and samples of a window that is sampled.
  Index bridged = 2;  // The most lost frames in a row within a window.
};

/// Equal windows that cover a signal of `fps` frames a second, of which some are `lost`.
///
/// Stretches of under half the least frames between long losses are left out. A short stretch at a
/// high rate is sampled faster than the target, so that it keeps the least samples.
/// @throws InvalidInput if there are too few frames, or the rates differ by more than 64 times.
[[nodiscard]] inline std::vector<Window> cut_windows(const std::vector<bool>& lost, double fps,
                                                     const WindowTarget& target) {
  constexpr double most_ratio = 64;
  const Index length = target.length;
  const Index least = target.least;
  require(length >= least, "the window is ", length, " frames; the least is ", least);
  require(std::ssize(lost) >= least, "too few frames: there are ", lost.size(),
          ", and the dynamics need ", least);
  const double ratio = fps > 0 && target.fps > 0 ? fps / target.fps : 1;
  require(ratio >= 1 / most_ratio && ratio <= most_ratio, "a capture of ", fps,
          " frames a second is too far from the model's ", target.fps, "; the limit is ",
          most_ratio, " times");

  std::vector<Window> stretches;
  for (Index t = 0; t < std::ssize(lost); ++t) {
    if (lost[t]) continue;
    if (stretches.empty() || t - stretches.back().end > target.bridged) stretches.push_back({t, t});
    stretches.back().end = t + 1;
  }
  std::vector<Window> windows;
  for (const Window& stretch : stretches) {
    if (stretch.frames() < least / 2) continue;
    const auto frames = static_cast<double>(stretch.frames());
    const double step =
        std::min(ratio, std::max(1.0, (frames - 1) / static_cast<double>(least - 1)));
    const Index count = std::clamp<Index>(std::lround(frames / step / static_cast<double>(length)),
                                          1, 2 * stretch.frames() / least);
    for (Index k = 0; k < count; ++k) {
      windows.push_back({stretch.begin + stretch.frames() * k / count,
                         stretch.begin + stretch.frames() * (k + 1) / count, step});
    }
  }
  require(!windows.empty(), "too many frames were lost: no ", least / 2, " in a row are left");
  return windows;
}

/// At most `most` of the windows, but never none.
[[nodiscard]] inline std::vector<Window> evenly_spaced(const std::vector<Window>& windows,
                                                       Index most) {
  std::vector<Window> kept(std::clamp<Index>(most, 1, std::ssize(windows)));
  for (std::size_t k = 0; k < kept.size(); ++k) {
    kept[k] = windows[(2 * k + 1) * windows.size() / (2 * kept.size())];
  }
  return kept;
}

/// Adds `weight` times the samples of `signal` in `window` to `sum`, interpolating between frames.
template <DenseMatrix Source, Real Scalar>
void add_samples(const Source& signal, const Window& window, double weight, Matrix<Scalar>& sum) {
  for (Index i = 0; i < sum.rows(); ++i) {
    const double time = static_cast<double>(i) * window.step;
    const Index before = std::min(static_cast<Index>(time), window.frames() - 2);
    const double past = time - static_cast<double>(before);
    const Index t = window.begin + before;
    for (Index k = 0; k < sum.cols(); ++k)
      sum(i, k) += weight * ((1 - past) * signal(t, k) + past * signal(t + 1, k));
  }
}

}  // namespace dynsurf::detail
