#pragma once
/// @file
/// Cloth under gravity, by extended position-based dynamics in small steps (Macklin et al. 2019).

#include "figure/hinges.hpp"

#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace dynsurf::cli {

/// How a material moves. Stiffnesses are divided by its mass per area, which then drops out.
struct Fabric {
  float bending = 2e-4F;    ///< Flexural rigidity, in m⁴/s².
  float drag = 1.5F;        ///< Rate at which the air slows it, in 1/s.
  float viscosity = 0.01F;  ///< Internal damping of bending, as a relaxation time in seconds.
  float stretching = 400;   ///< Tensile stiffness, in m²/s².
};

/// An obstacle: the points near a segment, within a radius that varies along it.
struct Capsule {
  std::array<Point, 2> ends;
  std::array<float, 2> radii;
};

/// What holds one vertex of a cloth.
struct Hold {
  float slack = 0;               ///< How far it may stray from its anchor: 0 on a seam.
  std::vector<int> obstacles{};  ///< The capsules that it can touch.
};

/// The acceleration of free fall, along -y, in m/s².
inline constexpr float gravity = 9.81F;

/// Point masses joined by springs along the edges and by hinges across them, with the quadratic
/// bending energy of Bergou et al. (2006), which is least when flat. It can pass through itself.
class Cloth {
 public:
  /// The triangles of `shape`, at rest, cut from a pattern `ease` times their size. Vertices in no
  /// triangle are left alone. Every `step` will take `time_step` seconds.
  Cloth(const Mesh<float>& shape, std::vector<Hold> holds, const Fabric& fabric, float time_step,
        float ease = 1)
      : holds_(std::move(holds)),
        time_step_(time_step),
        momentum_kept_(std::exp(-fabric.drag * time_step)),
        viscosity_(fabric.viscosity / time_step) {
    const Vertices<float> pattern = ease * shape.vertices;
    std::vector<float> masses(pattern.rows());
    for (const auto face : shape.faces.rowwise()) {
      for (const int v : face)
        masses[v] += area_vector(pattern, face[0], face[1], face[2]).norm() / 3;
    }
    for (int v = 0; v < pattern.rows(); ++v) {
      now_.push_back(padded(shape.vertices.row(v)));
      mobility_.push_back(masses[v] > 0 && holds_[v].slack > 0 ? 1 / masses[v] : 0);
      if (masses[v] > 0) members_.push_back(v);
    }
    before_ = now_;
    velocity_.assign(now_.size(), Padded::Zero());
    // A shuffled order favours no direction, and lets successive constraints overlap in the CPU.
    const std::vector<Hinge> hinges = find_hinges(shape.faces);
    for (const Index h : Random().sample(std::ssize(hinges), std::ssize(hinges))) {
      add_spring(pattern, hinges[h], fabric.stretching * time_step * time_step);
      add_bend(pattern, hinges[h], fabric.bending * time_step * time_step);
    }
  }

  /// Picks the cloth up and puts it down elsewhere, giving it no speed.
  void move(const Eigen::Isometry3f& motion) {
    for (Padded& point : now_) point = padded(motion * Point(point.head<3>()));
  }

  /// Advances by one time step, at whose end vertex v's anchor is at `anchor(v)`.
  template <std::invocable<int> Anchor>
  void step(const Anchor& anchor, std::span<const Capsule> obstacles = {}) {
    const Padded fall(0, -gravity * time_step_, 0, 0);
    for (const int v : members_) {
      before_[v] = now_[v];
      now_[v] = holds_[v].slack > 0 ? now_[v] + time_step_ * (momentum_kept_ * velocity_[v] + fall)
                                    : padded(anchor(v));
    }
    flatten(now_, &Bend::elastic);
    resist_stretching();
    move_obstacles(obstacles);
    for (const int v : members_) {
      if (holds_[v].slack > 0) {
        const Padded stray = now_[v] - padded(anchor(v));
        const float distance = stray.norm();
        if (distance > holds_[v].slack) now_[v] -= (1 - holds_[v].slack / distance) * stray;
        for (const int obstacle : holds_[v].obstacles) collide(v, obstacles_[obstacle]);
      }
      velocity_[v] = (now_[v] - before_[v]) / time_step_;
    }
    flatten(velocity_, &Bend::viscous);
  }

  /// Overwrites the rows of `vertices` that belong to the cloth with their present positions.
  void copy_to(Vertices<float>& vertices) const {
    for (const int v : members_) vertices.row(v) = now_[v].head<3>();
  }

 private:
  using Padded = Eigen::Vector4f;  // A point that fills a SIMD register.
  static constexpr float friction = 0.3F;

  struct Spring {
    int from;
    int to;
    float length;
    float from_share;  // Of the excess length, what each end takes up in a step.
    float to_share;
  };
  struct Bend {
    std::array<int, 4> vertices;
    Eigen::Array4f weights;  // The weighted sum of the positions is zero when the hinge is flat.
    Eigen::Array4f shares;   // The weights, each over its vertex's mass.
    float elastic;           // Of the fold, what a step takes back.
    float viscous;           // Of the rate of folding, likewise.
  };
  struct Obstacle {
    Padded start;
    Padded axis;
    Padded start_shift;  // During this step.
    Padded axis_shift;
    float inverse_square_length;
    float radius;
    float taper;
  };

