#pragma once
/// @file
/// The E-step: which patch explains which observed point.

#include <dynsurf/track/detail/pose_solver.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// Shares out the observed points among the patches and an outlier class.
///
/// Each patch has a variance of its own. A limb that lags behind keeps a wide reach, and gets the
/// points that the settled patches around it do not explain.
class Association {
 public:
  /// With `hard`, each point goes wholly to its nearest patch, as in ICP.
  explicit Association(bool hard = false) : hard_(hard) {}

  /// Matches `frame` with `skin` in the given poses, and re-estimates the `variances`.
  void run(const PatchModel& model, const Skin& skin, const Poses& poses, const Cloud& frame,
           std::vector<float>& variances) {
    const std::vector<Block> surface = model.posed(skin, poses);
    claims_.resize(model.size());
    parallel_for(model.size(), [&](Index k) { claim(k, skin, surface, frame, variances[k]); });

    totals_.assign(frame.blocks().size(), Column::Constant(hard_ ? 1e30F : outlier_density));
    for (const std::vector<Claim>& claims : claims_) {
      for (const auto& [found, density, block] : claims) {
        totals_[block] = hard_
                             ? totals_[block].min(found.cost + 1e30F * (1 - found.matched())).eval()
                             : (totals_[block] + density).eval();
      }
    }

    pulls_.resize(model.size());
    fits_.resize(model.size());
    parallel_for(model.size(), [&](Index k) {
      sum_patch(k, skin, surface, frame, poses[k].centre, variances[k]);
    });
    estimate(model, variances);
  }

  /// What the matches ask of each patch.
  [[nodiscard]] std::vector<Pull>& pulls() { return pulls_; }

  /// The mean distance between matched points, along their normals.
  [[nodiscard]] float noise() const {
    Fit all{.weight = 1e-9F};
    for (const Fit& fit : fits_) all.add(fit, 1);
    return all.height / all.weight;
  }

 private:
  static constexpr float reach = 9;  // In variances: no farther point is looked at.
  static constexpr float outlier_density = 1e-3F;

  /// What one patch makes of one block of observed points.
  struct Claim {
    Nearest found;
    Column density;
    int block;
  };

  /// Weighted sums over a patch's matches.
  struct Fit {
    float weight = 0, cost = 0, height = 0;

    void add(const Fit& other, float share) {
      weight += share * other.weight;
      cost += share * other.cost;
      height += share * other.height;
    }
  };

  void claim(Index k, const Skin& skin, const std::vector<Block>& surface, const Cloud& frame,
             float variance) {
    claims_[k].clear();
    Box box;
    for (const Block& block : skin.of(k, surface)) box.extend(block.box);
    const float limit = reach * variance;
    frame.for_each_near(box, limit, [&](int block, float /*gap*/) {
      Nearest found(limit);
      for (int b = skin.first[k]; b < skin.first[k + 1]; ++b) {
        found.search(frame.blocks()[block], surface, b, {});
      }
      if (!found.any()) return;
      const Column density = (found.cost * (-1 / variance)).exp() * (1 / variance);
      claims_[k].push_back({found, density * found.matched(), block});
    });
  }

  [[nodiscard]] Column share(const Claim& claim) const {
    if (!hard_) return claim.density / totals_[claim.block];
    return (claim.found.cost <= totals_[claim.block]).cast<float>() * claim.found.matched();
  }

  /// Sums the patch's shares of the observed points, and its own vertices' nearest points.
  void sum_patch(Index k, const Skin& skin, const std::vector<Block>& surface, const Cloud& frame,
                 const Vec3& centre, float variance) {
    PullSum sum;
    Column weights = Column::Zero(), costs = Column::Zero(), heights = Column::Zero();
    const auto add = [&](const Block& own, const Block& seen, const Column& weight,
                         const Column& cost) {
      const Columns normal = 0.5F * (own.normal + seen.normal), offset = seen.point - own.point;
      sum.add(relative(own.point, centre), offset, normal, weight);
      weights += weight;
      costs += weight * cost;
      heights += weight * dot(normal, offset).abs();
    };
    Block other;
    for (const Claim& claim : claims_[k]) {
      const Column part = share(claim);
      if (part.maxCoeff() < 0.02F) continue;
      const Block& seen = frame.blocks()[claim.block];
      claim.found.gather(surface, other);
      add(other, seen, part * seen.area, claim.found.cost);
    }
    for (const Block& own : skin.of(k, surface)) {
      const Nearest found = frame.nearest(own, reach * variance, {});
      if (!found.any()) continue;
      found.gather(frame.blocks(), other);
      const Column part = (found.cost * (-0.25F / variance)).exp() * found.matched();
      add(own, other, part * own.area, found.cost);
    }
    pulls_[k] = sum.total(point_share);
    fits_[k] = {weights.sum(), costs.sum(), heights.sum()};
  }

  void estimate(const PatchModel& model, std::vector<float>& variances) const {
    for (int k = 0; k < model.size(); ++k) {
      const float prior = 0.2F * model.area(k);  // With few matches, the variance falls slowly.
      Fit around{.weight = prior, .cost = prior * variances[k]};
      around.add(fits_[k], 1);
      for (const int l : model.neighbours()[k]) around.add(fits_[l], 0.5F);
      variances[k] = std::clamp(0.5F * around.cost / around.weight, 0.25F, 36.F);
    }
  }

  bool hard_;
  std::vector<std::vector<Claim>> claims_;  // By patch.
  std::vector<Column> totals_;  // By observed block: the summed density, or the least cost.
  std::vector<Pull> pulls_;
  std::vector<Fit> fits_;
};

}  // namespace dynsurf::detail::tracking
