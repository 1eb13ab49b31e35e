#pragma once
/// @file
/// Classical multidimensional scaling: points whose Euclidean distances imitate given ones.

#include <dynsurf/cluster/detail/dissimilarities.hpp>
#include <dynsurf/core/random.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

namespace dynsurf {
namespace detail {

/// B·x for B = −½·J·D²·J, where J centres and D is in units of the cap. B is never formed.
template <Real Scalar>
[[nodiscard]] Vector<double> centred_gram_product(const DistanceTable<Scalar>& table,
                                                  const Vector<double>& x) {
  const Vector<Scalar> centred = (x.array() - x.mean()).template cast<Scalar>();
  const Scalar unit = 1 / table.cap();
  Vector<double> product(table.size());
  parallel_chunks(table.size(), 128, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      const Eigen::Map<const Vector<Scalar>> column(table.column(j), table.size());
      product[j] = -0.5 * (column.cwiseMin(table.cap()) * unit).cwiseAbs2().dot(centred);
    }
  });
  return product.array() - product.mean();
}

/// The leading eigenvectors of B, by Lanczos iteration with full reorthogonalisation.
template <Real Scalar>
[[nodiscard]] Matrix<double> embed(const DistanceTable<Scalar>& table, Index dimensions) {
  require(dimensions >= 1, "the number of dimensions is ", dimensions, ": it must be at least 1");
  Matrix<double> points = Matrix<double>::Zero(table.size(), dimensions);
  const Index steps = std::min(table.size(), 3 * dimensions + 24);
  if (steps < 2) return points;

  Matrix<double> basis(table.size(), steps);
  const auto orthogonalise = [&](Vector<double>& v, Index known) {
    for (Index i = 0; i < 2 * known; ++i) v -= basis.col(i % known).dot(v) * basis.col(i % known);
    return v.norm();
  };
  Vector<double> diagonal(steps);
  Vector<double> beside(steps - 1);
  Random random;
  Vector<double> next = Vector<double>::Zero(table.size());
  for (Index step = 0; step < steps; ++step) {
    double norm = orthogonalise(next, step);
    if (step > 0) beside[step - 1] = norm;
    if (norm < 1e-12) {  // An invariant subspace is exhausted: go on in a fresh direction.
      next = random.normal(table.size(), 1);
      norm = orthogonalise(next, step);
    }
    basis.col(step) = next / norm;
    next = centred_gram_product(table, Vector<double>(basis.col(step)));
    diagonal[step] = basis.col(step).dot(next);
  }

  Eigen::SelfAdjointEigenSolver<Matrix<double>> solver;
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

}  // namespace detail

/// A point per item, n × `dimensions`, with the widest axis first (Torgerson 1952).
///
/// Distances between points of that many dimensions are reproduced. Axes that the distances cannot
/// fill are zero. It takes O(n² · dimensions) time and no second matrix.
/// @throws InvalidInput if `dimensions` is below 1, or `distances` is not as `Dissimilarities`
/// says.
template <Dissimilarities M>
[[nodiscard]] Matrix<double> classical_mds(const M& distances, Index dimensions) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    return detail::embed(detail::DistanceTable<detail::RealOf<M>>(view), dimensions);
  });
}

}  // namespace dynsurf
