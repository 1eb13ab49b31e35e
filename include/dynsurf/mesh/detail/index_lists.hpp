#pragma once
/// @file
/// Many short lists of numbers in one array.

#include <dynsurf/core/types.hpp>

#include <numeric>
#include <span>
#include <vector>

namespace dynsurf {

/// Lists of numbers, stored back to back (compressed sparse rows).
struct IndexLists {
  std::vector<int> offsets = {0};  ///< Where each list starts in `items`, then where the last ends.
  std::vector<int> items;          ///< All lists, in order.

  /// The number of lists.
  [[nodiscard]] Index size() const { return std::ssize(offsets) - 1; }

  /// List `i`.
  [[nodiscard]] std::span<const int> operator[](Index i) const {
    return {items.data() + offsets[i], items.data() + offsets[i + 1]};
  }
};

/// For each key below `key_count`, the positions in `keys` that hold it, ascending.
/// Negative keys are left out.
[[nodiscard]] inline IndexLists group_by(std::span<const int> keys, Index key_count) {
  IndexLists groups;
  groups.offsets.assign(key_count + 1, 0);
  for (const int key : keys) {
    if (key >= 0) ++groups.offsets[key];
  }
  std::partial_sum(groups.offsets.begin(), groups.offsets.end(), groups.offsets.begin());
  groups.items.resize(groups.offsets.back());
  for (auto i = static_cast<int>(keys.size()); i-- > 0;) {
    if (keys[i] >= 0) groups.items[--groups.offsets[keys[i]]] = i;
  }
  return groups;
}

}  // namespace dynsurf
