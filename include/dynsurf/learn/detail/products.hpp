#pragma once
/// @file
/// The few dense kernels that a linear learner needs.
///
/// Eigen's are about a quarter faster, on a twentieth of a classifier's work. But they take a
/// classifier from 11 s to compile to 20 s, and round differently on each number of threads.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/lanes.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace dynsurf::detail {

/// A tile of sums that, with its operands, fills 16 registers.
inline constexpr Index tile_rows = 3;
inline constexpr Index tile_cols = 4;

/// Columns `first` onward of `matrix`. Its last one stands in for those that it lacks.
template <Index Count, Real Scalar>
[[nodiscard]] std::array<const Scalar*, Count> columns_from(const Matrix<Scalar>& matrix,
                                                            Index first) {
  std::array<const Scalar*, Count> columns;
  for (Index j = 0; j < Count; ++j)
    columns[j] = matrix.data() + std::min(first + j, matrix.cols() - 1) * matrix.rows();
  return columns;
}

/// Σ aₖ bₖ.
template <Real Scalar>
[[nodiscard]] Scalar scalar_product(const Scalar* a, const Scalar* b, Index count) {
  return Eigen::Map<const Vector<Scalar>>(a, count).dot(Eigen::Map<const Vector<Scalar>>(b, count));
}

/// Calls `body(i, L())` over [0, count), with `Lanes` for L and then, for the rest, the scalar.
template <Real Scalar, class Body>
EIGEN_ALWAYS_INLINE void for_lanes(Index count, const Body& body) {
  using L = Lanes<Scalar>;
  Index i = 0;
  for (; i + lane_count<L> <= count; i += lane_count<L>) body(i, L());
  for (; i < count; ++i) body(i, Scalar());
}

/// `to` += `factor` · `from`.
template <Real Scalar>
void add_scaled(Scalar* to, Scalar factor, const Scalar* from, Index count) {
  for_lanes<Scalar>(count, [=]<Lane L>(Index i, L /*type*/) {
    simd::store(to + i, simd::load<L>(to + i) + factor * simd::load<L>(from + i));
  });
}

/// `sum` += aᵀ b. If `upper`, what lies below the diagonal may be left out.
template <Real Scalar>
void add_inner_products(Matrix<Scalar>& sum, const Matrix<Scalar>& a, const Matrix<Scalar>& b,
                        bool upper = false) {
  using L = Lanes<Scalar>;
  constexpr Index panel = 16 * tile_rows;  // Columns of `a` that stay in the cache.
  const Index whole = a.rows() - a.rows() % lane_count<L>;
  for (Index first = 0; first < a.cols(); first += panel) {
    for (Index j = upper ? first : 0; j < b.cols(); j += tile_cols) {
      const auto right = columns_from<tile_cols>(b, j);
      for (Index i = first; i < std::min(first + panel, a.cols()); i += tile_rows) {
        const auto left = columns_from<tile_rows>(a, i);
        std::array<L, tile_rows * tile_cols> sums;
#pragma GCC unroll 12
        for (L& each : sums) each = L(0);
        for (Index k = 0; k < whole; k += lane_count<L>) {
#pragma GCC unroll 12
          for (Index t = 0; t < tile_rows * tile_cols; ++t) {
            sums[t] +=
                simd::load<L>(left[t % tile_rows] + k) * simd::load<L>(right[t / tile_rows] + k);
          }
        }
        std::array<Scalar, tile_rows * tile_cols> totals;
#pragma GCC unroll 12
        for (Index t = 0; t < tile_rows * tile_cols; ++t) totals[t] = simd::unpack(sums[t]).sum();
        for (Index c = 0; c < std::min(tile_cols, b.cols() - j); ++c) {
          for (Index r = 0; r < std::min(tile_rows, a.cols() - i); ++r) {
            Scalar total = totals[c * tile_rows + r];
            for (Index k = whole; k < a.rows(); ++k) total += left[r][k] * right[c][k];
            sum(i + r, j + c) += total;
          }
        }
      }
    }
  }
}

/// `sum` += a b.
template <Real Scalar>
void add_product(Matrix<Scalar>& sum, const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  using L = Lanes<Scalar>;
  constexpr Index height = tile_rows * lane_count<L>;
  const Index whole = a.rows() - a.rows() % height;
  for (Index i = 0; i < whole; i += height) {
    for (Index j = 0; j < b.cols(); j += tile_cols) {
      const auto right = columns_from<tile_cols>(b, j);
      std::array<L, tile_rows * tile_cols> sums;
#pragma GCC unroll 12
      for (L& each : sums) each = L(0);
      for (Index k = 0; k < a.cols(); ++k) {
#pragma GCC unroll 12
        for (Index t = 0; t < tile_rows * tile_cols; ++t) {
          sums[t] += simd::load<L>(a.data() + k * a.rows() + i + t % tile_rows * lane_count<L>) *
                     L(right[t / tile_rows][k]);
        }
      }
#pragma GCC unroll 12
      for (Index t = 0; t < tile_rows * tile_cols; ++t) {
        if (j + t / tile_rows >= b.cols()) continue;
        Scalar* const out = &sum(i + t % tile_rows * lane_count<L>, j + t / tile_rows);
        simd::store(out, simd::load<L>(out) + sums[t]);
      }
    }
  }
  for (Index j = 0; j < b.cols() && whole < a.rows(); ++j) {
    for (Index k = 0; k < a.cols(); ++k)
      add_scaled(&sum(whole, j), b(k, j), &a(whole, k), a.rows() - whole);
  }
}

/// `rows` × `cols` zeros.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> zeros(Index rows, Index cols) {
  Matrix<Scalar> matrix(rows, cols);
  std::fill_n(matrix.data(), matrix.size(), Scalar{0});
  return matrix;
}

/// a b.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> product(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  Matrix<Scalar> result = zeros<Scalar>(a.rows(), b.cols());
  add_product(result, a, b);
  return result;
}

/// aᵀ b.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> inner_products(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  Matrix<Scalar> result = zeros<Scalar>(a.cols(), b.cols());
  add_inner_products(result, a, b);
  return result;
}

/// L⁻¹, where L Lᵀ = `gram` + `shift` · I. Only the upper triangle is read.
/// @throws InvalidInput if that is not positive definite.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> inverse_factor(Matrix<Scalar> gram, double shift) {
  const Index count = gram.rows();
  for (Index j = 0; j < count; ++j) {  // Column j becomes row j of L, with the diagonal inverted.
    for (Index i = 0; i < j; ++i)
      gram(i, j) = (gram(i, j) - scalar_product(&gram(0, i), &gram(0, j), i)) * gram(i, i);
    const Scalar pivot =
        gram(j, j) + static_cast<Scalar>(shift) - scalar_product(&gram(0, j), &gram(0, j), j);
    require(pivot > 0, "the penalty ", shift, " is lost in rounding: use a larger one");
    gram(j, j) = 1 / std::sqrt(pivot);
  }
  constexpr Index panel = 16;  // Columns that share each row of L while it is in the cache.
  Matrix<Scalar> inverse = zeros<Scalar>(count, count);
  for (Index first = 0; first < count; first += panel) {
    for (Index i = first; i < count; ++i) {
      for (Index j = first; j <= std::min(i, first + panel - 1); ++j) {
        inverse(i, j) =
            (Scalar(i == j) - scalar_product(&gram(first, i), &inverse(first, j), i - first)) *
            gram(i, i);
      }
    }
  }
  return inverse;
}

}  // namespace dynsurf::detail
