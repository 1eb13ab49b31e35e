#pragma once
/// @file
/// What all distances built on subspace angles share: preparation, and the pair and batch calls.

#include <dynsurf/dynamics/detail/angle_measures.hpp>
#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/lane_pack.hpp>
#include <dynsurf/dynamics/detail/pair_gramian.hpp>

#include <span>

namespace dynsurf::detail {

/// A system whose own Gramian is the identity, and whose transition is in real Schur form.
template <Real Scalar>
struct SubspaceForm : FlatSystem<Scalar> {};

/// The work is done in double, whatever `Scalar` is.
/// @throws InvalidInput if the system is malformed, unstable or unobservable.
template <Real Scalar, Real Source>
SubspaceForm<Scalar> subspace_form(const Lds<Source>& system) {
  Workspace work;
  Observer<> observer(work, system);
  observer.normalise(work);
  observer.triangularise(work);
  const Index n = even_order(system.order());
  const Index idle = n - system.order();
  SubspaceForm<Scalar> form{
      {system.order(), system.outputs(), std::vector<Scalar>(n * (n + system.outputs()))}};
  for (Index j = 0; j < form.order; ++j) {
    for (Index i = 0; i < form.order; ++i) {
      form.values[(idle + i) * n + idle + j] = static_cast<Scalar>(observer.at(i, j));
    }
    for (Index k = 0; k < form.outputs; ++k) {
      form.values[(n + k) * n + idle + j] = static_cast<Scalar>(observer.ct(j, k));
    }
  }
  return form;
}

/// A matrix whose singular values are the cosines of the angles, in memory that `work` owns.
template <Real Scalar>
Rows<Scalar> cross_gramian(Workspace& work, const SubspaceForm<Scalar>& first,
                           const SubspaceForm<Scalar>& second) {
  require_same_outputs(first.outputs, second.outputs);
  const Index room = 2 * even_order(first.order) * even_order(second.order);
  return cross_gramian(first.values.data(), first.order, second.values.data(), second.order,
                       first.outputs, work.take<Scalar>(room));
}

template <Real Scalar>
Rows<double> cross_gramian(Workspace& work, const Lds<Scalar>& first, const Lds<Scalar>& second) {
  if (first.order() > second.order()) return cross_gramian(work, second, first);
  if (const auto quick = quick_cross_gramian(work, first, second)) return *quick;
  return cross_gramian(work, subspace_form<double>(first), subspace_form<double>(second));
}

/// The `Measure` between two systems, both prepared or both not.
template <class Measure, class System>
double measure_pair(const System& first, const System& second) {
  Workspace work;
  return Measure::of(cross_gramian(work, first, second));
}

/// The `Measure` between `one` and each of the first `out.size()` of `many`.
template <class Measure, Real Scalar>
void measure_pack(const SubspaceForm<Scalar>& one, const LanePack<Scalar>& many,
                  std::span<Scalar> out) {
  using L = Lanes<Scalar>;
  Workspace work;
  L* const scratch = work.take<L>(2 * even_order(one.order) * even_order(many.order()));
  const auto gramian = [&](const L* values, Index order) {
    return cross_gramian(one.values.data(), one.order, values, order, one.outputs, scratch);
  };
  if constexpr (std::same_as<Measure, Martin>) {
    many.measure(one.outputs, out, [&](const L* values, Index order) {
      return Martin::volume(gramian(values, order));
    });
    transform_lanes(out, [](const L& volume) { return Martin::finish(volume); });
  } else {
    many.measure(one.outputs, out,
                 [&](const L* values, Index order) { return Measure::of(gramian(values, order)); });
  }
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template SubspaceForm<double> subspace_form<double>(const Lds<double>&);
extern template double measure_pair<Martin>(const SubspaceForm<double>&,
                                            const SubspaceForm<double>&);
extern template void measure_pack<Martin>(const SubspaceForm<double>&, const LanePack<double>&,
                                          std::span<double>);
#endif

}  // namespace dynsurf::detail