  static Padded padded(const Point& point) { return {point.x(), point.y(), point.z(), 0}; }

  void add_spring(const Vertices<float>& pattern, const Hinge& hinge, float stiffness) {
    const float from = mobility_[hinge.from];
    const float to = mobility_[hinge.to];
    if (from + to == 0) return;
    const float total = from + to + 1 / stiffness;
    springs_.push_back({hinge.from, hinge.to,
                        (pattern.row(hinge.to) - pattern.row(hinge.from)).norm(), from / total,
                        to / total});
  }

  void add_bend(const Vertices<float>& pattern, const Hinge& hinge, float stiffness) {
    if (hinge.right < 0) return;
    Bend bend{{hinge.from, hinge.to, hinge.left, hinge.right}, Eigen::Array4f::Zero(), {}, 0, 0};
    float area = 0;
    for (const int wing : {2, 3}) {
      const float at_from = cotangent(pattern, hinge.from, hinge.to, bend.vertices[wing]);
      const float at_to = cotangent(pattern, hinge.to, hinge.from, bend.vertices[wing]);
      bend.weights[0] += at_to;
      bend.weights[1] += at_from;
      bend.weights[wing] = -at_from - at_to;
      area += area_vector(pattern, hinge.from, hinge.to, bend.vertices[wing]).norm();
    }
    for (int i = 0; i < 4; ++i) bend.shares[i] = mobility_[bend.vertices[i]] * bend.weights[i];
    const float give = (bend.shares * bend.weights).sum();
    bend.elastic = 1 / (give + area / stiffness);
    bend.viscous = viscosity_ / (viscosity_ * give + area / stiffness);
    bends_.push_back(bend);
  }

  void resist_stretching() {
    for (const Spring& spring : springs_) {
      const Padded edge = now_[spring.to] - now_[spring.from];
      const Padded excess = (1 - spring.length / (edge.norm() + 1e-12F)) * edge;
      now_[spring.from] += spring.from_share * excess;
      now_[spring.to] -= spring.to_share * excess;
    }
  }

  /// Flattens every hinge of `field` (positions or velocities) by the hinge's `strength`.
  void flatten(std::vector<Padded>& field, float Bend::* strength) const {
    for (const Bend& bend : bends_) {
      const auto arm = [&](int i) -> Padded {
        return bend.weights[i] * (field[bend.vertices[i]] - field[bend.vertices[0]]);
      };
      const Padded load = bend.*strength * (arm(1) + arm(2) + arm(3));
      for (int i = 0; i < 4; ++i) field[bend.vertices[i]] -= bend.shares[i] * load;
    }
  }

  void move_obstacles(std::span<const Capsule> capsules) {
    for (std::size_t i = 0; i < capsules.size(); ++i) {
      const auto& [ends, radii] = capsules[i];
      Obstacle next{padded(ends[0]),
                    padded(ends[1] - ends[0]),
                    Padded::Zero(),
                    Padded::Zero(),
                    1 / (ends[1] - ends[0]).squaredNorm(),
                    radii[0],
                    radii[1] - radii[0]};
      if (i == obstacles_.size()) obstacles_.push_back(next);
      next.start_shift = next.start - obstacles_[i].start;
      next.axis_shift = next.axis - obstacles_[i].axis;
      obstacles_[i] = next;
    }
  }

  /// Pushes vertex `v` out of `obstacle`, with Coulomb friction.
  void collide(int v, const Obstacle& obstacle) {
    Padded offset = now_[v] - obstacle.start;
    const float along =
        std::clamp(offset.dot(obstacle.axis) * obstacle.inverse_square_length, 0.F, 1.F);
    offset -= along * obstacle.axis;
    const float radius = obstacle.radius + along * obstacle.taper;
    if (offset.squaredNorm() >= radius * radius) return;
    const float depth = radius - offset.norm();
    const Padded normal = offset.normalized();
    Padded slip = now_[v] - before_[v] - obstacle.start_shift - along * obstacle.axis_shift;
    slip -= slip.dot(normal) * normal;
    now_[v] += depth * normal - std::min(1.F, friction * depth / (slip.norm() + 1e-12F)) * slip;
  }

  std::vector<Hold> holds_;
  float time_step_;
  float momentum_kept_;
  float viscosity_;  // In time steps.
  std::vector<int> members_;
  std::vector<float> mobility_;  // Inverse mass; 0 on a seam.
  std::vector<Padded> now_;
  std::vector<Padded> before_;
  std::vector<Padded> velocity_;
  std::vector<Spring> springs_;
  std::vector<Bend> bends_;
  std::vector<Obstacle> obstacles_;
};

}  // namespace dynsurf::cli
