#pragma once
/// @file
/// NumPy's .npy arrays.

#include <dynsurf/io/detail/array_layout.hpp>
#include <dynsurf/io/output.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf {

/// An array of any number of dimensions.
template <Real Scalar>
struct NpyArray {
  std::vector<Index> shape;    ///< The extent of each dimension.
  std::vector<Scalar> values;  ///< The last index runs fastest.
};

/// As `read_npy`, from a file's `bytes`. `name` appears in messages.
template <Real Scalar = double>
[[nodiscard]] NpyArray<Scalar> parse_npy(std::string_view bytes, const Path& name) {
  const detail::ArrayLayout layout = detail::array_layout(bytes, bytes.size(), name);
  return {layout.shape, layout.decode<Scalar>(bytes.substr(layout.offset))};
}

/// Reads an array of floats or integers, in either byte order and either storage order.
/// @throws FileError if the file is unreadable, malformed or truncated.
template <Real Scalar = double>
[[nodiscard]] NpyArray<Scalar> read_npy(const Path& file) {
  return parse_npy<Scalar>(read_file(file), file);
}

/// What an array can be written in.
template <class T>
concept NpyNumber = Real<T> || (std::integral<T> && !std::same_as<T, bool>);

/// Writes an array piece by piece, so that it never has to be in memory. Not thread-safe.
template <NpyNumber T>
class NpyWriter {
 public:
  /// @throws FileError if `file` is one of the `inputs` or cannot be written.
  NpyWriter(const Path& file, const std::vector<Index>& shape, const std::vector<Path>& inputs = {})
      : output_(file, inputs) {
    for (const Index extent : shape) {
      require(extent >= 0, "the shape ", detail::shape_text(shape), " is negative");
      missing_ *= extent;
    }
    const char kind = Real<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    std::string header =
        concat("{'descr': '", sizeof(T) == 1 ? '|' : '<', kind, sizeof(T),
               "', 'fortran_order': False, 'shape': ", detail::shape_text(shape), ", }");
    header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');  // The data is aligned.
    std::string start = std::string(detail::npy_magic) + '\1' + '\0';
    detail::append_bytes(start, static_cast<std::uint16_t>(header.size()));
    output_.write(start + header);
  }

  /// Appends the entries of `piece`, row after row.
  /// @throws InvalidInput if the shape has no room for them.
  template <DenseMatrix M>
  void append(const M& piece) {
    require(piece.size() <= missing_, "cannot append ", piece.size(),
            " numbers to an array with room for ", missing_);
    output_.write(detail::row_major_bytes<T>(piece));
    missing_ -= piece.size();
  }

  /// Gives the file its name. Without this, nothing is left.
  /// @throws InvalidInput if the array is not full.
  void commit() {
    require(missing_ == 0, "the array lacks ", missing_, " numbers");
    output_.commit();
  }

 private:
  OutputFile output_;
  Index missing_ = 1;
};

/// Writes `matrix` as an array of two dimensions, whole or not at all.
/// @throws FileError if the file cannot be written.
template <DenseMatrix M>
void write_npy(const Path& file, const M& matrix) {
  NpyWriter<typename M::Scalar> writer(file, {matrix.rows(), matrix.cols()});
  writer.append(matrix);
  writer.commit();
}

}  // namespace dynsurf
