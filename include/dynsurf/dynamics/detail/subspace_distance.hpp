#pragma once
/// @file
/// What all distances built on subspace angles share: preparation, packing and the batch call.

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/dynamics/detail/cross_gramian.hpp>
#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace dynsurf {

/// A system made ready for a `SubspaceDistance`: its own Gramian is the identity, and its
/// transition is in real Schur form.
template <Real Scalar>
class SubspaceForm {
 public:
  /// No system: a place to assign one to.
  SubspaceForm() = default;

  /// The work is done in double, whatever `Scalar` is.
  /// @throws InvalidInput if the system is malformed, unstable or unobservable.
  template <Real Source>
  explicit SubspaceForm(const Lds<Source>& system)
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

namespace detail {

/// A matrix whose singular values are the cosines of the angles, in memory that `work` owns.
template <Real Scalar>
Rows<Scalar> cross_gramian(Workspace& work, const SubspaceForm<Scalar>& first,
                           const SubspaceForm<Scalar>& second) {
  require_same_outputs(first.outputs(), second.outputs());
  const Index room = 2 * even_order(first.order()) * even_order(second.order());
  return cross_gramian(first.values().data(), first.order(), second.values().data(), second.order(),
                       first.outputs(), work.take<Scalar>(room));
}

template <Real Scalar>
Rows<double> cross_gramian(Workspace& work, const Lds<Scalar>& first, const Lds<Scalar>& second) {
  if (first.order() > second.order()) return cross_gramian(work, second, first);
  const Observer small(work, first);
  const Observer large(work, second);
  require_same_outputs(first.outputs(), second.outputs());
  if (const auto quick = quick_cross_gramian(work, small, large)) return *quick;
  return cross_gramian(work, SubspaceForm<double>(first), SubspaceForm<double>(second));
}

}  // namespace detail

/// Prepared systems laid out one per SIMD lane, those of equal order together.
template <Real Scalar>
class SubspacePack {
 public:
  /// No systems.
  SubspacePack() = default;

  /// Packs `form_of(item)` for each item.
  /// @throws InvalidInput if the systems differ in their number of outputs.
  template <class Item, class FormOf = std::identity>
  explicit SubspacePack(std::span<const Item> items, FormOf form_of = {}) {
    std::vector<Index> open;  // For each order, the group that is filling up, or -1.
    for (Index i = 0; i < std::ssize(items); ++i) {
      const SubspaceForm<Scalar>& form = std::invoke(form_of, items[i]);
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

  /// Sets `out[j]` to the `Measure` between `one` and system j, for each j below `out.size()`.
  template <class Measure>
  void distances(const SubspaceForm<Scalar>& one, std::span<Scalar> out) const {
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
      const L result = Measure::of(detail::cross_gramian(
          one.values().data(), one.order(), &values_[group.start], group.order, outputs_, scratch));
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

/// A distance that is a function of the angles between two systems' observability subspaces, with
/// the hooks that make `pairwise` and codebooks fast.
///
/// It depends on A and C alone, not on the basis of the states or the scale of C. Unequal orders
/// have min(n₁, n₂) angles, so a system is at 0 from a larger one that contains it. Its calls throw
/// `InvalidInput` if a system is unstable or unobservable, or if the outputs differ in number.
///
/// `Measure::of` takes the rows of a matrix whose singular values are the angles' cosines.
template <class Measure>
struct SubspaceDistance {
  static constexpr std::string_view name = Measure::name;  ///< In model files.

  /// It has none.
  [[nodiscard]] Parameters parameters() const { return {}; }
  /// The inverse of `parameters`.
  [[nodiscard]] static SubspaceDistance from_parameters(const Parameters& /*none*/) { return {}; }

  /// The work that one system needs only once.
  template <Real Scalar>
  [[nodiscard]] SubspaceForm<Scalar> prepare(const Lds<Scalar>& system) const {
    return SubspaceForm<Scalar>(system);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] SubspacePack<Scalar> pack(std::span<const SubspaceForm<Scalar>> many) const {
    return SubspacePack<Scalar>(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const SubspaceForm<Scalar>& one, const SubspacePack<Scalar>& many,
             std::span<Scalar> out) const {
    many.template distances<Measure>(one, out);
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const SubspaceForm<Scalar>& first,
                                  const SubspaceForm<Scalar>& second) const {
    detail::Workspace work;
    return Measure::of(detail::cross_gramian(work, first, second));
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    detail::Workspace work;
    return static_cast<Scalar>(Measure::of(detail::cross_gramian(work, first, second)));
  }
};

}  // namespace dynsurf
