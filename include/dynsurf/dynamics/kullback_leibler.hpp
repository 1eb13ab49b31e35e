#pragma once
/// @file
/// The Kullback-Leibler divergence between systems, as a rate (after Chan and Vasconcelos 2005).

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/dynamics/detail/divergence.hpp>

#include <cmath>
#include <span>
#include <string_view>

namespace dynsurf {

/// KL(1 ‖ 2) + KL(2 ‖ 1), in nats per frame, between two systems' stationary outputs.
///
/// It sees A and C, the amplitude and the noise through Q and R, and the means through g and the
/// offset. Trends and inputs are left out. Units do not matter, if both systems have the same. The
/// work is done in double.
struct KullbackLeiblerDistance {
  /// Added to R, as a part of each output's variance; at least 1e-6. Without it, outputs that leave
  /// the span of the other system's C would be infinitely surprising.
  double noise_floor = 0.01;
  bool means = true;  ///< If false, each system's outputs are taken about their own mean.
  /// If false, the floor is a part of the outputs' mean variance, which hides the faint ones.
  bool floor_per_output = true;

  static constexpr std::string_view name = "kullback-leibler";  ///< In model files.

  /// The three members.
  [[nodiscard]] Parameters parameters() const {
    return {{"noise_floor", noise_floor}, {"means", means}, {"floor_per_output", floor_per_output}};
  }

  /// The inverse of `parameters`. Models that do not store a switch were trained with it off.
  [[nodiscard]] static KullbackLeiblerDistance from_parameters(const Parameters& stored) {
    const auto on = [&](const char* key) {
      return stored.contains(key) && parameter(stored, key) != 0;
    };
    return {parameter(stored, "noise_floor"), on("means"), on("floor_per_output")};
  }

  /// The work that one system needs only once. An output that never varies is given its gain.
  /// @throws InvalidInput if the system is malformed or unstable, or the floor is out of range.
  template <Real Scalar>
  [[nodiscard]] detail::DivergenceForm prepare(const Lds<Scalar>& system) const {
    require(noise_floor >= 1e-6 && std::isfinite(noise_floor), "noise_floor is ", noise_floor,
            " but must be finite and at least 1e-6");
    return detail::divergence_form(system.template cast<double>(), *this);
  }

  /// Lays systems out for `batch`.
  template <std::same_as<detail::DivergenceForm> Form>
  [[nodiscard]] detail::LanePack<double> pack(std::span<const Form> many) const {
    return detail::LanePack<double>(many);
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <std::same_as<detail::DivergenceForm> Form>
  void batch(const Form& one, const detail::LanePack<double>& many, std::span<double> out) const {
    detail::measure_terms<detail::DivergenceTerms>(one, many, out);
  }

  /// One pair of prepared systems.
  template <std::same_as<detail::DivergenceForm> Form>
  [[nodiscard]] double operator()(const Form& first, const Form& second) const {
    return detail::measure_terms<detail::DivergenceTerms>(first, second);
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] double operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return (*this)(prepare(first), prepare(second));
  }
};

}  // namespace dynsurf
