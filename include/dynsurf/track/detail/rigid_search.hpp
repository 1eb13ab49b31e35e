#pragma once
/// @file
/// Guesses how a subject of which nothing is known has been turned as a whole.

#include <dynsurf/track/detail/target.hpp>

#include <numbers>
#include <vector>

namespace dynsurf::detail::tracking {

/// `poses` after x ↦ `motion.rotation` x + `motion.centre`.
[[nodiscard]] inline Poses moved(Poses poses, const Pose& motion) {
  for (Pose& pose : poses) {
    pose = {motion.rotation * pose.rotation, motion.rotation * pose.centre + motion.centre};
  }
  return poses;
}

/// The rigid motion that takes the patches `from` some poses nearest `to` others.
template <class = void>
[[nodiscard]] Pose rigid_motion(const PatchModel& model, const Poses& from, const Poses& to) {
  RigidFit fit;
  for (int k = 0; k < model.size(); ++k) fit.add(from[k].centre, to[k].centre, model.area(k));
  return fit.pose({});
}

/// The angle between two rotations.
[[nodiscard]] inline float angle_between(const Mat3& a, const Mat3& b) {
  return std::acos(std::clamp(((a * b.transposed()).trace() - 1) / 2, -1.F, 1.F));
}

/// Rigid ICP of the patches' centres, from `motion` on. Returns their mean distance from `target`.
template <class = void>
float align_rigidly(const PatchModel& model, const Poses& poses, const Target& target,
                    Pose& motion) {
  constexpr int iterations = 6;
  constexpr float limit = 20;  // Units: a limb in another pose counts as no farther than this.
  float mean = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    RigidFit fit;
    mean = 0;
    for (const Packet& own : packed(model.centres(moved(poses, motion)))) {
      const Nearest found = target.coarse.nearest(own, limit * limit, {-2, 16});
      const OrientedPoints seen = found.gather(target.coarse.packets());
      for (int i = 0; i < own.size; ++i) {
        const float distance = std::sqrt(std::max(lane(found.cost, i), 0.F));
        mean += distance * lane(own.area, i) / model.area();
        if (found.place_of(i) < 0) continue;
        fit.add(poses[own.vertex[i]].centre, lane(seen.point, i),
                lane(own.area, i) / (distance + 4));
      }
    }
    motion = fit.pose({});
  }
  return mean;
}

/// Up to `most` different rigid motions that lay `poses` on the target, the closest first. They
/// start from each up axis and heading, and from the two shapes' own longest directions.
template <class = void>
[[nodiscard]] std::vector<Pose> rigid_guesses(const PatchModel& model, const Poses& poses,
                                              const Target& target, int most) {
  constexpr float pi = std::numbers::pi_v<float>;
  constexpr float distinct = 0.6F;  // Radians: EM finds its own way from nearer than this.
  const Point own = principal_axes(moments_of(model.centres(poses)).scatter).x;
  const Point seen = principal_axes(moments_of(target.sparse).scatter).x;
  std::vector<Mat3> turns;
  for (const Point& axis : {seen, -1.F * seen}) {
    for (int heading = 0; heading < 8; ++heading) {
      turns.push_back(rotation_by(static_cast<float>(heading) * pi / 4 * axis) *
                      rotation_between(own, axis));
    }
  }
  const std::array<Point, 6> axes{
      {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  for (const Point& x : axes) {
    for (const Point& y : axes) {
      if (dot(x, y) == 0) turns.push_back(rotation_with_rows(x, y));
    }
  }
  std::vector<Pose> motions(turns.size());
  std::vector<float> distances(turns.size());
  parallel_for(std::ssize(turns), [&](Index i) {
    motions[i] = {turns[i], target.totals.centre - turns[i] * model.centre(poses)};
    distances[i] = align_rigidly(model, poses, target, motions[i]);
  });
  std::vector<Pose> best;
  for (const int i : ascending(distances)) {
    const auto like = [&](const Pose& b) {
      return angle_between(b.rotation, motions[i].rotation) < distinct;
    };
    if (std::ssize(best) < most && std::ranges::none_of(best, like)) best.push_back(motions[i]);
  }
  return best;
}

}  // namespace dynsurf::detail::tracking
