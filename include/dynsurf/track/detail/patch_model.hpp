#pragma once
/// @file
/// A surface as patches with rigid poses, blended at the vertices (Cagniart, Boyer and Ilic 2010).

#include <dynsurf/track/detail/blocks.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace dynsurf::detail::tracking {

/// Where a patch is: it takes a template point x to `rotation` (x - its rest centre) + `centre`.
struct Pose {
  Mat3 rotation = Mat3::Identity();
  Vec3 centre = Vec3::Zero();
};

using Poses = std::vector<Pose>;

/// The rotation by |`turn`| about `turn`.
inline Mat3 rotation_by(const Vec3& turn) {
  return Eigen::AngleAxisf(turn.norm(), turn.normalized()).toRotationMatrix();
}

/// The rigid motion that best takes some points to others (Horn 1987).
class RigidFit {
 public:
  void add(const Vec3& from, const Vec3& to, float weight) {
    sums_ += double{weight} * to.cast<double>().homogeneous().eval() *
             from.cast<double>().homogeneous().eval().transpose();
  }

  /// The motion, as the pose of a patch whose rest centre is `centre`. It needs some weight.
  [[nodiscard]] Pose pose(const Vec3& centre) const {
    const Eigen::Vector3d from = sums_.row(3).head<3>() / sums_(3, 3);
    const Eigen::Vector3d to = sums_.col(3).head<3>() / sums_(3, 3);
    const Eigen::Matrix3d c = sums_.topLeftCorner<3, 3>() / sums_(3, 3) - to * from.transpose();
    const Eigen::Vector3d skew(c(2, 1) - c(1, 2), c(0, 2) - c(2, 0), c(1, 0) - c(0, 1));
    Eigen::Matrix4d n;
    n << c + c.transpose() - c.trace() * Eigen::Matrix3d::Identity(), skew, skew.transpose(),
        c.trace() + 1e-9;
    // The quaternion is the leading eigenvector, which repeated squaring brings out.
    n.diagonal().array() += n.norm();
    for (int i = 0; i < 16; ++i) n = (n * n).normalized();
    Index column = 0;
    n.diagonal().maxCoeff(&column);
    const Mat3 rotation = Eigen::Quaternionf(n.col(column).normalized().cast<float>()).matrix();
    return {rotation, rotation * (centre - from.cast<float>()) + to.cast<float>()};
  }

 private:
  Eigen::Matrix4d sums_ = Eigen::Matrix4d::Zero();
};

/// The weight, mean and scatter of some points: all that a sum of squares under rigid poses needs.
struct Moments {
  float weight = 0;
  Vec3 mean = Vec3::Zero();
  Mat3 scatter = Mat3::Zero();  ///< Σ w (x - mean)(x - mean)ᵀ.

  void add(const Vec3& point, float w) {
    if (w <= 0) return;
    const Vec3 offset = point - mean;
    const float share = w / (weight + w);
    scatter += weight * share * offset * offset.transpose();
    mean += share * offset;
    weight += w;
  }
};

/// Two neighbouring patches, which should agree on where their vertices go.
struct Joint {
  int k = 0, l = 0;
  Moments points;  ///< Of both patches' vertices, weighted by area × (α_k + α_l).
};

/// The template's vertices, or a sample of them, in blocks by patch, with their blending weights.
struct Skin {
  std::vector<Block> rest;
  std::vector<int> first{0};                 ///< Patch k has the blocks first[k] to first[k + 1].
  std::vector<std::vector<Column>> weights;  ///< By block: α of its patch, then of the neighbours.

  /// Patch k's among `blocks`, which are `rest` in some pose.
  [[nodiscard]] std::span<const Block> of(Index k, std::span<const Block> blocks) const {
    return blocks.subspan(first[k], first[k + 1] - first[k]);
  }
};

/// The patches of a template, and the surface that their poses give.
class PatchModel {
 public:
  PatchModel() = default;

