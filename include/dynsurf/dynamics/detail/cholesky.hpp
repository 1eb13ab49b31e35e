#pragma once
/// @file
/// The Cholesky factor of a small matrix, with its inverse.

#include <dynsurf/dynamics/detail/panel.hpp>

#include <algorithm>
#include <limits>

namespace dynsurf::detail {

/// P = L Lᵀ, at a size that may be `Fixed`. Two calls of `Eigen::LLT` and its solve take about as
/// long as all of `martin_distance` at orders 2 to 6 (benchmarks/small_matrices.cpp).
struct Cholesky {
  Panel lower;
  Panel inverse;  ///< L⁻¹, with rows of zeros from the first pivot that is not positive.
  /// About the condition number of P with its diagonal scaled to 1; infinite if P is not positive.
  double condition = 0;

  /// Factorises P with its diagonal enlarged by the fraction `shift`.
  Cholesky(Workspace& work, const Panel& p, double shift = 0) : Cholesky(work, p, shift, p.rows) {}

  /// The same for a P of `order` rows. Whole columns are eliminated, and only read entry by entry:
  /// a store to one entry would stall the next load of its register.
  template <class Size>
  Cholesky(Workspace& work, const Panel& p, double shift, Size order)
      : lower(work.blank(order, order)), inverse(work.blank(order, order)) {
    const Index n = order;
    const Panel rest = work.blank(n, n);  // The Schur complement.
    const auto each_register = [&](const auto& body) {
      for (Index i = 0; i < padded(n); i += lane_width)
        body(i, simd::lane_numbers<Wide>() + static_cast<double>(i));
    };
    const auto load = [](const double& at) { return simd::load<Wide>(&at); };
    const Wide zero(0.0);
    const Panel roots = work.blank(n, 1);
    for_each_index(0, order, [&](Index j) {
      each_register([&](Index i, const Wide& row) {
        const auto diagonal = row == Wide(static_cast<double>(j));
        simd::store(&rest(i, j),
                    load(p(i, j)) * simd::select(diagonal, Wide(1 + shift), Wide(1.0)));
        simd::store(&inverse(i, j), simd::select(diagonal, Wide(1.0), zero));
      });
    });
    Index rank = n;
    each_register([&](Index i, const Wide&) { simd::store(&roots(i, 0), Wide(1.0)); });
    for_each_index(0, order, [&](Index k) {
      const double pivot = rest(k, k);
      if (!(pivot > 0)) rank = std::min(rank, k);
      const double factor = k < rank ? 1 / pivot : 0;
      const Wide here(static_cast<double>(k));
      each_register([&](Index i, const Wide& row) {
        const Wide below = simd::select(row > here, load(rest(i, k)) * factor, zero);
        simd::store(&lower(i, k), simd::select(row == here, Wide(1.0), below));
        simd::store(&roots(i, 0),
                    simd::select(row == here, Wide(k < rank ? pivot : 1), load(roots(i, 0))));
        for_each_index(0, order, [&](Index j) {
          double& entry = j > k ? rest(i, j) : inverse(i, j);
          simd::store(&entry, load(entry) - below * (j > k ? rest(j, k) : inverse(k, j)));
        });
      });
    });
    Wide sum = zero;
    each_register(
        [&](Index i, const Wide&) { simd::store(&roots(i, 0), simd::sqrt(load(roots(i, 0)))); });
    each_register([&](Index i, const Wide& row) {
      const Wide scale =
          simd::select(row < Wide(static_cast<double>(rank)), 1.0 / load(roots(i, 0)), zero);
      for_each_index(0, order, [&](Index j) {
        const Wide column = load(inverse(i, j)) * scale;
        simd::store(&inverse(i, j), column);
        simd::store(&lower(i, j), load(lower(i, j)) * roots(j, 0));
        sum += column * column * p(j, j);
      });
    });
    condition = rank < n ? std::numeric_limits<double>::infinity() : simd::unpack(sum).sum();
  }

  /// Whether nearly all digits are right, for a P that was summed with the given growth.
  bool accurate(double growth) const { return condition < 1e4 && growth < 1e8; }
};

}  // namespace dynsurf::detail
