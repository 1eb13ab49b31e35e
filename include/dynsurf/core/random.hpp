#pragma once
/// @file
/// Seeded random numbers that are the same with every standard library.

#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf {

/// SplitMix64 (Steele, Lea and Flood 2014) with the few distributions that the library draws from.
///
/// The standard's distributions differ between implementations, which would tie a seed's result
/// to a compiler.
class Random {
 public:
  /// Each `stream` of a seed is its own sequence: give every parallel task one.
  explicit Random(std::uint64_t seed = 0, std::uint64_t stream = 0)
      : state_(mix(mix(seed + step) + stream)) {}

  /// 64 random bits.
  std::uint64_t bits() { return mix(state_ += step); }

  /// Uniform in [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
  }

  /// Uniform over 0 to `count` - 1.
  Index below(Index count) {
    return static_cast<Index>(bits() % static_cast<std::uint64_t>(count));
  }

  /// Standard normal.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

  /// A matrix of independent standard normals.
  template <Real Scalar = double>
  Matrix<Scalar> normal(Index rows, Index cols) {
    Matrix<Scalar> result(rows, cols);
    std::generate_n(result.data(), result.size(), [&] { return static_cast<Scalar>(normal()); });
    return result;
  }

  /// `wanted` distinct numbers below `count` (all, if there are fewer), in random order.
  std::vector<Index> sample(Index count, Index wanted) {
    std::vector<Index> picks(count);
    std::iota(picks.begin(), picks.end(), Index{0});
    wanted = std::min(wanted, count);
    for (Index i = 0; i < wanted; ++i) std::swap(picks[i], picks[i + below(count - i)]);
    picks.resize(wanted);
    return picks;
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace dynsurf
