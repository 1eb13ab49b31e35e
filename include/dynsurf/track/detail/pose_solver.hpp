#pragma once
/// @file
/// The M-step: one damped Gauss-Newton step on the patches' poses.
///
/// A patch's six unknowns are a small turn ω about its centre and a shift t, which move a point at
/// arm a from the centre by ω × a + t.

#include <dynsurf/track/detail/block_cholesky.hpp>
#include <dynsurf/track/detail/patch_model.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// The matrix that takes b to a × b.
inline Mat3 cross_matrix(const Vec3& a) {
  return (Mat3() << 0, -a.z(), a.y(), a.z(), 0, -a.x(), -a.y(), a.x(), 0).finished();
}

/// Σ a × b, from Σ a bᵀ.
inline Vec3 summed_cross(const Mat3& ab) {
  return {ab(1, 2) - ab(2, 1), ab(2, 0) - ab(0, 2), ab(0, 1) - ab(1, 0)};
}

/// Σ w J(a)ᵀ J(b), where J(a) = [-a×, I], from Σ w, Σ w a, Σ w b and Σ w a bᵀ.
inline Mat6 coupling(float weight, const Vec3& a, const Vec3& b, const Mat3& ab) {
  Mat6 result;
  result.topLeftCorner<3, 3>() = ab.trace() * Mat3::Identity() - ab.transpose();
  result.topRightCorner<3, 3>() = cross_matrix(a);
  result.bottomLeftCorner<3, 3>() = -cross_matrix(b);
  result.bottomRightCorner<3, 3>() = weight * Mat3::Identity();
  return result;
}

/// What the data asks of one patch: its part of the normal equations.
struct Pull {
  Mat6 stiffness = Mat6::Zero();
  Vec6 force = Vec6::Zero();

  /// Asks that the point at `arm` move by `offset`.
  void add(const Vec3& arm, const Vec3& offset, float weight) {
    const Vec3 moment = weight * arm;
    stiffness += coupling(weight, moment, moment, moment * arm.transpose());
    force.head<3>() += moment.cross(offset);
    force.tail<3>() += weight * offset;
  }
};

/// Sums a `Pull` from blocks of matches, each row in its own lane until the end.
class PullSum {
 public:
  /// Asks that the points at `arm` move by `offset`: along `normal`, and a little in every
  /// direction.
  void add(const Columns& arm, const Columns& offset, const Columns& normal, const Column& weight) {
    Eigen::Array<float, block_size, 6> row;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      row.col(i) = arm.col(j) * normal.col(k) - arm.col(k) * normal.col(j);
      row.col(3 + i) = normal.col(i);
      const Column moment = weight * arm.col(i);
      arm_.col(i) += moment;
      squares_.col(i) += moment * arm.col(i);
      products_.col(i) += moment * arm.col(j);
      point_force_.col(i) += weight * (arm.col(j) * offset.col(k) - arm.col(k) * offset.col(j));
      point_force_.col(3 + i) += weight * offset.col(i);
    }
    weight_ += weight;
    const Column height = dot(offset, normal);
    for (int i = 0, entry = 0; i < 6; ++i) {
      const Column weighted = weight * row.col(i);
      plane_force_.col(i) += weighted * height;
      for (int j = 0; j <= i; ++j) plane_.col(entry++) += weighted * row.col(j);
    }
  }

  /// The sum, with the factor `point` on the point-to-point term.
  [[nodiscard]] Pull total(float point) const {
    Vec3 arm;
    Mat3 second;
    for (int i = 0; i < 3; ++i) {
      arm[i] = arm_.col(i).sum();
      second(i, i) = squares_.col(i).sum();
      second(i, (i + 1) % 3) = second((i + 1) % 3, i) = products_.col(i).sum();
    }
    Pull pull{.stiffness = point * coupling(weight_.sum(), arm, arm, second)};
    for (int i = 0, entry = 0; i < 6; ++i) {
      pull.force[i] = plane_force_.col(i).sum() + point * point_force_.col(i).sum();
      for (int j = 0; j <= i; ++j) {
        pull.stiffness(j, i) = pull.stiffness(i, j) += plane_.col(entry++).sum();
      }
    }
    return pull;
  }

 private:
  template <int Count>
  using Sums = Eigen::Array<float, block_size, Count>;

  Sums<21> plane_ = Sums<21>::Zero();
  Sums<6> plane_force_ = Sums<6>::Zero(), point_force_ = Sums<6>::Zero();
  Columns arm_ = Columns::Zero(), squares_ = Columns::Zero(), products_ = Columns::Zero();
  Column weight_ = Column::Zero();
};

/// How firmly neighbouring patches hold together, against a data term of weight 1.
struct Rigidity {
  float elastic = 0;  ///< Towards the template.
  float viscous = 0;  ///< Towards the way they lay in the frame before.
};

/// How two neighbouring patches disagree about their vertices.
struct JointStrain {
  Vec3 a, b;        ///< The arms from the two centres to the vertices' mean.
  Mat3 aa, ab, bb;  ///< The vertices' scatter, as turned by the two patches.
  Vec3 gap;         ///< From the first patch's mean to the second's.
  Vec3 twist;       ///< The torque that would turn the first patch towards the second.
  float squared;    ///< The mean of |x_k(v) - x_l(v)|².

