#pragma once
/// @file
/// The scalar, index and matrix types that every other header speaks in.

#include <Eigen/Core>

#include <concepts>

// Without NaN, every check for bad input would compile to nothing.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "dynsurf needs NaN and infinity: after -ffast-math or -Ofast, add -fno-finite-math-only"
#endif

namespace dynsurf {

/// Sizes and positions: signed, as in Eigen.
using Index = Eigen::Index;

/// The scalars that the library computes in.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Any dense Eigen matrix, map or expression.
template <class T>
concept DenseMatrix = requires(const T& matrix) {
  typename T::Scalar;
  typename T::PlainObject;
  matrix.coeff(Index{}, Index{});
  matrix.eval();
};

/// A column-major matrix whose size is known at run time.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// A row-major matrix whose size is known at run time.
template <class Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A column vector whose size is known at run time.
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

}  // namespace dynsurf
