#pragma once
/// @file
/// Colour maps that stay readable with the common colour-vision deficiencies.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace dynsurf {

/// Red, green and blue in sRGB, 0 to 255.
using Colour = std::array<std::uint8_t, 3>;

/// What every map gives for NaN or a missing class: a grey that none of them passes through.
inline constexpr Colour missing_colour = {128, 128, 128};

namespace detail {

/// The colour written 0xRRGGBB.
[[nodiscard]] constexpr Colour rgb(std::uint32_t code) {
  return {static_cast<std::uint8_t>(code >> 16U), static_cast<std::uint8_t>(code >> 8U),
          static_cast<std::uint8_t>(code)};
}

/// The colour `share` of the way from `from` to `to`.
[[nodiscard]] inline Colour blend(const Colour& from, const Colour& to, double share) {
  Colour result{};
  for (std::size_t c = 0; c < result.size(); ++c) {
    result[c] = static_cast<std::uint8_t>(std::lround(from[c] + share * (to[c] - from[c])));
  }
  return result;
}

/// The colour at `position`, clamped to [0, 1], along evenly spaced `stops`.
[[nodiscard]] inline Colour ramp(std::span<const std::uint32_t> stops, double position) {
  if (std::isnan(position)) return missing_colour;
  const double scaled = std::clamp(position, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(scaled), stops.size() - 2);
  return blend(rgb(stops[below]), rgb(stops[below + 1]), scaled - static_cast<double>(below));
}

}  // namespace detail

/// The colour of class number `category`, from 0; `missing_colour` if it is negative.
///
/// The first seven are Okabe and Ito's palette. Later ones repeat its hues, lighter and darker in
/// turn, so the first 35 all differ.
[[nodiscard]] inline Colour categorical_colour(std::ptrdiff_t category) {
  if (category < 0) return missing_colour;
  constexpr std::array hues = {0x0072b2U, 0xe69f00U, 0x009e73U, 0xcc79a7U,
                               0x56b4e9U, 0xd55e00U, 0xf0e442U};
  constexpr std::array tints = {0.0, -0.45, 0.55, -0.22, 0.28};
  const auto number = static_cast<std::size_t>(category);
  const double tint = tints[number / hues.size() % tints.size()];
  return detail::blend(detail::rgb(hues[number % hues.size()]),
                       detail::rgb(tint < 0 ? 0 : 0xffffff), std::abs(tint));
}

/// Viridis (van der Walt and Smith): dark violet at 0 to yellow at 1, clamped beyond.
[[nodiscard]] inline Colour sequential_colour(double value) {
  constexpr std::array stops = {0x440154U, 0x472d7bU, 0x3b528bU, 0x2c728eU, 0x21918cU,
                                0x28ae80U, 0x5ec962U, 0xaddc30U, 0xfde725U};
  return detail::ramp(stops, value);
}

/// Brewer's blue to red: blue at -1, near white at 0, red at 1, clamped beyond.
///
/// Given a shape index, cups are blue, saddles white and caps red.
[[nodiscard]] inline Colour diverging_colour(double value) {
  constexpr std::array stops = {0x2166acU, 0x4393c3U, 0x92c5deU, 0xd1e5f0U, 0xf7f7f7U,
                                0xfddbc7U, 0xf4a582U, 0xd6604dU, 0xb2182bU};
  return detail::ramp(stops, (value + 1) / 2);
}

}  // namespace dynsurf
