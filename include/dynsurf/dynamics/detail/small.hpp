#pragma once
/// @file
/// Panels as values, for long formulas outside the inner loops.

#include <dynsurf/dynamics/lyapunov.hpp>

#include <utility>

namespace dynsurf::detail {

/// An owning panel whose arithmetic reads like the equations.
class Small {
 public:
  Small() = default;

  template <DenseMatrix Source>
  explicit Small(const Source& source)
      : rows_(source.rows()), values_(Matrix<double>::Zero(padded(rows_), source.cols())) {
    values_.topRows(rows_) = source.template cast<double>();
  }

  /// Not to be written through.
  Panel panel() const {
    return {const_cast<double*>(values_.data()), rows_, values_.cols(), values_.rows()};
  }

  Small transposed() const { return Small(panel().matrix().transpose()); }

  friend Small operator*(const Small& a, const Small& b) {
    Small out(a.rows_, Matrix<double>(a.values_.rows(), b.values_.cols()));
    multiply(out.panel(), a.panel(), b.panel());
    return out;
  }
  friend Small operator+(const Small& a, const Small& b) {
    return {a.rows_, a.values_ + b.values_};
  }
  friend Small operator-(const Small& a, const Small& b) {
    return {a.rows_, a.values_ - b.values_};
  }

 private:
  Small(Index rows, Matrix<double> values) : rows_(rows), values_(std::move(values)) {}

  Index rows_ = 0;
  Matrix<double> values_;
};

/// The trace of aᵀ b.
inline double inner(const Panel& a, const Panel& b) {
  using Flat = Eigen::Map<const Vector<double>>;
  return Flat(a.data, a.stride * a.cols).dot(Flat(b.data, b.stride * b.cols));
}

/// The P with P = A P Aᵀ + Q.
inline Small settle(const Small& a, const Small& q) {
  Workspace work;
  return Small(solve_stein(work, a.panel(), a.panel(), q.panel()).matrix());
}

}  // namespace dynsurf::detail