  /// `patches[k]` holds the sorted vertices of patch k, and `neighbours[k]` the patches beside it.
  PatchModel(const std::vector<std::vector<Sample>>& patches,
             std::vector<std::vector<int>> neighbours)
      : neighbours_(std::move(neighbours)) {
    for (const std::vector<Sample>& patch : patches) {
      Moments moments;
      for (const Sample& sample : patch) moments.add(sample.point, sample.area);
      rest_.push_back({.centre = moments.mean});
      areas_.push_back(moments.weight);
      area_ += moments.weight;
    }
    coarse_ = skin(patches, block_size);
    fine_ = skin(patches, Index{4} * block_size);
    whole_ = skin(patches, std::numeric_limits<int>::max());
    for (int k = 0; k < size(); ++k) {
      for (const int l : neighbours_[k]) {
        if (k < l) joints_.push_back(joint(k, l));
      }
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(rest_.size()); }
  [[nodiscard]] const Poses& rest() const { return rest_; }
  [[nodiscard]] float area() const { return area_; }
  [[nodiscard]] float area(int k) const { return areas_[k]; }
  [[nodiscard]] const std::vector<std::vector<int>>& neighbours() const { return neighbours_; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const Skin& coarse() const { return coarse_; }  ///< At most a block a patch.
  [[nodiscard]] const Skin& fine() const { return fine_; }      ///< At most four.
  [[nodiscard]] const Skin& whole() const { return whole_; }    ///< Every vertex.

  /// Where patch k alone takes the template point `point`.
  [[nodiscard]] Vec3 carry(const Poses& poses, int k, const Vec3& point) const {
    return poses[k].rotation * (point - rest_[k].centre) + poses[k].centre;
  }

  /// The pose of each patch that best fits `position(vertex)`.
  template <class Position>
  [[nodiscard]] Poses fitted(const Position& position) const {
    Poses poses;
    for (int k = 0; k < size(); ++k) {
      RigidFit fit;
      for (const Block& block : fine_.of(k, fine_.rest)) {
        for (int i = 0; i < block.size; ++i) {
          fit.add(block.point.row(i), position(block.vertex[i]), block.area[i]);
        }
      }
      poses.push_back(fit.pose(rest_[k].centre));
    }
    return poses;
  }

  /// The blocks of `skin` in the given poses.
  [[nodiscard]] std::vector<Block> posed(const Skin& skin, const Poses& poses) const {
    std::vector<Block> blocks = skin.rest;
    std::vector<Vec3> shifts(size());
    for (int k = 0; k < size(); ++k) shifts[k] = carry(poses, k, Vec3::Zero());
    for (int k = 0; k < size(); ++k) {
      for (int b = skin.first[k]; b < skin.first[k + 1]; ++b) {
        // Blending the motions and then applying the blend takes the fewest operations.
        Eigen::Array<float, block_size, 12> blend = Eigen::Array<float, block_size, 12>::Zero();
        for (int i = 0; i < std::ssize(skin.weights[b]); ++i) {
          const int l = i == 0 ? k : neighbours_[k][i - 1];
          const Column weight = skin.weights[b][i];
          for (int j = 0; j < 9; ++j) blend.col(j) += poses[l].rotation(j / 3, j % 3) * weight;
          for (int j = 0; j < 3; ++j) blend.col(9 + j) += shifts[l][j] * weight;
        }
        for (Index j = 0; j < 3; ++j) {
          const Columns row = blend.middleCols<3>(3 * j);
          blocks[b].point.col(j) = dot(row, skin.rest[b].point) + blend.col(9 + j);
          blocks[b].normal.col(j) = dot(row, skin.rest[b].normal);
        }
        const Column scale = (dot(blocks[b].normal, blocks[b].normal) + 1e-12F).sqrt().inverse();
        for (int j = 0; j < 3; ++j) blocks[b].normal.col(j) *= scale;
        blocks[b].update_box();
      }
    }
    return blocks;
  }

 private:
  /// α, for patch k and then its neighbours: Gaussians about as wide as a patch, normalised.
  [[nodiscard]] std::vector<Column> blend_weights(const Block& block, int k) const {
    const float width = 0.4F * area_ / static_cast<float>(size());
    std::vector<Column> weights;
    Column least = Column::Constant(std::numeric_limits<float>::max()), sum = Column::Zero();
    for (int i = 0; i <= std::ssize(neighbours_[k]); ++i) {
      const Vec3& centre = rest_[i == 0 ? k : neighbours_[k][i - 1]].centre;
      const Columns offset = relative(block.point, centre);
      least = least.min(weights.emplace_back(dot(offset, offset) / width));
    }
    for (Column& weight : weights) sum += weight = (least - weight).max(-20.F).exp();
    for (Column& weight : weights) weight /= sum;
    return weights;
  }

  [[nodiscard]] Skin skin(const std::vector<std::vector<Sample>>& patches, Index most) const {
    Skin result;
    for (int k = 0; k < size(); ++k) {
      append_blocks(thinned(patches[k], most), result.rest);
      result.first.push_back(static_cast<int>(result.rest.size()));
      for (int b = result.first[k]; b < result.first[k + 1]; ++b) {
        result.weights.push_back(blend_weights(result.rest[b], k));
      }
    }
    return result;
  }

  [[nodiscard]] Joint joint(int k, int l) const {
    Joint result{k, l, {}};
    for (const auto& [own, other] : {std::array{k, l}, std::array{l, k}}) {
      const auto at = 1 + (std::ranges::find(neighbours_[own], other) - neighbours_[own].begin());
      for (int b = whole_.first[own]; b < whole_.first[own + 1]; ++b) {
        const Block& block = whole_.rest[b];
        const Column weight = block.area * (whole_.weights[b][0] + whole_.weights[b][at]);
        for (int i = 0; i < block.size; ++i) result.points.add(block.point.row(i), weight[i]);
      }
    }
    // Patches of one or two vertices would otherwise be free to spin.
    result.points.scatter.diagonal().array() += 0.01F * result.points.weight;
    return result;
  }

  Poses rest_;
  std::vector<float> areas_;
  float area_ = 0;
  std::vector<std::vector<int>> neighbours_;
  std::vector<Joint> joints_;
  Skin coarse_, fine_, whole_;
};

}  // namespace dynsurf::detail::tracking
