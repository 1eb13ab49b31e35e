#pragma once
/// @file
/// The Martin distance with the amplitude, and if wanted the mean, put back.

#include <dynsurf/dynamics/detail/gain_form.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

namespace dynsurf {

/// `martin_weight` · Martin + `gain_weight` · meanᵢ (ln gain₁ᵢ − ln gain₂ᵢ)²
/// + `mean_weight` · meanᵢ ((μ₁ᵢ − μ₂ᵢ) / (gain₁ᵢ + gain₂ᵢ))², where μ is the mean of the outputs.
///
/// The Martin distance is a cepstral distance without the gain term: to it, sensor noise and a
/// flapping skirt can be neighbours. With a `martin_weight` of 0, A and C are not looked at.
struct GainDistance {
  double martin_weight = 1;  ///< At least 0.
  double gain_weight = 1;    ///< At least 0.
  double mean_weight = 0;    ///< At least 0.

  static constexpr std::string_view name = "gain";  ///< In model files.

  /// The weights; that of the means only if it counts.
  [[nodiscard]] Parameters parameters() const {
    Parameters stored{{"martin_weight", martin_weight}, {"gain_weight", gain_weight}};
    if (mean_weight != 0) stored["mean_weight"] = mean_weight;
    return stored;
  }

  /// The inverse of `parameters`.
  [[nodiscard]] static GainDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "martin_weight"), parameter(stored, "gain_weight"),
            stored.contains("mean_weight") ? parameter(stored, "mean_weight") : 0};
  }

  /// The work that one system needs only once.
  /// @throws InvalidInput if a weight is negative, a gain is not positive, or the Martin distance
  /// rejects the system.
  template <Real Scalar>
  [[nodiscard]] detail::GainForm<Scalar> prepare(const Lds<Scalar>& system) const {
    require(std::min({martin_weight, gain_weight, mean_weight}) >= 0 &&
                std::isfinite(martin_weight + gain_weight + mean_weight),
            "the weights are ", martin_weight, ", ", gain_weight, " and ", mean_weight,
            " but must be finite and at least 0");
    return detail::gain_form(system, martin_weight > 0, mean_weight > 0);
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] detail::GainPack<Scalar> pack(
      std::span<const detail::GainForm<Scalar>> many) const {
    using Pack = detail::LanePack<Scalar>;
    using Form = detail::GainForm<Scalar>;
    return {martin_weight > 0 ? Pack(many, &Form::dynamics) : Pack(), Pack(many, &Form::levels)};
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const detail::GainForm<Scalar>& one, const detail::GainPack<Scalar>& many,
             std::span<Scalar> out) const {
    using L = Lanes<Scalar>;
    if (martin_weight > 0) {
      MartinDistance{}.batch(one.dynamics, many.dynamics, out);
    } else {
      std::ranges::fill(out, Scalar{0});
    }
    const detail::LevelTerms terms(one.levels, gain_weight, mean_weight);
    const auto weight = static_cast<Scalar>(martin_weight);
    Index first = 0;  // The levels all have one order, so their lanes follow the items.
    many.levels.measure(one.levels.outputs, out, [=, &first](const L* levels, Index /*order*/) {
      const L martin = detail::load_some(out.subspan(std::exchange(first, first + lane_count<L>)));
      return martin * weight + terms(levels);
    });
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const detail::GainForm<Scalar>& first,
                                  const detail::GainForm<Scalar>& second) const {
    detail::require_same_outputs(first.levels.outputs, second.levels.outputs);
    const Scalar martin = martin_weight > 0 ? MartinDistance{}(first.dynamics, second.dynamics) : 0;
    return martin * static_cast<Scalar>(martin_weight) +
           detail::LevelTerms(first.levels, gain_weight, mean_weight)(second.levels.values.data());
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return (*this)(prepare(first), prepare(second));
  }
};

}  // namespace dynsurf
