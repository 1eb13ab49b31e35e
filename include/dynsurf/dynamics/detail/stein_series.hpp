#pragma once
/// @file
/// Stein equations X = F X Gᵀ + X₀ by doubling (Smith 1968): step k adds the next 2ᵏ terms of
/// X₀ + F X₀ Gᵀ + F² X₀ G²ᵀ + …

#include <dynsurf/dynamics/detail/panel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>

namespace dynsurf::detail {

/// One of several equations that draw F and G from the same list of factors.
struct SteinTerm {
  Panel sum;  ///< X₀ before, X after.
  int left;
  int right;
};

/// The doubling itself. Every panel passes through `sized`, which may fix its shape.
template <std::size_t Factors, std::size_t Terms, class Sized>
std::optional<double> double_up(Workspace& work, std::array<Panel, Factors> powers,
                                const std::array<SteinTerm, Terms>& terms, int steps,
                                const Sized& sized) {
  std::array<Panel, Terms> halves;
  std::array<std::array<Panel, 2>, Factors> squares;
  for (std::size_t t = 0; t < Terms; ++t)
    halves[t] = work.blank(terms[t].sum.rows, terms[t].sum.cols);
  for (std::size_t f = 0; f < Factors; ++f) {
    for (Panel& square : squares[f]) square = work.blank(powers[f].rows, powers[f].cols);
  }
  double growth = 0;
  for (int k = 0; k < steps; ++k) {
    std::array<double, Factors> norms;
    for (std::size_t f = 0; f < Factors; ++f) norms[f] = squared_norm(sized(powers[f]));
    double size = 0;
    for (std::size_t t = 0; t < Terms; ++t) {
      size += norms[terms[t].left] * norms[terms[t].right];
      multiply(sized(halves[t]), sized(powers[terms[t].left]), sized(terms[t].sum));
    }
    if (!(size < 1e200)) break;
    growth = std::max(growth, size);
    for (std::size_t t = 0; t < Terms; ++t) {
      multiply(sized(terms[t].sum), sized(halves[t]), sized(powers[terms[t].right]).transposed(),
               Into::add);
    }
    if (size < 1e-16) return growth;  // What is left is the square of the part just added.
    for (std::size_t f = 0; f < Factors; ++f) {
      multiply(sized(squares[f][k % 2]), sized(powers[f]), sized(powers[f]));
      powers[f].data = squares[f][k % 2].data;
    }
  }
  return std::nullopt;
}

/// `double_up` with every loop unrolled for N × N panels.
template <Index N, class... Arguments>
[[gnu::flatten]] std::optional<double> double_up_fixed(Arguments&... arguments) {
  return double_up(arguments..., [](const Panel& p) { return Panel{p.data, N, N, padded(N)}; });
}

/// Solves the equations in place, sharing the powers of the factors. Returns the largest
/// ‖Fᵏ‖² ‖Gᵏ‖² met, which bounds the rounding, or nothing if `steps` are not enough.
template <std::size_t Factors, std::size_t Terms>
std::optional<double> sum_stein_series(Workspace& work, const std::array<Panel, Factors>& factors,
                                       const std::array<SteinTerm, Terms>& terms, int steps) {
  const Index n = factors.front().rows == factors.back().rows ? factors.front().rows : 0;
  if (n == 2) return double_up_fixed<2>(work, factors, terms, steps);
  if (n == 4) return double_up_fixed<4>(work, factors, terms, steps);
  return double_up(work, factors, terms, steps, std::identity{});
}

/// The same for one equation, where nothing means that the sum diverges.
template <class = void>
std::optional<double> sum_stein_series(Workspace& work, const Panel& x, const Panel& f,
                                       const Panel& g) {
  constexpr int steps = 50;
  if (f.data == g.data) return sum_stein_series<1, 1>(work, {f}, {{{x, 0, 0}}}, steps);
  return double_up<2, 1>(work, {f, g}, {{{x, 0, 1}}}, steps, std::identity{});
}

}  // namespace dynsurf::detail
