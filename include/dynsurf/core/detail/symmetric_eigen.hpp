#pragma once
/// @file
/// Eigen's solver for symmetric matrices, which separate compilation builds once.

#include <dynsurf/core/types.hpp>

#include <Eigen/Eigenvalues>

namespace dynsurf::detail {

struct SymmetricEigen {
  Vector<double> values;   ///< Ascending.
  Matrix<double> vectors;  ///< A column for each, if they were asked for.
};

/// Only the lower triangle is read.
template <std::same_as<Matrix<double>> Dense>
[[nodiscard]] SymmetricEigen symmetric_eigen(const Dense& matrix, bool with_vectors = true) {
  const Eigen::SelfAdjointEigenSolver<Dense> solver(
      matrix, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  return {solver.eigenvalues(), with_vectors ? solver.eigenvectors() : Dense()};
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template SymmetricEigen symmetric_eigen(const Matrix<double>&, bool);
#endif

}  // namespace dynsurf::detail
