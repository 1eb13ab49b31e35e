#pragma once
/// @file
/// Observability Gramians, and the basis in which a system's own is the identity.

#include <dynsurf/dynamics/detail/cholesky.hpp>
#include <dynsurf/dynamics/detail/schur.hpp>
#include <dynsurf/dynamics/detail/stein_series.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace dynsurf::detail {

/// A system's Aᵀ and Cᵀ in double, with C scaled so that its squares neither overflow nor vanish.
/// The observability Gramian solves P = `at` P `at`ᵀ + `ct` `ct`ᵀ.
template <class = void>
struct Observer {
  Panel at;
  Panel ct;

  template <Real Scalar>
  Observer(Workspace& work, const Lds<Scalar>& system)
      : at(work.copy(system.A.transpose())), ct(work.copy(system.C.transpose())) {
    const double size = squared_norm(ct);
    if (system.order() == 0 || system.A.cols() != system.order() ||
        system.C.cols() != system.order() || !(size + squared_norm(at) < 1e100 && size > 1e-100)) {
      system.validate();
      const double largest = system.C.cwiseAbs().maxCoeff();
      for (Index i = 0; largest > 0 && i < ct.stride * ct.cols; ++i) ct.data[i] /= largest;
    }
  }

  Index order() const { return at.rows; }

  /// Changes to the basis in which Aᵀ is in real Schur form, and returns the spectral radius.
  double triangularise(Workspace& work) {
    Schur schur(work, at);
    schur.align_pairs();
    schur.split_real_pairs();
    ct = product(work, work.copy(schur.z.transposed()), ct);
    return schur.spectral_radius();
  }

  /// Scales each state by how strongly it reaches the outputs within n steps, which undoes units.
  void equilibrate(Workspace& work) const {
    const Panel reach = work.zeros(order(), 1);
    Panel seen = ct;
    for (Index k = 0; k < order(); ++k, seen = product(work, at, seen)) {
      for (Index j = 0; j < seen.cols; ++j) {
        for (Index i = 0; i < order(); ++i)
          reach(i, 0) = std::max(reach(i, 0), std::abs(seen(i, j)));
      }
    }
    for (Index i = 0; i < order(); ++i) {
      if (!std::isnormal(reach(i, 0))) continue;
      const double scale = std::ldexp(1.0, std::ilogb(reach(i, 0)));
      for (Index j = 0; j < order(); ++j) {
        at(j, i) *= scale;
        at(i, j) /= scale;
      }
      for (Index j = 0; j < ct.cols; ++j) ct(i, j) /= scale;
    }
  }

  /// Changes to a basis in which the Gramian is the identity: AᵀA + CᵀC = I.
  ///
  /// One Cholesky factor loses as many digits as the Gramian's condition number has, so the step
  /// is repeated, on an ever better basis, until it was well conditioned.
  /// @throws InvalidInput if the system is unstable or unobservable.
  void normalise(Workspace& work) {
    constexpr double singular = 1e26;  // Beyond this, rounding is all that shows some state.
    const auto n = static_cast<double>(order());
    double conditioning = 1;
    for (int round = 0; round < 8; ++round) {
      const Panel gramian = product(work, ct, ct.transposed());
      const std::optional<double> growth = sum_stein_series(work, gramian, at, at);
      if (!growth || (round == 0 && *growth > 1e20)) {
        // Powers of a triangular matrix stay accurate however far it is from normal.
        equilibrate(work);
        const double radius = triangularise(work);
        require(radius < 1 && round == 0, "the system is unstable: its spectral radius is ", radius,
                " but must be below 1");
        continue;
      }
      Cholesky root(work, gramian);
      const bool accurate = root.accurate(*growth);
      for (double shift = 1e-13; root.condition > 1e14 && shift < 1; shift *= 100) {
        root = Cholesky(work, gramian, shift);
      }
      // Only the first basis may have units, which are no sign of trouble.
      conditioning *= round == 0 ? root.condition / n
                                 : squared_norm(root.inverse) * squared_norm(root.lower) / (n * n);
      if (std::isinf(root.condition) || conditioning > singular) break;
      at = product(work, product(work, root.inverse, at), root.lower);
      ct = product(work, root.inverse, ct);
      if (accurate) return;
    }
    fail("the system is unobservable: some combination of its ", order(),
         " states never reaches the outputs");
  }
};

}  // namespace dynsurf::detail
