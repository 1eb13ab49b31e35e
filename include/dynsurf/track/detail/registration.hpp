#pragma once
/// @file
/// Expectation-maximisation from one start to one frame, and a verdict on the result.

#include <dynsurf/track/detail/association.hpp>
#include <dynsurf/track/detail/subject.hpp>

#include <vector>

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
  float distance = 0;     ///< The RMS distance between the two surfaces.
  float unexplained = 0;  ///< The share of the frame with no like surface within reach.
  float stray = 0;        ///< The share of the surface with nothing of the frame within reach.
  float strain = 0;       ///< How far neighbouring patches disagree, on average, in patch widths.

  Misfit() = default;

  Misfit(const PatchModel& model, const Poses& poses, const Frame& frame) {
    const Cloud surface(model.posed(model.coarse(), poses));
    const Departure of_frame(frame.coarse.blocks(), surface, 0);
    const Departure of_surface(surface.blocks(), frame.coarse, -2);
    distance = std::sqrt((of_frame.squared + of_surface.squared) / 2);
    unexplained = of_frame.missed;
    stray = of_surface.missed;
    float weight = 1e-9F;
    for (const Joint& joint : model.joints()) {
      strain += joint.points.weight * std::sqrt(JointStrain(model, joint, poses).squared);
      weight += joint.points.weight;
    }
    strain /= weight * std::sqrt(model.area() / static_cast<float>(model.size()));
  }

  /// A forearm is 3% of a body. A scan may have holes, so more of the surface may go unseen.
  [[nodiscard]] bool lost() const { return unexplained > 0.02F || stray > 0.1F || strain > 0.6F; }
};

/// A point of the template, and where a forest has found it.
struct Anchor {
  Vec3 rest, target;
  float weight, confidence;
  int patch, vertex;
};

using Anchors = std::vector<Anchor>;

/// Where a registration starts.
struct Start {
  static constexpr float wide = 36;

  Poses poses;
  Poses settled;          ///< The shape that the viscous rigidity holds on to.
  float variance = 16.F;  ///< How far the patches look at first, squared.
  Anchors anchors{};
};

/// Where it ends.
struct Registered {
  Poses poses;
  Misfit misfit{};
  float noise = 0;
  float agreement = 0;  ///< The share of the anchors that it satisfies.
  float support = 0;    ///< Their weight, over the area.
  int iterations = 0;
  bool converged = false;

  /// Ranks the results for one frame. A twisted or swapped limb may lie close, but shows in strain.
  [[nodiscard]] float cost() const { return misfit.distance + 2.F * misfit.strain - 2.F * support; }
};

/// Fits the patches to frames.
class Registration {
 public:
  Registration(const PatchModel& model, bool hard, float rigidity, int max_iterations)
      : association_(hard), solver_(model), rigidity_(rigidity), max_iterations_(max_iterations) {}

  /// Runs on a sample of both surfaces until the patches slow down, then on all of them.
  ///
  /// The pull of the template and of the anchors grows with `noise`, the earlier frames' mean
  /// distance: a clean scan is trusted, and a visual hull is not.
  [[nodiscard]] Registered run(const PatchModel& model, const Frame& frame, const Start& start,
                               float noise) {
    Registered result{start.poses};
    solver_.settle(model, start.settled);
    std::vector<float> variances(model.size(), start.variance);
    const float q = std::pow(noise / 0.3F, 2.F), distrust = q / (1 + q);
    const float elastic = rigidity_ * (0.1F + 9.F * distrust);
    const auto iterate = [&](const Skin& skin, const Cloud& cloud, float viscous, float tolerance,
                             int most) {
      most = std::min(max_iterations_, result.iterations + most);
      while (result.iterations < most) {
        ++result.iterations;
        float mean = 0;
        for (float v : variances) mean += v / model.size();
        association_.run(model, skin, result.poses, cloud, variances);
        result.agreement =
            pull(model, start.anchors, result.poses, 4.F, 1.F * distrust, association_.pulls());
        const Rigidity rigidity{elastic, rigidity_ * (viscous + 4.F * std::max(mean - 1, 0.F))};
        if (solver_.step(model, association_.pulls(), rigidity, result.poses) < tolerance &&
            mean < 4)
          return true;
      }
      return false;
    };
    iterate(model.coarse(), frame.coarse, 6.F, 0.3F, max_iterations_ / 2);
    result.converged = iterate(model.fine(), frame.fine, 1.5F, 0.07F, 10);
    for (const Anchor& anchor : start.anchors)
      result.support += result.agreement * anchor.weight / model.area();
    result.noise = association_.noise();
    result.misfit = Misfit(model, result.poses, frame);
    return result;
  }

  /// Fits the patches to the anchors alone, with less patience for the far ones at each step.
  [[nodiscard]] Poses follow(const PatchModel& model, const Anchors& anchors, Poses poses) {
    for (float scale = 40.F; scale > 4.F; scale *= 0.75F) {
      std::vector<Pull> pulls(model.size());
      pull(model, anchors, poses, scale, 1, pulls);
      solver_.step(model, pulls, {.elastic = rigidity_ * 2.F}, poses);
    }
    return poses;
  }

 private:
  /// Adds the anchors' pulls, with Geman-McClure weights. Returns the share within `scale`.
  static float pull(const PatchModel& model, const Anchors& anchors, const Poses& poses,
                    float scale, float strength, std::vector<Pull>& pulls) {
    float all = 1e-9F, near = 0;
    for (const Anchor& anchor : anchors) {
      const Vec3 point = model.carry(poses, anchor.patch, anchor.rest);
      const Vec3 offset = anchor.target - point;
      const float damping = 1 + offset.squaredNorm() / (scale * scale);
      pulls[anchor.patch].add(point - poses[anchor.patch].centre, offset,
                              strength * anchor.weight / (damping * damping));
      all += anchor.weight;
      near += damping < 2 ? anchor.weight : 0;
    }
    return near / all;
  }

  Association association_;
  PoseSolver solver_;
  float rigidity_;
  int max_iterations_;
};

}  // namespace dynsurf::detail::tracking
