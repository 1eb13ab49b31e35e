#pragma once
/// @file
/// The poles of a system.

#include <dynsurf/dynamics/detail/schur.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <complex>
#include <functional>
#include <tuple>
#include <vector>

namespace dynsurf {

/// The eigenvalues of A, largest first; of a conjugate pair, the one above the real axis first.
///
/// A pole's modulus is what is left of its motion after a frame, and its argument is that motion's
/// frequency in radians per frame.
/// @throws InvalidInput if the system is malformed.
template <Real Scalar>
[[nodiscard]] std::vector<std::complex<double>> poles(const Lds<Scalar>& system) {
  system.validate();
  detail::Workspace work;
  const detail::Schur schur(work, work.copy(system.A));
  std::vector<std::complex<double>> found;
  for (Index i = 0; i < system.order(); ++i) {
    if (schur.pair_at(i)) {
      const detail::PolePair pair(schur.t, i++);
      const std::complex<double> half_gap = std::sqrt(std::complex<double>(pair.discriminant));
      found.insert(found.end(), {pair.centre + half_gap, pair.centre - half_gap});
    } else {
      found.emplace_back(schur.t(i, i));
    }
  }
  std::ranges::sort(found, std::ranges::greater{}, [](const std::complex<double>& pole) {
    return std::tuple(std::norm(pole), pole.real(), pole.imag());
  });
  return found;
}

}  // namespace dynsurf
