#pragma once
/// @file
/// Discrete Lyapunov and Stein equations of stable matrices. The work is done in double.

#include <dynsurf/dynamics/detail/stein.hpp>
#include <dynsurf/dynamics/lds.hpp>

namespace dynsurf {

/// The X with X = A X B + W.
/// @param a n × n.
/// @param b k × k.
/// @param w n × k.
/// @throws InvalidInput if the shapes do not fit, an entry is not finite, or the product of the
/// spectral radii of A and B is not below 1.
template <DenseMatrix A, DenseMatrix B, DenseMatrix W>
  requires Real<typename W::Scalar>
[[nodiscard]] Matrix<typename W::Scalar> solve_stein(const A& a, const B& b, const W& w) {
  require(
      a.rows() == w.rows() && a.cols() == w.rows() && b.rows() == w.cols() && b.cols() == w.cols(),
      "A is ", a.rows(), " x ", a.cols(), " and B is ", b.rows(), " x ", b.cols(),
      " but both must be square and fit W, which is ", w.rows(), " x ", w.cols());
  detail::Workspace work;
  const detail::Panel f = work.copy(a.eval());
  const detail::Panel g = work.copy(b.eval().transpose());
  const detail::Panel x = work.copy(w.eval());
  require(f.matrix().allFinite() && g.matrix().allFinite() && x.matrix().allFinite(),
          "the equation holds a NaN or an infinity");
  return detail::solve_stein(work, f, g, x).matrix().cast<typename W::Scalar>();
}

/// The P with P = A P Aᵀ + Q: the covariance to which the state of a system settles.
/// @throws InvalidInput as `solve_stein` does.
template <DenseMatrix A, DenseMatrix Q>
  requires Real<typename Q::Scalar>
[[nodiscard]] Matrix<typename Q::Scalar> solve_lyapunov(const A& a, const Q& q) {
  return solve_stein(a, a.transpose(), q);
}

/// The n₁ × n₂ block P₁₂ of Eq. 4, with P₁₂ = A₁ᵀ P₁₂ A₂ + C₁ᵀC₂. With one system given twice, it
/// is that system's observability Gramian.
/// @throws InvalidInput as `solve_stein` does, or if the outputs differ in number.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> observability_gramian(const Lds<Scalar>& first,
                                                   const Lds<Scalar>& second) {
  detail::require_same_outputs(first.outputs(), second.outputs());
  return solve_stein(first.A.transpose(), second.A, first.C.transpose().lazyProduct(second.C));
}

}  // namespace dynsurf
