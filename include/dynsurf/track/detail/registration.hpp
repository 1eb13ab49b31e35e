#pragma once
/// @file
/// Expectation-maximisation from one start to one frame.

#include <dynsurf/track/detail/association.hpp>
#include <dynsurf/track/detail/misfit.hpp>
#include <dynsurf/track/detail/transport.hpp>

#include <numeric>
#include <vector>

namespace dynsurf::detail::tracking {

/// A point of the template, and where a forest has found it.
struct Anchor {
  static constexpr float tolerance = 4;  ///< How far off a right match may be.

  Point rest, target;
  Point normal;  ///< Of the frame, at the target.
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
      const Point offset = anchor.target - model.carry(poses, anchor.patch, anchor.rest);
      all += anchor.weight;
      near += norm(offset) < Anchor::tolerance ? anchor.weight : 0;
    }
    share = near / all;
    weight = near / model.area();
  }
};

/// Where a registration starts.
struct Start {
  // The first variance, which tells how far the patches look.
  static constexpr float predicted = 9;  ///< From the frames before.
  static constexpr float near = 4;       ///< After transport, or with a forest's anchors.
  static constexpr float close = 0.6F;   ///< When it is confirmed.

  Poses poses;
  Poses reference;  ///< The shape that the viscous rigidity holds on to.
  float variance = predicted;
  Anchors anchors{};
  bool confirmed = false;  ///< The anchors agree with it, so the coarse stage is skipped.
};

/// Where it ends.
struct Registered {
  Poses poses;
  Misfit misfit{};
  Consensus consensus{};
  float noise = 0;  ///< The mean distance between matched points, along their normals.
  int iterations = 0;
  bool converged = false;
  float unsupported = 0;  ///< The share of a body that has under half its own area of the frame.
  Anchors anchors{};

  /// Ranks the results for one frame. A twisted or swapped limb may lie close to the frame, but
  /// shows in the strain and in the forest's dissent.
  [[nodiscard]] float cost() const {
    constexpr float strain_cost = 3, consensus_gain = 2;  // In units of distance.
    return misfit.distance + strain_cost * misfit.strain - consensus_gain * consensus.weight;
  }
};

/// 0 for a clean scan and about a half for a visual hull, from the mean distance that a fit leaves.
///
/// The less the frames are to be trusted, the more the template and the forest count.
inline float distrust(float noise) {
  constexpr float hull_noise = 0.3F;  // Units.
  return noise * noise / (noise * noise + hull_noise * hull_noise);
}

/// Fits the patches to frames.
template <class = void>
class Registration {
 public:
  Registration(const PatchModel& model, bool hard, float rigidity, int max_iterations)
      : association_(hard), solver_(model), rigidity_(rigidity), max_iterations_(max_iterations) {}

  /// Runs on few points of both surfaces until the patches slow down, then on more.
  /// `noise` is that of the frames before.
  [[nodiscard]] Registered run(const PatchModel& model, const Target& target, const Start& start,
                               float noise) {
    Registered result{start.poses};
    solver_.set_reference(model, start.reference);
    std::vector<float> variances(model.size(), start.variance);
    // On noisy frames the template resists drift. Anchors that confirm the start do that better:
    // most of its hold then passes to the frame before, and the fit can lie closer to this one.
    const float doubt = distrust(noise);
    constexpr float confirming = 1.2F, moving = 3.5F;  // The weights of anchors, at full doubt.
    const AnchorWeight anchoring{Anchor::tolerance,
                                 (start.confirmed ? confirming : moving) * doubt * doubt, true};
    const float passed = start.confirmed ? 7 * doubt * doubt : 0;
    const float elastic = least_elastic + (elastic_slope + elastic_growth * doubt) * doubt - passed;

    const bool sheet = norm(target.totals.mean_normal) > open_surface;
    const auto iterate = [&](const Stage& stage, const SkinnedPoints& points,
                             const PointIndex& frame) {
      for (int done = 0; done < stage.most && result.iterations < max_iterations_; ++done) {
        ++result.iterations;
        // While the matches are far and unsure, the subject moves nearly as one body.
        const float mean = std::accumulate(variances.begin(), variances.end(), 0.F) /
                           static_cast<float>(model.size());
        const Rigidity rigidity{
            rigidity_ * elastic,
            rigidity_ * (stage.viscous + viscous_per_variance * std::max(mean - 1, 0.F))};
        association_.run(model, points, result.poses, frame,
                         sheet ? sheet_weighting : stage.weighting, variances);
        add_rims(model, target, result.poses, association_.terms());
        add_anchors(model, start.anchors, result.poses, anchoring, association_.terms());
        const float moved = solver_.step(model, association_.terms(), rigidity, result.poses,
                                         stage.extrapolate && done >= 2);
        if (moved < stage.tolerance && mean < Start::near) return true;
      }
      return false;
    };
    if (!start.confirmed) iterate(coarse_stage, model.coarse(), target.coarse);
    Stage fine = fine_stage;
    fine.viscous += passed;
    fine.tolerance += tolerance_per_noise * noise;
    if (target.same_points.packets().empty()) {
      result.converged = iterate(fine, model.fine(), target.fine);
    } else {
      result.converged = iterate(locking_stage, model.whole(), target.same_points);
    }
    result.noise = association_.noise();
    result.unsupported = unsupported(model, result.poses, target);
    result.misfit = Misfit(model, result.poses, target);
    result.anchors = start.anchors;
    result.consensus = Consensus(model, start.anchors, result.poses);
    return result;
  }

