#pragma once
/// @file
/// Eigenvectors and leading singular vectors, with one matrix in each SIMD lane.

#include <dynsurf/dynamics/detail/jacobi.hpp>
#include <dynsurf/dynamics/detail/lane_solvers.hpp>

namespace dynsurf::detail {

template <Lane L>
struct LaneEigenpairs {
  LaneView<L> values;   ///< A column, descending.
  LaneView<L> vectors;  ///< As rows.
};

/// Of a positive semidefinite matrix. Entries up to `precision` of its trace count as zero.
template <Lane L>
LaneEigenpairs<L> eigenpairs(const LaneView<L>& symmetric, double precision) {
  const Index n = symmetric.rows;
  const L trace = simd::max(symmetric.trace(), L(1e-200));
  const L unit = L(1.0) / trace;
  LaneMatrix scaled(n, n);
  symmetric.each([&](const L& entry, Index i, Index j) { scaled(i, j) = Wide(entry * unit); });
  const LaneMatrix vectors = diagonalise(scaled, precision);
  const auto own = [](const Wide& lanes) { return simd::load<L>(simd::unpack(lanes).data()); };
  const LaneView<L> rows = LaneView<L>::blank(*symmetric.arena, n, n + 1);
  rows.each([&](L& to, Index i, Index j) {
    to = j < n ? own(vectors(i, j)) : own(scaled(i, i)) * trace;
  });
  for (Index i = 0; i < n; ++i) {
    for (Index k = i + 1; k < n; ++k) {
      const auto larger = rows(k, n) > rows(i, n);
      if (!simd::any(larger)) continue;
      for (Index j = 0; j <= n; ++j) {
        const L first = rows(i, j);
        rows(i, j) = simd::select(larger, rows(k, j), first);
        rows(k, j) = simd::select(larger, first, rows(k, j));
      }
    }
  }
  return {rows.middle_cols(n, 1), rows.middle_cols(0, n)};
}

/// Modified Gram-Schmidt on the whole of a matrix that began as zeros. A row that the others span
/// becomes zero.
template <Lane L>
[[gnu::noinline]] void orthonormalise_rows(const LaneView<L>& view) {
  constexpr double rounding = 1e-26;  // Of a squared length.
  const LaneView<L> m = view;
  const auto dot = [m](Index a, Index b) -> L {
    Wide sum(0.0);
    for (Index k = 0; k < m.cols; k += m.per_register) sum += m.read(&m(a, k)) * m.read(&m(b, k));
    if constexpr (Real<L>) {
      return simd::unpack(sum).sum();
    } else {
      return sum;
    }
  };
  const LaneView<L> before = LaneView<L>::blank(*m.arena, m.rows, 1);
  for (Index i = 0; i < m.rows; ++i) before(i, 0) = dot(i, i);
  for (Index i = 0; i < m.rows; ++i) {
    const L square = dot(i, i);
    const L inverse = simd::select(square > before(i, 0) * rounding, L(1.0) / square, L(0.0));
    for (Index j = i + 1; j < m.rows; ++j) {
      const Wide overlap(dot(i, j) * inverse);
      for (Index k = 0; k < m.cols; k += m.per_register)
        m.write(&m(j, k), m.read(&m(j, k)) - overlap * m.read(&m(i, k)));
    }
    m.middle_rows(i, 1).scale(simd::sqrt(inverse));
  }
}

/// About the `count` leading eigenpairs of M Mᵀ, by subspace iteration from the first rows of M.
/// Those that a few rounds do not separate are as alike as sampling noise would make them.
template <Lane L>
LaneEigenpairs<L> leading_directions(const LaneView<L>& m, Index count) {
  constexpr int rounds = 3;
  const LaneView<L> basis = LaneView<L>::zeros(*m.arena, count, m.rows);
  const LaneView<L> image = m.middle_rows(0, count).copy();
  const LaneView<L> mt = m.t().by_rows();
  for (int round = 0; round < rounds; ++round) {
    accumulate(basis, image, mt, 0);
    orthonormalise_rows(basis);
    if (round + 1 == rounds) orthonormalise_rows(basis);
    accumulate(image, basis, m, 0);
  }
  const LaneEigenpairs<L> ritz = eigenpairs(image * image.t(), 1e-14);
  return {ritz.values, ritz.vectors * basis};
}

}  // namespace dynsurf::detail
