#pragma once
/// @file
/// Functions of the subspace angles. Each `of` takes the rows of a matrix whose singular values are
/// the angles' cosines, and may overwrite them.

#include <dynsurf/dynamics/detail/cross_gramian.hpp>
#include <dynsurf/dynamics/detail/jacobi.hpp>

#include <limits>
#include <string_view>

namespace dynsurf::detail {

struct Martin {
  static constexpr std::string_view name = "martin";

  /// −ln det(X Xᵀ), at least 0.
  template <Lane L>
  static L of(const Rows<L>& x) {
    return finish(volume(x));
  }

  /// det(X Xᵀ), as `LogProduct::deferred` has it. A batch takes all its logarithms afterwards, when
  /// they do not wait for each other.
  template <Lane L>
  static L volume(const Rows<L>& x) {
    L result;
    const auto step = [](Index length) { return Real<L> ? padded(length) : length; };
    const auto run = [&](auto n) { result = gram_schmidt(Rows<L>{x.data, n, n, step(n)}); };
    if (x.count != x.length || x.step != step(x.length) || !try_fixed<Wide>(x.length, run))
      result = gram_schmidt(x);
    return result;
  }

  template <Lane L>
  static L finish(const L& volume) {
    return simd::max(L(0) - LogProduct<L>::log_of(volume), L(0));
  }

  /// The modified method, which needs no pivoting.
  template <Lane L>
  EIGEN_ALWAYS_INLINE static L gram_schmidt(const Rows<L> x) {
    LogProduct<L> product;
#pragma GCC unroll 6
    for (Index i = 0; i < x.count; ++i) {
      const L square = x.dot(i, i);
      product.times(square);
      const L inverse = L(1) / simd::max(square, L(std::numeric_limits<LaneScalar<L>>::min()));
#pragma GCC unroll 6
      for (Index j = i + 1; j < x.count; ++j) {
        const L overlap = x.dot(i, j) * inverse;
#pragma GCC unroll 8
        for (Index k = 0; k < x.length; ++k) x[j][k] -= overlap * x[i][k];
      }
    }
    return product.deferred();
  }
};

/// The same for each angle.
struct MeanMartin {
  template <Lane L>
  static L of(const Rows<L>& x) {
    return Martin::of(x) / static_cast<LaneScalar<L>>(x.count);
  }
};

template <Lane L>
L squared_sine(const L& squared_cosine) {
  return simd::max(L(1) - squared_cosine, L(0));
}

template <Lane L>
L angle(const L& squared_cosine) {
  return simd::atan2(simd::sqrt(squared_sine(squared_cosine)), simd::sqrt(squared_cosine));
}

template <Lane L>
L least_squared_cosine(const Rows<L>& x) {
  orthogonalise(x);
  L least(1);
  for (Index i = 0; i < x.count; ++i) least = simd::min(least, x.dot(i, i));
  return least;
}

struct Finsler {
  static constexpr std::string_view name = "finsler";

  template <Lane L>
  static L of(const Rows<L>& x) {
    return angle(least_squared_cosine(x));
  }
};

struct Gap {
  static constexpr std::string_view name = "gap";

  template <Lane L>
  static L of(const Rows<L>& x) {
    return simd::sqrt(squared_sine(least_squared_cosine(x)));
  }
};

struct Frobenius {
  static constexpr std::string_view name = "frobenius";

  template <Lane L>
  static L of(const Rows<L>& x) {
    L sum(0);  // Rotating the rows would not change it.
    for (Index i = 0; i < x.count; ++i) sum += squared_sine(x.dot(i, i));
    return simd::sqrt(sum + sum);
  }
};

struct Geodesic {
  static constexpr std::string_view name = "geodesic";

  template <Lane L>
  static L of(const Rows<L>& x) {
    orthogonalise(x);
    L sum(0);
    for (Index i = 0; i < x.count; ++i) {
      const L theta = angle(x.dot(i, i));
      sum += theta * theta;
    }
    return simd::sqrt(sum);
  }
};

}  // namespace dynsurf::detail
