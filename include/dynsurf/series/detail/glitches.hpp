#pragma once
/// @file
/// Finds the frames in which many series leap away together, and come straight back.

#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::detail {

/// The frames of short runs that are far from those on either side, which are near each other.
///
/// `series` has a row for each series and a column for each frame. Distances are geometric means
/// over the series, so that quiet ones count as much as lively ones; `floor` is as good as none.
template <Real Scalar>
[[nodiscard]] std::vector<Index> glitched_frames(const Matrix<Scalar>& series, Scalar floor) {
  constexpr Index longest = 3;                      // Frames of a run.
  constexpr Scalar leap = std::numbers::ln2 * 1.5;  // The logarithm of 2.8 ordinary steps.
  const Index frames = series.cols();
  const auto distance = [&](Index t, Index u) {
    return ((series.col(t) - series.col(u)).array().abs() + floor).log().mean();
  };
  std::vector<Scalar> steps;  // From each frame to the next.
  for (Index t = 0; t + 1 < frames; ++t) steps.push_back(distance(t, t + 1));
  const auto step = [&](Index t) { return t >= 0 && t + 1 < frames ? steps[t] : std::log(floor); };

  std::vector<Index> glitched;
  if (frames <= 2 * longest) return glitched;
  for (Index begin = 0; begin < frames; ++begin) {
    for (Index end = begin + 1; end <= std::min(begin + longest, frames); ++end) {
      // At either end of the series only one leap shows, so a run there is of one frame.
      const bool inner = begin > 0 && end < frames;
      if (!inner && end > begin + 1) break;
      const Scalar least =
          std::min(step(begin > 0 ? begin - 1 : 0), step(std::min(end, frames - 1) - 1));
      if (least < leap + std::max(step(begin - 2), step(end))) continue;
      if (inner && least < leap + distance(begin - 1, end)) continue;
      for (; begin < end; ++begin) glitched.push_back(begin);
      break;
    }
  }
  return glitched;
}

}  // namespace dynsurf::detail
