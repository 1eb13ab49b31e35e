#pragma once
/// @file
/// From the distances between a query and a machine's support vectors to its class scores.

#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <limits>
#include <span>

namespace dynsurf::detail {

/// exp(−γ·d) for each distance, kept clear of the slow subnormal numbers.
template <Real Scalar>
[[nodiscard]] Vector<double> kernel_values(std::span<const Scalar> distances, double gamma) {
  const Eigen::Map<const Vector<Scalar>> all(distances.data(), std::ssize(distances));
  return (-gamma * all.template cast<double>().array()).max(-60.0).exp();
}

/// Fills one row of `scores` from the kernel between that query and each support vector, listed
/// class by class.
template <class Machine>
void score_query(const Machine& machine, const Vector<double>& kernel, Index query,
                 Matrix<double>& scores) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Index classes = std::ssize(machine.counts);
  Matrix<double> sums(classes, classes);
  for (Index a = 0, first = 0; a < classes; first += machine.counts[a++]) {
    const Index count = machine.counts[a];
    for (Index b = 0; b < classes; ++b) {
      if (b == a) continue;
      sums(a, b) =
          machine.coefficients.col(b).segment(first, count).dot(kernel.segment(first, count));
    }
  }
  for (Index a = 0; a < classes; ++a) {
    double least = machine.counts[a] > 0 ? infinity : -infinity;
    for (Index b = 0; b < classes; ++b) {
      if (b == a || machine.counts[b] == 0) continue;
      least = std::min(least, machine.bias(a, b) + (sums(a, b) - sums(b, a)));
    }
    scores(query, a) = least == infinity ? 0 : least;
  }
}

/// What `stream_distances` calls to score each query.
template <class Machine>
[[nodiscard]] auto query_scorer(const Machine& machine, Matrix<double>& scores) {
  return [&machine, &scores]<Real Scalar>(Index query, std::span<const Scalar> distances) {
    Vector<Scalar> by_class(std::ssize(machine.rows));
    for (Index i = 0; i < by_class.size(); ++i) by_class[i] = distances[machine.rows[i]];
    if (by_class.size() > 0) distances = {by_class.data(), distances.size()};
    score_query(machine, kernel_values(distances, machine.gamma), query, scores);
  };
}

}  // namespace dynsurf::detail
