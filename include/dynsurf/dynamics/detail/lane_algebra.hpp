#pragma once
/// @file
/// Matrix formulas with one problem in each SIMD lane, which Eigen has no scalar type for.
///
/// No lane's result depends on what the other lanes hold. A problem that is alone has `double`
/// for its lane type, and its products fill the registers with the entries of a row instead.

#include <dynsurf/dynamics/detail/lane_arena.hpp>
#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <algorithm>
#include <array>
#include <type_traits>

namespace dynsurf::detail {

/// A handle to a matrix of lanes. The results of its arithmetic live in its arena.
template <Lane L>
struct LaneView {
  static constexpr Index per_register = lane_width / lane_count<L>;  ///< Entries.

  LaneArena* arena;
  L* data;
  Index rows;
  Index cols;
  Index row_step;
  Index col_step;

  static LaneView<L> blank(LaneArena& arena, Index rows, Index cols) {
    const Index registers = chunk_count(cols, per_register);
    return {&arena,
            reinterpret_cast<L*>(arena.take(rows * registers)),
            rows,
            cols,
            registers * per_register,
            1};
  }

  [[gnu::noinline]] static LaneView<L> zeros(LaneArena& arena, Index rows, Index cols) {
    const LaneView<L> view = blank(arena, rows, cols);
    for (Index i = 0; i < rows * view.row_step; i += per_register) write(view.data + i, Wide(0.0));
    return view;
  }

  static Wide read(const L* at) {
    if constexpr (Real<L>) {
      return simd::load<Wide>(at);
    } else {
      return *at;
    }
  }
  static void write(L* at, const Wide& value) {
    if constexpr (Real<L>) {
      simd::store(at, value);
    } else {
      *at = value;
    }
  }

  /// Replaces the register that starts at entry (i, j) by `change` of it, as far as the row goes.
  template <class Change>
  void update(Index i, Index j, const Change& change) const {
    L* const at = &(*this)(i, j);
    const Wide old = read(at);
    if constexpr (Real<L>) {
      write(at, simd::select(simd::lane_numbers<Wide>() < Wide(static_cast<double>(cols - j)),
                             change(old), old));
    } else {
      write(at, change(old));
    }
  }

  /// Whether registers can be read from the rows.
  bool has_rows() const { return !Real<L> || col_step == 1 || cols <= 1; }
  LaneView<L> by_rows() const { return has_rows() ? *this : copy(); }

  L& operator()(Index i, Index j) const { return data[i * row_step + j * col_step]; }
  LaneView<L> t() const { return {arena, data, cols, rows, col_step, row_step}; }
  LaneView<L> block(Index i, Index j, Index height, Index width) const {
    return {arena, data + i * row_step + j * col_step, height, width, row_step, col_step};
  }
  LaneView<L> middle_rows(Index i, Index count) const { return block(i, 0, count, cols); }
  LaneView<L> middle_cols(Index j, Index count) const { return block(0, j, rows, count); }

  /// Calls `change(entry, i, j)` on each entry.
  template <class Change>
  void each(const Change& change) const {
    const LaneView<L> self = *this;  // A copy that no store can alias.
    for (Index i = 0; i < self.rows; ++i) {
      for (Index j = 0; j < self.cols; ++j) change(self(i, j), i, j);
    }
  }

  /// Sets each entry to `combine` of itself and that of `other`, for lanes of any type.
  template <class Combine>
  void merge(const LaneView<L>& other, const Combine& combine) const {
    const LaneView<L> self = *this;
    const LaneView<L> from = other;
    if (Real<L> && (col_step != 1 || other.col_step != 1)) {
      return each([&](L& to, Index i, Index j) { to = combine(to, from(i, j)); });
    }
    for (Index i = 0; i < self.rows; ++i) {
      for (Index j = 0; j < self.cols; j += per_register) {
        self.update(i, j, [&](const Wide& own) { return combine(own, read(&from(i, j))); });
      }
    }
  }

  [[gnu::noinline]] void assign(const LaneView<L>& other) const {
    merge(other, [](const auto& /*own*/, const auto& from) { return from; });
  }
  /// Adds `factor` times `other`.
  [[gnu::noinline]] void add(const LaneView<L>& other, const L& factor = L(1.0)) const {
    merge(other, [factor](const auto& own, const auto& from) { return own + factor * from; });
  }
  [[gnu::noinline]] void scale(const L& factor) const {
    merge(*this, [factor](const auto& own, const auto& /*same*/) { return own * factor; });
  }
  [[gnu::noinline]] void add_to_diagonal(const L& value) const {
    for (Index i = 0; i < rows; ++i) (*this)(i, i) += value;
  }
  [[gnu::noinline]] LaneView<L> copy() const {
    const LaneView<L> result = blank(*arena, rows, cols);
    result.assign(*this);
    return result;
  }
  [[gnu::noinline]] L trace() const {
    L sum(0.0);
    for (Index i = 0; i < rows; ++i) sum += (*this)(i, i);
    return sum;
  }

