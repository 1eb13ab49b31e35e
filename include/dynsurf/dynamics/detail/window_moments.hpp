#pragma once
/// @file
/// The mean and covariance of all windows of consecutive frames: all that a subspace method needs
/// to know of a signal.

#include <dynsurf/dynamics/detail/lane_algebra.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace dynsurf::detail {

/// Frames [begin, begin + length) of a signal.
struct Stretch {
  Index begin;
  Index length;
};

/// How many windows of `span` frames lie within the stretches.
inline Index count_windows(const std::vector<Stretch>& stretches, Index span) {
  Index count = 0;
  for (const Stretch& stretch : stretches) count += std::max<Index>(stretch.length - span + 1, 0);
  return count;
}

/// A window is a vector of its frames, one after another.
class WindowMoments {
 public:
  /// Of the windows of `span` frames within the `stretches` of `signal`, which is frames × channels
  /// with contiguous columns.
  template <class = void>
  WindowMoments(const View& signal, const std::vector<Stretch>& stretches, Index span);

  Index size() const { return size_; }
  double count() const { return count_; }
  double mean(Index i) const { return values_[size_ * size_ + i]; }
  /// For i ≥ j.
  double covariance(Index i, Index j) const { return values_[j * size_ + i]; }

  /// The lower triangle of the covariance, column by column.
  const double* data() const { return values_.data(); }

  /// Blends in `weight` imagined windows that move like those of `prior`, with their covariance
  /// multiplied by `power`.
  void shrink(const WindowMoments& prior, double weight, double power) {
    const double own = count_ > 0 ? count_ / (count_ + weight) : 0;
    for (Index i = 0; i < size_ * size_; ++i)
      values_[i] = own * values_[i] + (1 - own) * power * prior.values_[i];
    count_ = std::max(count_ + weight, 1.0);
  }

 private:
  /// Adds the sums of each channel of a window's first frame, and of its products with every entry.
  template <class = void>
  void add_first_frame(const View& signal, Index begin, Index windows);

  Index size_;
  double count_ = 0;
  std::vector<double> values_;  // The lower triangle, column by column; then the mean.
};

/// Sets entries [begin, end) of `column` to `formula(at)`, where `at(array)` reads the same entries
/// of an array. Entries before `begin` may be set too, so that whole registers are.
template <class Formula>
void update_run(double* column, Index begin, Index end, const Formula& formula) {
  for (; end > begin && end >= lane_width; end -= lane_width) {
    const Index i = end - lane_width;
    simd::store(column + i,
                formula([i](const double* array) { return simd::load<Wide>(array + i); }));
  }
  for (Index i = begin; i < end; ++i)
    column[i] = formula([i](const double* array) { return array[i]; });
}

/// Adds to `sums`, in rows of `stride`, the products of `Count` series from `base` on, `step`
/// apart, with each of `size` `others`, over whole registers [begin, end) of time.
template <int Count>
void add_products(const double* base, Index step, const double* const* others, Index size,
                  Index begin, Index end, Wide* sums, Index stride) {
  constexpr int run = Count == 1 ? 8 : 4;  // Others at a time, to fill the registers.
  for (Index i = 0; i < size; i += run) {
    std::array<Wide, std::size_t{Count} * run> tile;
#pragma GCC unroll 12
    for (int e = 0; e < Count * run; ++e) tile[e] = sums[e % Count * stride + i + e / Count];
    for (Index t = begin; t < end; t += lane_width) {
#pragma GCC unroll 12
      for (int e = 0; e < Count * run; ++e) {
        tile[e] += simd::load<Wide>(others[i + e / Count] + t) *
                   simd::load<Wide>(base + e % Count * step + t);
      }
    }
#pragma GCC unroll 12
    for (int e = 0; e < Count * run; ++e) sums[e % Count * stride + i + e / Count] = tile[e];
  }
}

