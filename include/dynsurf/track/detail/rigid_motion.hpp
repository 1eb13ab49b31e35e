#pragma once
/// @file
/// Points, rotations and their least-squares fits.
///
/// The tracker computes in `Vec3`, which serves one point and a SIMD packet alike, and compiles
/// several times as fast as Eigen's expressions.

#include <dynsurf/geometry/detail/vec3.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

using Point = Vec3<float>;

[[nodiscard]] inline float squared_norm(const Point& a) { return dot(a, a); }
[[nodiscard]] inline float norm(const Point& a) { return std::sqrt(dot(a, a)); }
/// Zero stays zero.
[[nodiscard]] inline Point normalised(const Point& a) { return 1 / (norm(a) + 1e-30F) * a; }
[[nodiscard]] inline float coordinate(const Point& a, int axis) {
  return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
/// Row `i` of a matrix of three columns.
template <class Rows>
[[nodiscard]] Point row_of(const Rows& rows, Index i) {
  return {static_cast<float>(rows(i, 0)), static_cast<float>(rows(i, 1)),
          static_cast<float>(rows(i, 2))};
}
template <class Rows>
void set_row(Rows& rows, Index i, const Point& a) {
  rows(i, 0) = a.x;
  rows(i, 1) = a.y;
  rows(i, 2) = a.z;
}

/// A 3 × 3 matrix, by rows.
struct Mat3 {
  Point x{}, y{}, z{};

  [[nodiscard]] static Mat3 identity() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; }
  [[nodiscard]] static Mat3 outer(const Point& a, const Point& b) {
    return {a.x * b, a.y * b, a.z * b};
  }
  [[nodiscard]] float trace() const { return x.x + y.y + z.z; }
  [[nodiscard]] Mat3 transposed() const {
    return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
  }
  /// Σ a × b, if the matrix is Σ a bᵀ.
  [[nodiscard]] Point axial() const { return {y.z - z.y, z.x - x.z, x.y - y.x}; }

  friend Mat3 operator+(const Mat3& a, const Mat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Mat3 operator*(float s, const Mat3& a) { return {s * a.x, s * a.y, s * a.z}; }
  friend Point operator*(const Mat3& a, const Point& p) {
    return {dot(a.x, p), dot(a.y, p), dot(a.z, p)};
  }
  /// pᵀA: for a rotation, its inverse applied to p.
  friend Point operator*(const Point& p, const Mat3& a) {
    return p.x * a.x + p.y * a.y + p.z * a.z;
  }
  friend Mat3 operator*(const Mat3& a, const Mat3& b) { return {a.x * b, a.y * b, a.z * b}; }
};

/// The rotation by |`turn`| radians about `turn` (Rodrigues).
[[nodiscard]] inline Mat3 rotation_by(const Point& turn) {
  const float angle = norm(turn), cosine = std::cos(angle);
  const Point axis = normalised(turn), s = std::sin(angle) * axis;
  return Mat3{{cosine, -s.z, s.y}, {s.z, cosine, -s.x}, {-s.y, s.x, cosine}} +
         Mat3::outer((1 - cosine) * axis, axis);
}

/// Its inverse, for angles below π.
[[nodiscard]] inline Point rotation_vector(const Mat3& rotation) {
  const Point twice_sine = rotation.transposed().axial();
  return std::atan2(norm(twice_sine), rotation.trace() - 1) * normalised(twice_sine);
}

/// The rotation whose first row is along `x`, and whose second is on the side of `y`.
[[nodiscard]] inline Mat3 rotation_with_rows(const Point& x, const Point& y) {
  const Point first = squared_norm(x) > 1e-20F ? normalised(x) : Point{1, 0, 0};
  const Point across = y - dot(y, first) * first;
  const Point second = squared_norm(across) > 1e-8F * squared_norm(y) + 1e-20F
                           ? normalised(across)
                           : tangents(first).first;
  return {first, second, cross(first, second)};
}

/// The least rotation that takes the unit vector `from` to the unit vector `to`.
[[nodiscard]] inline Mat3 rotation_between(const Point& from, const Point& to) {
  const Point axis = rotation_with_rows(from, to).z;
  return rotation_by(std::acos(std::clamp(dot(from, to), -1.F, 1.F)) * axis);
}

/// The eigenvectors of a symmetric matrix as the rows of a rotation, by falling eigenvalue.
template <class = void>
[[nodiscard]] Mat3 principal_axes(const Mat3& symmetric) {
  Eigen::Matrix3d matrix;
  set_row(matrix, 0, symmetric.x);
  set_row(matrix, 1, symmetric.y);
  set_row(matrix, 2, symmetric.z);
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  const auto vectors = solver.computeDirect(matrix).eigenvectors().transpose();
  return rotation_with_rows(row_of(vectors, 2), row_of(vectors, 1));
}

/// Where a patch is: it takes a template point x to `rotation` (x - its rest centre) + `centre`.
struct Pose {
  Mat3 rotation = Mat3::identity();
  Point centre{};
};

using Poses = std::vector<Pose>;

/// The weight, mean and scatter of some points: all that a sum of squares under rigid poses needs.
struct PointMoments {
  float weight = 0;
  Point mean{};
  Mat3 scatter{};  ///< Σ w (x - mean)(x - mean)ᵀ.

  void add(const Point& point, float w) {
    if (w <= 0) return;
    const Point offset = point - mean;
    const float share = w / (weight + w);
    scatter = scatter + Mat3::outer(weight * share * offset, offset);
    mean += share * offset;
    weight += w;
  }
};

/// The rigid motion that best takes some points to others (Kabsch 1976).
class RigidFit {
 public:
  void add(const Point& from, const Point& to, float weight) {
    if (weight <= 0) return;
    const float share = weight / (weight_ + weight);
    covariance_ = covariance_ + Mat3::outer(weight_ * share * (to - to_), from - from_);
    from_ += share * (from - from_);
    to_ += share * (to - to_);
    weight_ += weight;
  }

  /// The motion, as the pose of a patch whose rest centre is `centre`.
  template <class = void>
  [[nodiscard]] Pose pose(const Point& centre) const {
    // A trace of the identity decides where the points, being on a line, do not.
    const Mat3 c = 1 / (weight_ + 1e-30F) * covariance_ + 1e-6F * Mat3::identity();
    const Mat3 right = principal_axes(c.transposed() * c);
    const Mat3 rotation = rotation_with_rows(c * right.x, c * right.y).transposed() * right;
    return {rotation, rotation * (centre - from_) + to_};
  }

 private:
  float weight_ = 0;
  Point from_{}, to_{};
  Mat3 covariance_{};
};

}  // namespace dynsurf::detail::tracking
