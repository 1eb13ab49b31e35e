#pragma once
/// @file
/// Straight lines in time, and whether a channel follows one.

#include <dynsurf/core/types.hpp>
#include <dynsurf/dynamics/detail/window_moments.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

/// Whether a channel rises or falls in a way that neither noise nor a slow wander explains.
///
/// A line is fitted to the means of a few blocks. Its t statistic is discounted as far as the
/// residuals are smooth (von Neumann 1941), as those of a wander or a long wave are.
template <DenseMatrix Channel>
bool follows_line(const Channel& channel) {
  constexpr int blocks = 16;
  constexpr Index least_block = 3;
  constexpr double significant = 6;  // High, so that a random walk seldom reaches it.
  const Index length = channel.size() / blocks;
  if (length < least_block) return false;
  std::array<double, blocks> means{};
  double mean = 0;
  double slope = 0;
  constexpr double middle = (blocks - 1) / 2.0;
  constexpr double spread = blocks * (blocks * blocks - 1) / 12.0;
  for (int k = 0; k < blocks; ++k) {
    means[k] = channel.segment(k * length, length).sum();
    mean += means[k] / blocks;
    slope += means[k] * (k - middle) / spread;
  }
  double squares = 0;
  double jumps = 0;
  for (int k = 0; k < blocks; ++k) {
    means[k] -= mean + slope * (k - middle);
    squares += means[k] * means[k];
    if (k > 0) jumps += (means[k] - means[k - 1]) * (means[k] - means[k - 1]);
  }
  const double roughness = squares > 0 ? std::min(jumps / squares / 2, 1.0) : 1;
  return slope * slope * spread * roughness * roughness >
         significant * significant * squares / (blocks - 2);
}

/// `level` + t · `slope`, where t counts from the start of each trial.
struct Line {
  double level = 0;
  double slope = 0;
};

/// Takes the least-squares line out of the `values` that are not NaN.
inline Line remove_line(double* values, const std::vector<Stretch>& trials) {
  const auto each = [&](const auto& visit) {
    for (const auto& [begin, length] : trials) {
      for (Index t = 0; t < length; ++t) {
        if (!std::isnan(values[begin + t])) visit(static_cast<double>(t), values[begin + t]);
      }
    }
  };
  double count = 0;
  double times = 0;
  double sum = 0;
  each([&](double t, double value) {
    count += 1;
    times += t;
    sum += value;
  });
  double spread = 0;
  double rise = 0;
  each([&, middle = times / count](double t, double value) {
    spread += (t - middle) * (t - middle);
    rise += (t - middle) * value;
  });
  const double slope = spread > 0 ? rise / spread : 0;
  const Line line{(sum - slope * times) / count, slope};
  each([&](double t, double& value) { value -= line.level + t * line.slope; });
  return line;
}

}  // namespace dynsurf::detail
