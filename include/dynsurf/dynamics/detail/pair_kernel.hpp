#pragma once
/// @file
/// What the distances share whose every pair costs a Stein equation and some products: a basis in
/// which that equation is a back substitution, and the calls that run a formula in SIMD lanes.

#include <dynsurf/dynamics/detail/cross_gramian.hpp>
#include <dynsurf/dynamics/detail/lane_algebra.hpp>
#include <dynsurf/dynamics/detail/lane_pack.hpp>
#include <dynsurf/dynamics/detail/riccati.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A = `back` `t` `forth`, with `t` as `back_substitute` needs it. An odd order has an idle state
/// in front.
struct TriangularBasis {
  Panel t, forth, back;
};

/// States are first scaled by their deviations in `covariance`, which undoes their units.
/// @throws InvalidInput if `a` is unstable.
template <class = void>
TriangularBasis triangular_basis(Workspace& work, const Panel& a, const Panel& covariance) {
  const Index n = a.rows;
  const Index size = even_order(n);
  const auto unit = [&](Index i) {
    return std::isnormal(covariance(i, i)) ? std::sqrt(std::abs(covariance(i, i))) : 1;
  };
  const Panel scaled = work.copy(a);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) scaled(i, j) *= unit(j) / unit(i);
  }
  Schur schur(work, scaled);
  require(schur.spectral_radius() < 1, "the system is unstable: its spectral radius is ",
          schur.spectral_radius(), " but must be below 1");
  schur.align_pairs();
  schur.even_pairs();
  const TriangularBasis basis{work.zeros(size, size), work.zeros(size, n), work.zeros(n, size)};
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      basis.t(size - n + i, size - n + j) = schur.t(i, j);
      basis.forth(size - n + j, i) = schur.z(i, j) / unit(i);
      basis.back(i, size - n + j) = schur.z(i, j) * unit(i);
    }
  }
  return basis;
}

/// Appends a matrix row by row, after as many zero rows and columns as make it `rows` × `cols`.
inline void append(std::vector<double>& values, const View& matrix, Index rows, Index cols) {
  for (Index i = matrix.rows - rows; i < matrix.rows; ++i) {
    for (Index j = matrix.cols - cols; j < matrix.cols; ++j)
      values.push_back(i < 0 || j < 0 ? 0 : matrix(i, j));
  }
}

/// Hands out, in turn, the matrices that were appended to the systems of some lanes.
struct LaneReader {
  LaneArena* arena;
  const Wide* next;

  LaneView<Wide> operator()(Index rows, Index cols) {
    return {arena, const_cast<Wide*>(std::exchange(next, next + rows * cols)), rows, cols, cols, 1};
  }
};

/// Replaces `x` by the X with X = `left` X `right`ᵀ + `x`, and returns X `right`ᵀ. All are whole
/// matrices.
template <class = void>
LaneView<Wide> solve_triangular_stein(const LaneView<Wide>& left, const LaneView<Wide>& right,
                                      const LaneView<Wide>& x) {
  const auto lagged = LaneView<Wide>::blank(*x.arena, x.rows, x.cols);
  const auto solve = [&](auto rows, auto cols) {
    back_substitute(left.data, rows, right.data, cols, x.data, lagged.data);
  };
  if (x.rows != x.cols || !try_fixed<Wide>(x.rows, [&](auto size) { solve(size, size); }))
    solve(x.rows, x.cols);
  return lagged;
}

/// `form` in every lane.
inline const Wide* broadcast(LaneArena& arena, const FlatSystem<double>& form) {
  Wide* const lanes = arena.take(std::ssize(form.values));
  std::copy(form.values.begin(), form.values.end(), lanes);
  return lanes;
}

/// `Terms(reader, even order, outputs)` reads systems, and `Terms::between(terms, terms)` measures
/// them.
template <class Terms>
void measure_terms(const FlatSystem<double>& one, const LanePack<double>& many,
                   std::span<double> out) {
  LaneArena& arena = LaneArena::local();
  const LaneArena::Scope whole(arena);
  const Terms own({&arena, broadcast(arena, one)}, even_order(one.order), one.outputs);
  many.measure(one.outputs, out, [&](const Wide* values, Index order) {
    const LaneArena::Scope scope(arena);
    return Terms::between(own, Terms({&arena, values}, even_order(order), one.outputs));
  });
}

/// The same for one pair.
template <class Terms>
double measure_terms(const FlatSystem<double>& first, const FlatSystem<double>& second) {
  double value = 0;
  measure_terms<Terms>(first, LanePack<double>(std::span(&second, 1)), {&value, 1});
  return value;
}

}  // namespace dynsurf::detail
