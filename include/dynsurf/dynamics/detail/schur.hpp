#pragma once
/// @file
/// The real Schur form of a small matrix, in place, with its 2 × 2 blocks on a fixed grid.
///
/// It is most of the work of preparing a system for a distance, which with `Eigen::RealSchur` would
/// take 1.9 to 5 times as long (benchmarks/small_matrices.cpp).

#include <dynsurf/core/error.hpp>
#include <dynsurf/dynamics/detail/panel.hpp>

#include <Eigen/Jacobi>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

namespace dynsurf::detail {

/// The eigenvalues of a 2 × 2 block: `centre` ± √`discriminant`.
struct PolePair {
  double centre;
  double discriminant;

  PolePair(const Panel& t, Index at) : centre((t(at, at) + t(at + 1, at + 1)) / 2) {
    const double half_gap = t(at, at) - centre;
    discriminant = half_gap * half_gap + t(at, at + 1) * t(at + 1, at);
  }

  double radius() const {
    return discriminant < 0 ? std::sqrt(centre * centre - discriminant)
                            : std::abs(centre) + std::sqrt(discriminant);
  }
};

/// A = Z T Zᵀ with Z orthogonal and T block upper triangular, by Francis's double-shift QR
/// (Golub and Van Loan, Algorithm 7.5.2). A 2 × 2 block may hold two real eigenvalues.
class Schur {
 public:
  Panel t;
  Panel z;

  /// Overwrites `a`, which becomes `t`.
  Schur(Workspace& work, const Panel& a) : t(a), z(work.identity(a.rows)) {
    const Index n = t.rows;
    auto* const v = work.take<double>(n);
    for (Index j = 0; j + 2 < n; ++j) {
      std::copy_n(&t(j + 1, j), n - j - 1, v);
      reflect(v, n - j - 1, j + 1, j);
      std::fill_n(&t(j + 2, j), n - j - 2, 0.0);
    }
    iterate();
  }

  /// Whether a 2 × 2 block starts at row `i`.
  bool pair_at(Index i) const { return i + 1 < t.rows && t(i + 1, i) != 0; }

  double spectral_radius() const {
    double radius = 0;
    for (Index i = 0; i < t.rows; i += pair_at(i) ? 2 : 1) {
      radius = std::max(radius, pair_at(i) ? PolePair(t, i).radius() : std::abs(t(i, i)));
    }
    return radius;
  }

  /// Reorders the blocks so that each 2 × 2 one ends an even number of rows from the bottom. All
  /// matrices of one size then have the same shape, and SIMD lanes can each take one.
  template <class Givens = Eigen::JacobiRotation<double>>
  void align_pairs() {
    for (Index i = t.rows - 3; i >= 0; i -= 2) {
      if (pair_at(i)) lift_single<Givens>(i);
    }
  }

  /// Makes triangular each 2 × 2 block whose eigenvalues are real.
  void split_real_pairs() {
    for (Index i = 0; i < t.rows; i += pair_at(i) ? 2 : 1) {
      if (!pair_at(i)) continue;
      const PolePair poles(t, i);
      if (poles.discriminant < 0) continue;
      const double half_gap = t(i, i) - poles.centre;
      reflect<2>({half_gap + std::copysign(std::sqrt(poles.discriminant), half_gap), t(i + 1, i)},
                 i, i);
      t(i + 1, i) = 0;
    }
  }

  /// Rotates each 2 × 2 block until its diagonal is even. Stretching a state then makes it normal,
  /// so elimination needs no pivots where the matrix is stable.
  void even_pairs() {
    for (Index i = 0; i + 1 < t.rows; ++i) {
      if (!pair_at(i)) continue;
      const double angle = std::atan2(t(i + 1, i + 1) - t(i, i), t(i, i + 1) + t(i + 1, i)) / 2;
      reflect<2>({std::cos(angle), std::sin(angle)}, i, i);
      ++i;
    }
  }

