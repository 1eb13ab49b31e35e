#pragma once
/// @file
/// The E-step: which patch explains which observed point.

#include <dynsurf/track/detail/data_term.hpp>
#include <dynsurf/track/detail/patch_model.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// How correspondences are weighed.
struct Weighting {
  float point_share;  ///< Of the point-to-point distance, beside that along the normal.
  float outside;      ///< A point of the frame so many units outside the surface counts half.
  /// By default, normals 20° apart cost as much as a unit of distance: folds and limbs hold on.
  MatchRule rule{0.5F, 16};
};

/// Shares out the observed points among the patches and an outlier class.
///
/// Each patch has a variance of its own. A limb that lags behind keeps a wide reach, and gets the
/// points that the converged patches around it do not explain.
class Association {
 public:
  /// Weighted sums over a patch's correspondences.
  struct Fit {
    float weight = 0, cost = 0;
    float height = 0;   ///< The distance along the normal.
    float support = 0;  ///< The area of the frame that the patch explains.

    void add(const Fit& other, float share) {
      weight += share * other.weight;
      cost += share * other.cost;
      height += share * other.height;
      support += share * other.support;
    }
  };

  /// With `hard`, each point goes wholly to its nearest patch, as in ICP.
  explicit Association(bool hard = false) : hard_(hard) {}

  /// Matches `frame` with `points` in the given poses, and re-estimates the `variances`.
  void run(const PatchModel& model, const SkinnedPoints& points, const Poses& poses,
           const PointIndex& frame, const Weighting& weighting, std::vector<float>& variances) {
    model.pose(points, poses, surface_);
    patches_.resize(model.size());
    terms_.resize(model.size());
    parallel_for(model.size(),
                 [&](Index k) { find_candidates(k, points, frame, weighting.rule, variances[k]); });

    totals_.assign(frame.packets().size(), Floats(hard_ ? 1e30F : outlier_density));
    for (const PatchState& patch : patches_) {
      for (const auto& [found, density, packet] : patch.candidates) {
        Floats& total = totals_[packet];
        total = hard_ ? simd::select(found.matched(), simd::min(total, found.cost), total)
                      : total + density;
      }
    }
    parallel_for(model.size(), [&](Index k) {
      sum_patch(k, points, frame, poses[k].centre, weighting, variances[k]);
    });

    for (int k = 0; k < model.size(); ++k) {
      const float prior = prior_share * model.area(k);
      Fit around{.weight = prior, .cost = prior * variances[k]};
      around.add(patches_[k].fit, 1);
      for (const int l : model.neighbours()[k]) around.add(patches_[l].fit, 0.5F);
      variances[k] = std::clamp(0.5F * around.cost / around.weight, min_variance, max_variance);
    }
  }

  /// What the correspondences ask of each patch.
  [[nodiscard]] std::vector<DataTerm>& terms() { return terms_; }
  [[nodiscard]] const Fit& fit(int k) const { return patches_[k].fit; }

  /// The mean distance between matched points, along their normals.
  [[nodiscard]] float noise() const {
    Fit all{.weight = 1e-9F};
    for (const PatchState& patch : patches_) all.add(patch.fit, 1);
    return all.height / all.weight;
  }

 private:
  static constexpr float cutoff = 9;               // In variances: no farther point is looked at.
  static constexpr float outlier_density = 1e-3F;  // A patch of variance 1 has it at 2.6 units.
  static constexpr float min_variance = 0.25F;     // Samples are about a unit apart.
  static constexpr float max_variance = 36;        // Its reach is a forearm's length.
  static constexpr float prior_share = 0.2F;       // With few matches, a variance falls slowly.
  static constexpr float least_share = 0.02F;      // A packet that gives a patch less is skipped.

  static constexpr float own_falloff = 0.25F;  // A patch's own points look twice as far.

  /// A packet of the frame, and its nearest points in one patch.
  struct Candidate {
    Nearest found;
    Floats density;
    int packet;
  };

  struct PatchState {
    std::vector<PointIndex::Near> near;
    std::vector<Candidate> candidates;
    Fit fit;
  };

  void find_candidates(Index k, const SkinnedPoints& points, const PointIndex& frame,
                       const MatchRule& rule, float variance) {
    PatchState& patch = patches_[k];
    patch.candidates.clear();
    Box box;
    for (const Packet& packet : points.of(k, surface_)) box.extend(packet.box);
    const float limit = cutoff * variance;
    frame.find_near(box, limit, patch.near);
    const Floats precision(1 / variance);
    for (const PointIndex::Near& near : patch.near) {
      Nearest found(limit);
      for (int p = points.first[k]; p < points.first[k + 1]; ++p) {
        found.search(frame.packets()[near.packet], surface_, p, rule);
      }
      if (!found.any()) continue;
      const Floats density = simd::exp(-precision * found.cost) * precision;
      patch.candidates.push_back({found, where(found.matched(), density), near.packet});
    }
  }

  [[nodiscard]] Floats responsibility(const Candidate& candidate) const {
    const auto& [found, density, packet] = candidate;
    if (!hard_) return density / totals_[packet];
    return where(found.matched(), where(found.cost <= totals_[packet], Floats(1.F)));
  }

  /// Sums the patch's shares of the observed points, and its own points' nearest ones.
  void sum_patch(Index k, const SkinnedPoints& points, const PointIndex& frame, const Point& centre,
                 const Weighting& weighting, float variance) {
    PatchState& patch = patches_[k];
    DataTermSum term(weighting.point_share);
    Floats weights(0.F), costs(0.F), heights(0.F), support(0.F);
    const auto add = [&](const OrientedPoints& own, const OrientedPoints& seen,
                         const Floats& weight, const Floats& cost) {
      // Along the mean of the two normals, points of one sphere are no distance apart.
      const Points normal = Floats(0.5F) * (own.normal + seen.normal);
      const Points offset = seen.point - own.point;
      const Floats height = dot(normal, offset);
      const Floats scaled = simd::max(height, Floats(0.F)) * Floats(1 / weighting.outside);
      term.add(own.point - broadcast(centre), offset, normal,
               weight / (Floats(1.F) + scaled * scaled));
      weights += weight;
      costs += weight * cost;
      heights += weight * simd::abs(height);
    };
    for (const Candidate& candidate : patch.candidates) {
      const Packet& seen = frame.packets()[candidate.packet];
      const Floats share = responsibility(candidate);
      if (!simd::any(share > Floats(least_share))) continue;
      support += share * seen.area;
      add(candidate.found.gather(surface_), {seen.point, seen.normal}, share * seen.area,
          candidate.found.cost);
    }
    for (const Packet& own : points.of(k, surface_)) {
      const Nearest found = frame.nearest(own, cutoff * variance, weighting.rule, patch.near);
      if (!found.any()) continue;
      const Floats share = simd::exp(found.cost * Floats(-own_falloff / variance));
      add({own.point, own.normal}, found.gather(frame.packets()),
          where(found.matched(), share * own.area), found.cost);
    }
    terms_[k] = term.total();
    patch.fit = {sum(weights), sum(costs), sum(heights), sum(support)};
  }

  bool hard_;
  Packets surface_;
  std::vector<PatchState> patches_;
  std::vector<Floats> totals_;  // By packet of the frame: the summed density, or the least cost.
  std::vector<DataTerm> terms_;
};

}  // namespace dynsurf::detail::tracking
