#pragma once
/// @file
/// The cross Gramian of prepared systems, one pair per lane and without a branch.
///
/// Both systems are in a basis where their own Gramian is the identity and T = Aᵀ is block upper
/// triangular, with 2 × 2 blocks throughout. The cross Gramian solves X = T₁ X T₂ᵀ + C₁ᵀC₂ by back
/// substitution, and its singular values are the cosines of the subspace angles.
///
/// A system of even order n is laid out as T row by row, then C row by row. An odd order gets an
/// idle state in front. Sizes are an `Index` or, to unroll the loops, a `Fixed`.

#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace dynsurf::detail {

/// The order with its idle state.
constexpr Index even_order(Index order) { return order + order % 2; }

/// Calls `body(Fixed<size>{})` if `size` is one of the orders worth unrolling for.
template <Lane L, class Body>
bool try_fixed(Index size, const Body& body) {
  if constexpr (Real<L>) {
    return false;
  } else {
    if (size == 2) body(Fixed<2>{});
    if (size == 4) body(Fixed<4>{});
    if (size == 6) body(Fixed<6>{});
    return size == 2 || size == 4 || size == 6;
  }
}

/// A 2 × 2 matrix in registers.
template <Lane L>
struct Block {
  L a, b, c, d;

  /// The block whose first entry is `at`, in rows of `stride`. Scalars go to every lane.
  template <class Entry>
  static Block load(const Entry* at, Index stride) {
    return {L(at[0]), L(at[1]), L(at[stride]), L(at[stride + 1])};
  }

  void store(L* at, Index stride) const {
    at[0] = a;
    at[1] = b;
    at[stride] = c;
    at[stride + 1] = d;
  }

  static EIGEN_ALWAYS_INLINE Block product(const Block& x, const Block& y) {
    return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
            x.c * y.b + x.d * y.d};
  }

  Block transposed() const { return {a, c, b, d}; }

  void add_product(const Block& x, const Block& y) {
    a = a + x.a * y.a + x.b * y.c;
    b = b + x.a * y.b + x.b * y.d;
    c = c + x.c * y.a + x.d * y.c;
    d = d + x.c * y.b + x.d * y.d;
  }
};

/// Solves X = F X Gᵀ + R by elimination on I − F ⊗ G. F and G are contractions, and every Schur
/// complement of I minus a contraction is again of that form, so no pivoting is needed.
template <Lane L>
EIGEN_ALWAYS_INLINE Block<L> solve_block(const Block<L>& f, const Block<L>& g, const Block<L>& r) {
  // Row i says: x[i] = Σ rows[i][j] x[j] + rows[i][4].
  std::array<std::array<L, 5>, 4> rows{{{f.a * g.a, f.a * g.b, f.b * g.a, f.b * g.b, r.a},
                                        {f.a * g.c, f.a * g.d, f.b * g.c, f.b * g.d, r.b},
                                        {f.c * g.a, f.c * g.b, f.d * g.a, f.d * g.b, r.c},
                                        {f.c * g.c, f.c * g.d, f.d * g.c, f.d * g.d, r.d}}};
#pragma GCC unroll 4
  for (int k = 0; k < 4; ++k) {
    const L inverse = L(1) / (L(1) - rows[k][k]);
#pragma GCC unroll 4
    for (int j = k + 1; j < 5; ++j) {
      rows[k][j] *= inverse;
#pragma GCC unroll 4
      for (int i = k + 1; i < 4; ++i) rows[i][j] += rows[i][k] * rows[k][j];
    }
  }
  const L d = rows[3][4];
  const L c = rows[2][4] + rows[2][3] * d;
  const L b = rows[1][4] + rows[1][3] * d + rows[1][2] * c;
  return {rows[0][4] + rows[0][3] * d + rows[0][2] * c + rows[0][1] * b, b, c, d};
}

/// The same for one F in all lanes, which is triangular unless its poles are complex. Cramer's rule
/// on I − λ G then needs fewer divisions, and keeps as many digits.
template <Real Scalar, Lane L>
EIGEN_ALWAYS_INLINE Block<L> solve_shared_block(const Block<Scalar>& f, const Block<L>& g,
                                                const Block<L>& r) {
  const L cross = g.b * g.c;
  if (f.c == 0) {
    const auto solve_row = [&](Scalar pole, const L& left, const L& right) {
      const L u = L(1) - pole * g.a;
      const L v = L(1) - pole * g.d;
      const L inverse = L(1) / (u * v - pole * pole * cross);
      return std::pair<L, L>((v * left + pole * g.b * right) * inverse,
                             (u * right + pole * g.c * left) * inverse);
    };
    const auto [c, d] = solve_row(f.d, r.c, r.d);
    const auto [a, b] =
        solve_row(f.a, r.a + f.b * (g.a * c + g.b * d), r.b + f.b * (g.c * c + g.d * d));
    return {a, b, c, d};
  }
  // F = centre + J stands for λ, as J² is a negative number. The determinant is α + β J.
  const Scalar centre = (f.a + f.d) / 2;
  const Scalar half_gap = f.a - centre;
  const Scalar square = half_gap * half_gap + f.b * f.c;
  const L u = L(1) - centre * g.a;
  const L v = L(1) - centre * g.d;
  const L alpha = u * v + square * g.a * g.d - (centre * centre + square) * cross;
  const L beta = L(0) - (g.a * v + g.d * u + 2 * centre * cross);
  const L inverse = L(1) / (alpha * alpha - square * beta * beta);
  const Block<L> moved = Block<L>::product({L(f.a), L(f.b), L(f.c), L(f.d)}, r);
  const Block<L> top{r.a - moved.a * g.d + moved.b * g.b, r.b - moved.b * g.a + moved.a * g.c,
                     r.c - moved.c * g.d + moved.d * g.b, r.d - moved.d * g.a + moved.c * g.c};
  const L first = alpha - half_gap * beta, second = alpha + half_gap * beta;
  const L above = f.b * beta, below = f.c * beta;
  return {(first * top.a - above * top.c) * inverse, (first * top.b - above * top.d) * inverse,
          (second * top.c - below * top.a) * inverse, (second * top.d - below * top.b) * inverse};
}

