#pragma once
/// @file
/// How well some poses fit a frame.

#include <dynsurf/track/detail/pose_solver.hpp>
#include <dynsurf/track/detail/target.hpp>

#include <cmath>
#include <span>

namespace dynsurf::detail::tracking {

/// Surfaces that are farther apart do not explain each other: a tenth of a metre on a person.
inline constexpr float reach = 5;

/// 1 for the points of `packet` that lie in a hole of `surface`, and 0 for the others. Of all the
/// surface, its `rim` is nearest to them. They tell nothing about a fit.
[[nodiscard]] inline Floats in_hole(const Packet& packet, const PointIndex& surface,
                                    const PointIndex& rim) {
  constexpr float widest = 2 * reach, spacing = 1.5F;  // A hole's radius; that of the samples.
  const Nearest edge = rim.nearest(packet, widest * widest, any_normal);
  if (!edge.any()) return Floats(0.F);
  const Floats nearest = simd::sqrt(surface.nearest(packet, widest * widest, any_normal).cost);
  return where(edge.matched(), where(simd::sqrt(edge.cost) < nearest + spacing, Floats(1.F)));
}

/// How far one surface is from another.
struct SurfaceDistance {
  float squared = 0;  ///< The mean squared distance along the normal; `reach`² where none is near.
  float missed = 0;   ///< The share of the area with nothing within reach,
  float hidden = 0;   ///< and the part of that which lies in a hole. It adds no distance.

  SurfaceDistance(std::span<const Packet> from, const PointIndex& to, const PointIndex& rim,
                  float min_agreement) {
    Floats area(1e-9F), near(0.F), holes(0.F), squares(0.F);
    for (const Packet& packet : from) {
      const Nearest found = to.nearest(packet, reach * reach, {min_agreement, 0});
      area += packet.area;
      const Floats weight = where(found.matched(), packet.area);
      if (simd::any(weight < packet.area))
        holes += (packet.area - weight) * in_hole(packet, to, rim);
      if (!found.any()) continue;
      const OrientedPoints other = found.gather(to.packets());
      const Floats height = dot(other.normal, other.point - packet.point);
      near += weight;
      squares += weight * height * height;
    }
    missed = std::max(1 - sum(near) / sum(area), 0.F);
    hidden = std::min(sum(holes) / sum(area), missed);
    squared = sum(squares) / sum(area) + (missed - hidden) * reach * reach;
  }
};

/// How badly some poses fit a frame. Shares are of one body.
struct Misfit {
  float distance = reach;  ///< The RMS distance between the two surfaces.
  float unexplained = 1;   ///< The share of the frame with no like surface within reach.
  float stray = 1;         ///< The share of the surface with nothing of the frame within reach.
  float strain = 0;        ///< How far neighbouring patches disagree, on average, in patch widths.
  float stretch = 0;       ///< How far they are pulled apart in the worst neighbourhood, likewise.

  /// No fit at all.
  Misfit() = default;

  Misfit(const PatchModel& model, const Poses& poses, const Target& target) {
    const PointIndex surface(model.posed(model.coarse(), poses));
    const SurfaceDistance of_frame(target.coarse.packets(), surface,
                                   PointIndex(model.posed(model.rim(), poses)), 0);
    const SurfaceDistance of_surface(surface.packets(), target.coarse, target.rim, -2);
    distance = std::sqrt((of_frame.squared + of_surface.squared) / 2);
    unexplained =
        (of_frame.missed - of_frame.hidden) * std::max(target.totals.area / body_area, 1.F);
    stray = of_surface.missed * model.area() / body_area;
    float weight = 1e-9F;
    std::vector<float> gaps(model.size()), weights(model.size(), 1e-9F);
    for (const PatchPair& pair : model.pairs()) {
      const PairStrain own(model, pair, poses);
      strain += pair.points.weight * std::sqrt(own.squared);
      weight += pair.points.weight;
      for (const int k : {pair.k, pair.l}) {
        gaps[k] += pair.points.weight * norm(own.gap);
        weights[k] += pair.points.weight;
      }
    }
    const float width = std::sqrt(model.mean_area());
    strain /= weight * width;
    for (int k = 0; k < model.size(); ++k) {
      float gap = gaps[k], around = weights[k];
      for (const int l : model.neighbours()[k]) {
        gap += gaps[l];
        around += weights[l];
      }
      stretch = std::max(stretch, gap / (around * width));
    }
  }
};

}  // namespace dynsurf::detail::tracking
