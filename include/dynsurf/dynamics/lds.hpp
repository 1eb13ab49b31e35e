#pragma once
/// @file
/// The linear dynamical system that the rest of this module fits, runs and compares.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <utility>

namespace dynsurf {

/// A frames × outputs matrix of `float` or `double`.
template <class T>
concept Signal = DenseMatrix<T> && Real<typename T::Scalar>;

/// A vector, span or view of signals. Its elements are read from several threads.
template <class T>
concept Signals = std::ranges::random_access_range<const T> && std::ranges::sized_range<const T> &&
                  Signal<std::ranges::range_value_t<T>>;

/// The scalar of a range of signals.
template <Signals Range>
using SignalScalar = typename std::ranges::range_value_t<Range>::Scalar;

/// How a system is fitted to a signal.
enum class FitMethod : std::uint8_t {
  /// States are the part of the past that predicts the future (N4SID). It is consistent under
  /// measurement noise, the order may exceed the outputs, and their units do not matter.
  subspace,
  /// States are the principal components (Doretto, Chiuso, Wu and Soatto 2003), as in the paper.
  /// The order cannot exceed the outputs, and noise draws the poles toward zero.
  principal_components,
};

/// A system with n states and m outputs (Tung and Matsuyama 2013, Eq. 3):
///
///     x(t+1) = A x(t) + B u(t) + g + v(t),                   v ~ N(0, Q)
///     y(t)   = C x(t) + D u(t) + offset + t · trend + w(t),  w ~ N(0, diag(R))
///
/// Most systems have no inputs u and no trend, and leave those members empty.
template <Real Scalar = double>
struct Lds {
  Matrix<Scalar> A;       ///< n × n state transition.
  Matrix<Scalar> C;       ///< m × n observation.
  Vector<Scalar> g;       ///< n: the bias of the state.
  Matrix<Scalar> Q;       ///< n × n covariance of the process noise.
  Vector<Scalar> R;       ///< m variances of the measurement noise.
  Vector<Scalar> offset;  ///< m: if fitted, the mean of the signal less D u and the trend.
  Vector<Scalar> gain;    ///< m: each output's RMS about `offset`, over the frames fitted.
  Matrix<Scalar> B;       ///< n × k: how k known inputs drive the state.
  Matrix<Scalar> D;       ///< m × k: how they reach the outputs directly.
  Vector<Scalar> trend;   ///< m: each output's rise in a frame.

  /// No system: a place to assign one to.
  Lds() = default;

  /// A system with unit process noise and gains, and no bias, offset or measurement noise.
  /// @throws InvalidInput if the shapes do not fit or an entry is not finite.
  Lds(Matrix<Scalar> transition, Matrix<Scalar> observation)
      : A(std::move(transition)),
        C(std::move(observation)),
        g(Vector<Scalar>::Zero(order())),
        Q(Matrix<Scalar>::Identity(order(), order())),
        R(Vector<Scalar>::Zero(outputs())),
        offset(Vector<Scalar>::Zero(outputs())),
        gain(Vector<Scalar>::Ones(outputs())) {
    validate();
  }

  [[nodiscard]] Index order() const { return A.rows(); }    ///< n.
  [[nodiscard]] Index outputs() const { return C.rows(); }  ///< m.
  [[nodiscard]] Index inputs() const { return B.cols(); }   ///< k.

  /// The same system in another scalar.
  template <Real Other>
  [[nodiscard]] Lds<Other> cast() const {
    Lds<Other> other;
    const auto copy = [](const auto& from, auto& to) { to = from.template cast<Other>(); };
    copy(A, other.A);
    copy(C, other.C);
    copy(g, other.g);
    copy(Q, other.Q);
    copy(R, other.R);
    copy(offset, other.offset);
    copy(gain, other.gain);
    copy(B, other.B);
    copy(D, other.D);
    copy(trend, other.trend);
    return other;
  }

  /// @throws InvalidInput if a member has the wrong shape or an entry that is not finite, or if a
  /// variance is negative or a gain not positive.
  void validate() const;
};

template <Real Scalar>
void Lds<Scalar>::validate() const {
  const Index n = order();
  const Index m = outputs();
  require(n > 0 && m > 0, "a system needs a state and an output, but has ", n, " and ", m);
  const auto check = [](const char* name, const auto& member, Index rows, Index cols) {
    require(member.rows() == rows && member.cols() == cols, "the system's ", name, " is ",
            member.rows(), " x ", member.cols(), " but must be ", rows, " x ", cols);
    for (Index i = 0; i < member.size(); ++i) {
      require(std::isfinite(member.data()[i]), "the system's ", name,
              " holds a NaN or an infinity");
    }
  };
  check("A", A, n, n);
  check("C", C, m, n);
  check("g", g, n, 1);
  check("Q", Q, n, n);
  check("R", R, m, 1);
  check("offset", offset, m, 1);
  check("gain", gain, m, 1);
  if (inputs() > 0 || D.cols() > 0) {
    check("B", B, n, std::max(inputs(), D.cols()));
    check("D", D, m, inputs());
  }
  if (trend.size() > 0) check("trend", trend, m, 1);
  for (Index i = 0; i < m; ++i) {
    require(R(i) >= 0, "the system's R holds the negative variance ", R(i));
    require(gain(i) > 0, "the system's gains must be positive, but one is ", gain(i));
  }
}

namespace detail {

/// Two systems can only be compared output by output.
inline void require_same_outputs(Index first, Index second) {
  require(first == second, "a system with ", first, " outputs cannot be compared to one with ",
          second);
}

}  // namespace detail
}  // namespace dynsurf
