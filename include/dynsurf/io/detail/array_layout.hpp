#pragma once
/// @file
/// The headers of files that hold one array: NumPy's .npy and the point caches PC2 and MDD.

#include <dynsurf/core/types.hpp>
#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::string_view pc2_magic{"POINTCACHE2\0", 12};
inline constexpr std::size_t max_array_header_bytes = 1 << 16;

/// Where and how a file holds its array.
struct ArrayLayout {
  std::vector<Index> shape;
  NumberType type;
  std::uint64_t offset = 0;    ///< Of the first number.
  bool fortran_order = false;  ///< The first index runs fastest.

  /// How many numbers there are.
  [[nodiscard]] std::size_t size() const {
    std::size_t count = 1;
    for (const Index extent : shape) count *= static_cast<std::size_t>(extent);
    return count;
  }

  /// The numbers in `data`, the file from `offset` on, with the last index running fastest.
  template <Real Scalar>
  [[nodiscard]] std::vector<Scalar> decode(std::string_view data) const {
    std::vector<Scalar> values(size());
    type.decode(data, values.size(), type.size, values.data());
    if (!fortran_order) return values;
    std::vector<Scalar> ordered(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t place = 0;
      std::size_t left = i;
      for (const std::size_t extent : shape) {
        place = place * extent + left % extent;
        left /= extent;
      }
      ordered[place] = values[i];
    }
    return ordered;
  }
};

/// The entries of `matrix`, row after row, as little-endian `T`s.
template <class T, DenseMatrix M>
[[nodiscard]] std::string row_major_bytes(const M& matrix) {
  const auto& plain = matrix.eval();
  std::string bytes(plain.size() * sizeof(T), '\0');
  char* to = bytes.data();
  for (Index i = 0; i < plain.rows(); ++i) {
    for (Index j = 0; j < plain.cols(); ++j) to = to_bytes(to, static_cast<T>(plain.coeff(i, j)));
  }
  return bytes;
}

/// A shape as Python writes it.
[[nodiscard]] inline std::string shape_text(const std::vector<Index>& shape) {
  std::string text = "(";
  for (const Index extent : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(extent);
  return text + (shape.size() == 1 ? ",)" : ")");
}

/// The value of `key` in a .npy header's dictionary, without its quotes or brackets.
[[nodiscard]] inline std::string_view npy_field(std::string_view header, std::string_view key,
                                                const Path& file) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail_in(file, "the .npy header has no '", key, "'");
  const std::string_view value = trimmed(header.substr(colon + 1));
  return trimmed(value.substr(0, value.find_first_of(value.starts_with('(') ? ")" : ",}")),
                 "('\" ");
}

/// The dictionary in versions 1 to 3 of the format that `numpy.lib.format` describes.
[[nodiscard]] inline std::string_view npy_header(std::string_view start, const Path& file) {
  if (!start.starts_with(npy_magic)) fail_in(file, "not a NumPy .npy file");
  if (start.size() < 12) fail_in(file, "the file is truncated in its header");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) fail_in(file, ".npy version ", version, " is not supported");
  const std::size_t first = version == 1 ? 10 : 12;
  const std::size_t length =
      version == 1 ? from_bytes<std::uint16_t>(&start[8]) : from_bytes<std::uint32_t>(&start[8]);
  if (length > start.size() - first) fail_in(file, "the header is truncated or too long");
  return start.substr(first, length);
}

[[nodiscard]] inline std::vector<Index> npy_shape(std::string_view header, const Path& file) {
  std::vector<Index> extents;
  const std::string_view shape = npy_field(header, "shape", file);
  for (std::string_view rest = shape; !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size() - 1);
    const auto extent = to_number<Index>(trimmed(rest.substr(0, comma + 1), " ,L"));
    if (!extent || extents.size() == 64) fail_in(file, "the shape is ", excerpt(shape));
    extents.push_back(*extent);
    rest.remove_prefix(comma + 1);
  }
  return extents;
}

[[nodiscard]] inline ArrayLayout npy_layout(std::string_view start, const Path& file) {
  const std::string_view header = npy_header(start, file);
  ArrayLayout layout;
  layout.offset = header.data() + header.size() - start.data();
  const std::string_view type = npy_field(header, "descr", file);
  constexpr std::string_view supported = "f4 f8 i1 i2 i4 i8 u1 u2 u4 u8";
  if (type.size() != 3 || supported.find(type.substr(1)) % 3 != 0 ||
      supported.find(type.substr(1)) == std::string_view::npos) {
    fail_in(file, "the data type ", excerpt(type), " is not float32, float64 or an integer");
  }
  layout.type = {type[1], static_cast<std::size_t>(type[2] - '0'),
                 type[0] == '>' ? std::endian::big : std::endian::little};
  const std::string_view order = npy_field(header, "fortran_order", file);
  if (order != "True" && order != "False") fail_in(file, "the order is ", excerpt(order));
  layout.fortran_order = order == "True";
  layout.shape = npy_shape(header, file);
  return layout;
}

/// Little-endian: the magic, version 1, points, start frame, sample rate, samples.
[[nodiscard]] inline ArrayLayout pc2_layout(std::string_view start, const Path& file) {
  if (!start.starts_with(pc2_magic)) fail_in(file, "not a PC2 point cache");
  if (start.size() < 32) fail_in(file, "the file is truncated in its header");
  const auto field = [&](std::size_t at) { return from_bytes<std::int32_t>(&start[at]); };
  if (field(12) != 1) fail_in(file, "PC2 version ", field(12), " is not supported");
  return {.shape = {field(28), field(16), 3}, .type = {}, .offset = 32};
}

/// Big-endian: frames, points, and a time for each frame.
[[nodiscard]] inline ArrayLayout mdd_layout(std::string_view start, const Path& file) {
  if (start.size() < 8) fail_in(file, "the file is truncated in its header");
  const auto frames = from_bytes<std::uint32_t>(&start.front(), std::endian::big);
  return {.shape = {frames, from_bytes<std::uint32_t>(&start[4], std::endian::big), 3},
          .type = {.order = std::endian::big},
          .offset = 8 + std::uint64_t{4} * frames};
}

/// The layout of a file of `length` bytes that begins with `start`. The array is known to fit.
[[nodiscard]] inline ArrayLayout array_layout(std::string_view start, std::uint64_t length,
                                              const Path& file) {
  if (length == 0) fail_in(file, "the file is empty");
  const std::string extension = extension_of(file);
  ArrayLayout layout = extension == ".pc2"   ? pc2_layout(start, file)
                       : extension == ".mdd" ? mdd_layout(start, file)
                                             : npy_layout(start, file);
  auto needed = static_cast<double>(layout.type.size);  // Exact up to 8 PiB, and cannot wrap.
  for (const Index extent : layout.shape) needed *= static_cast<double>(extent);
  if (std::ranges::any_of(layout.shape, [](Index extent) { return extent < 0; }) ||
      !(static_cast<double>(layout.offset) + needed <= static_cast<double>(length))) {
    fail_in(file, "the header claims an array of shape ", shape_text(layout.shape), ", which ",
            length, " bytes cannot hold: the file is truncated or damaged");
  }
  return layout;
}

/// The start of a file, with all of an array's header.
[[nodiscard]] inline std::string read_array_start(const Path& file) {
  return read_part(file, 0, std::min<std::uint64_t>(file_length(file), max_array_header_bytes));
}

/// The layout of the array in `file`, from its header alone.
[[nodiscard]] inline ArrayLayout read_array_layout(const Path& file) {
  return array_layout(read_array_start(file), file_length(file), file);
}

}  // namespace dynsurf::detail
