#pragma once
/// @file
/// How much each patch, and the surface as a whole, moves during a window.

#include <dynsurf/surface/detail/windows.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace dynsurf {

/// The least amplitude that an output is taken to have: rounding noise is all alike.
inline constexpr double least_amplitude = 1e-6;

/// How much a surface moves as a whole. Both are logarithms.
struct Liveliness {
  /// The amplitude between the surface's stillest and liveliest tenths, nearer to the latter. It
  /// hardly depends on how much of a body is clothed.
  double level = 0;
  /// How much the pose changes: the deviation in time of a patch's distance from the centroid.
  double gesture = 0;
};

/// The motion in one window.
struct Activity {
  /// Per patch, the mean over its outputs of the logarithm of their standard deviation, pooled
  /// with its neighbours.
  Vector<double> amplitudes;
  /// Per patch, whether it shows nothing but noise: it keeps its distance from its neighbours
  /// within 1%, and its signal does not persist from one frame to the next.
  std::vector<bool> still;
  Liveliness whole;     ///< Of all the patches together.
  double contrast = 0;  ///< The difference in amplitude between the stillest and liveliest tenths.

  /// Per patch, by how much its log amplitude must fall for the window to have the level of
  /// `reference`, and a contrast half way to that of a clothed body.
  ///
  /// On a surface that is all of one class, amplitudes must speak for themselves. So the excess
  /// fades to 0 as the contrast falls from 1 to 0.5, and for a surface that gestures as usual but
  /// deforms only a half to a third as much: it is bare, not calm.
  [[nodiscard]] Vector<double> excess(const Liveliness& reference) const {
    constexpr double usual_contrast = 1.6;
    const double stretch = std::sqrt(usual_contrast / std::max(contrast, 0.5));
    // One dance may gesture e times as much as another.
    const double calm = std::max(reference.gesture - whole.gesture - 1, 0.0);
    const double bareness = reference.level - whole.level - calm;
    const double trust = std::clamp(2 * std::min(contrast - 0.5, 1.2 - bareness), 0.0, 1.0);
    return trust *
           (whole.level - reference.level + (1 - stretch) * (amplitudes.array() - whole.level));
  }
};

namespace detail {

/// The value below which lies the given share of the total weight.
[[nodiscard]] inline double weighted_quantile(const Vector<double>& values,
                                              const Vector<double>& weights, double share) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::sort(order, {}, [&](Index i) { return values[i]; });
  double left = share * weights.sum();
  for (const Index i : order) {
    left -= weights[i];
    if (left <= 0) return values[i];
  }
  return values[order.back()];
}

}  // namespace detail

/// Measures `window` of the signals, at their own frame rate.
[[nodiscard]] inline Activity measure_activity(const PatchSignals& signals, const Window& window) {
  const Index count = signals.layout.size();
  const Index frames = window.frames();
  enum : std::uint8_t { amplitude, persistence, strain, measure_count };
  RowMatrix<float> measures = RowMatrix<float>::Zero(count, measure_count);
  Vector<double> gestures(count);
  parallel_chunks(count, 64, [&](Index begin, Index end) {
    Eigen::ArrayXf series;
    const auto variance = [&](const auto& values) {
      series = values.array() - values.mean();
      return series.square().mean() + static_cast<float>(least_amplitude * least_amplitude);
    };
    for (Index p = begin; p < end; ++p) {
      for (Index k = 0; k < signals.outputs(); ++k) {
        const float power = variance(signals.signal(p).col(k).segment(window.begin, frames));
        measures(p, amplitude) += std::log(power) / 2;
        // Rounding errors drift as a surface turns; below 1e-4 they do not count as motion.
        measures(p, persistence) +=
            (series.head(frames - 1) * series.tail(frames - 1)).mean() / (power + 1e-8F);
      }
      measures.row(p) /= static_cast<float>(signals.outputs());
      const auto spans = signals.spans.row(p).segment(window.begin, frames).transpose();
      measures(p, strain) = spans[0] > 0 ? std::sqrt(variance(spans)) / spans.mean() : 0;
      gestures[p] =
          std::log(variance(signals.radii.row(p).segment(window.begin, frames).transpose())) / 2;
    }
  });
  measures = (neighbourhoods(signals.layout, 0.04) * measures).eval();

  Activity activity{measures.col(amplitude).cast<double>(), std::vector<bool>(count), {}};
  for (Index p = 0; p < count; ++p) {
    activity.still[p] = measures(p, strain) < 0.01F && measures(p, persistence) < 0.25F;
  }
  const Vector<double>& areas = signals.layout.patches.areas;
  const double high = detail::weighted_quantile(activity.amplitudes, areas, 0.9);
  activity.contrast = high - detail::weighted_quantile(activity.amplitudes, areas, 0.1);
  activity.whole = {high - activity.contrast / 4, gestures.dot(areas) / areas.sum()};
  return activity;
}

}  // namespace dynsurf
