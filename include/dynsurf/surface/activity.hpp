#pragma once
/// @file
/// How much each patch, and the surface as a whole, moves during a window.

#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf {

/// The least amplitude that an output is taken to have: rounding noise is all alike.
inline constexpr double least_amplitude = 1e-6;

/// How a capture's own level of motion is found and allowed for. A model stores these. Lengths are
/// on a surface of area 1, and amplitudes are logarithms.
struct ActivityOptions {
  double pooling = 0.04;       ///< Radius over which a patch's measures are averaged.
  double still_strain = 0.01;  ///< A still patch keeps its distance from its neighbours so well,
  double still_persistence = 0.25;  ///< and its signal correlates less from frame to frame.
  double drift =
      1e-4;  ///< Rounding errors drift as a surface turns; below this, that is no motion.
  /// The share of its windows in which a patch must move, since a few may seem to by chance.
  double moving_share = 0.25;
  double tail = 0.1;             ///< The share of the area that is the stillest, or the liveliest.
  double level_position = 0.75;  ///< The level lies this far from the former to the latter.
  double usual_contrast = 1.6;   ///< Between those two, on a clothed body.
  double least_contrast = 0.5;   ///< Below this, a surface is taken to be of one class.
  double gesture_range = 1;      ///< By how much one dance may gesture less than another.
  double bare_level =
      1.2;            ///< A surface that deforms this much less, at the same gesture, is bare.
  double fade = 0.5;  ///< Adapting is whole this far from `least_contrast` and `bare_level`.

  /// @throws InvalidInput if one is out of range.
  void validate() const {
    for (const double share :
         {pooling, still_strain, still_persistence, drift, moving_share, tail, level_position}) {
      require(share >= 0 && share <= 1, "an option of the activity is ", share, ", not 0 to 1");
    }
    for (const double size : {usual_contrast, least_contrast, gesture_range, bare_level, fade}) {
      require(size >= 0.01 && size <= 20, "an option of the activity is ", size,
              ", not 0.01 to 20");
    }
  }
};

/// How much a surface moves as a whole. Both are logarithms.
struct MotionLevel {
  /// The amplitude between the surface's stillest and liveliest parts, nearer to the latter. It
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
  std::vector<bool> still;  ///< Per patch, whether it shows nothing but noise.
  MotionLevel whole;        ///< Of all the patches together.
  double contrast = 0;  ///< The difference in amplitude between the stillest and liveliest parts.
  double moving_share = 0;  ///< The share of the area that is not still.
  double strain = 0;  ///< The most that a patch's distance from its neighbours varies, as a share.

  /// Whether anything but noise shows: more than a patch or two, which may seem to by chance.
  [[nodiscard]] bool deforms() const {
    constexpr double chance_share = 0.005;
    return moving_share > chance_share;
  }

  /// Per patch, by how much its log amplitude must fall for the window to have the level of
  /// `reference`, and a contrast half way to that of a clothed body.
  ///
  /// On a surface that is all of one class, amplitudes must speak for themselves. So the excess
  /// fades to 0 with the contrast, and for a surface that gestures as usual but deforms far less:
  /// it is bare, not calm.
  [[nodiscard]] Vector<double> excess(const MotionLevel& reference,
                                      const ActivityOptions& options = {}) const {
    const double stretch =
        std::sqrt(options.usual_contrast / std::max(contrast, options.least_contrast));
    const double calm = std::max(reference.gesture - whole.gesture - options.gesture_range, 0.0);
    const double bareness = reference.level - whole.level - calm;
    const double trust = std::clamp(
        std::min(contrast - options.least_contrast, options.bare_level - bareness) / options.fade,
        0.0, 1.0);
    Vector<double> each(amplitudes.size());
    for (Index p = 0; p < each.size(); ++p) {
      each[p] =
          trust * (whole.level - reference.level + (1 - stretch) * (amplitudes[p] - whole.level));
    }
    return each;
  }
};

/// Measures frames [`begin`, `end`) of the signals, at their own frame rate.
template <std::same_as<float> Scalar = float>
[[nodiscard]] Activity measure_activity(const PatchSignals& signals, Index begin, Index end,
                                        const ActivityOptions& options = {}) {
  using Series = Eigen::Array<Scalar, Eigen::Dynamic, 1>;
  require(begin >= 0 && begin + 2 <= end && end <= signals.frames(), "there are no frames ", begin,
          " to ", end, " among ", signals.frames());
  require(!signals.layout.bodies.items.empty(), "the layout has no body");
  const Index count = signals.layout.size();
  const Index frames = end - begin;
  enum : std::uint8_t { amplitude, persistence, strain, measure_count };
  RowMatrix<Scalar> measures = RowMatrix<Scalar>::Zero(count, measure_count);
  std::vector<double> gestures(count);
  parallel_chunks(count, 64, [&](Index first, Index last) {
    Series series;
    Scalar mean = 0;
    const auto variance = [&](const Scalar& start) {
      const Eigen::Map<const Series> values(&start, frames);
      mean = values.mean();
      series = values - mean;
      return series.square().mean() + static_cast<Scalar>(least_amplitude * least_amplitude);
    };
    for (Index p = first; p < last; ++p) {
      for (Index k = 0; k < signals.outputs(); ++k) {
        const Scalar power = variance(signals.values(p, k * signals.frames() + begin));
        measures(p, amplitude) += std::log(power) / 2;
        measures(p, persistence) += (series.head(frames - 1) * series.tail(frames - 1)).mean() /
                                    (power + static_cast<Scalar>(options.drift * options.drift));
      }
      for (const Index k : {amplitude, persistence})
        measures(p, k) /= static_cast<Scalar>(signals.outputs());
      const Scalar deviation = std::sqrt(variance(signals.spans(p, begin)));
      measures(p, strain) = mean > 0 ? deviation / mean : 0;
      gestures[p] = std::log(variance(signals.radii(p, begin))) / 2;
    }
  });
  measures = blended(neighbourhoods(signals.layout, options.pooling), measures);

  // Fragments say nothing of the whole.
  Vector<double> areas = Vector<double>::Zero(count);
  for (const int p : signals.layout.bodies.items) areas[p] = signals.layout.patches.areas[p];
  const double area = std::reduce(areas.data(), areas.data() + count);
  Activity activity{Vector<double>(count), std::vector<bool>(count), {}};
  for (Index p = 0; p < count; ++p) {
    activity.amplitudes[p] = measures(p, amplitude);
    activity.still[p] = measures(p, strain) < options.still_strain &&
                        measures(p, persistence) < options.still_persistence;
    activity.moving_share += activity.still[p] ? 0 : areas[p] / area;
    activity.strain = std::max<double>(activity.strain, measures(p, strain));
    activity.whole.gesture += gestures[p] * areas[p] / area;
  }
  const double high = detail::weighted_quantile(activity.amplitudes, areas, 1 - options.tail);
  activity.contrast = high - detail::weighted_quantile(activity.amplitudes, areas, options.tail);
  activity.whole.level = high - (1 - options.level_position) * activity.contrast;
  return activity;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Activity measure_activity<>(const PatchSignals&, Index, Index,
                                            const ActivityOptions&);
#endif

}  // namespace dynsurf
