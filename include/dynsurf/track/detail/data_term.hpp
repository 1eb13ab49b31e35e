#pragma once
/// @file
/// What correspondences ask of one patch: its part of the normal equations.
///
/// A patch's six unknowns are a small turn ω about its centre and a shift t, which move a point at
/// arm a from the centre by ω × a + t.

#include <dynsurf/track/detail/block_cholesky.hpp>
#include <dynsurf/track/detail/point_index.hpp>

#include <array>

namespace dynsurf::detail::tracking {

/// Adds Σ w J(a)ᵀ J(b), where J(a) = [-a×, I], given Σ w, Σ w a, Σ w b and Σ w a bᵀ.
inline void add_coupling(Mat6& block, float weight, const Point& a, const Point& b,
                         const Mat3& ab) {
  const float t = ab.trace();
  const std::array<float, 48> entries{
      t - ab.x.x, -ab.x.y,    -ab.x.z,    0,      -b.z,   b.y,    0, 0,  //
      -ab.y.x,    t - ab.y.y, -ab.y.z,    b.z,    0,      -b.x,   0, 0,  //
      -ab.z.x,    -ab.z.y,    t - ab.z.z, -b.y,   b.x,    0,      0, 0,  //
      0,          a.z,        -a.y,       weight, 0,      0,      0, 0,  //
      -a.z,       0,          a.x,        0,      weight, 0,      0, 0,  //
      a.y,        -a.x,       0,          0,      0,      weight, 0, 0};
#pragma GCC unroll 48
  for (int i = 0; i < 48; ++i) block.data()[i] += entries[i];
}

/// The Hessian and the negative gradient of a patch's energy.
struct DataTerm {
  Mat6 hessian = Mat6::Zero();
  Point torque{}, force{};

  /// Asks that the point at `arm` move by `offset`.
  void add(const Point& arm, const Point& offset, float weight) {
    const Point moment = weight * arm;
    add_coupling(hessian, weight, moment, moment, Mat3::outer(moment, arm));
    torque += cross(moment, offset);
    force += weight * offset;
  }
};

/// Sums a `DataTerm` from packets of correspondences, each in its own lane until the end.
class DataTermSum {
 public:
  /// `point_share` weighs the point-to-point distance, beside that along the normal.
  explicit DataTermSum(float point_share) : point_share_(point_share) { plane_.fill(Floats(0.F)); }

  /// Asks that the points at `arm` move by `offset`.
  void add(const Points& arm, const Points& offset, const Points& normal, const Floats& weight) {
    const Points force = weight * (dot(offset, normal) * normal + Floats(point_share_) * offset);
    force_ += force;
    torque_ += cross(arm, force);
    const Points moment = weight * arm, lever = cross(arm, normal);
    weight_ += weight;
    arm_ += moment;
    squares_ += {moment.x * arm.x, moment.y * arm.y, moment.z * arm.z};
    products_ += {moment.y * arm.z, moment.z * arm.x, moment.x * arm.y};
    const std::array row{lever.x, lever.y, lever.z, normal.x, normal.y, normal.z};
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      const Floats weighted = weight * row[i];
#pragma GCC unroll 6
      for (int j = 0; j <= i; ++j) plane_[i * (i + 1) / 2 + j] += weighted * row[j];
    }
  }

  [[nodiscard]] DataTerm total() const {
    DataTerm term{.torque = sum(torque_), .force = sum(force_)};
    for (int i = 0, entry = 0; i < 6; ++i) {
      for (int j = 0; j <= i; ++j) term.hessian(j, i) = term.hessian(i, j) = sum(plane_[entry++]);
    }
    const Point arm = point_share_ * sum(arm_), s = sum(squares_), p = sum(products_);
    add_coupling(term.hessian, point_share_ * sum(weight_), arm, arm,
                 point_share_ * Mat3{{s.x, p.z, p.y}, {p.z, s.y, p.x}, {p.y, p.x, s.z}});
    return term;
  }

 private:
  float point_share_;
  std::array<Floats, 21> plane_;
  Points torque_ = broadcast({}), force_ = torque_;
  Points arm_ = torque_, squares_ = torque_, products_ = torque_;
  Floats weight_ = Floats(0.F);
};

}  // namespace dynsurf::detail::tracking
