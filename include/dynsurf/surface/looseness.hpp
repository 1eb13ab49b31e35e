#pragma once
/// @file
/// How much a patch moves as loose cloth does, and not as skin.
///
/// Skin is drawn over bones: it bends only as far as it stretches, and in the few ways that its
/// joints allow. Cloth hardly stretches, so it folds, and in many ways.

#include <dynsurf/surface/detail/lasting_shape.hpp>
#include <dynsurf/surface/detail/looseness_weights.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

namespace dynsurf {

/// The columns of `Deformation::measures`. All are natural logarithms, of deviations in time.
inline constexpr std::array<std::string_view, 4> deformation_measures = {
    "irregularity",  // What a patch's and its neighbours' curvedness does beyond a joint's modes.
    "folding",       // The change of its curvedness, over that of its distances to its neighbours.
    "isometry",      // The same over the change of its area, as far as that exceeds skin's.
    "exactness"};    // How far its body's quietest part lies below the noise of any camera.

/// How looseness is measured. A model stores these. Lengths are on a body of area 1.
struct LoosenessOptions {
  Index joint_modes = 2;         ///< The principal components that a joint explains.
  double least_residual = 3e-4;  ///< What they leave is as good as none below this,
  double least_strain = 0.002;   ///< and so is a change of length or area.
  double usual_travel = 0.04;    ///< A body whose patches stray less from their mean place is calm,
  double calm_exponent = 0.6;    ///< and its irregularity is multiplied by this power of the ratio,
  double most_calm = 1.5;        ///< up to the exponential of this.
  double tracked_isometry = 0.25;  ///< Skin, and cloth on which a tracker slides, stay below this.
  double most_isometry = 2;        ///< What more there is counts up to here.
  double quiet_share = 0.1;        ///< The share of a body that is its quietest part.
  double camera_noise = 0.004;     ///< The least irregularity of that part, in a capture.
  double edge = 0.5;         ///< Pooling fades between patches whose log amplitudes differ so.
  double agreement = 4;      ///< The log odds that a patch gains if all its neighbours agree.
  double skin_share = 0.05;  ///< The least share of skin on a body that has any.
  double usual_skin = 1.3;   ///< The log odds against cloth of that share, in a clean capture.
  double usual_cloth = 1.6;  ///< Allowing for errors leaves a body's median these odds of cloth.
  double sure_cloth = 1;     ///< A quietest share with such odds is no skin.
  double bare_odds = 0.45;   ///< The most that a body loses if no part of it is like `usual_cloth`.
  /// The log odds of cloth for a unit of each measure, and last a constant. They are learnt from
  /// simulations.
  std::vector<double> weights{detail::looseness_weights.begin(), detail::looseness_weights.end()};
  /// If training found classes that looseness alone gets wrong, the mean there of each measure of
  /// the patches' lasting shape, which the learner then reads too.
  std::vector<double> shape_means{};
  std::vector<double> shape_deviations{};  ///< Their standard deviations.
  double shape_weight = 0.5;  ///< What each of those counts, against 1 for the looseness.

  /// How many features the learner reads.
  [[nodiscard]] Index feature_count() const { return 2 + 2 * std::ssize(shape_means); }

  /// @throws InvalidInput if one is out of range.
  void validate() const {
    require(joint_modes >= 0 && joint_modes <= 8, "a joint has ", joint_modes,
            " modes, not 0 to 8");
    for (const double size :
         {least_residual, least_strain, usual_travel, quiet_share, camera_noise, skin_share}) {
      require(size >= 1e-9 && size <= 1, "an option of the looseness is ", size, ", not 1e-9 to 1");
    }
    for (const double size : {calm_exponent, most_calm, tracked_isometry, most_isometry, agreement,
                              shape_weight, usual_skin, usual_cloth, sure_cloth, bare_odds}) {
      require(size >= 0 && size <= 20, "an option of the looseness is ", size, ", not 0 to 20");
    }
    require(edge >= 0.01 && edge <= 1000, "the edge of the looseness is ", edge,
            ", not 0.01 to 1000");
    require(
        weights.size() == deformation_measures.size() + 1 &&
            std::ranges::all_of(weights, [](double weight) { return std::abs(weight) <= 1000; }),
        "the looseness needs ", deformation_measures.size() + 1, " weights within 1000");
    require((shape_means.empty() || std::ssize(shape_means) == detail::shape_measure_count) &&
                shape_deviations.size() == shape_means.size() &&
                std::ranges::all_of(shape_deviations, [](double size) { return size >= 1e-9; }),
            "the looseness needs ", detail::shape_measure_count,
            " means and positive deviations of the shape, or none");
  }
};

/// How each patch deforms during some frames, pooled with the neighbours that deform as much.
struct Deformation {
  RowMatrix<float> measures;  ///< #P × `deformation_measures`.
  Vector<float> amplitudes;   ///< Per patch, the logarithm of the deviation of its log curvedness.
  Vector<float> looseness;    ///< Per patch, the log odds that it is cloth.
};

/// Measures frames [`begin`, `end`) of signals of the `CurvatureFeature`, best about two seconds.
/// The order of the frames, and so their rate, does not matter. `pooling` is from `neighbourhoods`.
/// @throws InvalidInput if the signals are of another feature, or an argument is out of range.
template <std::same_as<float> Scalar = float>
[[nodiscard]] Deformation measure_deformation(const PatchSignals& signals, Index begin, Index end,
                                              const Blend& pooling,
                                              const LoosenessOptions& options = {});

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template dynsurf::Deformation dynsurf::measure_deformation<>(const PatchSignals&, Index,
                                                                    Index, const Blend&,
                                                                    const LoosenessOptions&);
#else
#include <dynsurf/surface/detail/deformation.hpp>
#endif
