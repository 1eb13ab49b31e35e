#pragma once
/// @file
/// A seeded dance: stepping to a beat, turning, swaying and swinging the arms.

#include "figure/skeleton.hpp"
#include "figure/wander.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// Poses of one skeleton as a smooth function of time that never repeats.
class Dance {
 public:
  Dance(Skeleton skeleton, Random random)
      : skeleton_(std::move(skeleton)),
        beat_(random.uniform(0.7, 0.95)),
        heading_(random, 0.05, 0.4),
        east_(random, 0.05, 0.3),
        north_(random, 0.05, 0.3) {
    for (int i = 0; i < 3 * bone::count; ++i) whims_.emplace_back(random, 0.15, 0.9);
  }

  /// The pose at `time` seconds, taken `share` of the way from the pose at rest.
  [[nodiscard]] Pose pose(double time, float share = 1) const {
    const std::array<Point, bone::count> angles = joint_angles(time);
    Pose pose;
    for (int b = 0; b < bone::count; ++b) {
      const Eigen::Matrix3f turn = rotation(b, share * angles[b]);
      Eigen::Isometry3f local(turn);
      local.translation() = skeleton_.joints[b] - turn * skeleton_.joints[b];
      pose[b] = b == bone::pelvis ? local : pose[bone::parent[b]] * local;
    }
    Eigen::Isometry3f travel(Eigen::AngleAxisf(1.1F * heading_(time), Point::UnitY()));
    travel.translation() << 0.22F * east_(time), -lower_foot_height(pose), 0.22F * north_(time);
    for (Eigen::Isometry3f& motion : pose) motion = travel * motion;
    return pose;
  }

 private:
  /// Each joint's flexion (forwards is negative), twist and sideways lift, in radians.
  [[nodiscard]] std::array<Point, bone::count> joint_angles(double time) const {
    const auto whim = [&](int b, int axis) { return std::tanh(whims_[3 * b + axis](time)); };
    const auto sway = [&](int b, float flexion, float twist, float lift) {
      return Point(flexion * whim(b, 0), twist * whim(b, 1), lift * whim(b, 2));
    };
    const auto beat = [&](double lag) {
      return static_cast<float>(std::sin(2 * std::numbers::pi * (beat_ * time - lag)));
    };
    std::array<Point, bone::count> angles;
    angles[bone::pelvis] =
        sway(bone::pelvis, 0.05F, 0.2F, 0.03F) + beat(0) * Point(0, -0.16F, 0.07F);
    angles[bone::belly] = sway(bone::belly, 0.12F, 0.14F, 0.08F) + beat(0) * Point(0, 0.1F, -0.07F);
    angles[bone::chest] = sway(bone::chest, 0.1F, 0.16F, 0.1F) + beat(0.05) * Point(0, 0.1F, 0);
    angles[bone::head] = sway(bone::head, 0.18F, 0.4F, 0.1F);
    for (const int side : {0, 1}) {
      const auto limb = [side](int b) { return bone::of_side(b, side); };
      const float swing = beat(0.5 * side);
      const float step =
          std::pow((1 + swing) / 2, 2.0F) * (0.65F + 0.35F * whim(limb(bone::shin), 0));
      angles[limb(bone::upper_arm)] =
          sway(limb(bone::upper_arm), 0.35F, 0.25F, 0.42F) + Point(0.35F * swing - 0.15F, 0, 0.05F);
      angles[limb(bone::forearm)] =
          sway(limb(bone::forearm), 0.5F, 0.3F, 0) + Point(0.2F * swing - 0.75F, 0, 0);
      angles[limb(bone::hand)] = sway(limb(bone::hand), 0.15F, 0.3F, 0.3F);
      angles[limb(bone::thigh)] = sway(limb(bone::thigh), 0.14F, 0.15F, 0.05F) +
                                  Point(-0.06F - 0.7F * step, 0, 0.08F * step);
      angles[limb(bone::shin)] = {0.15F + 1.1F * step, 0, 0};
      angles[limb(bone::foot)] = sway(limb(bone::foot), 0.08F, 0.12F, 0) - Point(0.08F, 0, 0);
    }
    return angles;
  }

  /// The turn of bone `b` by `angles` about its own axes; the right side mirrors the left.
  [[nodiscard]] Eigen::Matrix3f rotation(int b, const Point& angles) const {
    const int side = b > bone::foot ? 1 : 0;
    const bool in_arm =
        b >= bone::of_side(bone::upper_arm, side) && b <= bone::of_side(bone::hand, side);
    const Point up = in_arm ? on_side(-skeleton_.along_arm, side).normalized() : Point(0, 1, 0);
    const float mirror = side == 0 ? 1 : -1;
    return (Eigen::AngleAxisf(mirror * angles.z(), Point::UnitZ()) *
            Eigen::AngleAxisf(angles.x(), up.cross(Point::UnitZ())) *
            Eigen::AngleAxisf(mirror * angles.y(), up))
        .toRotationMatrix();
  }

  /// How far `pose` raises the lower ankle. The minimum is a soft one, so the body never jolts.
  [[nodiscard]] float lower_foot_height(const Pose& pose) const {
    const auto rise = [&](int side) {
      const int foot = bone::of_side(bone::foot, side);
      return (pose[foot] * skeleton_.joints[foot] - skeleton_.joints[foot]).y();
    };
    return (rise(0) + rise(1) - std::hypot(rise(0) - rise(1), 0.02F)) / 2;
  }

  Skeleton skeleton_;
  double beat_;  // Pairs of steps a second.
  Wander heading_;
  Wander east_;
  Wander north_;
  std::vector<Wander> whims_;  // Three for each bone.
};

}  // namespace dynsurf::cli