 private:
  /// Changes basis by the reflection, in rows `first` onwards, that takes `v` to its first axis.
  /// Those rows must be zero to the left of `from_column`. Destroys `v`.
  template <class Length>
  void reflect(double* v, Length size, Index first, Index from_column) {
    const Index length = size;
    double tail = 0;
    for (Index i = 1; i < length; ++i) tail += v[i] * v[i];
    if (tail < std::numeric_limits<double>::min()) return;
    const double norm = std::copysign(std::sqrt(v[0] * v[0] + tail), v[0]);
    v[0] += norm;
    const double scale = 1 / (norm * v[0]);
    for (Index j = from_column; j < t.cols; ++j) {
      double* const column = &t(first, j);
      double sum = 0;
#pragma GCC unroll 3
      for (Index i = 0; i < length; ++i) sum += v[i] * column[i];
      sum *= scale;
#pragma GCC unroll 3
      for (Index i = 0; i < length; ++i) column[i] -= sum * v[i];
    }
    for (const Panel* panel : {&z, &t}) {
      const Index stride = panel->stride;
      for (double *row = &(*panel)(0, first), *end = row + stride; row < end; row += lane_width) {
        Wide sum(0.0);
#pragma GCC unroll 3
        for (Index j = 0; j < length; ++j) sum += simd::load<Wide>(row + j * stride) * v[j];
        sum *= scale;
#pragma GCC unroll 3
        for (Index j = 0; j < length; ++j) {
          simd::store(row + j * stride, simd::load<Wide>(row + j * stride) - sum * v[j]);
        }
      }
    }
  }

  template <std::size_t Length>
  void reflect(std::array<double, Length> v, Index first, Index from_column) {
    reflect(v.data(), std::integral_constant<Index, Length>{}, first, from_column);
  }

  void iterate() {
    constexpr int patience = 300;
    const double negligible = std::numeric_limits<double>::epsilon() * std::sqrt(squared_norm(t));
    int sweeps = 0;
    for (Index last = t.rows - 1; last > 0;) {
      Index first = last;
      while (first > 0 && std::abs(t(first, first - 1)) > negligible) --first;
      if (first > 0) t(first, first - 1) = 0;
      if (last - first < 2) {
        last = first - 1;
        sweeps = 0;
        continue;
      }
      if (++sweeps > patience)
        fail<Error>("the QR iteration for a system's poles did not converge");
      PolePair shifts(t, last - 1);
      if (sweeps % 10 == 0) {  // Wilkinson's exceptional shifts break a cycle.
        const double size = std::abs(t(last, last - 1)) + std::abs(t(last - 1, last - 2));
        shifts.centre = t(last, last) + 0.75 * size;
        shifts.discriminant = -0.4375 * size * size;
      }
      sweep(first, last, shifts);
    }
  }

  /// Chases one bulge down rows `first` to `last`.
  void sweep(Index first, Index last, const PolePair& shifts) {
    const double top = t(first, first) - shifts.centre;
    const double below = t(first + 1, first);
    reflect<3>({top * top - shifts.discriminant + t(first, first + 1) * below,
                below * (top + (t(first + 1, first + 1) - shifts.centre)),
                below * t(first + 2, first + 1)},
               first, first);
    for (Index j = first; j + 3 <= last; ++j) {
      reflect<3>({t(j + 1, j), t(j + 2, j), t(j + 3, j)}, j + 1, j);
      t(j + 2, j) = t(j + 3, j) = 0;
    }
    reflect<2>({t(last - 1, last - 2), t(last, last - 2)}, last - 1, last - 2);
    t(last, last - 2) = 0;
  }

  /// Swaps the 2 × 2 block at `i` with the single eigenvalue under it. The eigenvector comes from
  /// rotations alone, so the swap is stable however close the three eigenvalues are.
  template <class Givens>
  void lift_single(Index i) {
    Eigen::Matrix<typename Givens::RealScalar, 5, 3> rows;
    rows.setZero();
    for (Index j = 0; j < 3; ++j) {
      rows(0, j) = t(i, i + j);
      rows(1, j) = t(i + 1, i + j);
      rows(2 + j, j) = 1;
    }
    rows(0, 0) -= t(i + 2, i + 2);
    rows(1, 1) -= t(i + 2, i + 2);
    const auto clear = [&rows](Index row, Index col) {
      Givens rotation;
      rotation.makeGivens(rows(row, col + 1), rows(row, col));
      rows.applyOnTheRight(col + 1, col, rotation);
    };
    clear(1, 0);
    clear(1, 1);
    clear(0, 0);
    reflect<3>({rows(2, 0), rows(3, 0), rows(4, 0)}, i, i);
    t(i + 1, i) = t(i + 2, i) = 0;
  }
};

}  // namespace dynsurf::detail
