#pragma once
/// @file
/// Small matrices of run-time size whose columns fill whole registers.
///
/// At the orders met here, 2 to 20, a general product spends its time on allocation, packing and
/// ragged edges. Panels have none of these, and multiply 1.8 to 4.7 times as fast as Eigen's
/// matrices of run-time size (benchmarks/small_matrices.cpp).

#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

using Wide = Lanes<double>;
inline constexpr Index lane_width = lane_count<Wide>;

/// `rows` rounded up to whole registers.
constexpr Index padded(Index rows) { return chunk_count(rows, lane_width) * lane_width; }

/// A size known at compile time.
template <Index Value>
using Fixed = std::integral_constant<Index, Value>;

/// Calls `body(i)` for each i from `begin` to `end`, unrolled if that is a `Fixed`.
template <class Size, class Body>
void for_each_index(Index begin, Size end, const Body& body) {
  if constexpr (std::integral<Size>) {
    for (Index i = begin; i < end; ++i) body(i);
  } else {
#pragma GCC unroll 8
    for (Index i = 0; i < Size::value; ++i) {
      if (i >= begin) body(i);
    }
  }
}

/// Read access to a matrix of doubles in either storage order.
struct View {
  const double* data;
  Index rows;
  Index cols;
  Index row_step;
  Index col_step;

  double operator()(Index i, Index j) const { return data[i * row_step + j * col_step]; }
};

/// Rows [first, first + count) of a column-major matrix, or all of them. Without columns, any do.
template <DenseMatrix Dense>
View view_of(const Dense& matrix, Index first = 0, Index count = -1) {
  return {matrix.data() + (matrix.cols() > 0 ? first : 0), count < 0 ? matrix.rows() : count,
          matrix.cols(), 1, matrix.rows()};
}

/// A handle to a column-major matrix, each column padded with zeros to `stride`.
struct Panel {
  double* data;
  Index rows;
  Index cols;
  Index stride;

  double& operator()(Index i, Index j) const { return data[i + j * stride]; }
  operator View() const { return {data, rows, cols, 1, stride}; }
  View transposed() const { return {data, cols, rows, stride, 1}; }
  void scale(double factor) const {
    for (Index i = 0; i < stride * cols; ++i) data[i] *= factor;
  }
  Eigen::Map<Matrix<double>, 0, Eigen::OuterStride<>> matrix() const {
    return {data, rows, cols, Eigen::OuterStride<>(stride)};
  }
};

/// `panel`, which is `size` × `size` if that is a `Fixed`, with a shape that the compiler sees.
template <class Size>
Panel shaped(const Panel& panel, Size size) {
  if constexpr (std::integral<Size>) return panel;
  return {panel.data, size, size, padded(size)};
}

/// Owns panels and other scratch memory: on the stack while they are small.
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Uninitialised room for `count` values.
  template <class T>
  T* take(Index count) {
    const Index registers = chunk_count(count * Index{sizeof(T)}, sizeof(Wide));
    if (registers > left_) [[unlikely]] {
      grow(registers);
    }
    left_ -= registers;
    return reinterpret_cast<T*>(std::exchange(next_, next_ + registers));
  }

  /// A panel to be overwritten by `multiply`.
  Panel blank(Index rows, Index cols) {
    return {take<double>(padded(rows) * cols), rows, cols, padded(rows)};
  }

  Panel zeros(Index rows, Index cols) {
    const Panel panel = blank(rows, cols);
    std::fill_n(panel.data, panel.stride * cols, 0.0);
    return panel;
  }

  Panel identity(Index size) {
    const Panel panel = zeros(size, size);
    for (Index i = 0; i < size; ++i) panel(i, i) = 1;
    return panel;
  }

  Panel copy(const View& source) { return copy(source, source.rows, source.cols); }

  template <DenseMatrix Source>
  Panel copy(const Source& source) {
    return copy(source, source.rows(), source.cols());
  }

  Panel copy(const Matrix<double>& source) {
    const Panel panel = zeros(source.rows(), source.cols());
    for (Index j = 0; j < panel.cols; ++j) {
      std::copy_n(source.data() + j * panel.rows, panel.rows, &panel(0, j));
    }
    return panel;
  }

 private:
  static constexpr Index on_stack = 16384 / sizeof(Wide);

  [[gnu::noinline]] void grow(Index registers) {
    left_ = std::max(registers, on_stack << std::min<Index>(std::ssize(heap_) + 1, 8));
    next_ = heap_.emplace_back(std::make_unique_for_overwrite<Wide[]>(left_)).get();
  }

  template <class Source>
  Panel copy(const Source& source, Index rows, Index cols) {
    const Panel panel = zeros(rows, cols);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) panel(i, j) = static_cast<double>(source(i, j));
    }
    return panel;
  }

  std::array<Wide, on_stack> stack_;
  std::vector<std::unique_ptr<Wide[]>> heap_;  // NOLINT(*-avoid-c-arrays): left uninitialised.
  Wide* next_ = stack_.data();
  Index left_ = on_stack;
};

