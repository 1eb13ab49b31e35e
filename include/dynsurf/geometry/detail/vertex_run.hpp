#pragma once
/// @file
/// SIMD across the vertices of one mesh.

#include <dynsurf/core/lanes.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace dynsurf::detail {

/// `Item` with `L` in place of its scalar.
template <class Item, class L>
struct Widened {
  using Type = L;
};
template <template <class> class Item, class Scalar, class L>
struct Widened<Item<Scalar>, L> {
  using Type = Item<L>;
};
template <class Scalar, std::size_t N, class L>
struct Widened<std::array<Scalar, N>, L> {
  using Type = std::array<L, N>;
};

/// `lane_count<L>` consecutive vertices. Spare lanes repeat the last of them.
template <Lane L>
class VertexRun {
 public:
  using Scalar = LaneScalar<L>;
  static constexpr Index width = lane_count<L>;
  using Numbers = std::array<int, width>;

  VertexRun(Index first, Index end) : first_(first), count_(std::min(width, end - first)) {
    for (Index i = 0; i < width; ++i) own_[i] = static_cast<int>(first + std::min(i, count_ - 1));
  }

  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] const Numbers& own() const { return own_; }

  /// Calls `body(entries)` with the first entry of each vertex's list, then the second, and so on.
  /// A list that has ended gives `otherwise(v)`.
  template <class Otherwise, class Body>
  void for_each_entry(const IndexLists& lists, const Otherwise& otherwise, const Body& body) const {
    Numbers begin, size, entries;
    int longest = 0;
    for (Index i = 0; i < width; ++i) {
      begin[i] = lists.offsets[own_[i]];
      size[i] = lists.offsets[own_[i] + 1] - begin[i];
      longest = std::max(longest, size[i]);
    }
    const int last = static_cast<int>(lists.items.size()) - 1;
    for (int k = 0; k < longest; ++k) {
      for (Index i = 0; i < width; ++i) {
        const int entry = lists.items[std::min(begin[i] + k, last)];
        const int inside = -static_cast<int>(k < size[i]);  // A mask: no branch to mispredict.
        entries[i] = (entry & inside) | (otherwise(own_[i]) & ~inside);
      }
      body(entries);
    }
  }

  /// The `items` with these `numbers`, which hold nothing but scalars, as one that holds lanes.
  template <class Item, class Wide = typename Widened<Item, L>::Type>
  [[nodiscard, gnu::always_inline]] static Wide gather(const std::vector<Item>& items,
                                                       const Numbers& numbers) {
    constexpr Index size = sizeof(Item) / sizeof(Scalar);
    std::array<Scalar, size * width> rows, columns;
#pragma GCC unroll 16
    for (Index i = 0; i < width; ++i)
      std::memcpy(&rows[i * size], &items[numbers[i]], sizeof(Item));
    for (Index i = 0; i < width; ++i) {
#pragma GCC unroll 8
      for (Index k = 0; k < size; ++k) columns[k * width + i] = rows[i * size + k];
    }
    return std::bit_cast<Wide>(columns);
  }

  /// The reverse, for the run's own vertices: `out` is the scalars of all vertices' items.
  template <class Wide>
  void store(const Wide& wide, void* out) const {
    constexpr Index size = sizeof(Wide) / sizeof(L);
    const auto columns = std::bit_cast<std::array<Scalar, size * width>>(wide);
    std::array<Scalar, size * width> rows;
    for (Index i = 0; i < width; ++i) {
#pragma GCC unroll 8
      for (Index k = 0; k < size; ++k) rows[i * size + k] = columns[k * width + i];
    }
    std::memcpy(static_cast<Scalar*>(out) + first_ * size, rows.data(),
                count_ * size * sizeof(Scalar));
  }

 private:
  Index first_;
  Index count_;
  Numbers own_;
};

}  // namespace dynsurf::detail
