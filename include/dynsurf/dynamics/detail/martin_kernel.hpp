#pragma once
/// @file
/// The Martin distance between prepared systems, one pair per lane and without a branch.
///
/// Both systems are in a basis where their own Gramian is the identity and T = Aᵀ is block upper
/// triangular, with 2 × 2 blocks throughout. The cross Gramian solves X = T₁ X T₂ᵀ + C₁ᵀC₂ by back
/// substitution, and its singular values are the cosines of the subspace angles.
///
/// A system of even order n is laid out as T row by row, then C row by row. An odd order gets an
/// idle state in front. Sizes are an `Index` or, to unroll the loops, a `Fixed`.

#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <array>
#include <limits>
#include <type_traits>

namespace dynsurf::detail {

template <Index Value>
using Fixed = std::integral_constant<Index, Value>;

/// The order with its idle state.
constexpr Index even_order(Index order) { return order + order % 2; }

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

/// One `Rows` × `Cols` tile of C₁ᵀC₂, summed in registers.
template <int Rows, int Cols, Lane L>
EIGEN_ALWAYS_INLINE void output_tile(const LaneScalar<L>* c1, Index n1, const L* c2,
                                     Index n2, Index outputs, L* x) {
  std::array<L, std::size_t{Rows} * Cols> sums;
#pragma GCC unroll 24
  for (L& sum : sums) sum = L(0);
  for (Index k = 0; k < outputs; ++k, c1 += n1, c2 += n2) {
#pragma GCC unroll 24
    for (int e = 0; e < Rows * Cols; ++e) sums[e] += L(c1[e / Cols]) * c2[e % Cols];
  }
#pragma GCC unroll 24
  for (int e = 0; e < Rows * Cols; ++e) x[e / Cols * n2 + e % Cols] = sums[e];
}

/// X = C₁ᵀC₂.
template <Lane L, class Size>
void output_product(const LaneScalar<L>* c1, Size n1, const L* c2, Size n2, Index outputs,
                    L* x) {
  for (Index j = 0; j < n2; j += 2) {
    Index i = 0;
    for (; i + 6 <= n1; i += 6) output_tile<6, 2>(c1 + i, n1, c2 + j, n2, outputs, x + i * n2 + j);
    if (n1 - i == 4) output_tile<4, 2>(c1 + i, n1, c2 + j, n2, outputs, x + i * n2 + j);
    if (n1 - i == 2) output_tile<2, 2>(c1 + i, n1, c2 + j, n2, outputs, x + i * n2 + j);
  }
}

/// Solves X = T₁ X T₂ᵀ + X₀ in place. `y` is scratch of the same size, for X T₂ᵀ.
template <Lane L, class Size>
void back_substitute(const LaneScalar<L>* t1, Size n1, const L* t2, Size n2, L* x, L* y) {
  using B = Block<L>;
  for (Index i = n1 - 2; i >= 0; i -= 2) {
    const B f = B::load(t1 + i * n1 + i, n1);
    for (Index j = n2 - 2; j >= 0; j -= 2) {
      B known = B::load(x + i * n2 + j, n2);
      for (Index k = n1 - 2; k > i; k -= 2) {
        known.add_product(B::load(t1 + i * n1 + k, n1), B::load(y + k * n2 + j, n2));
      }
      B partial{L(0), L(0), L(0), L(0)};
      for (Index k = n2 - 2; k > j; k -= 2) {
        partial.add_product(B::load(x + i * n2 + k, n2), B::load(t2 + j * n2 + k, n2).transposed());
      }
      if (j + 2 < n2) known.add_product(f, partial);
      const B g = B::load(t2 + j * n2 + j, n2);
      const B solved = solve_block(f, g, known);
      solved.store(x + i * n2 + j, n2);
      if (i == 0) continue;
      partial.add_product(solved, g.transposed());
      partial.store(y + i * n2 + j, n2);
    }
  }
}

/// −log det(V Vᵀ), at least 0, for the rows `first` to `count` - 1 of V, by modified Gram-Schmidt.
/// Entry (i, k) is `v[i * step + k * stride]`. Destroys V.
template <Lane L, class Size, class Stride>
L log_volume_deficit(L* v, Index first, Size count, Size size, Size step, Stride stride) {
  const Index length = size;
  const auto inner = [&](const L* a, const L* b) {
    L sum = a[0] * b[0];
#pragma GCC unroll 8
    for (Index k = 1; k < length; ++k) sum += a[k * stride] * b[k * stride];
    return sum;
  };
  LogProduct<L> volume;
  for (Index i = first; i < count; ++i) {
    const L* const row = v + i * step;
    const L square = inner(row, row);
    volume.times(square);
    const L inverse =
        L(1) / simd::max(square, L(std::numeric_limits<LaneScalar<L>>::min()));
    for (Index j = i + 1; j < count; ++j) {
      L* const other = v + j * step;
      const L overlap = inner(row, other) * inverse;
#pragma GCC unroll 8
      for (Index k = 0; k < length; ++k) other[k * stride] -= overlap * row[k * stride];
    }
  }
  return simd::max(L(0) - volume.log(), L(0));
}

/// Eq. 5 between the system `one` and that in each lane of `many`, of the given true orders.
/// `n1` and `n2` are their even orders, and `scratch` has room for 2 · `n1` · `n2` lanes.
template <Lane L, class Size>
L martin_kernel(const LaneScalar<L>* one, Index order1, Size n1, const L* many,
                Index order2, Size n2, Index outputs, L* scratch) {
  output_product(one + n1 * n1, n1, many + n2 * n2, n2, outputs, scratch);
  back_substitute(one, n1, many, n2, scratch, scratch + n1 * n2);
  if (order1 <= order2) return log_volume_deficit(scratch, n1 - order1, n1, n2, n2, Fixed<1>{});
  return log_volume_deficit<L, Index, Index>(scratch, n2 - order2, n2, n1, 1, n2);
}

}  // namespace dynsurf::detail
