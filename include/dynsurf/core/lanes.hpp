#pragma once
/// @file
/// SIMD lanes. A kernel is written once over a lane type, which may also be a plain scalar.
///
/// Arithmetic and comparisons work on both. For the rest, call the functions of `dynsurf::simd`.

#include <dynsurf/core/types.hpp>

#include <xsimd/config/xsimd_config.hpp>

#if defined(XSIMD_NO_SUPPORTED_ARCHITECTURE) || (XSIMD_WITH_NEON && !XSIMD_WITH_NEON64)
#error \
    "dynsurf needs SIMD registers of doubles, as x86-64 and 64-bit ARM have, but 32-bit ARM has not"
#endif

#include <xsimd/xsimd.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <numeric>
#include <type_traits>

namespace dynsurf {

namespace detail {
// Floating-point lanes gain nothing from AVX-512BW, whose code in xsimd 8 GCC rejects at -O0.
using LaneArch =
    std::conditional_t<xsimd::avx512dq::supported(), xsimd::avx512dq, xsimd::default_arch>;
}  // namespace detail

/// As many `Scalar`s as the widest register that the program is compiled for holds.
template <class Scalar>
using Lanes = xsimd::batch<Scalar, detail::LaneArch>;

/// `float`, `double` or `Lanes` of either.
template <class T>
concept Lane = Real<T> || std::same_as<T, Lanes<float>> || std::same_as<T, Lanes<double>>;

namespace detail {
template <class T>
struct ScalarOfLane {
  using Type = typename T::value_type;
};
template <Real T>
struct ScalarOfLane<T> {
  using Type = T;
};
}  // namespace detail

/// What one lane of `L` holds.
template <Lane L>
using LaneScalar = typename detail::ScalarOfLane<L>::Type;

/// How many lanes `L` has.
template <Lane L>
inline constexpr Index lane_count = Real<L> ? 1 : static_cast<Index>(Lanes<LaneScalar<L>>::size);

/// Functions that take scalars and `Lanes` alike.
namespace simd {

using xsimd::abs;
using xsimd::atan2;
using xsimd::copysign;
using xsimd::exp;
using xsimd::log;
using xsimd::max;
using xsimd::min;
using xsimd::sqrt;

/// `yes` in the lanes where `mask` holds, `no` in the others.
template <class Mask, Lane L>
[[nodiscard]] L select(const Mask& mask, const L& yes, const L& no) {
  if constexpr (Real<L>) {
    return mask ? yes : no;
  } else {
    return xsimd::select(mask, yes, no);
  }
}

/// Whether `mask` holds in some lane.
template <class Mask>
[[nodiscard]] bool any(const Mask& mask) {
  if constexpr (std::same_as<Mask, bool>) {
    return mask;
  } else {
    return xsimd::any(mask);
  }
}

/// Reads `lane_count<L>` scalars, at any alignment.
template <Lane L>
[[nodiscard]] L load(const LaneScalar<L>* from) {
  if constexpr (Real<L>) {
    return *from;
  } else {
    return L::load_unaligned(from);
  }
}

/// Writes `lane_count<L>` scalars, at any alignment.
template <Lane L>
void store(LaneScalar<L>* to, const L& lanes) {
  if constexpr (Real<L>) {
    *to = lanes;
  } else {
    lanes.store_unaligned(to);
  }
}

/// 0, 1, 2... in the lanes.
template <Lane L>
[[nodiscard]] L lane_numbers() {
  static constexpr auto numbers = [] {
    std::array<LaneScalar<L>, lane_count<L>> counting{};
    std::iota(counting.begin(), counting.end(), 0);
    return counting;
  }();
  return load<L>(numbers.data());
}

/// The lanes as an Eigen array, to read them one by one or reduce them (`.sum()`, `.minCoeff()`).
template <Lane L>
[[nodiscard]] Eigen::Array<LaneScalar<L>, lane_count<L>, 1> unpack(const L& lanes) {
  Eigen::Array<LaneScalar<L>, lane_count<L>, 1> values;
  store(values.data(), lanes);
  return values;
}

}  // namespace simd
}  // namespace dynsurf
