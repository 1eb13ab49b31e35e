#pragma once
/// @file
/// Expectation-maximisation from one start to one frame, and a verdict on the result.

#include <dynsurf/track/detail/association.hpp>
#include <dynsurf/track/detail/subject.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// How far a surface and a frame are from each other.
struct Misfit {
  float residual = 0;     ///< The RMS distance, each cut off at the reach.
  float unexplained = 0;  ///< The share of the frame with no like surface within reach.
  float stray = 0;        ///< The share of the surface with nothing of the frame within reach.

  Misfit() = default;

  Misfit(const Cloud& surface, const Cloud& frame) {
    const auto [frame_squared, frame_missed] = one_way(frame, surface, {0.F, 0});
    const auto [own_squared, own_missed] = one_way(surface, frame, {-2, 0});
    residual = std::sqrt((frame_squared + own_squared) / 2);
    unexplained = frame_missed;
    stray = own_missed;
  }

  [[nodiscard]] bool lost() const { return unexplained > 0.03F || stray > 0.1F; }

 private:
  static std::pair<float, float> one_way(const Cloud& from, const Cloud& to,
                                         const MatchRule& rule) {
    const float limit = 25.F;
    Column area = Column::Constant(1e-9F), missed = area, squared = limit * area;
    for (const Block& block : from.blocks()) {
      const Nearest found = to.nearest(block, limit, rule);
      area += block.area;
      missed += block.area * (1 - found.matched());
      squared += block.area * found.cost;
    }
    return {squared.sum() / area.sum(), missed.sum() / area.sum()};
  }
};

/// Where a registration starts.
struct Start {
  Poses poses;
  Poses settled;         ///< The shape that the viscous rigidity holds on to.
  float variance = 9.F;  ///< How far the patches look at first, squared.
};

/// Where it ends.
struct Registered {
  Poses poses;
  Misfit misfit;
  float noise = 0;
  int iterations = 0;
  bool converged = false;
};

/// Fits the patches to frames.
class Registration {
 public:
  Registration(const PatchModel& model, bool hard, float rigidity, int max_iterations)
      : association_(hard), solver_(model), rigidity_(rigidity), max_iterations_(max_iterations) {}

  /// Runs on a sample of both surfaces until the patches slow down, then on all of them.
  ///
  /// The pull towards the template grows with `noise`, the earlier frames' mean distance: a clean
  /// scan is trusted, and a visual hull is not.
  [[nodiscard]] Registered run(const PatchModel& model, const Frame& frame, const Start& start,
                               float noise) {
    Registered result{.poses = start.poses, .misfit = {}};
    solver_.settle(model, start.settled);
    std::vector<float> variances(model.size(), start.variance);
    const float q = std::pow(noise / 0.2F, 2.F);
    const float elastic = rigidity_ * (0.1F + 6.F * q / (1 + q));
    const auto iterate = [&](const Skin& skin, const Cloud& cloud, float viscous, float tolerance,
                             int most) {
      most = std::min(max_iterations_, result.iterations + most);
      while (result.iterations < most) {
        ++result.iterations;
        association_.run(model, skin, result.poses, cloud, variances);
        const Rigidity rigidity{elastic, rigidity_ * viscous};
        if (solver_.step(model, association_.pulls(), rigidity, result.poses) < tolerance)
          return true;
      }
      return false;
    };
    iterate(model.coarse(), frame.coarse, 4.F, 0.25F, max_iterations_ / 2);
    result.converged = iterate(model.fine(), frame.fine, 1.F, 0.07F, 10);
    result.noise = association_.noise();
    result.misfit = Misfit(Cloud(model.posed(model.coarse(), result.poses)), frame.coarse);
    return result;
  }

 private:
  Association association_;
  PoseSolver solver_;
  float rigidity_;
  int max_iterations_;
};

}  // namespace dynsurf::detail::tracking
