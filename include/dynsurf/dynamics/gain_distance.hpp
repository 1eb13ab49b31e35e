#pragma once
/// @file
/// The Martin distance with the amplitude put back.

#include <dynsurf/dynamics/martin.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

namespace dynsurf {

/// A system made ready for `GainDistance`.
template <Real Scalar>
struct GainForm {
  SubspaceForm<Scalar> dynamics;  ///< Empty when the Martin term has no weight.
  Vector<Scalar> log_gain;        ///< m.
};

/// Prepared systems laid out one per SIMD lane.
template <Real Scalar>
struct GainPack {
  SubspacePack<Scalar> dynamics;         ///< Empty when the Martin term has no weight.
  Index outputs = 0;                     ///< m.
  std::vector<Lanes<Scalar>> log_gains;  ///< m for each group of lanes.
};

/// `martin_weight` · Martin + `gain_weight` · meanᵢ (ln gain₁ᵢ − ln gain₂ᵢ)².
///
/// The Martin distance is a cepstral distance without the gain term: to it, sensor noise and a
/// flapping skirt can be neighbours. With a `martin_weight` of 0, A and C are not looked at.
struct GainDistance {
  double martin_weight = 1;  ///< At least 0.
  double gain_weight = 1;    ///< At least 0.

  static constexpr std::string_view name = "gain";  ///< In model files.

  /// The two weights.
  [[nodiscard]] Parameters parameters() const {
    return {{"martin_weight", martin_weight}, {"gain_weight", gain_weight}};
  }

  /// The inverse of `parameters`.
  [[nodiscard]] static GainDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "martin_weight"), parameter(stored, "gain_weight")};
  }

  /// The work that one system needs only once.
  /// @throws InvalidInput if a weight is negative, a gain is not positive, or the Martin distance
  /// rejects the system.
  template <Real Scalar>
  [[nodiscard]] GainForm<Scalar> prepare(const Lds<Scalar>& system) const {
    require(martin_weight >= 0 && gain_weight >= 0 && std::isfinite(martin_weight + gain_weight),
            "the weights are ", martin_weight, " and ", gain_weight,
            " but must be finite and at least 0");
    GainForm<Scalar> form{martin_weight > 0 ? SubspaceForm<Scalar>(system) : SubspaceForm<Scalar>(),
                          system.gain.array().log()};
    if (system.outputs() == 0 || system.gain.size() != system.outputs() ||
        !std::isfinite(form.log_gain.sum())) {
      system.validate();
    }
    return form;
  }

  /// Lays systems out for `batch`.
  template <Real Scalar>
  [[nodiscard]] GainPack<Scalar> pack(std::span<const GainForm<Scalar>> many) const {
    constexpr Index lanes = lane_count<Lanes<Scalar>>;
    GainPack<Scalar> packed;
    if (many.empty()) return packed;
    if (martin_weight > 0)
      packed.dynamics = SubspacePack<Scalar>(many, &GainForm<Scalar>::dynamics);
    const Index m = packed.outputs = many[0].log_gain.size();
    packed.log_gains.assign(chunk_count(std::ssize(many), lanes) * m, Lanes<Scalar>(0));
    for (Index j = 0; j < std::ssize(many); ++j) {
      detail::require_same_outputs(m, many[j].log_gain.size());
      for (Index k = 0; k < m; ++k) {
        detail::set_lane(packed.log_gains[j / lanes * m + k], j % lanes, many[j].log_gain(k));
      }
    }
    return packed;
  }

  /// The distances from `one` to the first `out.size()` of `many`.
  template <Real Scalar>
  void batch(const GainForm<Scalar>& one, const GainPack<Scalar>& many,
             std::span<Scalar> out) const {
    using L = Lanes<Scalar>;
    constexpr Index lanes = lane_count<L>;
    if (out.empty()) return;
    detail::require_same_outputs(one.log_gain.size(), many.outputs);
    if (martin_weight > 0) {
      many.dynamics.template distances<detail::Martin>(one.dynamics, out);
    } else {
      std::ranges::fill(out, Scalar{0});
    }
    for (Index j = 0; j < std::ssize(out); j += lanes) {
      const L* const log_gain = &many.log_gains[j / lanes * many.outputs];
      if (j + lanes <= std::ssize(out)) {
        simd::store(&out[j], blend(simd::load<L>(&out[j]), one.log_gain, log_gain));
      } else {
        Eigen::Array<Scalar, lanes, 1> rest = Eigen::Array<Scalar, lanes, 1>::Zero();
        std::ranges::copy(out.subspan(j), rest.data());
        rest = simd::unpack(blend(simd::load<L>(rest.data()), one.log_gain, log_gain));
        std::copy_n(rest.data(), std::ssize(out) - j, &out[j]);
      }
    }
  }

  /// One pair of prepared systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const GainForm<Scalar>& first,
                                  const GainForm<Scalar>& second) const {
    detail::require_same_outputs(first.log_gain.size(), second.log_gain.size());
    const Scalar martin = martin_weight > 0 ? MartinDistance{}(first.dynamics, second.dynamics) : 0;
    return blend(martin, first.log_gain, second.log_gain.data());
  }

  /// One pair of systems.
  template <Real Scalar>
  [[nodiscard]] Scalar operator()(const Lds<Scalar>& first, const Lds<Scalar>& second) const {
    return (*this)(prepare(first), prepare(second));
  }

 private:
  template <Lane L>
  L blend(const L& martin, const Vector<LaneScalar<L>>& one, const L* many) const {
    using Scalar = LaneScalar<L>;
    L sum(0);
    for (Index k = 0; k < one.size(); ++k) sum += (many[k] - one(k)) * (many[k] - one(k));
    return martin * static_cast<Scalar>(martin_weight) +
           sum * static_cast<Scalar>(gain_weight / static_cast<double>(one.size()));
  }
};

}  // namespace dynsurf
