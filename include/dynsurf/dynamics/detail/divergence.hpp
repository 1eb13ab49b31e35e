#pragma once
/// @file
/// The Kullback-Leibler divergence rate: how much each system's steady Kalman filter is surprised
/// by the other's outputs. By Woodbury's identity, no outputs × outputs matrix is formed.
///
/// With H = R⁻¹C, G = CᵀH and Σ the covariance of the filtered state, the filter is x̂ ← F x̂ + B Hᵀ
/// y, where B = A Σ and F = A − B G. It weighs its errors by R⁻¹ − H Σ Hᵀ.

#include <dynsurf/dynamics/detail/covariance.hpp>
#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/pair_kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace dynsurf::detail {

/// A system's stationary moments and its filter, in the order that `DivergenceTerms` reads them.
struct DivergenceForm : FlatSystem<double> {};

/// @throws InvalidInput if the system is malformed or unstable.
template <class System, class Settings>
DivergenceForm divergence_form(const System& system, const Settings& settings) {
  system.validate();
  const Index n = system.order();
  const Index m = system.outputs();
  Workspace work;
  const auto times = [&](const Panel& a, const View& b) { return product(work, a, b); };
  const auto transpose = [&](const Panel& a) { return work.copy(a.transposed()); };
  Panel a = work.copy(system.A);
  Panel ct = work.copy(system.C.transpose());
  Panel q = work.copy(system.Q);
  const Cholesky factor(work, q);
  const bool regular = factor.accurate(1) && agree(q, transpose(q), 1e-6);
  Panel root = regular ? factor.lower : work.copy(covariance_root(system.Q));
  if (!regular) q = times(root, root.transposed());  // Rounding may have left it indefinite.
  Panel state = solve_stein(work, a, a, q);
  // A state that never varies has no bearing on the outputs, but would pass rounding on to them.
  const Panel spread = work.copy(state);
  double trace = 0;
  for (Index i = 0; i < n; ++i) {
    if (state(i, i) == 0) {
      for (Index k = 0; k < n; ++k) a(i, k) = a(k, i) = 0;
      for (Index j = 0; j < m; ++j) ct(i, j) = 0;
      spread(i, i) = 1;
    }
    trace += spread(i, i);
  }
  // States that nearly repeat each other, or differ widely in size, would cost the filter its
  // digits, so they are whitened.
  constexpr double most_condition = 1e4;
  if (const Cholesky white(work, spread, 1e-10);
      std::isfinite(white.condition) && trace * squared_norm(white.inverse) > most_condition) {
    a = times(times(white.inverse, a), white.lower);
    ct = times(transpose(white.lower), ct);
    root = times(white.inverse, root);
    q = times(root, root.transposed());
    state = solve_stein(work, a, a, q);
  }

  const Panel variance = work.copy(system.R);
  const Panel noise = work.copy(system.R);
  const Panel seen = times(state, ct);
  double power = 0;
  for (Index j = 0; j < m; ++j)
    power += (variance(j, 0) += inner(column(seen, j), column(ct, j))) / static_cast<double>(m);
  const Panel precision = work.zeros(m, 1);
  const Panel ht = work.copy(ct);
  for (Index j = 0; j < m; ++j) {
    const double level = settings.floor_per_output ? variance(j, 0) : power;
    const double gain = settings.floor_per_output ? system.gain(j) : system.gain.minCoeff();
    const double added = std::max(settings.noise_floor * (level > 0 ? level : gain * gain), 1e-300);
    variance(j, 0) += added;
    precision(j, 0) = 1 / (noise(j, 0) += added);
    column(ht, j).scale(precision(j, 0));
  }
  const Panel g = times(ht, ct.transposed());
  const SteadyFilter filter = steady_filter(work, a, ct, q, noise.data, state);
  const Panel b = times(a, filter.filtered);
  const Panel ft = transpose(filter.closed_loop);

  // The error is linear in E[x̂ x̂ᵀ], so one adjoint equation here saves one for every pair.
  const Panel corrected = times(g, filter.filtered);
  const Panel weight = times(corrected, g);
  combine(weight, -1, g, 1);
  const Panel adjoint = times(solve_stein(work, ft, ft, weight), b);
  const Panel input_weight = times(transpose(b), adjoint);
  combine(input_weight, 1, filter.filtered, -1);
  const Panel cross_weight = times(ft, adjoint);
  combine(cross_weight, 1, corrected, 1);
  combine(cross_weight, 1, work.identity(n), -1);
  const Panel direct = work.zeros(m, 1);
  const Panel weighted = times(input_weight, ht);
  for (Index j = 0; j < m; ++j) direct(j, 0) = inner(column(weighted, j), column(ht, j));

  // A gap in the means is weighed by the inverse of the spectrum at frequency 0, R⁻¹ − H E Hᵀ.
  const Panel slow = solve_stein(work, a, work.identity(n), root);
  const Panel inside = work.identity(n);
  multiply(inside, times(transpose(slow), g), slow, Into::add);
  const Panel mean_root = times(Cholesky(work, inside, 1e-15).inverse, slow.transposed());  // Of E.

  const TriangularBasis own = triangular_basis(work, a, state);
  const TriangularBasis loop = triangular_basis(work, filter.closed_loop, state);
  const Panel own_state = times(times(own.forth, state), own.forth.transposed());
  const Index size = even_order(n);
  DivergenceForm form{{n, m, {}}};
  form.values.reserve(7 * size * size + 2 * m * size + 5 * m);
  for (const Panel& square : {own.t, own_state, loop.t, times(loop.forth, b), input_weight,
                              times(transpose(loop.back), cross_weight), mean_root}) {
    append(form.values, square, size, size);
  }
  append(form.values, times(transpose(own.back), ct).transposed(), m, size);
  append(form.values, ht, size, m);
  const Panel mean = settings.means ? stationary_outputs(work, system) : work.zeros(m, 1);
  for (const Panel& each : {variance, noise, mean, precision, direct})
    append(form.values, each, m, 1);
  return form;
}

