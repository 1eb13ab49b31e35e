#pragma once
/// @file
/// Numbers as bytes, in either order.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace dynsurf::detail {

/// The `T` whose bytes start at `bytes`.
template <class T>
[[nodiscard]] T from_bytes(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> copy;
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

/// Writes the little-endian bytes of `value` at `to`, and returns their end.
template <class T>
char* to_bytes(char* to, T value) {
  std::memcpy(to, &value, sizeof(T));
  if (std::endian::native != std::endian::little) std::reverse(to, to + sizeof(T));
  return to + sizeof(T);
}

/// Appends the little-endian bytes of `value`.
template <class T>
void append_bytes(std::string& bytes, T value) {
  std::array<char, sizeof(T)> copy;
  to_bytes(copy.data(), value);
  bytes.append(copy.data(), sizeof(T));
}

/// Converts the `count` native `From`s at `bytes`. Compilers vectorise blocks of a fixed size.
template <class From, class To>
void convert_numbers(const void* bytes, std::size_t count, To* __restrict to) {
  constexpr std::size_t block = 8;
  const auto convert = [&](std::size_t i) {
    From number;
    std::memcpy(&number, static_cast<const char*>(bytes) + i * sizeof number, sizeof number);
    to[i] = static_cast<To>(number);
  };
  std::size_t i = 0;
  for (; i + block <= count; i += block) {
    for (std::size_t k = 0; k < block; ++k) convert(i + k);
  }
  for (; i < count; ++i) convert(i);
}

/// A type of number that a file's header names.
struct NumberType {
  char kind = 'f';       ///< 'f' for floating point, 'i' for signed, 'u' for unsigned.
  std::size_t size = 4;  ///< Bytes: 4 or 8, and for whole numbers also 1 or 2.
  std::endian order = std::endian::little;

  bool operator==(const NumberType&) const = default;

  /// Calls `use` with a zero of the C++ type.
  template <class Use>
  auto visit(const Use& use) const {
    if (kind == 'f') return size == 4 ? use(float{}) : use(double{});
    const bool sign = kind == 'i';
    if (size == 1) return sign ? use(std::int8_t{}) : use(std::uint8_t{});
    if (size == 2) return sign ? use(std::int16_t{}) : use(std::uint16_t{});
    if (size == 4) return sign ? use(std::int32_t{}) : use(std::uint32_t{});
    return sign ? use(std::int64_t{}) : use(std::uint64_t{});
  }

  /// The number at `bytes`.
  [[nodiscard]] double decode(const char* bytes) const {
    return visit([&]<class T>(T) { return static_cast<double>(from_bytes<T>(bytes, order)); });
  }

  /// Decodes `count` numbers that lie `stride` apart in `bytes`, into every `step`-th place of
  /// `to`.
  template <std::floating_point Scalar>
  void decode(std::string_view bytes, std::size_t count, std::size_t stride, Scalar* to,
              std::size_t step = 1) const {
    visit([&]<class T>(T) {
      if (std::floating_point<T> && stride == sizeof(T) && step == 1 &&
          order == std::endian::native) {
        return convert_numbers<T>(bytes.data(), count, to);
      }
      for (std::size_t i = 0; i < count; ++i) {
        to[i * step] = static_cast<Scalar>(from_bytes<T>(&bytes[i * stride], order));
      }
    });
  }
};

}  // namespace dynsurf::detail
