#pragma once
/// @file
/// Matrices whose entries are SIMD lanes: one small problem per lane, solved in step.
///
/// No lane's result depends on what the other lanes hold.

#include <dynsurf/dynamics/detail/panel.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace dynsurf::detail {

/// The value in one lane.
template <Lane L>
LaneScalar<L> get_lane(const L& lanes, Index lane) {
  LaneScalar<L> value;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&lanes) + lane * sizeof value,
              sizeof value);
  return value;
}

template <Lane L>
void set_lane(L& lanes, Index lane, LaneScalar<L> value) {
  std::memcpy(reinterpret_cast<std::byte*>(&lanes) + lane * sizeof value, &value, sizeof value);
}

/// As many of `values` as the lanes hold, and zeros after the last.
template <Real Scalar>
Lanes<Scalar> load_some(std::span<Scalar> values) {
  if (std::ssize(values) >= lane_count<Lanes<Scalar>>)
    return simd::load<Lanes<Scalar>>(values.data());
  Lanes<Scalar> lanes(0);
  for (Index i = 0; i < std::ssize(values); ++i) set_lane(lanes, i, values[i]);
  return lanes;
}

/// Replaces `values` by `change` of them, a register at a time.
template <Real Scalar, class Change>
void transform_lanes(std::span<Scalar> values, const Change& change) {
  constexpr Index width = lane_count<Lanes<Scalar>>;
  for (Index i = 0; i < std::ssize(values); i += width) {
    const std::span<Scalar> rest = values.subspan(i);
    const Lanes<Scalar> changed = change(load_some(rest));
    if (std::ssize(rest) >= width) {
      simd::store(rest.data(), changed);
    } else {
      std::memcpy(rest.data(), &changed, rest.size_bytes());
    }
  }
}

/// The logarithm of a product that would underflow, at the cost of few logarithms.
template <Lane L>
class LogProduct {
 public:
  void times(const L& factor) {
    constexpr LaneScalar<L> small = sizeof(LaneScalar<L>) == sizeof(float) ? 1e-18 : 1e-150;
    const auto full = product_ < L(small);
    if (simd::any(full)) [[unlikely]] {
      sum_ += simd::log(simd::select(full, product_, L(1)));
      product_ = simd::select(full, L(1), product_);
    }
    product_ *= factor;
  }

  L log() const { return sum_ + simd::log(product_); }

  /// The product of factors up to 1 or, where that is too small, its logarithm, which is negative.
  L deferred() const {
    const auto small = sum_ < L(0);
    return simd::any(small) ? simd::select(small, log(), product_) : product_;
  }

  /// The logarithm of what `deferred` stands for.
  static L log_of(const L& deferred) {
    return simd::select(deferred < L(0), deferred, simd::log(simd::abs(deferred)));
  }

 private:
  L sum_ = L(0);
  L product_ = L(1);
};

/// A row-major matrix per lane, zero at first.
class LaneMatrix {
 public:
  LaneMatrix(Index rows, Index cols) : rows_(rows), cols_(cols), data_(rows * cols, Wide(0.0)) {}

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Wide* row(Index i) { return data_.data() + i * cols_; }
  const Wide* row(Index i) const { return data_.data() + i * cols_; }
  Wide& operator()(Index i, Index j) { return row(i)[j]; }
  const Wide& operator()(Index i, Index j) const { return row(i)[j]; }

  /// Copies the top left corner of one lane's matrix to `target`, times `scale`.
  template <class Target>
  void get(Index lane, Target&& target, double scale = 1) const {
    using Scalar = typename std::remove_cvref_t<Target>::Scalar;
    for (Index j = 0; j < target.cols(); ++j) {
      for (Index i = 0; i < target.rows(); ++i) {
        target(i, j) = static_cast<Scalar>(scale * get_lane((*this)(i, j), lane));
      }
    }
  }

  /// Copies `source` to the top left corner of one lane's matrix.
  template <DenseMatrix Source>
  void set(Index lane, const Source& source) {
    for (Index i = 0; i < source.rows(); ++i) {
      for (Index j = 0; j < source.cols(); ++j) set_lane((*this)(i, j), lane, source(i, j));
    }
  }

 private:
  Index rows_;
  Index cols_;
  std::vector<Wide> data_;
};

template <Lane L>
L dot(const L* a, const L* b, Index size) {
  L sum = a[0] * b[0];
#pragma GCC unroll 8
  for (Index i = 1; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

/// A handle to `count` rows of `length` lanes, which start `step` apart.
template <Lane L>
struct Rows {
  L* data;
  Index count;
  Index length;
  Index step;

  L* operator[](Index i) const { return data + i * step; }
  L dot(Index i, Index j) const { return detail::dot((*this)[i], (*this)[j], length); }
};

}  // namespace dynsurf::detail
