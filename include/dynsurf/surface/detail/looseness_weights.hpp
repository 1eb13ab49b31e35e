#pragma once
/// @file
/// Written by `./run model`, from 209 simulated takes. Do not edit.

#include <array>

namespace dynsurf::detail {

inline constexpr std::array looseness_weights = {0.99, 1.71, 1.83, -2.57, 3.56};
inline constexpr double simulated_level = -3.09;
inline constexpr double simulated_gesture = -4.27;

}  // namespace dynsurf::detail
