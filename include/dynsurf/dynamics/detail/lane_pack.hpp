#pragma once
/// @file
/// Prepared systems laid out one per SIMD lane, for the `batch` of every distance between systems.

#include <dynsurf/dynamics/detail/lane_matrix.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// A prepared system, as the numbers that a kernel reads. Its shape decides their layout.
template <Real Scalar>
struct FlatSystem {
  Index order = 0;
  Index outputs = 0;
  std::vector<Scalar> values;
};

/// Systems of equal order share registers.
template <Real Scalar>
class LanePack {
 public:
  using L = Lanes<Scalar>;

  LanePack() = default;

  /// Packs `form_of(item)` for each item.
  /// @throws InvalidInput if the systems differ in their number of outputs.
  template <class Item, class FormOf = std::identity>
  explicit LanePack(std::span<const Item> items, FormOf form_of = {}) {
    std::vector<Index> open;
    for (Index i = 0; i < std::ssize(items); ++i)
      add(std::invoke(form_of, items[i]), i, std::ssize(items), open);
  }

  /// Sets `out[j]`, for each j below `out.size()`, to system j's lane of `kernel(values, order)`.
  /// The other side of the distance has `outputs`.
  template <class Kernel>
  void measure(Index outputs, std::span<Scalar> out, Kernel kernel) const {
    if (out.empty()) return;
    require_same_outputs(outputs, outputs_);
    for (const Group& group : groups_) {
      if (group.items[0] >= std::ssize(out)) break;
      const L result = kernel(&values_[group.start], group.order);
      const Index last = group.items.back();
      if (last - group.items[0] == lane_count<L> - 1 && last < std::ssize(out)) {
        simd::store(&out[group.items[0]], result);
        continue;
      }
      for (Index lane = 0; lane < group.size && group.items[lane] < std::ssize(out); ++lane) {
        out[group.items[lane]] = get_lane(result, lane);
      }
    }
  }

  /// The highest order.
  Index order() const { return order_; }

 private:
  struct Group {
    Index order = 0;
    Index start = 0;  // In `values_`.
    Index size = 0;
    std::array<Index, lane_count<L>> items{};
  };

  /// Adds item i of `count`. `open` has, for each order, the group that is filling up, or -1.
  void add(const FlatSystem<Scalar>& form, Index i, Index count, std::vector<Index>& open);

  Index order_ = 0;
  Index outputs_ = 0;
  std::vector<Group> groups_;
  std::vector<L> values_;
};

template <Real Scalar>
void LanePack<Scalar>::add(const FlatSystem<Scalar>& form, Index i, Index count,
                           std::vector<Index>& open) {
  if (i == 0) {
    outputs_ = form.outputs;
    values_.reserve(form.values.size() * chunk_count(count, lane_count<L>));
  }
  require_same_outputs(outputs_, form.outputs);
  order_ = std::max(order_, form.order);
  open.resize(order_ + 1, -1);
  Index& at = open[form.order];
  if (at < 0 || groups_[at].size == lane_count<L>) {
    at = std::ssize(groups_);
    groups_.push_back({.order = form.order, .start = std::ssize(values_)});
    values_.insert(values_.end(), form.values.begin(), form.values.end());
  }
  Group& group = groups_[at];
  for (L* target = &values_[group.start]; const Scalar value : form.values)
    set_lane(*target++, group.size, value);
  group.items[group.size++] = i;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template class LanePack<double>;
#endif

}  // namespace dynsurf::detail
