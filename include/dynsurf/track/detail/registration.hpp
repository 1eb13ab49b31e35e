#pragma once
/// @file
/// Expectation-maximisation from one start to one frame.

#include <dynsurf/track/detail/association.hpp>
#include <dynsurf/track/detail/misfit.hpp>

#include <numeric>
#include <vector>

namespace dynsurf::detail::tracking {

/// A point of the template, and where a forest has found it.
struct Anchor {
  static constexpr float tolerance = 4;  ///< How far off a right match may be.

  Vec3 rest, target;
  Vec3 normal;  ///< Of the frame, at the target.
  float weight, confidence;
  int patch, vertex;
  int limb;  ///< The extremity that the vertex is near, or -1.
};

using Anchors = std::vector<Anchor>;

/// The anchors that some poses satisfy.
struct Consensus {
  float share = 0;   ///< Of all the anchors' weight.
  float weight = 0;  ///< Over the subject's area: it also tells how sure the forest is.

  Consensus() = default;

  Consensus(const PatchModel& model, const Anchors& anchors, const Poses& poses) {
    float all = 1e-9F, near = 0;
    for (const Anchor& anchor : anchors) {
      const Vec3 offset = anchor.target - model.carry(poses, anchor.patch, anchor.rest);
      all += anchor.weight;
      near += offset.norm() < Anchor::tolerance ? anchor.weight : 0;
    }
    share = near / all;
    weight = near / model.area();
  }
};

/// Where a registration starts.
struct Start {
  // The first variance, which tells how far the patches look.
  static constexpr float wide = 36;       ///< After a failure.
  static constexpr float predicted = 16;  ///< From the frames before.
  static constexpr float detected = 4;    ///< With a forest's anchors.
  static constexpr float close =
      0.6F;  ///< When those confirm the start. It skips the coarse stage.

  Poses poses;
  Poses settled;  ///< The shape that the viscous rigidity holds on to.
  float variance = predicted;
  Anchors anchors{};
};

/// Where it ends.
struct Registered {
  Poses poses;
  Misfit misfit{};
  Consensus consensus{};
  float noise = 0;  ///< The mean distance between matched points, along their normals.
  int iterations = 0;
  bool converged = false;

  /// Ranks the results for one frame. A twisted or swapped limb may lie close to the frame, but
  /// shows in the strain and in the forest's dissent.
  [[nodiscard]] float cost() const {
    return misfit.distance + 2 * (misfit.strain - consensus.weight);
  }
};

/// 0 for a clean scan and about a half for a visual hull, from the mean distance that a fit leaves.
///
/// The less the frames are to be trusted, the more the template and the forest count.
inline float distrust(float noise) { return noise * noise / (noise * noise + 0.09F); }

/// Fits the patches to frames.
class Registration {
 public:
  Registration(const PatchModel& model, bool hard, float rigidity, int max_iterations)
      : association_(hard), solver_(model), rigidity_(rigidity), max_iterations_(max_iterations) {}

  /// Runs on a sample of both surfaces until the patches slow down, then on all of them.
  /// `noise` is that of the frames before.
  [[nodiscard]] Registered run(const PatchModel& model, const Frame& frame, const Start& start,
                               float noise) {
    Registered result{start.poses};
    solver_.settle(model, start.settled);
    std::vector<float> variances(model.size(), start.variance);
    // On noisy frames the template resists drift. Anchors that confirm the start do that better:
    // most of its hold then passes to the frame before, and the fit can lie closer to this one.
    const float doubt = distrust(noise);
    const bool confirmed = start.variance <= Start::close;
    const Tether tether{Anchor::tolerance, (confirmed ? 1.2F : 3.5F) * doubt * doubt, true};
    const float passed = confirmed ? 6.5F * doubt : 0;
    const float elastic = 0.1F + 9 * doubt - passed;

    const auto iterate = [&](const Stage& stage) {
      for (int done = 0; done < stage.most && result.iterations < max_iterations_; ++done) {
        ++result.iterations;
        // While the matches are far and unsure, the subject moves nearly as one body.
        const float mean = std::accumulate(variances.begin(), variances.end(), 0.F) /
                           static_cast<float>(model.size());
        const Rigidity rigidity{rigidity_ * elastic,
                                rigidity_ * (stage.viscous + 4 * std::max(mean - 1, 0.F))};
        association_.run(model, stage.skin, result.poses, stage.cloud, variances);
        pull(model, start.anchors, result.poses, tether, association_.pulls());
        const float moved = solver_.step(model, association_.pulls(), rigidity, result.poses,
                                         stage.coast && done >= 2);
        if (moved < stage.tolerance && mean < Start::detected) return true;
      }
      return false;
    };
    if (!confirmed) iterate({model.coarse(), frame.coarse, 6, 0.3F, max_iterations_ / 2, false});
    result.converged =
        iterate({model.fine(), frame.fine, 1.5F + passed, 0.05F + 0.4F * noise, 10, true});
    result.noise = association_.noise();
    result.misfit = Misfit(model, result.poses, frame);
    result.consensus = Consensus(model, start.anchors, result.poses);
    return result;
  }

  /// Fits the patches to the anchors alone, with less patience for the far ones at each step.
  [[nodiscard]] Poses follow(const PatchModel& model, const Anchors& anchors, Poses poses) {
    for (const float scale : {40.F, 30.F, 22.F, 16.F, 12.F, 9.F, 7.F, 5.F, Anchor::tolerance}) {
      std::vector<Pull> pulls(model.size());
      pull(model, anchors, poses, {scale, 1, false}, pulls);
      solver_.step(model, pulls, {.elastic = 2 * rigidity_}, poses);
    }
    return poses;
  }

 private:
  struct Stage {
    const Skin& skin;
    const Cloud& cloud;
    float viscous;
    float tolerance;  // It ends when no patch is asked to go this far,
    int most;         // or after so many iterations.
    bool coast;
  };

  struct Tether {
    float scale;  // Anchors much farther off than this are ignored (Geman and McClure).
    float strength;
    bool sideways;  // Only along the surface: across it, the frame itself knows better.
  };

  static void pull(const PatchModel& model, const Anchors& anchors, const Poses& poses,
                   const Tether& tether, std::vector<Pull>& pulls) {
    for (const Anchor& anchor : anchors) {
      const Vec3 point = model.carry(poses, anchor.patch, anchor.rest);
      Vec3 offset = anchor.target - point;
      const float damping = 1 + offset.squaredNorm() / (tether.scale * tether.scale);
      if (tether.sideways) offset -= offset.dot(anchor.normal) * anchor.normal;
      pulls[anchor.patch].add(point - poses[anchor.patch].centre, offset,
                              tether.strength * anchor.weight / (damping * damping));
    }
  }

  Association association_;
  PoseSolver solver_;
  float rigidity_;
  int max_iterations_;
};

}  // namespace dynsurf::detail::tracking
