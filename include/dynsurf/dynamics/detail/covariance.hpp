#pragma once
/// @file
/// Square roots of covariances, which may be singular.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <Eigen/Cholesky>

namespace dynsurf::detail {

/// A square matrix S with S Sᵀ = `covariance`.
/// @throws InvalidInput if there is none, up to rounding in `float`.
template <DenseMatrix Dense>
Dense covariance_root(const Dense& covariance) {
  // Rounding can leave a singular matrix slightly indefinite; pivoting takes those parts last.
  const Eigen::LDLT<Dense> factors(covariance);
  Dense root = factors.matrixL();
  root *= factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal();
  root = factors.transpositionsP().transpose() * root;
  require((root.lazyProduct(root.transpose()) - covariance).norm() <= 1e-4 * covariance.norm(),
          "the system's Q is not symmetric and positive semidefinite");
  return root;
}

}  // namespace dynsurf::detail
