#pragma once
/// @file
/// Hangs a body's loose garments on its skeleton.

#include "figure/cloth.hpp"
#include "figure/skeleton.hpp"
#include "figure/tailor.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace dynsurf::cli {

/// The body under the clothes, as capsules whose ends ride on bones.
class Flesh {
 public:
  explicit Flesh(const Skeleton& skeleton) {
    using namespace bone;
    const auto add = [&](const Capsule& left, int first, int second, int sides = 2) {
      constexpr float clearance = 0.008F;
      for (int side = 0; side < sides; ++side) {
        Capsule capsule = left;
        for (Point& end : capsule.ends) end = on_side(end, side);
        for (float& radius : capsule.radii) radius = radius * skeleton.girth + clearance;
        rest_.push_back(capsule);
        bones_.push_back({of_side(first, side), of_side(second, side)});
      }
    };
    const auto trunk = [&](float x, float y) {
      return Point(x * skeleton.girth, y + skeleton.lift, 0);
    };
    const auto& joint = skeleton.joints;
    add({{trunk(0.05F, 1.28F), trunk(0.045F, 1.08F)}, {0.1F, 0.088F}}, chest, belly);
    add({{trunk(0.06F, 0.93F), trunk(-0.06F, 0.93F)}, {0.116F, 0.116F}}, pelvis, pelvis, 1);
    add({{joint[upper_arm], joint[forearm]}, {0.047F, 0.038F}}, upper_arm, upper_arm);
    add({{joint[forearm], joint[hand]}, {0.04F, 0.031F}}, forearm, forearm);
    add({{joint[thigh], joint[shin]}, {0.082F, 0.056F}}, thigh, thigh);
    add({{joint[shin], joint[foot]}, {0.056F, 0.036F}}, shin, shin);
  }

  /// The capsules in `pose`.
  [[nodiscard]] std::vector<Capsule> posed(const Pose& pose) const {
    std::vector<Capsule> capsules = rest_;
    for (std::size_t i = 0; i < capsules.size(); ++i) {
      for (const int end : {0, 1})
        capsules[i].ends[end] = pose[bones_[i][end]] * rest_[i].ends[end];
    }
    return capsules;
  }

  /// The capsules that cloth carried by bone `carrier` lies on: those of that bone and the next.
  [[nodiscard]] std::vector<int> under(int carrier) const {
    const auto is_near = [&](int b) {
      return b == carrier || bone::parent[b] == carrier || bone::parent[carrier] == b;
    };
    std::vector<int> capsules;
    for (int i = 0; i < std::ssize(bones_); ++i) {
      if (std::ranges::any_of(bones_[i], is_near)) capsules.push_back(i);
    }
    return capsules;
  }

 private:
  std::vector<Capsule> rest_;
  std::vector<std::array<int, 2>> bones_;
};

/// The loose garments of `body`, sewn to it where they meet its skin or a seam.
inline Cloth hang_garments(const Body& body, const Flesh& flesh, const Fabric& fabric,
                           float time_step) {
  const auto is = [&](Stuff stuff) {
    return [&body, stuff](int v) { return body.pieces[v].stuff == stuff; };
  };
  std::vector<int> corners;
  for (const auto row : body.mesh.faces.rowwise()) {
    const std::array face = {row[0], row[1], row[2]};
    // A triangle between a hem and the body would sew the hem down, so webs take no part.
    if (std::ranges::any_of(face, is(Stuff::cloth)) && std::ranges::none_of(face, is(Stuff::web))) {
      corners.insert(corners.end(), face.begin(), face.end());
    }
  }
  std::vector<Hold> holds;
  holds.reserve(body.pieces.size());
  for (int v = 0; v < body.mesh.vertices.rows(); ++v) {
    holds.push_back({body.pieces[v].slack, flesh.under(body.bones[v])});
  }
  constexpr float ease = 1.04F;  // Spare fabric, which gathers into folds.
  return {{body.mesh.vertices, Faces::Map(corners.data(), std::ssize(corners) / 3, 3)},
          std::move(holds),
          fabric,
          time_step,
          ease};
}

}  // namespace dynsurf::cli
