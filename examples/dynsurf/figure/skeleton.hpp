#pragma once
/// @file
/// A human skeleton, y up and facing +z, and the skinning that makes a surface follow it.

#include "figure/hinges.hpp"

#include <dynsurf/core/random.hpp>

#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf::cli {

namespace bone {

/// The bones of the trunk, then those of the left limbs. `of_side` gives the right ones.
enum : int { pelvis, belly, chest, head, upper_arm, forearm, hand, thigh, shin, foot, count = 16 };

/// `limb` on the left (side 0, +x) or the right (side 1).
constexpr int of_side(int limb, int side) { return limb < upper_arm ? limb : limb + 6 * side; }

/// What each bone hangs from. Parents come first.
inline constexpr std::array<int, count> parent = {-1, 0, 1, 2,  2,  4, 5,  0,
                                                  7,  8, 2, 10, 11, 0, 13, 14};

}  // namespace bone

/// `point` of the left side, or its mirror image on the right (side 1).
inline Point on_side(const Point& point, int side) {
  return {side == 0 ? point.x() : -point.x(), point.y(), point.z()};
}

/// A body's proportions, and its joints at rest: arms half raised, feet a little apart.
struct Skeleton {
  float girth;  ///< Thickness of trunk and limbs; 1 is average.
  float arm;    ///< Length of the arms; 1 is average.
  float leg;    ///< Length of the legs; 1 is average.
  float lift;   ///< How much higher than average those legs put the trunk, in metres.
  Point along_arm = Point(0.766F, -0.643F, 0);  ///< Direction of the left arm.
  Point along_leg = Point(0.105F, -0.994F, 0);  ///< Direction of the left leg.
  std::array<Point, bone::count> joints;        ///< Where each bone meets its parent.

  /// Draws the proportions of an ordinary adult, whose girth `build` then multiplies.
  explicit Skeleton(Random random, double build = 1)
      : girth(static_cast<float>(build * random.uniform(0.9, 1.14))),
        arm(static_cast<float>(random.uniform(0.92, 1.06))),
        leg(static_cast<float>(random.uniform(0.9, 1.1))),
        lift(0.815F * (leg - 1)) {
    joints[bone::pelvis] = {0, 0.93F + lift, 0};
    joints[bone::belly] = {0, 1.03F + lift, 0};
    joints[bone::chest] = {0, 1.17F + lift, 0};
    joints[bone::head] = {0, 1.51F + lift, 0};
    const Point shoulder(0.175F * girth, 1.4F + lift, 0);
    const Point hip(0.09F * girth, 0.9F + lift, 0);
    const std::array<Point, 6> limbs = {
        shoulder, shoulder + 0.29F * arm * along_arm, shoulder + 0.54F * arm * along_arm,
        hip,      hip + 0.41F * leg * along_leg,      hip + 0.82F * leg * along_leg};
    for (const int side : {0, 1}) {
      for (int i = 0; i < 6; ++i) {
        joints[bone::of_side(bone::upper_arm + i, side)] = on_side(limbs[i], side);
      }
    }
  }
};

/// For each bone, the motion from its place at rest.
using Pose = std::array<Eigen::Isometry3f, bone::count>;

/// Linear blend skinning: each vertex follows a weighted mean of up to four bones.
class Skinning {
 public:
  /// Blends each vertex's own bone with those nearby, by `rounds` of diffusion over the surface.
  Skinning(const Mesh<float>& rest, const std::vector<int>& bones, int rounds) {
    RowMatrix<float> weights = RowMatrix<float>::Zero(rest.vertices.rows(), bone::count);
    for (Index v = 0; v < weights.rows(); ++v) weights(v, bones[v]) = 1;
    const IndexLists neighbours = topology_of(rest.faces).neighbours();
    for (int round = 0; round < rounds; ++round) weights = diffuse(weights, neighbours, 0.7F);
    for (Index v = 0; v < weights.rows(); ++v) {
      Binding binding{.rest = rest.vertices.row(v)};
      for (; binding.count < 4; ++binding.count) {
        int& strongest = binding.bones[binding.count];
        if (weights.row(v).maxCoeff(&strongest) < 1e-4F) break;
        binding.weights[binding.count] = std::exchange(weights(v, strongest), 0.0F);
      }
      binding.weights /= binding.weights.sum();
      bindings_.push_back(binding);
    }
  }

  /// Where `pose` takes `vertex`.
  [[nodiscard]] Point place(int vertex, const Pose& pose) const {
    const Binding& binding = bindings_[vertex];
    Eigen::Vector4f sum = Eigen::Vector4f::Zero();
    for (int i = 0; i < binding.count; ++i) {
      const Eigen::Matrix4f& motion = pose[binding.bones[i]].matrix();
      sum += binding.weights[i] *
             (motion.col(0) * binding.rest.x() + motion.col(1) * binding.rest.y() +
              motion.col(2) * binding.rest.z() + motion.col(3));
    }
    return sum.head<3>();
  }

 private:
  struct Binding {
    Point rest;
    int count = 0;
    std::array<int, 4> bones{};
    Eigen::Array4f weights = Eigen::Array4f::Zero();
  };
  std::vector<Binding> bindings_;
};

}  // namespace dynsurf::cli
