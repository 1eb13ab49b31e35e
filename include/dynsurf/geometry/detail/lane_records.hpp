#pragma once
/// @file
/// Moves records of scalars into SIMD lanes and back.
///
/// Each scalar moves by itself. Copying whole records and transposing them in memory is up to twice
/// as slow with AVX2: a load that spans several recent stores waits for them all.

#include <dynsurf/core/lanes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace dynsurf::detail {

/// How many members a `Wide` record of lanes has.
template <Lane L, class Wide>
inline constexpr std::size_t member_count = sizeof(Wide) / (lane_count<L> * sizeof(LaneScalar<L>));

/// Member `k` of a record of scalars.
template <Real Scalar>
[[nodiscard]] Scalar member_of(const void* record, std::size_t k) {
  Scalar value;
  std::memcpy(&value, static_cast<const char*>(record) + k * sizeof value, sizeof value);
  return value;
}

template <Lane L, class Wide, class Record, std::size_t... I>
[[nodiscard, gnu::always_inline]] inline Wide gather_records(const Record& record,
                                                             std::index_sequence<I...> /*lanes*/) {
  const std::array records{&record(I)...};
  std::array<L, member_count<L, Wide>> members;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < members.size(); ++k)
    members[k] = L{member_of<LaneScalar<L>>(records[I], k)...};
  return std::bit_cast<Wide>(members);
}

/// The `Wide` record of lanes whose lane i holds the scalars of `record(i)`.
template <Lane L, class Wide, class Record>
[[nodiscard, gnu::always_inline]] inline Wide gather_records(const Record& record) {
  static_assert(sizeof(record(0)) * lane_count<L> == sizeof(Wide));
  return gather_records<L, Wide>(record, std::make_index_sequence<lane_count<L>>());
}

/// Up to `lane_count<L>` consecutive vertices or faces. Spare lanes repeat the last of them.
template <Lane L>
struct LaneRun {
  using Scalar = LaneScalar<L>;

  Index first;
  Index count;

  LaneRun(Index begin, Index end) : first(begin), count(std::min(lane_count<L>, end - begin)) {}

  [[nodiscard]] Index operator[](Index lane) const { return first + std::min(lane, count - 1); }

  /// Its own among all `records`.
  template <class Wide, class Records>
  [[nodiscard, gnu::always_inline]] Wide load(const Records& records) const {
    return gather_records<L, Wide>(
        [&](Index lane) -> const auto& { return records[(*this)[lane]]; });
  }

  /// The reverse.
  template <class Wide>
  [[gnu::always_inline]] void store(const Wide& wide, void* records) const {
    scatter(wide, records, *this, [](Scalar /*old*/, Scalar value) { return value; });
  }

  /// Combines each lane of `wide` with the record `place[lane]` of `records`, member by member.
  template <class Wide, class Places, class Combine>
  [[gnu::always_inline]] void scatter(const Wide& wide, void* records, const Places& place,
                                      const Combine& combine) const {
    constexpr std::size_t size = member_count<L, Wide>;
    for (Index lane = 0; lane < count; ++lane) {
      char* const record = static_cast<char*>(records) + place[lane] * size * sizeof(Scalar);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < size; ++k) {
        const Scalar value = combine(member_of<Scalar>(record, k),
                                     member_of<Scalar>(&wide, k * lane_count<L> + lane));
        std::memcpy(record + k * sizeof value, &value, sizeof value);
      }
    }
  }
};

}  // namespace dynsurf::detail
