#pragma once
/// @file
/// Amplitude spectra of short signals.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::cli {

/// Welch's estimate, with Hann windows that overlap by half or more. So few bins of so many short
/// signals are found sooner by sums than by a fast transform, and need no padding.
class WelchSpectrum {
 public:
  static constexpr Index bins = 64;  ///< Bin k is at (k + 1) / (2 · `bins`) cycles a frame.

  /// For signals of `frames`.
  explicit WelchSpectrum(Index frames)
      : frames_(frames),
        waves_(std::min(frames, 2 * bins)),
        windows_(std::min(max_windows, 1 + chunk_count(frames - std::ssize(waves_), bins))) {
    const auto length = static_cast<double>(waves_.size());
    for (double t = 0.5; Wave & wave : waves_) {
      const double weight = 4 / length * std::pow(std::sin(std::numbers::pi * t / length), 2);
      for (Index k = 0; k < bins; ++k) {
        const double angle = std::numbers::pi * t * static_cast<double>(k + 1) / bins;
        wave[k] = static_cast<float>(weight * std::cos(angle));
        wave[bins + k] = static_cast<float>(weight * std::sin(angle));
      }
      ++t;
    }
  }

  /// In each bin, the amplitude that a sine of that frequency would need.
  [[nodiscard]] Eigen::Array<float, bins, 1> operator()(const float* signal) const {
    const Index length = std::ssize(waves_);
    Eigen::Array<float, bins, 1> power = Eigen::Array<float, bins, 1>::Zero();
    for (Index w = 0; w < windows_; ++w) {
      const float* const part = signal + (frames_ - length) * w / std::max<Index>(windows_ - 1, 1);
      const float mean = Eigen::ArrayXf::Map(part, length).mean();
      Wave sums = Wave::Zero();
      for (Index t = 0; t < length; ++t) sums += (part[t] - mean) * waves_[t];
      power += sums.head<bins>().square() + sums.tail<bins>().square();
    }
    return (power / static_cast<float>(windows_)).sqrt();
  }

 private:
  static constexpr Index max_windows = 64;        // Of a long signal: the estimate is then steady.
  using Wave = Eigen::Array<float, 2 * bins, 1>;  // One frame's cosines, then its sines.

  Index frames_;
  std::vector<Wave> waves_;
  Index windows_;
};

}  // namespace dynsurf::cli
