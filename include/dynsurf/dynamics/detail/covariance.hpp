#pragma once
/// @file
/// Square roots of covariances, which may be singular.

#include <dynsurf/core/detail/symmetric_eigen.hpp>
#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

namespace dynsurf::detail {

/// The symmetric S with S S = `covariance`.
/// @throws InvalidInput if there is none, up to rounding in `float`.
template <DenseMatrix Dense>
Dense covariance_root(const Dense& covariance, const char* name = "the system's Q") {
  // Rounding can leave a singular matrix slightly indefinite, which Eigen's LDLT does not bear.
  const SymmetricEigen eigen = symmetric_eigen(covariance);
  const Dense scaled = eigen.vectors * eigen.values.cwiseMax(0).cwiseSqrt().asDiagonal();
  Dense root = scaled.lazyProduct(eigen.vectors.transpose());
  require((root.lazyProduct(root.transpose()) - covariance).norm() <= 1e-4 * covariance.norm(),
          name, " is not symmetric and positive semidefinite");
  return root;
}

}  // namespace dynsurf::detail
