#pragma once
/// @file
/// Numbers in text, whatever the locale.

#include <dynsurf/core/types.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <version>

#ifndef __cpp_lib_to_chars
#include <fast_float/fast_float.h>
#endif

namespace dynsurf::detail {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The largest size of a coordinate. Past it lie only the marks that programs put for a missing
/// value, such as the largest float.
inline constexpr double max_coordinate = 1e30;

#ifdef __cpp_lib_to_chars
using std::from_chars;
#else
using fast_float::from_chars;  // That of libc++ reads only whole numbers.
#endif

/// The number that all of `word` spells. A real too small for its type is zero.
template <class Number>
[[nodiscard]] std::optional<Number> to_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const first = word.data();
  const char* const last = first + word.size();
  Number value{};
  const auto [end, error] = [&] {
    if constexpr (Real<Number>) {
      return detail::from_chars(first, last, value);
    } else {
      return std::from_chars(first, last, value);
    }
  }();
  if (end != last || error == std::errc::invalid_argument) return std::nullopt;
  // Older versions of fast_float overflow to infinity without an error.
  if (error == std::errc{} && !(std::isinf(value) && is_digit(word.back()))) return value;
  const bool tiny = word.find('-', 1) != std::string_view::npos ||
                    (word.find_first_of("eE") == std::string_view::npos &&
                     word.find('.') < word.find_first_of("123456789"));
  return tiny ? std::optional(Number{0}) : std::nullopt;
}

/// Appends the shortest text that reads back as `value`.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits;
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

/// Up to eight digits, examined together as the bytes of one word.
class EightDigits {
 public:
  /// Reads eight bytes and keeps those before the first that is no digit.
  explicit EightDigits(const char* text) {
    std::memcpy(&digits_, text, sizeof digits_);
    digits_ ^= 0x3030303030303030;
    const std::uint64_t others = ((digits_ + 0x7676767676767676) | digits_) & 0x8080808080808080;
    count_ = static_cast<unsigned>(std::countr_zero(others)) / 8;
    digits_ &= ((others & (0 - others)) >> 7U) - 1;
  }

  [[nodiscard]] unsigned count() const { return count_; }
  /// Their value with zeros appended to make eight: "25" is 25000000.
  [[nodiscard]] std::uint64_t as_fraction() const { return combine(digits_); }
  /// Their value. There must be at least one.
  [[nodiscard]] std::uint64_t as_integer() const { return combine(digits_ << (64 - 8 * count_)); }

 private:
  /// Joins neighbours into pairs, fours and the eight.
  static std::uint64_t combine(std::uint64_t x) {
    x = ((x * (10 * 0x100 + 1)) >> 8U) & 0x00ff00ff00ff00ff;
    x = ((x * (100 * 0x10000 + 1)) >> 16U) & 0x0000ffff0000ffff;
    return (x * (10000 * 0x100000000 + 1)) >> 32U;
  }

  std::uint64_t digits_ = 0;
  unsigned count_ = 0;
};

/// The bytes that `short_decimal` and `EightDigits` may look at; too many where they do not apply.
inline constexpr std::ptrdiff_t decimal_lookahead =
    std::endian::native == std::endian::little ? 24 : PTRDIFF_MAX;

/// Reads the start of `text` as [-]digits[.digits], rounded as `std::from_chars` rounds it.
///
/// Up to 15 digits and a power of ten are exact doubles, so their quotient is correctly rounded
/// (Clinger 1990). Sign and length cost no branch, since a mesh has them in no pattern.
/// @return the first byte not read, or null if the number needs `to_number`.
[[nodiscard]] inline const char* short_decimal(const char* text, double& value) {
  const bool negative = *text == '-';
  const char* const first = text + static_cast<int>(negative);
  if (!is_digit(*first)) return nullptr;
  auto digits = static_cast<std::uint64_t>(*first - '0');
  const char* at = first + 1;
  for (; *at != '.' && is_digit(*at) && at < first + 7; ++at) digits = 10 * digits + (*at - '0');
  double scale = 1;
  if (*at == '.') [[likely]] {
    const EightDigits fraction(at + 1);
    digits = 100'000'000 * digits + fraction.as_fraction();
    scale = 1e8;
    for (at += 1 + fraction.count(); is_digit(*at) && at < first + 16; ++at) {
      digits = 10 * digits + (*at - '0');
      scale *= 10;
    }
  }
  const auto bits =
      std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(digits)) / scale);
  value = std::bit_cast<double>(bits | std::uint64_t{negative} << 63U);
  return at;
}

}  // namespace dynsurf::detail
