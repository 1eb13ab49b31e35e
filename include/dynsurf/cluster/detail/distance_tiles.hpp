#pragma once
/// @file
/// Matrices of distances, filled tile by tile through a distance's hooks.

#include <dynsurf/cluster/detail/prepared_items.hpp>
#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/core/lanes.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

namespace dynsurf::detail {

[[noreturn]] inline void refuse_distance(Index first, Index second, double value) {
  fail("the distance between items ", first, " and ", second, " is ", value,
       ": it must not be negative or NaN");
}

/// The position of the first negative or NaN value, or -1.
template <Real Scalar>
[[nodiscard]] Index first_invalid(std::span<const Scalar> values) {
  using L = Lanes<Scalar>;
  Index i = 0;
  while (i + lane_count<L> <= std::ssize(values) && xsimd::all(simd::load<L>(&values[i]) >= L(0))) {
    i += lane_count<L>;
  }
  for (; i < std::ssize(values); ++i) {
    if (!(values[i] >= 0)) return i;
  }
  return -1;
}

/// Sets the values that only rounding made negative, as it does to 1 − cos 0, to zero. Returns the
/// position of the first other negative or NaN value, or -1.
template <Real Scalar>
[[nodiscard]] Index clear_rounding(std::span<Scalar> values) {
  if (first_invalid<Scalar>(values) < 0) [[likely]] {
    return -1;
  }
  Scalar largest = 1;
  for (const Scalar value : values) {
    if (value < std::numeric_limits<Scalar>::infinity()) largest = std::max(largest, value);
  }
  const Scalar rounding = 16 * std::numeric_limits<Scalar>::epsilon() * largest;
  for (Scalar& value : values) value = value < 0 && value >= -rounding ? 0 : value;
  return first_invalid<Scalar>(values);
}

/// Fills the part above the diagonal with `measure(column, group, out)`, tile by tile,
/// and mirrors each tile while it is in the cache.
template <Real Scalar>
Matrix<Scalar> symmetric_matrix(
    Index count, const std::function<void(Index, Index, std::span<Scalar>)>& measure) {
  auto matrix = large_matrix<Matrix<Scalar>>(count, count);
  const Index width = task_size(count);
  const Index strips = chunk_count(count, width);
  parallel_for(chunk_count(count, group_size) * strips, [&](Index tile) {
    const Index group = tile / strips;
    const Index top = group * group_size;
    const Index left = std::max(tile % strips * width, top + 1);
    const Index right = std::min((tile % strips + 1) * width, count);
    if (left >= right) return;
    for (Index j = left; j < right; ++j) {
      // Both places that this tile writes arrive in the cache while the distance is at work.
      const Index mirrored = std::min(top + j - left, count - 1);
      for (Index line = 0; line < group_size; line += 64 / sizeof(Scalar)) {
        prefetch(&matrix(std::min(left + line, count - 1), mirrored));
        prefetch(&matrix(std::min(top + line, count - 1), std::min(j + 2, count - 1)));
      }
      measure(j, group, std::span(&matrix(top, j), std::min(group_size, j - top)));
    }
    for (Index i = top; i < std::min(top + group_size, right); ++i) {
      for (Index j = std::max(left, i + 1); j < right; ++j) matrix(j, i) = matrix(i, j);
    }
  });
  for (Index i = 0; i < count; ++i) matrix(i, i) = 0;
  return matrix;
}

template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] Matrix<DistanceScalar<D, ItemOf<R>>> square_distances(const Selection<R>& items,
                                                                    const D& distance) {
  using Scalar = DistanceScalar<D, ItemOf<R>>;
  const Targets<R, D> targets(items, distance);
  return symmetric_matrix<Scalar>(items.size(), [&](Index j, Index group, std::span<Scalar> out) {
    targets.measure(targets[j], group, out);
    if (const Index bad = clear_rounding(out); bad >= 0) {
      refuse_distance(items.position(group * group_size + bad), items.position(j), out[bad]);
    }
  });
}

/// Calls `consume(j, distances)`, from several threads, with the distances from all `rows` to each
/// `cols[j]`. Only a strip of them is held at a time.
template <Items Rows, Items Cols, Distance<ItemOf<Rows>> D, class Consume>
void stream_distances(const Selection<Rows>& rows, const Selection<Cols>& cols, const D& distance,
                      const Consume& consume) {
  using Scalar = DistanceScalar<D, ItemOf<Rows>>;
  const Targets<Rows, D> targets(rows, distance);
  const Index height = rows.size();
  parallel_chunks(cols.size(), task_size(cols.size()), [&](Index begin, Index end) {
    const PreparedItems<Cols, D> items(cols.slice(begin, end), distance);
    Matrix<Scalar> strip(height, end - begin);
    for (Index top = 0; top < height; top += group_size) {
      for (Index j = 0; j < strip.cols(); ++j) {
        targets.measure(items[j], top / group_size,
                        std::span(&strip(top, j), std::min(group_size, height - top)));
      }
    }
    for (Index j = begin; j < end; ++j) {
      const std::span<Scalar> column(strip.data() + (j - begin) * height, height);
      if (const Index bad = clear_rounding(column); bad >= 0) {
        refuse_distance(rows.position(bad), cols.position(j), column[bad]);
      }
      consume(j, std::span<const Scalar>(column));
    }
  });
}

template <Items Rows, Items Cols, Distance<ItemOf<Rows>> D>
[[nodiscard]] Matrix<DistanceScalar<D, ItemOf<Rows>>> cross_distances(const Selection<Rows>& rows,
                                                                      const Selection<Cols>& cols,
                                                                      const D& distance) {
  using Scalar = DistanceScalar<D, ItemOf<Rows>>;
  auto result = large_matrix<Matrix<Scalar>>(rows.size(), cols.size());
  stream_distances(rows, cols, distance, [&](Index j, std::span<const Scalar> column) {
    std::ranges::copy(column, result.data() + j * rows.size());
  });
  return result;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<double> symmetric_matrix(
    Index, const std::function<void(Index, Index, std::span<double>)>&);
#endif

}  // namespace dynsurf::detail
