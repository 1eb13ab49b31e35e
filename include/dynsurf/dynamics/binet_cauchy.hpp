#pragma once
/// @file
/// The Binet-Cauchy distances between systems (Vishwanathan, Smola and Vidal 2007).

#include <dynsurf/dynamics/detail/trajectory.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <cmath>
#include <span>
#include <string_view>

namespace dynsurf {

/// √(1 − (k₁₂ / √(k₁₁ k₂₂))^(1/n)), from 0 to 1, for the determinant kernel
/// k₁₂ = det² Σₜ `discount`ᵗ (C₁A₁ᵗ)ᵀ C₂A₂ᵗ, where n is the lower order.
///
/// Unlike the trace kernel of `TrajectoryDistance`, this one needs no initial states. The quotient
/// is ∏ cos² θᵢ over the n angles of the discounted systems.
struct BinetCauchyDistance {
  double discount = 0.9;  ///< Above 0 and at most 1. Poles up to 1 / √`discount` are accepted.
  /// Takes the n-th root. Without it, distances between systems of high order all round to 1.
  bool per_state = true;

  static constexpr std::string_view name = "binet-cauchy";  ///< In model files.

  /// The two members.
  [[nodiscard]] Parameters parameters() const {
    return {{"discount", discount}, {"per_state", per_state}};
  }

  /// The inverse of `parameters`. Models that do not store `per_state` were trained without it.
  [[nodiscard]] static BinetCauchyDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "discount"),
            stored.contains("per_state") && parameter(stored, "per_state") != 0};
  }

  /// The work that one system needs only once.
  /// @throws InvalidInput if the discounted system is unstable or unobservable.
  template <Real Scalar>
  [[nodiscard]] detail::SubspaceForm<Scalar> prepare(Lds<Scalar> system) const {
    require(discount > 0 && discount <= 1, "discount is ", discount,
            " but must be above 0 and at most 1");
    system.A *= static_cast<Scalar>(std::sqrt(discount));
    return detail::subspace_form<Scalar>(system);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] detail::LanePack<Scalar> pack(
      std::span<const detail::SubspaceForm<Scalar>> many) const {
    return MartinDistance{}.pack(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const detail::SubspaceForm<Scalar>& one, const detail::LanePack<Scalar>& many,
             std::span<Scalar> out) const {
    if (per_state) {
      detail::measure_pack<detail::MeanMartin>(one, many, out);
    } else {
      MartinDistance{}.batch(one, many, out);
    }
    for (Scalar& value : out) value = from_martin(value);
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const detail::SubspaceForm<Scalar>& first,
                                  const detail::SubspaceForm<Scalar>& second) const {
    return from_martin(
        per_state ? static_cast<Scalar>(detail::measure_pair<detail::MeanMartin>(first, second))
                  : MartinDistance{}(first, second));
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return (*this)(prepare(first), prepare(second));
  }

 private:
  template <Real Scalar>
  static Scalar from_martin(Scalar martin) {
    return std::sqrt(-std::expm1(-martin));
  }
};

/// A system with the state that it starts from, as `identify` returns them.
template <class T>
concept StartedSystem = requires(const T& item) {
  item.system.order();
  item.first_state.size();
};

/// √((1 − `discount`) Σₜ `discount`ᵗ |y₁(t) − y₂(t)|²): how far apart two systems' runs are,
/// without noise, trend or inputs, in the outputs' units. It is the metric of the trace kernel.
///
/// It sees the first states, and so the phase and the amplitude, and also the means.
struct TrajectoryDistance {
  double discount = 0.9;  ///< Between 0 and 1. About 1 / (1 − `discount`) frames count.

  static constexpr std::string_view name = "trajectory";  ///< In model files.

  /// The discount.
  [[nodiscard]] Parameters parameters() const { return {{"discount", discount}}; }

  /// The inverse of `parameters`.
  [[nodiscard]] static TrajectoryDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "discount")};
  }

  /// The work that one system needs only once.
  /// @throws InvalidInput if the system is malformed or unstable, or the state does not fit it.
  template <StartedSystem Item>
  [[nodiscard]] detail::TrajectoryForm prepare(const Item& item) const {
    require(discount > 0 && discount < 1, "discount is ", discount,
            " but must lie between 0 and 1");
    return detail::trajectory_form(item.system, item.first_state, discount);
  }

  /// Lays systems out for `batch`.
  template <std::same_as<detail::TrajectoryForm> Form>
  [[nodiscard]] detail::LanePack<double> pack(std::span<const Form> many) const {
    return detail::LanePack<double>(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <std::same_as<detail::TrajectoryForm> Form>
  void batch(const Form& one, const detail::LanePack<double>& many, std::span<double> out) const {
    detail::measure_terms<detail::TrajectoryTerms>(one, many, out);
  }

  /// One pair of prepared systems.
  template <std::same_as<detail::TrajectoryForm> Form>
  [[nodiscard]] double operator()(const Form& first, const Form& second) const {
    return detail::measure_terms<detail::TrajectoryTerms>(first, second);
  }

  /// One pair of systems with their first states.
  template <StartedSystem Item>
  [[nodiscard]] double operator()(const Item& first, const Item& second) const {
    return (*this)(prepare(first), prepare(second));
  }
};

}  // namespace dynsurf
