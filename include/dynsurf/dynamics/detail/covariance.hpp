#pragma once
/// @file
/// Square roots of covariances, which may be singular.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <cmath>

namespace dynsurf::detail {

/// A square matrix S with S Sᵀ = `covariance`.
/// @throws InvalidInput if there is none, up to rounding in `float`.
inline Matrix<double> covariance_root(const Matrix<double>& covariance) {
  // Rounding can leave a singular matrix slightly indefinite; pivoting takes those parts last.
  Matrix<double> rest = covariance;
  Matrix<double> root = Matrix<double>::Zero(rest.rows(), rest.cols());
  const double size = covariance.norm();
  for (Index k = 0, pivot = 0; k < rest.cols() && rest.diagonal().maxCoeff(&pivot) > 1e-15 * size;
       ++k) {
    root.col(k) = rest.col(pivot) / std::sqrt(rest(pivot, pivot));
    rest -= root.col(k).lazyProduct(root.col(k).transpose());
  }
  require(rest.norm() <= 1e-4 * size, "the system's Q is not symmetric and positive semidefinite");
  return root;
}

}  // namespace dynsurf::detail
