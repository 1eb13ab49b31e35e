#pragma once
/// @file
/// Stein equations X = F X Gᵀ + X₀ by doubling (Smith 1968): step k adds the next 2ᵏ terms of
/// X₀ + F X₀ Gᵀ + F² X₀ G²ᵀ + …

#include <dynsurf/dynamics/detail/panel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

namespace dynsurf::detail {

/// One of several equations that draw F and G from the same list of factors.
struct SteinTerm {
  Panel sum;  ///< X₀ before, X after.
  int left;
  int right;
};

/// Solves the equations in place, sharing the powers of the factors. Returns the largest
/// ‖Fᵏ‖² ‖Gᵏ‖² met, which bounds the rounding, or nothing if `steps` are not enough.
/// Every panel is `shaped` by `order`.
template <std::size_t Factors, std::size_t Terms, class Size>
std::optional<double> double_up(Workspace& work, std::array<Panel, Factors> powers,
                                const std::array<SteinTerm, Terms>& terms, int steps, Size order) {
  const auto sized = [=](const Panel& panel) { return shaped(panel, order); };
  const auto like = [&](const Panel& panel) {
    return work.blank(sized(panel).rows, sized(panel).cols);
  };
  std::array<Panel, Terms> halves;
  std::array<Panel, Factors> squares, spares;
  for_each_index(0, Fixed<Terms>{}, [&](Index t) { halves[t] = like(terms[t].sum); });
  for_each_index(0, Fixed<Factors>{}, [&](Index f) {
    squares[f] = like(powers[f]);
    spares[f] = like(powers[f]);
  });
  double growth = 0;
  for (int k = 0; k < steps; ++k) {
    std::array<double, Factors> norms;
    for_each_index(0, Fixed<Factors>{}, [&](Index f) {
      const Panel power = sized(powers[f]);
      if constexpr (std::integral<Size>) {
        norms[f] = squared_norm(power);
      } else {
        norms[f] = squared_norm(power, order);
      }
    });
    double size = 0;
    for_each_index(0, Fixed<Terms>{}, [&](Index t) {
      size += norms[terms[t].left] * norms[terms[t].right];
      multiply(sized(halves[t]), sized(powers[terms[t].left]), sized(terms[t].sum), Into::overwrite,
               order);
    });
    if (!(size < 1e200)) break;
    growth = std::max(growth, size);
    for_each_index(0, Fixed<Terms>{}, [&](Index t) {
      multiply(sized(terms[t].sum), sized(halves[t]), sized(powers[terms[t].right]).transposed(),
               Into::add, order);
    });
    if (size < 1e-16) return growth;  // What is left is the square of the part just added.
    for_each_index(0, Fixed<Factors>{}, [&](Index f) {
      multiply(sized(squares[f]), sized(powers[f]), sized(powers[f]), Into::overwrite, order);
      powers[f].data = squares[f].data;
      std::swap(squares[f].data, spares[f].data);
    });
  }
  return std::nullopt;
}

/// The same for one equation, where nothing means that the sum diverges.
template <class = void>
std::optional<double> sum_stein_series(Workspace& work, const Panel& x, const Panel& f,
                                       const Panel& g) {
  constexpr int steps = 50;
  if (f.data != g.data) return double_up<2, 1>(work, {f, g}, {{{x, 0, 1}}}, steps, f.rows);
  const auto solve = [&](auto order) __attribute__((flatten)) {
    return double_up<1, 1>(work, {f}, {{{x, 0, 0}}}, steps, order);
  };
  return f.rows == 2 ? solve(Fixed<2>{}) : (f.rows == 4 ? solve(Fixed<4>{}) : solve(f.rows));
}

}  // namespace dynsurf::detail
