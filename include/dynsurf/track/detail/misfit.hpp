#pragma once
/// @file
/// The verdict on a fit.

#include <dynsurf/track/detail/pose_solver.hpp>
#include <dynsurf/track/detail/subject.hpp>

#include <cmath>
#include <span>

namespace dynsurf::detail::tracking {

/// How far one surface is from another.
struct Departure {
  static constexpr float reach = 5;  ///< A tenth of a metre on a person.

  float squared = 0;  ///< The mean squared distance along the normal; `reach`² where none is near.
  float missed = 0;   ///< The share of the area with nothing within reach.

  Departure(std::span<const Block> from, const Cloud& to, float min_agreement) {
    Column area = Column::Constant(1e-9F), far = area, squares = Column::Zero();
    Block other;
    for (const Block& block : from) {
      const Nearest found = to.nearest(block, reach * reach, {min_agreement, 0});
      area += block.area;
      far += block.area * (1 - found.matched());
      if (!found.any()) continue;
      found.gather(to.blocks(), other);
      squares +=
          block.area * found.matched() * dot(other.normal, other.point - block.point).square();
    }
    missed = far.sum() / area.sum();
    squared = squares.sum() / area.sum() + missed * reach * reach;
  }
};

/// How badly some poses fit a frame.
struct Misfit {
  float distance = Departure::reach;  ///< The RMS distance between the two surfaces.
  float unexplained = 1;              ///< The share of the frame with no like surface within reach.
  float stray = 1;   ///< The share of the surface with nothing of the frame within reach.
  float strain = 0;  ///< How far neighbouring patches disagree, on average, in patch widths.

  /// No fit at all.
  Misfit() = default;

  Misfit(const PatchModel& model, const Poses& poses, const Frame& frame) {
    const Cloud surface(model.posed(model.coarse(), poses));
    const Departure of_frame(frame.coarse.blocks(), surface, 0);
    const Departure of_surface(surface.blocks(), frame.coarse, -2);
    distance = std::sqrt((of_frame.squared + of_surface.squared) / 2);
    unexplained = of_frame.missed;
    stray = of_surface.missed;
    const float size = model.area() / static_cast<float>(model.size());
    float weight = 1e-9F;
    for (const Joint& joint : model.joints()) {
      const float widths = std::sqrt(JointStrain(model, joint, poses).squared / size);
      strain += joint.points.weight * widths;
      weight += joint.points.weight;
    }
    strain /= weight;
  }

  /// A forearm is 3% of a body. A scan may have holes, so more of the surface may go unseen.
  [[nodiscard]] bool lost() const { return unexplained > 0.02F || stray > 0.1F || strain > 0.6F; }
};

}  // namespace dynsurf::detail::tracking
