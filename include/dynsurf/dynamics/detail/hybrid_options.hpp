#pragma once
/// @file
/// The options of `fit_hybrid`, apart from it so that they are cheap to include.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <cmath>

namespace dynsurf {

/// How `fit_hybrid` works.
struct HybridOptions {
  Index modes = 4;  ///< N, up to 64. Each needs max(n + 2, `min_duration`) steps and some use.
  Index order = 6;  ///< n, up to 256. Lowered to the outputs, half the frames and the rank.
  /// Lower n to the outputs only, padding with idle states, so that all systems share one order.
  bool keep_order = false;
  bool choose_modes = false;  ///< Take the N up to `modes` with the best BIC.
  double max_radius = 0.99;   ///< Poles beyond this, which is below 1, are moved onto it.
  double gain_floor = 1e-12;  ///< The least gain, in the signal's units.
  Index min_duration = 5;     ///< The shortest interval, in frames.
  double switch_cost = 4;     ///< Log-likelihood that a change of mode must gain.
  double shrinkage = 4;       ///< Imagined steps of the signal's single LDS added to each mode.
  int rounds = 10;            ///< Most rounds of segmental EM.
};

namespace detail {

inline void validate(const HybridOptions& options) {
  const auto at_least = [](const char* name, auto value, double least) {
    require(static_cast<double>(value) >= least && std::isfinite(static_cast<double>(value)), name,
            " is ", value, " but must be finite and at least ", least);
  };
  at_least("modes", options.modes, 1);
  at_least("order", options.order, 1);
  at_least("gain_floor", options.gain_floor, 1e-30);
  at_least("min_duration", options.min_duration, 1);
  at_least("switch_cost", options.switch_cost, 0);
  at_least("shrinkage", options.shrinkage, 0);
  at_least("rounds", options.rounds, 1);
  require(options.order <= 256, "order is ", options.order, " but must be at most 256");
  require(options.modes <= 64, "modes is ", options.modes, " but must be at most 64");
  require(options.max_radius > 0 && options.max_radius < 1, "max_radius is ", options.max_radius,
          " but must lie between 0 and 1");
}

}  // namespace detail
}  // namespace dynsurf
