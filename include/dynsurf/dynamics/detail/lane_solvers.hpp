#pragma once
/// @file
/// Linear and Lyapunov equations, with one in each SIMD lane.

#include <dynsurf/dynamics/detail/lane_algebra.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace dynsurf::detail {

/// The lower triangular W with W P Wᵀ = I, the inverse of P's Cholesky factor. A variable that the
/// earlier ones explain, but for a `negligible` part of its variance, gets a row of zeros.
template <Lane L>
[[gnu::noinline]] LaneView<L> whitener(const LaneView<L>& p, double negligible = 1e-14) {
  constexpr Index per = LaneView<L>::per_register;
  const Index n = p.rows;
  // After step k, the columns up to k are those of W, and the rest is what is left of P.
  const LaneView<L> w = p.copy();
  const LaneArena::Scope scope(*p.arena);
  L* const pivot_row = LaneView<L>::zeros(*p.arena, 1, n).data;
  for (Index k = 0; k < n; ++k) {
    const L inverse = simd::select(w(k, k) > simd::abs(p(k, k)) * negligible,
                                   L(1.0) / simd::sqrt(simd::abs(w(k, k))), L(0.0));
    for (Index j = 0; j < k; ++j) pivot_row[j] = w(k, j) *= inverse;
    pivot_row[k] = w(k, k) = inverse;
    for (Index j = k + 1; j < n; ++j) {
      pivot_row[j] = w(j, k) * inverse;
      w(k, j) = L(0.0);
      if constexpr (!Real<L>) w(j, k) = L(0.0);
    }
    for (Index j = 0; j < n; j += per) {
      const Wide part = w.read(pivot_row + j);
      // A store to one entry would stall the load of its register, so column k is cleared here.
      const auto other = simd::lane_numbers<Wide>() != Wide(static_cast<double>(k - j));
      for (Index i = std::max(k + 1, j); i < n; ++i) {
        Wide old = w.read(&w(i, j));
        if constexpr (Real<L>) old = simd::select(other, old, Wide(0.0));
        w.write(&w(i, j), old - Wide(pivot_row[i]) * part);
      }
    }
  }
  return w;
}

/// P⁻¹ b, over the variables that `whitener` keeps.
template <Lane L>
[[gnu::noinline]] LaneView<L> solve(const LaneView<L>& covariance, const LaneView<L>& b) {
  const LaneView<L> w = whitener(covariance);
  return w.t() * (w * b);
}

/// Sums X + F X Fᵀ + F² X F²ᵀ + … by doubling, for one F and any X.
template <Lane L>
class LaneLyapunov {
 public:
  /// Takes from 2^`least_levels` to 2^`levels` terms. Lanes where the powers of F explode take only
  /// the first.
  LaneLyapunov(const LaneView<L>& f, int levels, int least_levels = 0) {
    constexpr double spent = 1e-4;  // The squared norm of a power whose terms no longer count.
    constexpr double exploded = 1e12;
    L tame(1.0);
    for (LaneView<L> power = f.copy(); count_ < std::min(levels, most_levels);
         power = power * power) {
      const L size = inner(power, power);
      tame *= indicator(size < L(exploded));
      const L needed = tame * indicator(size > L(count_ < least_levels ? 0 : spent));
      const auto ends = (needed == L(0.0)) & (last_terms_ == L(0.0));
      last_size_ = simd::select(ends, size, last_size_);
      last_terms_ = simd::select(ends, L(std::ldexp(1.0, count_)), last_terms_);
      if (!simd::any(needed > L(0.0))) break;
      if (simd::any(needed == L(0.0))) power.scale(needed);
      powers_[count_++] = {power, power.t().by_rows()};
    }
    for (int k = 0; k < count_ && simd::any(tame == L(0.0)); ++k) {
      for (const LaneView<L>& power : powers_[k]) power.scale(tame);
    }
  }

  /// Replaces `x` by the sum, or by that for Fᵀ.
  [[gnu::noinline]] void sum(const LaneView<L>& x, bool transposed = false) const {
    const LaneArena::Scope scope(*x.arena);
    const LaneView<L> half = LaneView<L>::blank(*x.arena, x.rows, x.cols);
    for (int k = 0; k < count_; ++k) {
      accumulate(half, powers_[k][transposed ? 1 : 0], x, 0);
      accumulate(x, half, powers_[k][transposed ? 0 : 1]);
    }
  }

  /// No pole of F lies beyond this. It comes from the power at which the sum ended.
  L radius_bound() const {
    return simd::select(last_terms_ > L(0.0),
                        simd::exp(simd::log(simd::max(last_size_, L(1e-300))) /
                                  (2.0 * simd::max(last_terms_, L(1.0)))),
                        L(2.0));
  }

  static constexpr int most_levels = 30;

 private:
  std::array<std::array<LaneView<L>, 2>, most_levels> powers_;  // Each, and its transpose.
  L last_size_ = L(0.0);
  L last_terms_ = L(0.0);
  int count_ = 0;
};

}  // namespace dynsurf::detail