  JointStrain(const PatchModel& model, const Joint& joint, const Poses& poses) {
    const auto& [k, l, points] = joint;
    const Mat3 &first = poses[k].rotation, &second = poses[l].rotation;
    a = first * (points.mean - model.rest()[k].centre);
    b = second * (points.mean - model.rest()[l].centre);
    const Mat3 turned = first * points.scatter;
    aa = turned * first.transpose();
    ab = turned * second.transpose();
    bb = second * points.scatter * second.transpose();
    gap = poses[l].centre + b - poses[k].centre - a;
    twist = summed_cross(ab);
    squared = gap.squaredNorm() + 2 * std::max(aa.trace() - ab.trace(), 0.F) / points.weight;
  }
};

/// Minimises the data term plus the rigidity Σ (α_k + α_l) |x_k(v) - x_l(v)|².
class PoseSolver {
 public:
  PoseSolver() = default;
  explicit PoseSolver(const PatchModel& model)
      : system_(model.neighbours()),
        settled_(model.joints().size(), Vec6::Zero()),
        moves_(model.size(), Vec6::Zero()) {}

  /// Makes `poses` the shape that the viscous term holds on to.
  void settle(const PatchModel& model, const Poses& poses) {
    for (std::size_t j = 0; j < settled_.size(); ++j) {
      const JointStrain strain(model, model.joints()[j], poses);
      const Mat3 back = frame_of(model.joints()[j], poses).transpose();
      settled_[j] << back * strain.gap, back * strain.twist;
    }
  }

  /// Moves `poses` by one step. Returns the farthest that the step asks a centre to go.
  ///
  /// Matches trail a sliding surface, so its steps shrink by a steady ratio. With `coast`, a patch
  /// also repeats its last move by the ratio that it shows (Aitken's extrapolation).
  float step(const PatchModel& model, const std::vector<Pull>& pulls, const Rigidity& rigidity,
             Poses& poses, bool coast = false) {
    constexpr float damping = 1e-3F;
    std::vector<Mat6> diagonal(model.size());
    std::vector<Vec6> steps(model.size());
    for (int k = 0; k < model.size(); ++k) {
      const float area = model.area(k) + 0.1F;
      diagonal[k] = pulls[k].stiffness;
      diagonal[k].diagonal().head<3>().array() += damping * area * area;
      diagonal[k].diagonal().tail<3>().array() += damping * area;
      steps[k] = pulls[k].force;
    }
    system_.clear();
    for (std::size_t j = 0; j < settled_.size(); ++j) {
      add_joint(model, j, rigidity, poses, diagonal, steps);
    }
    for (int k = 0; k < model.size(); ++k) system_.add(k, k, diagonal[k]);
    if (!system_.solve(steps)) return 0;

    float farthest = 0;
    for (int k = 0; k < model.size(); ++k) {
      const Vec3 shift = steps[k].tail<3>(), before = moves_[k].tail<3>();
      farthest = std::max(farthest, shift.norm());
      const float ratio = coast ? shift.dot(before) / (before.squaredNorm() + 1e-9F) : 0;
      moves_[k] = steps[k] + std::clamp(ratio, 0.F, 0.8F) * moves_[k];
      const Vec3 turn = moves_[k].head<3>();  // The linear model holds only so far.
      const Eigen::Quaternionf turned(rotation_by(turn / std::max(1.F, turn.norm() / 0.7F)) *
                                      poses[k].rotation);
      poses[k].rotation = turned.normalized().toRotationMatrix();
      poses[k].centre += moves_[k].tail<3>();
    }
    return farthest;
  }

 private:
  static Mat3 frame_of(const Joint& joint, const Poses& poses) {
    return (poses[joint.k].rotation + poses[joint.l].rotation) / 2;
  }

  void add_joint(const PatchModel& model, std::size_t j, const Rigidity& rigidity,
                 const Poses& poses, std::vector<Mat6>& diagonal, std::vector<Vec6>& forces) {
    const Joint& joint = model.joints()[j];
    const auto [a, b, aa, ab, bb, gap, twist, squared] = JointStrain(model, joint, poses);
    // The energy grows linearly with a large strain, so that an elbow bends in one place. Dividing
    // by a patch's area makes the stiffness independent of the number of patches.
    const float size = model.area() / static_cast<float>(model.size());
    const float firmness = rigidity.elastic + rigidity.viscous;
    const float scale = firmness / size / std::sqrt(1 + 20 * squared / size);
    const float w = joint.points.weight;
    const auto add = [&](const Vec3& p, const Vec3& q, const Mat3& scatter) {
      return coupling(scale * w, scale * w * p, scale * w * q,
                      scale * (scatter + w * p * q.transpose()));
    };
    diagonal[joint.k] += add(a, a, aa);
    diagonal[joint.l] += add(b, b, bb);
    system_.add(joint.k, joint.l, -add(a, b, ab));

    const Mat3 kept = rigidity.viscous / firmness * frame_of(joint, poses);
    const Vec3 force = scale * w * (gap - kept * settled_[j].head<3>());
    const Vec3 torque = scale * (twist - kept * settled_[j].tail<3>());
    forces[joint.k].head<3>() += torque + a.cross(force);
    forces[joint.l].head<3>() -= torque + b.cross(force);
    forces[joint.k].tail<3>() += force;
    forces[joint.l].tail<3>() -= force;
  }

  BlockCholesky system_;
  std::vector<Vec6> settled_;  // Each joint's gap and twist, in its own frame.
  std::vector<Vec6> moves_;    // Each patch's last turn and shift.
};

}  // namespace dynsurf::detail::tracking
