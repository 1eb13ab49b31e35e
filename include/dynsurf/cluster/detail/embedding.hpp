#pragma once
/// @file
/// The leading axes of a distance matrix, without a second matrix of its size.

#include <dynsurf/cluster/detail/dissimilarities.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

namespace dynsurf::detail {

/// B·x for B = −½·J·D²·J, where J centres and D is in units of the cap. B is never formed.
template <Real Scalar, DenseMatrix Column>
[[nodiscard]] Column centred_gram_product(const DistanceTable<Scalar>& table, const Column& x) {
  const Vector<Scalar> centred = (x.array() - x.mean()).template cast<Scalar>();
  const Scalar unit = 1 / table.cap();
  Column product(table.size());
  parallel_chunks(table.size(), 128, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      const Eigen::Map<const Vector<Scalar>> column(table.column(j), table.size());
      product[j] = -0.5 * (column.cwiseMin(table.cap()) * unit).cwiseAbs2().dot(centred);
    }
  });
  return product.array() - product.mean();
}

/// The leading eigenvectors of B, by Lanczos iteration with full reorthogonalisation.
template <Real Scalar, DenseMatrix Dense = Matrix<double>>
[[nodiscard]] Dense embed(const DistanceTable<Scalar>& table, Index dimensions) {
  using Column = Vector<typename Dense::Scalar>;
  require(dimensions >= 1, "the number of dimensions is ", dimensions, ": it must be at least 1");
  Dense points = Dense::Zero(table.size(), dimensions);
  const Index steps = std::min(table.size(), 3 * dimensions + 24);
  if (steps < 2) return points;

  Dense basis(table.size(), steps);
  const auto orthogonalise = [&](Column& v, Index known) {
    for (Index i = 0; i < 2 * known; ++i) v -= basis.col(i % known).dot(v) * basis.col(i % known);
    return v.norm();
  };
  Column diagonal(steps);
  Column beside(steps - 1);
  Random random;
  Column next = Column::Zero(table.size());
  for (Index step = 0; step < steps; ++step) {
    double norm = orthogonalise(next, step);
    if (step > 0) beside[step - 1] = norm;
    if (norm < 1e-12) {  // An invariant subspace is exhausted: go on in a fresh direction.
      next = random.normal(table.size(), 1);
      norm = orthogonalise(next, step);
    }
    basis.col(step) = next / norm;
    next = centred_gram_product(table, Column(basis.col(step)));
    diagonal[step] = basis.col(step).dot(next);
  }

  Eigen::SelfAdjointEigenSolver<Dense> solver;
  solver.computeFromTridiagonal(diagonal, beside);
  for (Index axis = 0; axis < std::min(dimensions, steps); ++axis) {
    const Index ritz = steps - 1 - axis;
    const double length = table.cap() * std::sqrt(std::max(solver.eigenvalues()[ritz], 0.0));
    for (Index step = 0; step < steps; ++step) {
      points.col(axis) += length * solver.eigenvectors()(step, ritz) * basis.col(step);
    }
  }
  return points;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<double> embed(const DistanceTable<double>&, Index);
#endif

}  // namespace dynsurf::detail