template <class>
void WindowMoments::add_first_frame(const View& signal, Index begin, Index windows) {
  const Index c = signal.cols;
  const Index step = signal.col_step;
  const double* const base = signal.data + begin;
  const Index stride = chunk_count(size_, 8) * 8;  // Whole runs of `add_products`.
  LaneArena& arena = LaneArena::local();
  const LaneArena::Scope scope(arena);
  Wide* const sums = arena.take(c * stride);
  std::fill_n(sums, c * stride, Wide(0.0));
  std::vector<const double*> entries(stride, base);
  for (Index i = 0, frame = 0; i < size_; ++frame) {
    for (Index j = 0; j < c; ++j) entries[i++] = base + frame + j * step;
  }
  const Index whole = windows - windows % lane_width;
  const Index strip = padded(std::max<Index>(2048 / c, 128));  // Frames that stay in the cache.
  for (Index t = 0; t < whole; t += strip) {
    const Index end = std::min(t + strip, whole);
    for (Index j = 0; j < c; j += 3) {
      const auto add = c - j >= 3   ? add_products<3>
                       : c - j == 2 ? add_products<2>
                                    : add_products<1>;
      add(base + j * step, step, entries.data(), size_, t, end, sums + j * stride, stride);
    }
  }
  // The last register of windows overlaps those that are done, which are masked.
  const Index last = windows - lane_width;
  const auto fresh = simd::lane_numbers<Wide>() >= Wide(static_cast<double>(whole - last));
  for (Index j = 0; j < c; ++j) {
    const double* const own = entries[j];
    const Wide rest =
        last >= 0 ? simd::select(fresh, simd::load<Wide>(own + last), Wide(0.0)) : Wide(0.0);
    Wide total = rest;
    for (Index t = 0; t < whole; t += lane_width) total += simd::load<Wide>(own + t);
    values_[size_ * size_ + j] +=
        last >= 0 ? simd::unpack(total).sum() : std::accumulate(own, own + windows, 0.0);
    for (Index i = j; i < size_; ++i) {
      values_[j * size_ + i] +=
          last >= 0
              ? simd::unpack(sums[j * stride + i] + rest * simd::load<Wide>(entries[i] + last))
                    .sum()
              : std::inner_product(own, own + windows, entries[i], 0.0);
    }
  }
}

template <class>
WindowMoments::WindowMoments(const View& signal, const std::vector<Stretch>& stretches, Index span)
    : size_(span * signal.cols), values_(size_ * (size_ + 1)) {
  // Sums one frame further down a diagonal differ only by the two ends of each stretch.
  const Index c = signal.cols;
  const Index size = size_;
  double* const sums = &values_[size * size];
  std::vector<double> ends(2 * size);
  double* const head = ends.data();
  double* const tail = head + size;
  for (const auto& [begin, length] : stretches) {
    const Index windows = length - span + 1;
    if (windows <= 0) continue;
    count_ += static_cast<double>(windows);
    add_first_frame(signal, begin, windows);
    for (Index t = 0, i = c; t + 1 < span; ++t) {
      for (Index j = 0; j < c; ++j, ++i) {
        head[i] = signal(begin + t, j);
        tail[i] = signal(begin + windows + t, j);
        sums[i] += tail[i] - head[i];
      }
    }
    for (Index j = c; j < size; ++j) {
      double* const column = &values_[j * size];
      const double gained = tail[j];
      const double lost = head[j];
      update_run(column, j, size,
                 [=](auto at) { return at(column) + at(tail) * gained - at(head) * lost; });
    }
  }
  const double share = 1 / std::max(count_, 1.0);
  for (Index j = c; j < size; ++j) {
    sums[j] += sums[j - c];
    double* const column = &values_[j * size];
    const double* const before = column - c * size;  // Its entries count from c here.
    update_run(column + c, j - c, size - c, [=](auto at) { return at(column + c) + at(before); });
  }
  for (Index j = 0; j < size; ++j) sums[j] *= share;
  for (Index j = 0; j < size; ++j) {
    const double centre = sums[j];
    double* const column = &values_[j * size];
    update_run(column, j, size, [=](auto at) { return at(column) * share - at(sums) * centre; });
  }
}

}  // namespace dynsurf::detail
