#pragma once
/// @file
/// The linear dynamical system that the rest of this module fits, runs and compares.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <utility>

namespace dynsurf {

/// A system with n states and m outputs (Tung and Matsuyama 2013, Eq. 3):
///
///     x(t+1) = A x(t) + g + v(t),       v ~ N(0, Q)
///     y(t)   = C x(t) + offset + w(t),  w ~ N(0, diag(R))
template <Real Scalar = double>
struct Lds {
  Matrix<Scalar> A;       ///< n × n state transition.
  Matrix<Scalar> C;       ///< m × n observation. Fitted ones have orthonormal columns.
  Vector<Scalar> g;       ///< n: the bias of the state.
  Matrix<Scalar> Q;       ///< n × n covariance of the process noise.
  Vector<Scalar> R;       ///< m variances of the measurement noise.
  Vector<Scalar> offset;  ///< m: for a fitted system, the mean of the signal.
  Vector<Scalar> gain;    ///< m: each output's RMS about `offset`, over the frames fitted.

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

  /// @throws InvalidInput if a member has the wrong shape or an entry that is not finite, or if a
  /// variance is negative or a gain not positive.
  void validate() const {
    const Index n = order();
    const Index m = outputs();
    require(n > 0 && m > 0, "a system needs a state and an output, but has ", n, " and ", m);
    const auto check = [](const char* name, const auto& member, Index rows, Index cols) {
      require(member.rows() == rows && member.cols() == cols, "the system's ", name, " is ",
              member.rows(), " x ", member.cols(), " but must be ", rows, " x ", cols);
      require(member.allFinite(), "the system's ", name, " holds a NaN or an infinity");
    };
    check("A", A, n, n);
    check("C", C, m, n);
    check("g", g, n, 1);
    check("Q", Q, n, n);
    check("R", R, m, 1);
    check("offset", offset, m, 1);
    check("gain", gain, m, 1);
    require(R.minCoeff() >= 0, "the system's R holds the negative variance ", R.minCoeff());
    require(gain.minCoeff() > 0, "the system's gains must be positive, but one is ",
            gain.minCoeff());
  }
};

namespace detail {

/// Two systems can only be compared output by output.
inline void require_same_outputs(Index first, Index second) {
  require(first == second, "a system with ", first, " outputs cannot be compared to one with ",
          second);
}

}  // namespace detail
}  // namespace dynsurf
