#pragma once
/// @file
/// Which way a posed subject faces.

#include <dynsurf/track/detail/subject.hpp>
#include <dynsurf/track/orientation.hpp>

#include <array>
#include <numeric>
#include <optional>
#include <vector>

namespace dynsurf::detail::tracking {

/// Gives the rotation into the canonical orientation, from the patches' poses.
///
/// With a skeleton, the patches near its three joints carry them. Without, the trunk's rigid motion
/// stands in: that of the patches from which the others are the fewest steps away.
class Compass {
 public:
  /// `torso` is in the subject's own units.
  Compass(const PatchModel& model, const Eigen::Vector3d& up, const std::optional<Torso>& torso)
      : at_rest_((torso ? canonical_rotation(*torso) : canonical_rotation(up)).cast<float>()) {
    std::vector<int> remoteness(model.size());
    for (int k = 0; k < model.size(); ++k) remoteness[k] = squared_steps(model, k);
    trunk_ = least(model.size() / 5 + 1, remoteness);
    if (!torso) return;
    for (const Eigen::Vector3d& joint :
         {torso->centre, torso->left_shoulder, torso->right_shoulder}) {
      std::vector<float> distances;
      for (const Pose& rest : model.rest())
        distances.push_back((rest.centre - joint.cast<float>()).norm());
      joints_.push_back({joint.cast<float>(), least(model.size() / 30 + 1, distances)});
    }
  }

  /// The rotation for the template's own pose.
  [[nodiscard]] const Mat3& at_rest() const { return at_rest_; }

  /// The rotation for any pose.
  [[nodiscard]] Mat3 operator()(const PatchModel& model, const Poses& poses) const {
    if (!joints_.empty()) {
      const auto carried = [&](int j) -> Eigen::Vector3d {
        return motion(model, poses, joints_[j].patches, joints_[j].rest).centre.cast<double>();
      };
      if (const auto found = torso_rotation({carried(0), carried(1), carried(2)})) {
        return found->cast<float>();
      }
    }
    return at_rest_ * motion(model, poses, trunk_, Vec3::Zero()).rotation.transpose();
  }

 private:
  struct Carried {
    Vec3 rest;
    std::vector<int> patches;
  };

  /// The positions of the `count` least `values`.
  template <class T>
  static std::vector<int> least(int count, const std::vector<T>& values) {
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int k) { return values[k]; });
    order.resize(count);
    return order;
  }

  /// The summed squares of the steps from patch k to all the others.
  static int squared_steps(const PatchModel& model, int k) {
    constexpr int unreached = 1000;
    std::vector<int> steps(model.size(), unreached), queue{k};
    steps[k] = 0;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const int l : model.neighbours()[queue[i]]) {
        if (steps[l] != unreached) continue;
        steps[l] = std::min(steps[queue[i]] + 1, unreached - 1);
        queue.push_back(l);
      }
    }
    return std::inner_product(steps.begin(), steps.end(), steps.begin(), 0);
  }

  /// The common rigid motion of some patches, about `centre`.
  static Pose motion(const PatchModel& model, const Poses& poses, const std::vector<int>& patches,
                     const Vec3& centre) {
    RigidFit fit;
    for (const int k : patches) {
      for (int i = 0; i < 6; ++i) {  // Points around the centre bring in the patch's own rotation.
        const Vec3 point = model.rest()[k].centre + (i < 3 ? 1.F : -1.F) * Vec3::Unit(i % 3);
        fit.add(point, model.carry(poses, k, point), model.area(k));
      }
    }
    return fit.pose(centre);
  }

  Mat3 at_rest_;
  std::vector<int> trunk_;
  std::vector<Carried> joints_;
};

}  // namespace dynsurf::detail::tracking
