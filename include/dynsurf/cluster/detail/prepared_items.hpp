#pragma once
/// @file
/// Ranges of items, and the one place where a distance's hooks are called.

#include <dynsurf/cluster/distance.hpp>
#include <dynsurf/core/error.hpp>
#include <dynsurf/core/parallel.hpp>

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// Some of a range's items, by position. The range and the positions must outlive it.
template <Items R>
class Selection {
 public:
  using Item = ItemOf<R>;

  /// All the items.
  explicit Selection(const R& items) : items_(&items), size_(std::ranges::ssize(items)) {}
  Selection(const R& items, std::span<const Index> positions)
      : items_(&items), positions_(positions), size_(std::ssize(positions)) {}

  [[nodiscard]] Index size() const { return size_; }
  /// Where the i-th item stands in the whole range.
  [[nodiscard]] Index position(Index i) const {
    return positions_.empty() ? first_ + i : positions_[i];
  }
  [[nodiscard]] decltype(auto) operator[](Index i) const {
    return std::ranges::begin(*items_)[position(i)];
  }
  [[nodiscard]] Selection slice(Index begin, Index end) const {
    Selection part = *this;
    if (!positions_.empty()) part.positions_ = positions_.subspan(begin, end - begin);
    part.first_ += begin;
    part.size_ = end - begin;
    return part;
  }
  /// The items, if they lie side by side in memory; else empty.
  [[nodiscard]] std::span<const Item> contiguous() const {
    if constexpr (std::ranges::contiguous_range<const R>) {
      if (positions_.empty()) return {std::ranges::data(*items_) + first_, std::size_t(size_)};
    }
    return {};
  }

 private:
  const R* items_;
  std::span<const Index> positions_;
  Index first_ = 0;
  Index size_;
};

/// Items that one `batch` call covers: a multiple of every lane count.
inline constexpr Index group_size = 64;

/// How many of `count` things make one task: few enough to share a short list between threads.
[[nodiscard]] constexpr Index task_size(Index count) {
  return std::clamp<Index>(count / 16, 1, group_size);
}

/// `make(i)` for each i below `count`, in parallel. The result needs no default constructor.
template <class Make>
[[nodiscard]] auto parallel_map(Index count, const Make& make) {
  using Made = decltype(make(Index{}));
  std::vector<std::optional<Made>> slots(count);
  parallel_chunks(count, std::min<Index>(task_size(count), 16), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) slots[i].emplace(make(i));
  });
  std::vector<Made> made;
  made.reserve(count);
  for (auto& slot : slots) {
    if (slot) made.push_back(std::move(*slot));
  }
  return made;
}

/// Items as a distance is called on them. They are copied only for a `batch` that needs them side
/// by side when they are not.
template <Items R, Distance<ItemOf<R>> D>
class PreparedItems {
 public:
  using Item = ItemOf<R>;
  using Value = dynsurf::Prepared<D, Item>;

  PreparedItems(const Selection<R>& items, const D& distance) : items_(items) {
    if constexpr (Preparing<D, Item>) {
      values_ = parallel_map(items.size(), [&](Index i) {
        try {
          return distance.prepare(items[i]);
        } catch (const InvalidInput& refusal) {
          fail("item ", items.position(i), ": ", refusal.what());
        }
      });
    } else if constexpr (Batching<D, Item> || Packing<D, Item>) {
      if (items.contiguous().empty()) {
        for (Index i = 0; i < items.size(); ++i) values_.push_back(items[i]);
      }
    }
  }

  [[nodiscard]] decltype(auto) operator[](Index i) const {
    if constexpr (Preparing<D, Item>) {
      return values_[i];
    } else {
      return items_[i];
    }
  }

  /// For a distance with a `batch`: up to `group_size` items, from `group * group_size` on.
  [[nodiscard]] std::span<const Value> group(Index group) const {
    std::span<const Value> all = values_;
    if constexpr (!Preparing<D, Item>) {
      if (all.empty()) all = items_.contiguous();
    }
    const Index first = group * group_size;
    return all.subspan(first, std::min(group_size, items_.size() - first));
  }

 private:
  Selection<R> items_;
  std::vector<Value> values_;
};

/// Items that others are measured against, a group at a time, by the distance's fastest call.
template <Items R, Distance<ItemOf<R>> D>
class Targets {
 public:
  using Item = ItemOf<R>;
  using Value = dynsurf::Prepared<D, Item>;
  using Scalar = DistanceScalar<D, Item>;

  Targets(const Selection<R>& items, const D& distance)
      : distance_(distance),
        items_(items, distance),
        packs_(pack(distance, items_, items.size())) {}

  [[nodiscard]] decltype(auto) operator[](Index i) const { return items_[i]; }

  /// The distances from `one` to the first `out.size()` items of a group.
  void measure(const Value& one, Index group, std::span<Scalar> out) const {
    if constexpr (Packing<D, Item>) {
      distance_.batch(one, packs_[group], out);
    } else if constexpr (Batching<D, Item>) {
      distance_.batch(one, items_.group(group).first(out.size()), out);
    } else {
      Index other = group * group_size;
      for (Scalar& value : out) value = static_cast<Scalar>(distance_(items_[other++], one));
    }
  }

 private:
  static auto pack(const D& distance, const PreparedItems<R, D>& items, Index count) {
    if constexpr (Packing<D, Item>) {
      return parallel_map(chunk_count(count, group_size),
                          [&](Index group) { return distance.pack(items.group(group)); });
    } else {
      return nullptr;
    }
  }

  const D& distance_;
  PreparedItems<R, D> items_;
  decltype(pack(std::declval<const D&>(), std::declval<const PreparedItems<R, D>&>(), 0)) packs_;
};

}  // namespace dynsurf::detail
