#pragma once
/// @file
/// Which way a posed subject faces.

#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/track/detail/template_model.hpp>
#include <dynsurf/track/orientation.hpp>

#include <array>
#include <optional>
#include <vector>

namespace dynsurf::detail::tracking {

[[nodiscard]] inline Point to_point(const Eigen::Vector3d& a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}
[[nodiscard]] inline Eigen::Vector3d to_vector(const Point& a) {
  return {double{a.x}, double{a.y}, double{a.z}};
}

/// Gives the rotation into the canonical orientation, from the patches' poses.
///
/// With a skeleton, the patches near its three joints carry them. Without, the trunk's rigid motion
/// stands in: that of the patches from which the others are the fewest steps away.
template <class = void>
class TorsoFrame {
 public:
  /// `torso` is in the tracker's own coordinates.
  TorsoFrame(const PatchModel& model, const Eigen::Vector3d& up, const std::optional<Torso>& torso)
      : at_rest_(to_matrix(torso ? canonical_rotation(*torso) : canonical_rotation(up))),
        trunk_(least(model.size() / 5 + 1, remoteness(model))) {
    if (!torso) return;
    for (const Point& joint : {to_point(torso->centre), to_point(torso->left_shoulder),
                               to_point(torso->right_shoulder)}) {
      std::vector<float> distances;
      for (const Pose& rest : model.rest()) distances.push_back(norm(rest.centre - joint));
      joints_.push_back({joint, least(model.size() / 30 + 1, distances)});
    }
  }

  /// The rotation for the template's own pose.
  [[nodiscard]] const Mat3& at_rest() const { return at_rest_; }

  /// The rotation for any pose.
  [[nodiscard]] Mat3 operator()(const PatchModel& model, const Poses& poses) const {
    if (!joints_.empty()) {
      const auto carried = [&](int j) {
        return to_vector(motion(model, poses, joints_[j].patches, joints_[j].rest).centre);
      };
      if (const auto found = torso_rotation({carried(0), carried(1), carried(2)})) {
        return to_matrix(*found);
      }
    }
    return at_rest_ * motion(model, poses, trunk_, {}).rotation.transposed();
  }

 private:
  struct Joint {
    Point rest;
    std::vector<int> patches;
  };

  static Mat3 to_matrix(const Eigen::Matrix3d& m) {
    return {row_of(m, 0), row_of(m, 1), row_of(m, 2)};
  }

  /// The positions of the `count` least `values`.
  static std::vector<int> least(int count, const std::vector<float>& values) {
    std::vector<int> order = ascending(values);
    order.resize(count);
    return order;
  }

  /// For each patch, the summed squares of the steps to all the others.
  static std::vector<float> remoteness(const PatchModel& model) {
    constexpr double unreached = 1000;
    EdgeGraph graph(model.size());
    for (const PatchPair& pair : model.pairs()) boost::add_edge(pair.k, pair.l, {1}, graph);
    std::vector<float> sums(model.size());
    for (int k = 0; k < model.size(); ++k) {
      for (const double steps : shortest_paths(graph, {k}).distances) {
        sums[k] += static_cast<float>(std::pow(std::min(steps, unreached), 2));
      }
    }
    return sums;
  }

  /// The common rigid motion of some patches, about `centre`.
  static Pose motion(const PatchModel& model, const Poses& poses, const std::vector<int>& patches,
                     const Point& centre) {
    RigidFit fit;
    for (const int k : patches) {
      // Points around the centre bring in the patch's own rotation.
      for (const Point& arm :
           {Point{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}) {
        const Point point = model.rest()[k].centre + arm;
        fit.add(point, model.carry(poses, k, point), model.area(k));
      }
    }
    return fit.pose(centre);
  }

  Mat3 at_rest_;
  std::vector<int> trunk_;
  std::vector<Joint> joints_;
};

}  // namespace dynsurf::detail::tracking
