#pragma once
/// @file
/// The Binet-Cauchy distance between systems (Vishwanathan, Smola and Vidal 2007).

#include <dynsurf/dynamics/martin.hpp>

#include <cmath>
#include <span>
#include <string_view>

namespace dynsurf {

/// √(1 − k₁₂ / √(k₁₁ k₂₂)), from 0 to 1, for the determinant kernel
/// k₁₂ = det² Σₜ `discount`ᵗ (C₁A₁ᵗ)ᵀ C₂A₂ᵗ.
///
/// Unlike the trace kernel, this one needs no initial states and ignores their basis. The quotient
/// is ∏ cos² θᵢ over the angles of the discounted systems, so it vanishes, and the distance rounds
/// to 1, once their Martin distance passes about 36 (16 in `float`).
struct BinetCauchyDistance {
  double discount = 0.9;  ///< Above 0 and at most 1. Poles up to 1 / √`discount` are accepted.

  static constexpr std::string_view name = "binet-cauchy";  ///< In model files.

  /// The discount.
  [[nodiscard]] Parameters parameters() const { return {{"discount", discount}}; }

  /// The inverse of `parameters`.
  [[nodiscard]] static BinetCauchyDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "discount")};
  }

  /// The work that one system needs only once.
  /// @throws InvalidInput if the discounted system is unstable or unobservable.
  template <Real Scalar>
  [[nodiscard]] SubspaceForm<Scalar> prepare(Lds<Scalar> system) const {
    require(discount > 0 && discount <= 1, "discount is ", discount,
            " but must be above 0 and at most 1");
    system.A *= static_cast<Scalar>(std::sqrt(discount));
    return SubspaceForm<Scalar>(system);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] SubspacePack<Scalar> pack(std::span<const SubspaceForm<Scalar>> many) const {
    return MartinDistance{}.pack(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const SubspaceForm<Scalar>& one, const SubspacePack<Scalar>& many,
             std::span<Scalar> out) const {
    MartinDistance{}.batch(one, many, out);
    for (Scalar& value : out) value = from_martin(value);
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const SubspaceForm<Scalar>& first,
                                  const SubspaceForm<Scalar>& second) const {
    return from_martin(MartinDistance{}(first, second));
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

}  // namespace dynsurf