/// What a product does with the old contents of its target.
enum class Into { overwrite, add };

/// Columns [first, first + Count) of `multiply`, held in registers.
template <int Count, class Size>
void multiply_columns(const Panel& out, const Panel& left, const View& right, Into into,
                      Index first, Size inner) {
  for (Index i = 0; i < out.stride; i += lane_width) {
    std::array<Wide, Count> sums;
#pragma GCC unroll 8
    for (int j = 0; j < Count; ++j) {
      sums[j] = into == Into::add ? simd::load<Wide>(&out(i, first + j)) : Wide(0.0);
    }
    for_each_index(0, inner, [&](Index k) {
      const Wide column = simd::load<Wide>(&left(i, k));
#pragma GCC unroll 8
      for (int j = 0; j < Count; ++j) sums[j] += column * right(k, first + j);
    });
#pragma GCC unroll 8
    for (int j = 0; j < Count; ++j) simd::store(&out(i, first + j), sums[j]);
  }
}

/// `out` = (or +=) `left` · `right`. `out` must be neither of them.
inline void multiply(const Panel& out, const Panel& left, const View& right,
                     Into into = Into::overwrite) {
  Index j = 0;
  for (; j + 6 <= out.cols; j += 6) multiply_columns<6>(out, left, right, into, j, left.cols);
  for (; j + 4 <= out.cols; j += 4) multiply_columns<4>(out, left, right, into, j, left.cols);
  for (; j + 2 <= out.cols; j += 2) multiply_columns<2>(out, left, right, into, j, left.cols);
  if (j < out.cols) multiply_columns<1>(out, left, right, into, j, left.cols);
}

/// The same for panels that are `shaped` by `size`.
template <class Size>
void multiply(const Panel& out, const Panel& left, const View& right, Into into, Size size) {
  if constexpr (std::integral<Size>) {
    multiply(out, left, right, into);
  } else {
    multiply_columns<Size::value>(out, left, right, into, 0, size);
  }
}

/// `left` · `right` in a new panel.
inline Panel product(Workspace& work, const Panel& left, const View& right) {
  const Panel out = work.blank(left.rows, right.cols);
  multiply(out, left, right);
  return out;
}

/// The sum of the squared entries of a panel with `cols` columns.
template <class Size>
double squared_norm(const Panel& panel, Size cols) {
  Wide sum(0.0);
  for (Index i = 0; i < panel.stride; i += lane_width) {
    for_each_index(0, cols, [&](Index j) {
      const Wide values = simd::load<Wide>(&panel(i, j));
      sum += values * values;
    });
  }
  return simd::unpack(sum).sum();
}

inline double squared_norm(const Panel& panel) { return squared_norm(panel, panel.cols); }

}  // namespace dynsurf::detail
