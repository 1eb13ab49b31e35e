#pragma once
/// @file
/// The Martin distance between linear dynamical systems (Martin 2000; De Cock and De Moor 2002).

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/martin_kernel.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace dynsurf {

/// A system made ready for `MartinDistance`: its own Gramian is the identity, and its transition
/// is in real Schur form.
template <Real Scalar>
class MartinForm {
 public:
  /// No system: a place to assign one to.
  MartinForm() = default;

  /// The work is done in double, whatever `Scalar` is.
  /// @throws InvalidInput if the system is malformed, unstable or unobservable.
  explicit MartinForm(const Lds<Scalar>& system)
      : order_(system.order()), outputs_(system.outputs()) {
    detail::Workspace work;
    detail::Observer observer(work, system);
    observer.normalise(work);
    observer.triangularise(work);
    const Index n = detail::even_order(order_);
    const Index idle = n - order_;
    values_.resize(n * (n + outputs_));
    for (Index j = 0; j < order_; ++j) {
      for (Index i = 0; i < order_; ++i) {
        values_[(idle + i) * n + idle + j] = static_cast<Scalar>(observer.at(i, j));
      }
      for (Index k = 0; k < outputs_; ++k) {
        values_[(n + k) * n + idle + j] = static_cast<Scalar>(observer.ct(j, k));
      }
    }
  }

  [[nodiscard]] Index order() const { return order_; }      ///< n.
  [[nodiscard]] Index outputs() const { return outputs_; }  ///< m.
  /// Aᵀ and C, as the kernel reads them.
  [[nodiscard]] std::span<const Scalar> values() const { return values_; }

 private:
  Index order_ = 0;
  Index outputs_ = 0;
  std::vector<Scalar> values_;
};

/// Prepared systems laid out one per SIMD lane, those of equal order together.
template <Real Scalar>
class MartinPack {
 public:
  /// No systems.
  MartinPack() = default;

  /// Packs `form_of(item)` for each item.
  /// @throws InvalidInput if the systems differ in their number of outputs.
  template <class Item, class FormOf = std::identity>
  explicit MartinPack(std::span<const Item> items, FormOf form_of = {}) {
    std::vector<Index> open;  // For each order, the group that is filling up, or -1.
    for (Index i = 0; i < std::ssize(items); ++i) {
      const MartinForm<Scalar>& form = std::invoke(form_of, items[i]);
      if (i == 0) {
        outputs_ = form.outputs();
        values_.reserve(form.values().size() * chunk_count(std::ssize(items), lane_count<L>));
      }
      detail::require_same_outputs(outputs_, form.outputs());
      open.resize(std::max(std::ssize(open), form.order() + 1), -1);
      Index& at = open[form.order()];
      if (at < 0 || groups_[at].size == lane_count<L>) {
        at = std::ssize(groups_);
        groups_.push_back({.order = form.order(), .start = std::ssize(values_)});
        values_.insert(values_.end(), form.values().begin(), form.values().end());
      }
      Group& group = groups_[at];
      for (L* target = &values_[group.start]; const Scalar value : form.values()) {
        detail::set_lane(*target++, group.size, value);
      }
      group.items[group.size++] = i;
    }
  }

  /// Sets `out[j]` to the distance from `one` to system j, for each j below `out.size()`.
  void distances(const MartinForm<Scalar>& one, std::span<Scalar> out) const {
    if (out.empty()) return;
    detail::require_same_outputs(one.outputs(), outputs_);
    const Index n1 = detail::even_order(one.order());
    detail::Workspace work;
    L* scratch = nullptr;
    Index room = 0;
    for (const Group& group : groups_) {
      if (group.items[0] >= std::ssize(out)) break;
      const Index n2 = detail::even_order(group.order);
      if (n2 > room) scratch = work.take<L>(2 * n1 * (room = n2));
      const auto run = [&](auto size1, auto size2) {
        return detail::martin_kernel(one.values().data(), one.order(), size1, &values_[group.start],
                                     group.order, size2, outputs_, scratch);
      };
      using detail::Fixed;
      const L result = n1 != n2 || n1 > 6 ? run(n1, n2)
                       : n1 == 6          ? run(Fixed<6>{}, Fixed<6>{})
                       : n1 == 4          ? run(Fixed<4>{}, Fixed<4>{})
                                          : run(Fixed<2>{}, Fixed<2>{});
      const Index last = group.items.back();
      if (last - group.items[0] == lane_count<L> - 1 && last < std::ssize(out)) {
        simd::store(&out[group.items[0]], result);
        continue;
      }
      for (Index lane = 0; lane < group.size && group.items[lane] < std::ssize(out); ++lane) {
        out[group.items[lane]] = detail::get_lane(result, lane);
      }
    }
  }

 private:
  using L = Lanes<Scalar>;

  struct Group {
    Index order = 0;
    Index start = 0;  // In `values_`.
    Index size = 0;
    std::array<Index, lane_count<L>> items{};
  };

  Index outputs_ = 0;
  std::vector<Group> groups_;
  std::vector<L> values_;
};

/// −ln ∏ cos² θᵢ over the angles between two systems' observability subspaces (Eq. 5).
///
/// This is the square of Martin's own distance. It depends on A and C alone, not on the basis of
/// the states or the scale of C. It can be infinite and does not obey the triangle inequality.
/// Unequal orders have min(n₁, n₂) angles, so a system is at 0 from a larger one that contains it.
/// @throws InvalidInput if a system is unstable or unobservable, or the outputs differ in number.
template <Real Scalar>
[[nodiscard]] Scalar martin_distance(const Lds<Scalar>& first, const Lds<Scalar>& second) {
  detail::require_same_outputs(first.outputs(), second.outputs());
  detail::Workspace work;
  const bool ordered = first.order() <= second.order();
  detail::Observer small(work, ordered ? first : second);
  detail::Observer large(work, ordered ? second : first);
  small.normalise(work);
  large.normalise(work);
  const detail::Panel x = detail::product(work, large.ct, small.ct.transposed());
  detail::sum_stein_series(work, x, large.at, small.at);
  return static_cast<Scalar>(
      detail::log_volume_deficit(x.data, 0, x.cols, x.rows, x.stride, detail::Fixed<1>{}));
}

/// `martin_distance` with the hooks that make `pairwise` and codebooks fast.
struct MartinDistance {
  static constexpr std::string_view name = "martin";  ///< In model files.

  /// It has none.
  [[nodiscard]] Parameters parameters() const { return {}; }
  /// The inverse of `parameters`.
  [[nodiscard]] static MartinDistance from_parameters(const Parameters& /*none*/) { return {}; }

  /// The work that one system needs only once.
  template <Real Scalar>
  [[nodiscard]] MartinForm<Scalar> prepare(const Lds<Scalar>& system) const {
    return MartinForm<Scalar>(system);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] MartinPack<Scalar> pack(std::span<const MartinForm<Scalar>> many) const {
    return MartinPack<Scalar>(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const MartinForm<Scalar>& one, const MartinPack<Scalar>& many,
             std::span<Scalar> out) const {
    many.distances(one, out);
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const MartinForm<Scalar>& first,
                                  const MartinForm<Scalar>& second) const {
    detail::require_same_outputs(first.outputs(), second.outputs());
    const Index n1 = detail::even_order(first.order());
    const Index n2 = detail::even_order(second.order());
    detail::Workspace work;
    return detail::martin_kernel(first.values().data(), first.order(), n1, second.values().data(),
                                 second.order(), n2, first.outputs(),
                                 work.take<Scalar>(2 * n1 * n2));
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return martin_distance(first, second);
  }
};

}  // namespace dynsurf
