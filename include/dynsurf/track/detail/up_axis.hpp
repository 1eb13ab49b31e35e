#pragma once
/// @file
/// Which way is up in a tracked sequence.

#include <dynsurf/track/detail/samples.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// The axis of the template, whose vertices are `rest`, that points up in the frames. A forest
/// works as well with its opposite, which comes out if the head keeps its height as the feet do.
///
/// A subject is tall along that axis, and its lowest point stays on the floor. `frame(t)` gives the
/// positions in each of `count` frames, in the tracker's unit. They may have other axes than
/// `rest`.
template <class Frames>
[[nodiscard]] Point find_up_axis(const Samples& rest, Index count, const Frames& frame) {
  constexpr Index most = 16;       // Frames that are looked at.
  constexpr float resting = 0.3F;  // Units: a lowest point that moves less is as good as still.
  constexpr std::array<Point, 6> axes{
      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  std::array<std::vector<float>, 6> lowest;
  Mat3 rotations{};
  for (Index i = 0; i < std::min(count, most); ++i) {
    const std::vector<Point> points = frame(i * count / std::min(count, most));
    RigidFit fit;
    for (const Sample& sample : rest) fit.add(sample.point, points[sample.vertex], sample.area);
    rotations = rotations + fit.pose({}).rotation;
    for (int a = 0; a < 6; ++a) {
      float& low = lowest[a].emplace_back(1e30F);
      for (const Sample& s : rest)
        low = s.area > 0 ? std::min(low, dot(points[s.vertex], axes[a])) : low;
    }
  }
  std::vector<float> costs;
  for (int a = 0; a < 6; ++a) {
    const float height = -quantile(lowest[a], 0.5F) - quantile(lowest[(a + 3) % 6], 0.5F);
    const float motion = quantile(lowest[a], 0.5F) - quantile(lowest[a], 0.1F);
    // Few takes are upside down, so that needs twice the evidence.
    costs.push_back((a < 3 ? 1.F : 2.F) * (motion + resting) / std::pow(height + resting, 3.F));
  }
  const Point on_template = axes[ascending(costs)[0]] * rotations;
  return std::ranges::max(axes, {}, [&](const Point& axis) { return dot(axis, on_template); });
}

}  // namespace dynsurf::detail::tracking
