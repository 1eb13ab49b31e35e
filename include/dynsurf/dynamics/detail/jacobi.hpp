#pragma once
/// @file
/// Jacobi's methods for eigenvalues and singular values, which suit lanes: they never pivot.

#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace dynsurf::detail {

/// The rotation that diagonalises a symmetric 2 × 2 matrix in the `active` lanes, and is exactly
/// the identity in the others.
template <Lane L>
struct Rotation {
  L tangent;
  L cosine;
  L sine;

  template <class Mask>
  Rotation(const L& first, const L& second, const L& off, const Mask& active) {
    const L gap = (second - first) * L(0.5);
    const L root = simd::copysign(simd::sqrt(gap * gap + off * off), gap);
    tangent = simd::select(active, off / (gap + root), L(0));
    cosine = L(1) / simd::sqrt(tangent * tangent + L(1));
    sine = tangent * cosine;
  }

  void operator()(L& x, L& y) const {
    const L rotated = cosine * x - sine * y;
    y = cosine * y + sine * x;
    x = rotated;
  }
};

/// Calls `rotate(p, q)` on all p < q < `size`, sweep after sweep, until it returns false for all.
/// Successive pairs seldom share an index, so the processor can overlap them.
template <class Rotate>
void sweep_pairs(Index size, const Rotate& rotate) {
  constexpr int most_sweeps = 40;  // Convergence is quadratic, and takes about 6.
  bool rotated = true;
  for (int sweep = 0; sweep < most_sweeps && std::exchange(rotated, false); ++sweep) {
    for (Index sum = 1; sum < 2 * size - 2; ++sum) {
      for (Index q = std::min(sum, size - 1); 2 * q > sum; --q) rotated |= rotate(sum - q, q);
    }
  }
}

/// Diagonalises symmetric matrices, of which only the lower triangles are used. Entries up to
/// `negligible` count as zero. Returns the eigenvectors as rows.
inline LaneMatrix diagonalise(LaneMatrix& a, double negligible) {
  const Index size = a.rows();
  LaneMatrix vectors(size, size);
  for (Index i = 0; i < size; ++i) vectors(i, i) = Wide(1.0);
  const auto at = [size](Wide* data, Index i, Index j) -> Wide& { return data[i * size + j]; };
  sweep_pairs(size, [size, at, m = a.row(0), v = vectors.row(0), negligible](Index p, Index q) {
    const Wide off = at(m, q, p);
    const auto active = simd::abs(off) > Wide(negligible);
    if (!simd::any(active)) return false;
    const Rotation<Wide> rotate(at(m, p, p), at(m, q, q), off, active);
    at(m, p, p) -= rotate.tangent * off;
    at(m, q, q) += rotate.tangent * off;
    at(m, q, p) = simd::select(active, Wide(0.0), off);
    for (Index k = 0; k < p; ++k) rotate(at(m, p, k), at(m, q, k));
    for (Index k = p + 1; k < q; ++k) rotate(at(m, k, p), at(m, q, k));
    for (Index k = q + 1; k < size; ++k) rotate(at(m, k, p), at(m, k, q));
    for (Index k = 0; k < size; ++k) rotate(at(v, p, k), at(v, q, k));
    return true;
  });
  return vectors;
}

/// Rotates rows of length up to 1 until they are orthogonal: their lengths are then the singular
/// values (Hestenes 1958).
template <Lane L>
void orthogonalise(const Rows<L>& rows) {
  const L epsilon(4 * std::numeric_limits<LaneScalar<L>>::epsilon());
  sweep_pairs(rows.count, [&](Index p, Index q) {
    const L first = rows.dot(p, p);
    const L second = rows.dot(q, q);
    const L off = rows.dot(p, q);
    const auto active = simd::abs(off) > epsilon * (simd::sqrt(first * second) + epsilon);
    if (!simd::any(active)) return false;
    const Rotation<L> rotate(first, second, off, active);
    for (Index k = 0; k < rows.length; ++k) rotate(rows[p][k], rows[q][k]);
    return true;
  });
}

}  // namespace dynsurf::detail
