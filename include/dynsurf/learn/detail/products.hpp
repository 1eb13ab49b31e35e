#pragma once
/// @file
/// The few dense products that learning needs, each compiled once.
///
/// Eigen would split a large product by the number of threads, and so round it differently. These
/// never do: call them on fixed blocks from a `parallel_for`.

#include <dynsurf/core/parallel.hpp>

#include <concepts>

namespace dynsurf::detail {

/// Calls `work` where it sees only one thread.
template <std::invocable Work>
void on_one_thread(const Work& work) {
  parallel_for(2, [&](Index task, int /*worker*/) { task == 0 ? work() : void(); });
}

/// `sum` += a b.
template <Real Scalar>
void add_product(Matrix<Scalar>& sum, const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  on_one_thread([&] { sum.noalias() += a * b; });
}

/// a b.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> product(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  Matrix<Scalar> result = Matrix<Scalar>::Zero(a.rows(), b.cols());
  add_product(result, a, b);
  return result;
}

/// aᵀ b.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> inner_products(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
  Matrix<Scalar> result = Matrix<Scalar>::Zero(a.cols(), b.cols());
  on_one_thread([&] { result.noalias() += a.transpose() * b; });
  return result;
}

}  // namespace dynsurf::detail
