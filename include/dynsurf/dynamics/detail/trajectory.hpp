#pragma once
/// @file
/// The trace kernel of two runs without noise. A run is μ + C Aᵗ ξ, where μ is where it settles; μ
/// is kept apart, so that a large offset costs no digits.

#include <dynsurf/dynamics/detail/pair_kernel.hpp>

#include <cmath>

namespace dynsurf::detail {

struct TrajectoryForm : FlatSystem<double> {};

/// @throws InvalidInput if the system is malformed or unstable, or the state does not fit it.
template <Real Scalar>
TrajectoryForm trajectory_form(const Lds<Scalar>& system, const Vector<Scalar>& first_state,
                               double discount) {
  system.validate();
  require(first_state.size() == system.order() && first_state.allFinite(),
          "the first state must hold ", system.order(), " finite values");
  Workspace work;
  const Panel a = work.copy(system.A);
  const Panel c = work.copy(system.C);
  const TriangularBasis basis = triangular_basis(work, a, stationary_covariance(work, system));
  basis.t.scale(std::sqrt(discount));
  const Panel start = work.copy(first_state);
  combine(start, 1, stationary_state(work, system), -1);
  const Panel fade = work.identity(1);
  fade.scale(discount);
  const Panel average = product(work, c, solve_stein(work, a, fade, start));  // Of C Aᵗ ξ.
  average.scale(1 - discount);
  start.scale(std::sqrt(1 - discount));
  a.scale(std::sqrt(discount));
  const Panel power = work.zeros(1, 1);
  power(0, 0) =
      inner(product(work, c, solve_stein(work, a, a, product(work, start, start.transposed()))), c);

  TrajectoryForm form{{system.order(), system.outputs(), {}}};
  for (const Panel& part :
       {basis.t, product(work, c, basis.back), product(work, basis.forth, start),
        stationary_outputs(work, system), average, power}) {
    append(form.values, part, part.rows, part.cols);
  }
  return form;
}

struct TrajectoryTerms {
  LaneView<Wide> a, c, start, mean, average, power;

  TrajectoryTerms(LaneReader read, Index n, Index m)
      : a(read(n, n)),
        c(read(m, n)),
        start(read(n, 1)),
        mean(read(m, 1)),
        average(read(m, 1)),
        power(read(1, 1)) {}

  template <class Terms>
  static Wide between(const Terms& first, const Terms& second) {
    const auto states = first.start * second.start.t();
    solve_triangular_stein(first.a, second.a, states);
    Wide sum = first.power(0, 0) + second.power(0, 0) - 2.0 * inner(states, first.c.t() * second.c);
    for (Index j = 0; j < first.c.rows; ++j) {
      const Wide gap = first.mean(j, 0) - second.mean(j, 0);
      sum += gap * (gap + 2.0 * (first.average(j, 0) - second.average(j, 0)));
    }
    return simd::sqrt(simd::max(sum, Wide(0.0)));
  }
};

}  // namespace dynsurf::detail
