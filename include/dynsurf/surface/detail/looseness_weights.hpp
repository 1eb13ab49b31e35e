#pragma once
/// @file
/// Written by `./run model`, from 209 simulated takes. Do not edit.

#include <array>

namespace dynsurf::detail {

inline constexpr std::array looseness_weights = {1.02, 1.73, 1.71, -2.53, 3.70};
inline constexpr double simulated_level = -3.10;
inline constexpr double simulated_gesture = -4.27;

}  // namespace dynsurf::detail
