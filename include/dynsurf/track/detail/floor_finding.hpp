#pragma once
/// @file
/// Finds a plane that the rest of a frame stands on.

#include <dynsurf/track/detail/scan.hpp>

#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

namespace dynsurf::detail::tracking {

/// A plane in the tracker's coordinates, and how far from it its points may lie.
struct Slab {
  Point origin{}, up{};
  float tolerance = 0;

  [[nodiscard]] float height(const Sample& s) const { return dot(s.point - origin, up); }
  [[nodiscard]] bool holds(const Sample& s) const {
    constexpr float level = 0.9F;  // The cosine of 26 degrees.
    return std::abs(height(s)) < tolerance && std::abs(dot(s.normal, up)) > level;
  }
  [[nodiscard]] PointMoments part_of(const Samples& samples) const {
    PointMoments moments;
    for (const Sample& s : samples) moments.add(s.point, holds(s) ? s.area : 0);
    return moments;
  }
};

/// Some thousand samples of all the pieces.
[[nodiscard]] inline Samples overview(const Scan& scan) {
  const auto run = std::max<Index>(std::ssize(scan.points) / 8192, 1);
  Samples samples;
  for (const Piece& piece : scan.pieces) {
    const Samples few = thinned(piece.samples, std::ssize(piece.samples) / run + 1);
    samples.insert(samples.end(), few.begin(), few.end());
  }
  return samples;
}

/// The area that stands on `slab`, or nothing if the slab is no floor.
///
/// The flat base of an object is enclosed by the line where the object meets it, so the square of
/// that line's length is at least 4π times its area. A floor reaches beyond what stands on it. And
/// what stands there is a closed body, unlike the loose half of a sheet.
[[nodiscard]] inline std::optional<float> area_standing_on(const Slab& slab,
                                                           const Samples& samples) {
  constexpr float least_floor = 0.1F, least_body = 0.02F;  // Each over the other's area.
  constexpr float most_open = 0.35F;                       // The length of the body's mean normal.
  constexpr float band_from = 1.5F, band_to = 4;           // In tolerances: above the fillet.
  float floor = 0, above = 0, band = 0, top = 0;
  Point normal{};
  for (const Sample& s : samples) {
    const float height = slab.height(s) / slab.tolerance;
    floor += slab.holds(s) ? s.area : 0;
    if (height < 1) continue;
    above += s.area;
    normal += s.area * s.normal;
    top += s.area * height;
    band += height > band_from && height < band_to ? s.area : 0;
  }
  if (floor < least_floor * above || above <= least_body * floor) return std::nullopt;
  const float mean_height = top / above;
  float deep = 0;  // A stage has a thickness, but a table has legs beside it.
  for (const Sample& s : samples)
    deep += slab.height(s) / slab.tolerance < -mean_height / 2 ? s.area : 0;
  const float contact = band / ((band_to - band_from) * slab.tolerance);
  constexpr float most_sunken = 0.1F;  // Of the area above: litter and reflections lie below.
  const bool stands = contact * contact < 2 * std::numbers::pi_v<float> * floor &&
                      norm(normal) < most_open * above && mean_height > band_to &&
                      deep < most_sunken * above;
  return stands ? std::optional(above) : std::nullopt;
}

/// Tries the tangent planes of some samples, each refitted to all that lies in it.
template <class = void>
[[nodiscard]] std::optional<Slab> find_floor(const Samples& samples) {
  constexpr int tries = 32;
  constexpr float thickness = 0.004F;  // Of the root of the area: 1 cm for a person on a floor.
  const float area = SurfaceTotals(samples).area;
  std::optional<Slab> best;
  float least = area, passed = 0;
  std::vector<Slab> tried;
  for (const Sample& seed : samples) {
    passed += seed.area;
    if (passed < area / tries) continue;
    passed = 0;
    if (std::ranges::any_of(tried, [&](const Slab& slab) { return slab.holds(seed); })) continue;
    Slab slab{seed.point, seed.normal, thickness * std::sqrt(area)};
    PointMoments part = slab.part_of(samples);
    constexpr float least_seed = 0.01F, least_floor = 0.05F;  // Of the area.
    // A plane gathers more with each refit. One that stays below a twentieth is no floor.
    for (int round = 0; round < 4 && part.weight > (round == 0 ? least_seed : least_floor) * area;
         ++round) {
      slab = {part.mean, principal_axes(part.scatter).z, slab.tolerance};
      part = slab.part_of(samples);
    }
    if (part.weight < least_floor * area) continue;
    tried.push_back(slab);
    for (const float side : {1.F, -1.F}) {
      const Slab turned{slab.origin, side * slab.up, slab.tolerance};
      if (const auto above = area_standing_on(turned, samples); above && *above < least) {
        least = *above;
        best = turned;
      }
    }
  }
  return best;
}

/// The cut that takes off `slab` and its noise, in the input's coordinates.
[[nodiscard]] inline Floor floor_above(const Slab& slab, const Samples& samples,
                                       const Units& units) {
  std::vector<float> heights;
  for (const Sample& s : samples) {
    if (slab.holds(s)) heights.push_back(std::abs(slab.height(s)));
  }
  constexpr float least_margin = 0.6F;  // Of the slab, for a floor without noise.
  // Four standard deviations of normal noise are six times its median size.
  const float margin = std::max(6 * quantile(heights, 0.5F), least_margin * slab.tolerance);
  Floor floor{{double{slab.up.x}, double{slab.up.y}, double{slab.up.z}},
              units.length * (dot(slab.origin, slab.up) + margin)};
  for (int k = 0; k < 3; ++k) floor.level += floor.up[k] * units.origin[k];
  return floor;
}

}  // namespace dynsurf::detail::tracking