  /// One lane's matrix.
  template <DenseMatrix Target>
  [[gnu::noinline]] void get(Index lane, Target& target) const {
    target.resize(rows, cols);
    double* const out = target.data();
    each([=, height = rows](const L& from, Index i, Index j) {
      out[i + j * height] = get_lane(from, lane);
    });
  }
};

/// `yes` in the lanes where `choice` is positive. The others of `target` stay.
template <Lane L>
[[gnu::noinline]] void assign_where(const L& choice, const LaneView<L>& target,
                                    const LaneView<L>& yes) {
  const auto mask = choice > L(0.0);
  target.each([&](L& to, Index i, Index j) { to = simd::select(mask, yes(i, j), to); });
}

/// 1 where `mask` holds, else 0.
template <class Mask, Lane L = std::conditional_t<std::is_arithmetic_v<Mask>, double, Wide>>
L indicator(const Mask& mask) {
  return simd::select(mask, L(1.0), L(0.0));
}

/// The trace of aᵀ b.
template <Lane L>
[[gnu::noinline]] L inner(const LaneView<L>& a, const LaneView<L>& b) {
  L sum(0.0);
  for (Index i = 0; i < a.rows; ++i) {
    L row(0.0);  // Rows do not wait for each other.
    for (Index j = 0; j < a.cols; ++j) row += a(i, j) * b(i, j);
    sum += row;
  }
  return sum;
}

/// The tile of `accumulate` at (i, j), held in `Height` × `Width` registers.
template <int Height, int Width, Lane L>
EIGEN_ALWAYS_INLINE void product_tile(const LaneView<L>& out, const LaneView<L>& a,
                                      const LaneView<L>& b, double sign, Index i, Index j) {
  constexpr Index per = LaneView<L>::per_register;
  const Index across = Real<L> ? per : b.col_step;
  std::array<Wide, std::size_t{Height} * Width> sums;
#pragma GCC unroll 8
  for (Wide& sum : sums) sum = Wide(0.0);
  const L* left = a.data + i * a.row_step;
  const L* right = b.data + j * b.col_step;
  for (Index k = 0; k < a.cols; ++k, left += a.col_step, right += b.row_step) {
#pragma GCC unroll 8
    for (int e = 0; e < Height * Width; ++e)
      sums[e] += Wide(left[e / Width * a.row_step]) * b.read(right + e % Width * across);
  }
#pragma GCC unroll 8
  for (int e = 0; e < Height * Width; ++e) {
    out.update(i + e / Width, j + e % Width * per,
               [&](const Wide& old) { return sign == 0 ? sums[e] : old + sign * sums[e]; });
  }
}

/// `target` += `sign` · `left` `right`, or = for a `sign` of 0. It has contiguous rows, and is
/// neither factor.
template <Lane L>
[[gnu::noinline]] void accumulate(const LaneView<L>& target, const LaneView<L>& left,
                                  const LaneView<L>& right, double sign = 1) {
  constexpr Index per = LaneView<L>::per_register;
  if (!right.has_rows()) return accumulate(target, left, right.copy(), sign);
  // Copies that no store can alias.
  const LaneView<L> b = right;
  const LaneView<L> a = left;
  const LaneView<L> out = target;
  Index j = 0;
  for (; j + per < out.cols; j += 2 * per) {
    Index i = 0;
    for (; i + 4 <= out.rows; i += 4) product_tile<4, 2>(out, a, b, sign, i, j);
    for (; i + 2 <= out.rows; i += 2) product_tile<2, 2>(out, a, b, sign, i, j);
    if (i < out.rows) product_tile<1, 2>(out, a, b, sign, i, j);
  }
  if (j >= out.cols) return;
  Index i = 0;
  for (; i + 4 <= out.rows; i += 4) product_tile<4, 1>(out, a, b, sign, i, j);
  for (; i + 2 <= out.rows; i += 2) product_tile<2, 1>(out, a, b, sign, i, j);
  if (i < out.rows) product_tile<1, 1>(out, a, b, sign, i, j);
}

template <Lane L>
EIGEN_ALWAYS_INLINE LaneView<L> operator*(const LaneView<L>& a, const LaneView<L>& b) {
  const LaneView<L> out = LaneView<L>::blank(*a.arena, a.rows, b.cols);
  accumulate(out, a, b, 0);
  return out;
}

/// a b aᵀ.
template <Lane L>
[[gnu::noinline]] LaneView<L> congruence(const LaneView<L>& a, const LaneView<L>& b) {
  return a * b * a.t();
}

}  // namespace dynsurf::detail
