#pragma once
/// @file
/// The M-step: one damped Gauss-Newton step on the patches' poses.

#include <dynsurf/track/detail/data_term.hpp>
#include <dynsurf/track/detail/patch_model.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// How firmly neighbouring patches hold together, against a data term of weight 1.
struct Rigidity {
  float elastic = 0;  ///< Towards the template.
  float viscous = 0;  ///< Towards the way they lay in the frame before.
};

/// How two neighbouring patches disagree about their vertices.
struct PairStrain {
  Point a, b;     ///< The arms from the two centres to the vertices' mean.
  Mat3 ab;        ///< The vertices' scatter, as turned by the one patch and by the other.
  Point gap;      ///< From the first patch's mean to the second's.
  float squared;  ///< The mean of |x_k(v) - x_l(v)|².

  PairStrain(const PatchModel& model, const PatchPair& pair, const Poses& poses) {
    const auto& [k, l, points] = pair;
    a = poses[k].rotation * (points.mean - model.rest()[k].centre);
    b = poses[l].rotation * (points.mean - model.rest()[l].centre);
    ab = poses[k].rotation * points.scatter * poses[l].rotation.transposed();
    gap = poses[l].centre + b - poses[k].centre - a;
    squared =
        squared_norm(gap) + 2 * std::max(points.scatter.trace() - ab.trace(), 0.F) / points.weight;
  }
};

/// Minimises the data term plus the rigidity Σ (α_k + α_l) |x_k(v) - x_l(v)|².
template <class = void>
class PoseSolver {
 public:
  explicit PoseSolver(const PatchModel& model)
      : system_(model.neighbours()), reference_(model.pairs().size()), moves_(model.size()) {}

  /// Makes `poses` the shape that the viscous term holds on to.
  void set_reference(const PatchModel& model, const Poses& poses) {
    for (std::size_t j = 0; const PatchPair& pair : model.pairs()) {
      const PairStrain strain(model, pair, poses);
      const Mat3 axes = axes_of(pair, poses);
      reference_[j++] = {strain.ab.axial() * axes, strain.gap * axes};
    }
  }

  /// Moves `poses` by one step, and uses up the `terms`. Returns the farthest that the step asks a
  /// centre to go.
  ///
  /// Matches trail a sliding surface, so its steps shrink by a steady ratio. With `extrapolate`, a
  /// patch also repeats its last move by the ratio that it shows (Aitken's method).
  float step(const PatchModel& model, std::vector<DataTerm>& terms, const Rigidity& rigidity,
             Poses& poses, bool extrapolate = false) {
    system_.clear();
    for (std::size_t j = 0; j < reference_.size(); ++j) add_pair(model, j, rigidity, poses, terms);
    std::vector<Vec6> steps(model.size());
    for (int k = 0; k < model.size(); ++k) {
      auto& [hessian, torque, force] = terms[k];
      const float area = model.area(k) + 0.1F;
      for (int i = 0; i < 6; ++i) hessian(i, i) += damping * area * (i < 3 ? area : 1);
      system_.at(k, k) = hessian;
      std::ranges::copy(
          std::array{torque.x, torque.y, torque.z, force.x, force.y, force.z, 0.F, 0.F},
          steps[k].data());
    }
    if (!system_.factorise() || !system_.solve(steps)) return 0;

    float farthest = 0;
    for (int k = 0; k < model.size(); ++k) {
      const float* const s = steps[k].data();
      const Point step_turn{s[0], s[1], s[2]}, step_shift{s[3], s[4], s[5]};
      auto& [turn, shift] = moves_[k];
      farthest = std::max(farthest, norm(step_shift));
      const float ratio = extrapolate
                              ? std::clamp(dot(step_shift, shift) / (squared_norm(shift) + 1e-9F),
                                           0.F, max_extrapolation)
                              : 0;
      turn = step_turn + ratio * turn;
      shift = step_shift + ratio * shift;
      const Mat3 turned =
          rotation_by(1 / std::max(1.F, norm(turn) / max_turn) * turn) * poses[k].rotation;
      poses[k] = {rotation_with_rows(turned.x, turned.y), poses[k].centre + shift};
    }
    return farthest;
  }

 private:
  static constexpr float damping = 1e-3F;           // Against a data term of 1; holds unseen parts.
  static constexpr float max_turn = 0.7F;           // Radians: the linear model holds only so far.
  static constexpr float max_extrapolation = 0.8F;  // Of the last move; at 1 it would never end.
  // The energy grows linearly beyond this strain, in patch widths, so an elbow bends in one place.
  static constexpr float yield_strain = 0.22F;

  struct Twist {
    Point angular{}, linear{};
  };

  static Mat3 axes_of(const PatchPair& pair, const Poses& poses) {
    return 0.5F * (poses[pair.k].rotation + poses[pair.l].rotation);
  }

  void add_pair(const PatchModel& model, std::size_t j, const Rigidity& rigidity,
                const Poses& poses, std::vector<DataTerm>& terms) {
    const PatchPair& pair = model.pairs()[j];
    const int k = pair.k, l = pair.l;
    const PointMoments& points = pair.points;
    const PairStrain strain(model, pair, poses);
    const Point &a = strain.a, &b = strain.b;
    // Dividing by a patch's area makes the stiffness independent of the number of patches.
    const float size = model.mean_area();
    const float scale =
        1 / (size * std::sqrt(1 + strain.squared / (size * yield_strain * yield_strain)));
    const float bending = scale * (rigidity.elastic + rigidity.viscous),
                w = bending * points.weight;

    const auto add_own = [&](int patch, const Point& arm) {
      const Mat3& turn = poses[patch].rotation;
      add_coupling(
          terms[patch].hessian, w, w * arm, w * arm,
          bending * (turn * points.scatter * turn.transposed()) + Mat3::outer(w * arm, arm));
    };
    add_own(k, a);
    add_own(l, b);
    const Mat3 ab = -bending * strain.ab + Mat3::outer(-w * a, b);
    if (system_.stores(k, l)) {
      add_coupling(system_.at(k, l), -w, -w * a, -w * b, ab);
    } else {
      add_coupling(system_.at(l, k), -w, -w * b, -w * a, ab.transposed());
    }

    const Mat3 axes = axes_of(pair, poses);
    const Point force =
        w * strain.gap - scale * rigidity.viscous * points.weight * (axes * reference_[j].linear);
    const Point torque =
        bending * strain.ab.axial() - scale * rigidity.viscous * (axes * reference_[j].angular);
    terms[k].torque += torque + cross(a, force);
    terms[l].torque += -1.F * (torque + cross(b, force));
    terms[k].force += force;
    terms[l].force += -1.F * force;
  }

  BlockCholesky<> system_;
  std::vector<Twist> reference_;  // Each pair's torque and gap, in its own axes.
  std::vector<Twist> moves_;      // Each patch's last turn and shift.
};

}  // namespace dynsurf::detail::tracking
