#pragma once
/// @file
/// Finishing a system that was fitted: its first state, its origin, its basis, its order and its
/// scalar.

#include <dynsurf/dynamics/detail/gramian.hpp>
#include <dynsurf/dynamics/detail/realisation.hpp>
#include <dynsurf/dynamics/detail/riccati.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace dynsurf::detail {

/// The state at frame `begin` of `channels`, from the frames that follow, as far as there are any.
template <DenseMatrix Dense>
auto observe_state(const Dense& observer, const Dense& channels, Index begin) {
  Vector<typename Dense::Scalar> state = observer.col(observer.cols() - 1);
  for (Index t = begin, i = 0; i + 1 < observer.cols() && t < channels.rows(); ++t) {
    for (Index j = 0; j < channels.cols(); ++j) state += observer.col(i++) * channels(t, j);
  }
  return state;
}

/// Counts the state from another origin, x ← x + `shift`, which takes the place of the offset.
template <DenseMatrix Column>
void shift_state(Realisation& fit, const Column& shift) {
  fit.system.offset.resize(0);
  fit.system.g += shift;
  for (Index j = 0; j < shift.size(); ++j) fit.system.g -= fit.system.A.col(j) * shift(j);
  fit.observer.col(fit.observer.cols() - 1) += shift;
}

/// Changes to the basis in which the state is the first `order` values of the outputs to come,
/// without noise. C is then (I 0) in every mode, and a state keeps its meaning across a switch.
template <class = void>
void to_observer_form(Realisation& fit, Index order, double max_radius) {
  Lds<double>& system = fit.system;
  const Index r = system.outputs();
  Workspace work;
  const Panel at = work.copy(work.copy(system.A).transposed());
  const Panel ahead = work.zeros(at.rows, order + r);  // The rows of C, C A, C A², … as columns.
  for (Index j = 0; j < ahead.cols; ++j) {
    for (Index i = 0; j < r && i < at.rows; ++i) ahead(i, j) = system.C(j, i);
    if (j >= r) multiply(column(ahead, j), at, column(ahead, j - r));
  }
  const Panel forth = work.copy(column(ahead, 0, order).transposed());
  const Panel normal = product(work, column(ahead, 0, order), forth);
  for (Index i = 0; i < normal.rows; ++i)
    normal(i, i) += Regularisation::floor * Regularisation::floor;
  const Panel white = Cholesky(work, normal, 1e-14).inverse;
  const Panel last =
      product(work, work.copy(product(work, white, column(ahead, order, r)).transposed()),
              product(work, white, forth.transposed()));
  const Panel a = work.zeros(order, order);
  for (Index i = 0; i < order; ++i) {
    for (Index j = 0; j < order; ++j)
      a(i, j) = i + r < order ? double(j == i + r) : last(i + r - order, j);
  }
  fit.stabilised |= stabilise<double>(work, a, max_radius * (1 + 1e-9));
  const auto store = [](const Panel& from, auto& to) {
    to.resize(from.rows, from.cols);
    for (Index j = 0; j < from.cols; ++j)
      std::copy_n(&from(0, j), from.rows, to.data() + j * from.rows);
  };
  store(a, system.A);
  store(product(work, product(work, forth, view_of(system.Q)), forth.transposed()), system.Q);
  store(product(work, forth, view_of(system.g)), system.g);
  store(product(work, forth, view_of(fit.observer)), fit.observer);
  store(work.copy(View{work.identity(order).data, r, order, 1, padded(order)}), system.C);
}

/// Adds states up to `order` that nothing drives, but that reach the outputs, the later ones
/// through the earlier. `gains` scale them.
template <class System>
void add_idle_states(System& system, Index order, const decltype(System::gain)& gains) {
  const Index n = system.order();
  if (order <= n) return;
  const auto grow = [](auto& member, Index rows, Index cols) {
    const auto old = member;
    member.setZero(rows, cols);
    for (Index j = 0; j < old.cols(); ++j)
      std::copy_n(old.data() + j * old.rows(), old.rows(), member.data() + j * rows);
  };
  const Index m = gains.size();
  grow(system.A, order, order);
  grow(system.Q, order, order);
  grow(system.C, m, order);
  grow(system.g, order, 1);
  if (system.inputs() > 0) grow(system.B, order, system.inputs());
  for (Index k = 0; n + k < order; ++k)
    (k < m ? system.C(k, n + k) : system.A(n + k - m, n + k)) = k < m ? gains(k) : 1;
}

/// A fitted system in `Scalar`, whose rounding may move a pole. Returns whether one was moved back.
template <Real Scalar>
bool narrow_system(Lds<double>&& from, Lds<Scalar>& to, double max_radius) {
  if constexpr (std::same_as<Scalar, double>) {
    to = std::move(from);
    return false;
  } else {
    to = from.template cast<Scalar>();
    to.gain = to.gain.cwiseMax(std::numeric_limits<Scalar>::min());
    Workspace work;
    const Panel a = work.copy(from.A);
    const bool moved = stabilise<Scalar>(work, a, max_radius);
    to.A = a.matrix().template cast<Scalar>();
    return moved;
  }
}

}  // namespace dynsurf::detail
