#pragma once
/// @file
/// Moves records of scalars into SIMD lanes and back.

#include <dynsurf/core/lanes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace dynsurf::detail {

/// The `Wide` record of lanes whose lane i holds the scalars of `record(i)`.
template <Lane L, class Wide, class Record>
[[nodiscard, gnu::always_inline]] inline Wide gather_records(const Record& record) {
  constexpr Index width = lane_count<L>;
  constexpr Index size = sizeof(Wide) / sizeof(LaneScalar<L>) / width;
  static_assert(sizeof(record(0)) * width == sizeof(Wide));
  // Whole records are copied first: compilers turn the second step into a few shuffles.
  std::array<LaneScalar<L>, size * width> rows, columns;
#pragma GCC unroll 16
  for (Index i = 0; i < width; ++i) std::memcpy(&rows[i * size], &record(i), sizeof(record(i)));
  for (Index i = 0; i < width; ++i) {
#pragma GCC unroll 8
    for (Index k = 0; k < size; ++k) columns[k * width + i] = rows[i * size + k];
  }
  return std::bit_cast<Wide>(columns);
}

/// The scalars of each lane of `wide`, one record after another.
template <Lane L, class Wide>
[[nodiscard, gnu::always_inline]] inline auto split_records(const Wide& wide) {
  constexpr Index width = lane_count<L>;
  constexpr Index size = sizeof(Wide) / sizeof(LaneScalar<L>) / width;
  using Scalars = std::array<LaneScalar<L>, size * width>;
  const auto columns = std::bit_cast<Scalars>(wide);
  Scalars rows;
  for (Index i = 0; i < width; ++i) {
#pragma GCC unroll 8
    for (Index k = 0; k < size; ++k) rows[i * size + k] = columns[k * width + i];
  }
  return rows;
}

/// Up to `lane_count<L>` consecutive vertices or faces. Spare lanes repeat the last of them.
template <Lane L>
struct LaneRun {
  Index first;
  Index count;

  LaneRun(Index begin, Index end) : first(begin), count(std::min(lane_count<L>, end - begin)) {}

  [[nodiscard]] Index operator[](Index lane) const { return first + std::min(lane, count - 1); }

  /// Its own among all `records`.
  template <class Wide, class Records>
  [[nodiscard]] Wide load(const Records& records) const {
    return gather_records<L, Wide>(
        [&](Index lane) -> const auto& { return records[(*this)[lane]]; });
  }

  /// The reverse.
  template <class Wide>
  void store(const Wide& wide, void* records) const {
    constexpr Index bytes = sizeof(Wide) / lane_count<L>;
    std::memcpy(static_cast<char*>(records) + first * bytes, split_records<L>(wide).data(),
                count * bytes);
  }
};

}  // namespace dynsurf::detail
