#pragma once
/// @file
/// The cross Gramian of one pair of systems, for which doubling is cheaper than two Schur forms.

#include <dynsurf/dynamics/detail/cholesky.hpp>
#include <dynsurf/dynamics/detail/lane_matrix.hpp>
#include <dynsurf/dynamics/detail/stein_series.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <array>
#include <optional>

namespace dynsurf::detail {

/// `source`ᵀ, with zeros up to `rows` × `cols`.
template <Real Scalar, class Size>
Panel padded_transpose(Workspace& work, const Matrix<Scalar>& source, Size rows, Index cols) {
  const Panel panel = work.blank(rows, cols);
  const Scalar* const entries = source.data();
  const Index height = source.rows();
  const Index width = source.cols();
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < padded(rows); i += lane_width) simd::store(&panel(i, j), Wide(0.0));
    for_each_index(0, rows, [&](Index i) {
      if (i < width && j < height) panel(i, j) = entries[j + i * height];
    });
  }
  return panel;
}

/// As `quick_cross_gramian`. If `size` is a `Fixed`, idle states bring both systems to that order.
template <Real Scalar, class Size>
[[gnu::flatten]] std::optional<Rows<double>> doubled_cross_gramian(Workspace& work,
                                                                   const Lds<Scalar>& large,
                                                                   const Lds<Scalar>& small,
                                                                   Size size) {
  constexpr int steps = 15;
  const Index m = large.outputs();
  const std::array<const Lds<Scalar>*, 2> systems{&large, &small};
  std::array<Size, 2> orders{size, size};
  if constexpr (std::integral<Size>) orders[1] = small.order();
  std::array<Panel, 2> at, ct;
  for_each_index(0, Fixed<2>{}, [&](Index s) {
    ct[s] = padded_transpose(work, systems[s]->C, orders[s], m);
    at[s] = padded_transpose(work, systems[s]->A, orders[s], orders[s]);
  });
  const auto term = [&](int left, int right) {
    const Panel sum = work.blank(orders[left], orders[right]);
    if constexpr (std::integral<Size>) {
      multiply(sum, ct[left], ct[right].transposed());
    } else {
      multiply_columns<Size::value>(sum, {ct[left].data, size, m, padded(size)},
                                    {ct[right].data, m, size, padded(size), 1}, Into::overwrite, 0,
                                    m);
    }
    if (left == right) {
      for (Index i = systems[left]->order(); i < orders[left]; ++i) sum(i, i) = 1;
    }
    return SteinTerm{sum, left, right};
  };
  const std::array terms{term(0, 0), term(1, 1), term(0, 1)};
  const std::optional<double> growth = double_up(work, at, terms, steps, size);
  if (!growth) return std::nullopt;
  const auto factor = [&](int s) {
    if constexpr (std::integral<Size>) return Cholesky(work, terms[s].sum);
    return Cholesky(work, shaped(terms[s].sum, size), 0, size);
  };
  const Cholesky left = factor(0);
  const Cholesky right = factor(1);
  const auto in_range = [](const Panel& p) { return p(0, 0) > 1e-100 && p(0, 0) < 1e100; };
  if (!left.accurate(*growth) || !right.accurate(*growth) || !in_range(terms[0].sum) ||
      !in_range(terms[1].sum)) {
    return std::nullopt;
  }
  const Panel half = work.blank(orders[0], orders[1]);
  const Panel x = work.blank(orders[0], orders[1]);
  multiply(half, left.inverse, terms[2].sum, Into::overwrite, size);
  multiply(x, half, right.inverse.transposed(), Into::overwrite, size);
  return Rows<double>{x.data, small.order(), large.order(), x.stride};
}

/// The cross Gramian in bases where each system's own is the identity, with a row for each state of
/// `small`. It gives nothing for malformed systems, nor where Schur forms are more accurate: for
/// ill-conditioned ones, and poles beyond about 0.999.
template <Real Scalar>
std::optional<Rows<double>> quick_cross_gramian(Workspace& work, const Lds<Scalar>& small,
                                                const Lds<Scalar>& large) {
  for (const Lds<Scalar>* system : {&small, &large}) {
    const Index n = system->order();
    if (n == 0 || system->A.cols() != n || system->C.cols() != n ||
        system->outputs() != large.outputs()) {
      return std::nullopt;
    }
  }
  const Index n = large.order();
  if (n <= 2) return doubled_cross_gramian(work, large, small, Fixed<2>{});
  if (n <= 4) return doubled_cross_gramian(work, large, small, Fixed<4>{});
  if (n <= 6) return doubled_cross_gramian(work, large, small, Fixed<6>{});
  if (n <= 8) return doubled_cross_gramian(work, large, small, Fixed<8>{});
  return doubled_cross_gramian(work, large, small, n);
}

}  // namespace dynsurf::detail