class DivergenceTerms {
 public:
  DivergenceTerms(LaneReader read, Index n, Index m)
      : a_(read(n, n)),
        state_(read(n, n)),
        f_(read(n, n)),
        b_(read(n, n)),
        weights_(read(2 * n, n)),
        mean_root_(read(n, n)),
        c_(read(m, n)),
        ht_(read(n, m)),
        outputs_(read(5, m)) {}

  template <class Terms>
  static Wide between(const Terms& first, const Terms& second) {
    return simd::max((first.surprise(second) + second.surprise(first)) * 0.5, Wide(0.0));
  }

 private:
  enum Row : std::uint8_t { variance, noise, mean, precision, direct };

  /// The mean squared, whitened error of this filter on the outputs of `source`, less m, which is
  /// its value on its own.
  template <class Terms>
  Wide surprise(const Terms& source) const {
    const Index n = f_.rows;
    const auto gap = LaneView<Wide>::blank(*f_.arena, c_.rows, 1);
    Wide sum(0.0);
    for (Index j = 0; j < c_.rows; ++j) {
      const Wide apart = gap(j, 0) = source.outputs_(mean, j) - outputs_(mean, j);
      sum += (source.outputs_(variance, j) + apart * apart) * outputs_(precision, j) - 1.0 +
             source.outputs_(noise, j) * outputs_(direct, j);
    }
    // The filter's input is Hᵀy = M x + Hᵀw, and `cross` is E[x̂ xᵀ].
    const auto m = ht_ * source.c_;
    const auto seen = m * source.state_;
    const auto cross = solve_triangular_stein(f_, source.a_, b_ * seen);
    const auto weighted = weights_ * m;
    const auto expected = mean_root_ * (ht_ * gap);
    return sum + inner(weighted.middle_rows(0, n), seen) +
           2.0 * inner(cross, weighted.middle_rows(n, n)) - inner(expected, expected);
  }

  LaneView<Wide> a_, state_, f_, b_, weights_, mean_root_, c_, ht_, outputs_;
};

}  // namespace dynsurf::detail
