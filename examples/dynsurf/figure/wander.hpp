#pragma once
/// @file
/// A smooth random function of time.

#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::cli {

/// A sum of equal sine waves of random phase, with mean 0 and variance 1.
class Wander {
 public:
  /// Draws one frequency from each of `waves` equal parts of the band `low` to `high` hertz.
  Wander(Random& random, double low, double high, int waves = 3) {
    constexpr double turn = 2 * std::numbers::pi;
    for (int i = 0; i < waves; ++i) {
      const double hertz = std::lerp(low, high, (i + random.uniform()) / waves);
      waves_.push_back({turn * hertz, random.uniform(0, turn)});
    }
  }

  /// The value at `time` seconds.
  float operator()(double time) const {
    double sum = 0;
    for (const Wave& wave : waves_) sum += std::sin(wave.rate * time + wave.phase);
    return static_cast<float>(sum * std::sqrt(2 / static_cast<double>(waves_.size())));
  }

 private:
  struct Wave {
    double rate;
    double phase;
  };
  std::vector<Wave> waves_;
};

/// Rises smoothly from 0, at or below 0, to 1, at or above 1.
inline float ease_in(double share) {
  const double x = std::clamp(share, 0.0, 1.0);
  return static_cast<float>(x * x * (3 - 2 * x));
}

}  // namespace dynsurf::cli