  /// Fits the patches to the anchors alone, with less patience for the far ones at each step.
  [[nodiscard]] Poses follow(const PatchModel& model, const Anchors& anchors, Poses poses) {
    for (const float scale : {40.F, 30.F, 22.F, 16.F, 12.F, 9.F, 7.F, 5.F, Anchor::tolerance}) {
      std::vector<DataTerm> terms(model.size());
      add_anchors(model, anchors, poses, {scale, 1, false}, terms);
      solver_.step(model, terms, {.elastic = 2 * rigidity_}, poses);
    }
    return poses;
  }

  /// Moves the patches onto the frame by optimal transport.
  [[nodiscard]] Poses transport(const PatchModel& model, const TransportProblem& problem,
                                Poses poses) {
    return transported(model, solver_, problem, rigidity_, std::move(poses));
  }

 private:
  struct Stage {
    float viscous;    // Against a data term of 1.
    float tolerance;  // It ends when no patch is asked to go so many units,
    int most;         // or after so many iterations.
    bool extrapolate;
    Weighting weighting;
  };

  // The point-to-point term only makes a sliding surface lag, so it is just large enough to steady
  // the patches. At the end, a bulge of 2 cm outside the surface counts half: it may be a hull's.
  static constexpr Stage coarse_stage{6, 0.6F, 10, false, {0.02F, 1e3F}};
  static constexpr Stage fine_stage{1.5F, 0.1F, 6, true, {0.01F, 1}};
  static constexpr Stage locking_stage{1.5F, 0.07F, 10, true, {0.1F, 1e3F}};
  // Waves travel over a sheet, which must not go with them.
  static constexpr Weighting sheet_weighting{0.2F, 1e3F, {0.5F, 1}};
  static constexpr float tolerance_per_noise = 0.4F;
  static constexpr float viscous_per_variance = 4;
  // Cloth stretches and slides, so the elastic stiffness is 0.15 on a clean scan, but 3.5 on a
  // hull.
  static constexpr float least_elastic = 0.03F, elastic_slope = 2, elastic_growth = 10;

  struct AnchorWeight {
    float scale;  // Anchors much farther off than this are ignored (Geman and McClure).
    float strength;
    bool sideways;  // Only along the surface: across it, the frame itself knows better.
  };

  /// The area, in bodies, of the patches whose neighbourhoods explain under half as much of the
  /// frame, though it has no hole there.
  [[nodiscard]] float unsupported(const PatchModel& model, const Poses& poses,
                                  const Target& target) const {
    Samples starved = model.centres(poses);
    std::erase_if(starved, [&](const Sample& patch) {
      float support = association_.fit(patch.vertex).support, area = patch.area;
      for (const int l : model.neighbours()[patch.vertex]) {
        support += association_.fit(l).support;
        area += model.area(l);
      }
      return support >= area / 2;
    });
    Floats area(0.F);
    for (const Packet& packet : packed(starved)) {
      area += packet.area * (Floats(1.F) - in_hole(packet, target.coarse, target.rim));
    }
    return sum(area) / body_area;
  }

  /// Holds the rim of an open surface to the frame's, which is all that keeps a sheet from sliding
  /// with its waves. Rims that mostly do not meet are those of holes, and are let go.
  static void add_rims(const PatchModel& model, const Target& target, const Poses& poses,
                       std::vector<DataTerm>& terms) {
    constexpr float most = 0.75F, weight = 4;
    if (target.rim.packets().empty()) return;
    const Packets rim = model.posed(model.rim(), poses);
    if (share_near(rim, target.rim, reach, {}) < most) return;
    for (int k = 0; k < model.size(); ++k) {
      for (const Packet& own : model.rim().of(k, rim)) {
        const Nearest found = target.rim.nearest(own, reach * reach, {});
        const Points offsets = found.gather(target.rim.packets()).point - own.point;
        for (int i = 0; i < own.size; ++i) {
          if (found.place_of(i) < 0) continue;
          terms[k].add(lane(own.point, i) - poses[k].centre, lane(offsets, i),
                       weight * lane(own.area, i));
        }
      }
    }
  }

  static void add_anchors(const PatchModel& model, const Anchors& anchors, const Poses& poses,
                          const AnchorWeight& weight, std::vector<DataTerm>& terms) {
    for (const Anchor& anchor : anchors) {
      const Point point = model.carry(poses, anchor.patch, anchor.rest);
      Point offset = anchor.target - point;
      const float damping = 1 + squared_norm(offset) / (weight.scale * weight.scale);
      if (weight.sideways) offset = offset - dot(offset, anchor.normal) * anchor.normal;
      terms[anchor.patch].add(point - poses[anchor.patch].centre, offset,
                              weight.strength * anchor.weight / (damping * damping));
    }
  }

  Association association_;
  PoseSolver<> solver_;
  float rigidity_;
  int max_iterations_;
};

}  // namespace dynsurf::detail::tracking