/// One `Height` × 2 tile of C₁ᵀC₂, summed in registers.
template <int Height, Lane L>
EIGEN_ALWAYS_INLINE void output_tile(const LaneScalar<L>* c1, Index n1, const L* c2, Index n2,
                                     Index outputs, L* x, Into into) {
  std::array<L, std::size_t{2} * Height> sums;
#pragma GCC unroll 12
  for (int e = 0; e < 2 * Height; ++e) sums[e] = into == Into::add ? x[e / 2 * n2 + e % 2] : L(0);
  for (Index k = 0; k < outputs; ++k, c1 += n1, c2 += n2) {
#pragma GCC unroll 12
    for (int e = 0; e < 2 * Height; ++e) sums[e] += L(c1[e / 2]) * c2[e % 2];
  }
#pragma GCC unroll 12
  for (int e = 0; e < 2 * Height; ++e) x[e / 2 * n2 + e % 2] = sums[e];
}

/// X = C₁ᵀC₂, over as many outputs at a time as stay in the first-level cache.
template <Lane L, class Size>
void output_product(const LaneScalar<L>* c1, Size n1, const L* c2, Size n2, Index outputs, L* x) {
  const Index slab = std::max<Index>(512 / n2, 16);
  for (Index done = 0; done < outputs; done += slab) {
    const Index count = std::min(slab, outputs - done);
    const Into into = done == 0 ? Into::overwrite : Into::add;
    for (Index j = 0; j < n2; j += 2) {
      Index i = 0;
      for (; i + 6 <= n1; i += 6)
        output_tile<6>(c1 + i, n1, c2 + j, n2, count, x + i * n2 + j, into);
      if (n1 - i == 4) output_tile<4>(c1 + i, n1, c2 + j, n2, count, x + i * n2 + j, into);
      if (n1 - i == 2) output_tile<2>(c1 + i, n1, c2 + j, n2, count, x + i * n2 + j, into);
    }
    c1 += count * n1;
    c2 += count * n2;
  }
}

/// Solves X = T₁ X T₂ᵀ + X₀ in place. `y` is scratch of the same size. If T₁ too has lanes, it
/// becomes X T₂ᵀ.
template <Lane L, class Entry, class Size>
void back_substitute(const Entry* t1, Size size1, const L* t2, Size size2, L* x, L* y) {
  const Index n1 = size1;
  const Index n2 = size2;
  using B = Block<L>;
#pragma GCC unroll 3
  for (Index i = n1 - 2; i >= 0; i -= 2) {
    const B f = B::load(t1 + i * n1 + i, n1);
#pragma GCC unroll 3
    for (Index j = n2 - 2; j >= 0; j -= 2) {
      B known = B::load(x + i * n2 + j, n2);
#pragma GCC unroll 3
      for (Index k = n1 - 2; k > i; k -= 2) {
        known.add_product(B::load(t1 + i * n1 + k, n1), B::load(y + k * n2 + j, n2));
      }
      B partial{L(0), L(0), L(0), L(0)};
#pragma GCC unroll 3
      for (Index k = n2 - 2; k > j; k -= 2) {
        partial.add_product(B::load(x + i * n2 + k, n2), B::load(t2 + j * n2 + k, n2).transposed());
      }
      if (j + 2 < n2) known.add_product(f, partial);
      const B g = B::load(t2 + j * n2 + j, n2);
      B solved;
      if constexpr (Real<Entry>) {
        solved = solve_shared_block(Block<Entry>::load(t1 + i * n1 + i, n1), g, known);
      } else {
        solved = solve_block(f, g, known);
      }
      solved.store(x + i * n2 + j, n2);
      if (i == 0 && Real<Entry>) continue;
      partial.add_product(solved, g.transposed());
      partial.store(y + i * n2 + j, n2);
    }
  }
}

/// The cross Gramian of the system `one` and that in each lane of `many`, with a row for each state
/// of the smaller. `scratch` has room for twice the product of the even orders.
template <Lane L>
Rows<L> cross_gramian(const LaneScalar<L>* one, Index order1, const L* many, Index order2,
                      Index outputs, L* scratch) {
  const Index n1 = even_order(order1);
  const Index n2 = even_order(order2);
  L* const x = scratch;
  L* const y = scratch + n1 * n2;
  const auto solve = [=](auto size1, auto size2) {
    output_product(one + n1 * n1, size1, many + n2 * n2, size2, outputs, x);
    back_substitute(one, size1, many, size2, x, y);
  };
  if (n1 != n2 || !try_fixed<L>(n1, [&](auto size) { solve(size, size); })) solve(n1, n2);
  if (order1 <= order2) return {x + (n1 - order1) * n2, order1, n2, n2};
  for (Index i = 0; i < n1; ++i) {
    for (Index j = 0; j < n2; ++j) y[j * n1 + i] = x[i * n2 + j];
  }
  return {y + (n2 - order2) * n1, order2, n1, n1};
}

}  // namespace dynsurf::detail
