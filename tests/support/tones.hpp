#pragma once
// Noisy resonances of known pitch.

#include <dynsurf/core/random.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace tones {

using namespace dynsurf;

/// An AR(2) resonance of unit variance at `frequency` cycles a frame, with a tenth of noise.
inline Matrix<double> tone(double frequency, Index frames, Random& random, Index outputs = 1) {
  constexpr double radius = 0.95;
  Matrix<double> signal(frames, outputs);
  for (Index k = 0; k < outputs; ++k) {
    double last = 0;
    double before = 0;
    for (Index t = -50; t < frames; ++t) {
      const double next = 2 * radius * std::cos(2 * std::numbers::pi * frequency) * last -
                          radius * radius * before + random.normal();
      before = std::exchange(last, next);
      if (t >= 0) signal(t, k) = next;
    }
    const double scale = std::sqrt(static_cast<double>(frames)) / signal.col(k).norm();
    for (Index t = 0; t < frames; ++t) signal(t, k) = scale * signal(t, k) + 0.1 * random.normal();
  }
  return signal;
}

/// Three classes that differ only in pitch, of unequal lengths from `frames` to twice that.
struct Pitches {
  std::vector<Matrix<double>> signals;
  std::vector<int> labels;

  explicit Pitches(std::uint64_t seed, Index count = 30, Index frames = 80, Index outputs = 1) {
    Random random(seed);
    for (int i = 0; i < count; ++i) {
      labels.push_back(i % 3);
      signals.push_back(
          tone(0.06 + 0.06 * (i % 3), frames + random.below(frames), random, outputs));
    }
  }

  /// The share of `found` that is right.
  [[nodiscard]] double share_right(const std::vector<int>& found) const {
    double right = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) right += found.at(i) == labels[i] ? 1 : 0;
    return right / static_cast<double>(labels.size());
  }
};

}  // namespace tones
