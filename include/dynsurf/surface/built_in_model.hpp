#pragma once
/// @file
/// A model of skin against cloth that needs no training.

#include <dynsurf/surface/classify.hpp>

namespace dynsurf {

/// Tells `non-rigid` (class 0) from `rigid` (class 1) by the sign of each patch's looseness, whose
/// weights were learnt from simulations alone. It has no codebook, and needs no libsvm.
template <SystemDistance D = GainDistance>
[[nodiscard]] Model<D> built_in_model() {
  // A machine of two vectors, all cloth and all skin, whose kernel is so wide that it is linear:
  // the margin is the difference between a patch's two features.
  constexpr double gamma = 1e-3;
  constexpr double surest = 4;  // Log odds: 98%, which the best source of simulated takes reaches.
  SvmClassifier nearer{
      {ReferenceRows{HistogramKernel::gaussian, Features::Identity(2, 2)}},
      {gamma, {1, 1}, Matrix<double>::Constant(2, 2, 1 / (2 * gamma)), Matrix<double>::Zero(2, 2)}};
  Eigen::RowVectorXd still(2);
  still << -1, 1;
  return {.classes = {"non-rigid", "rigid"},
          .method = {.name = "built-in",
                     .window = default_window,
                     .pooling = default_pooling,
                     .adaptive = true,
                     .looseness = LoosenessOptions{}},
          .feature = tag_of(CurvatureFeature{}),
          .outputs = std::ssize(CurvatureFeature::output_names),
          .patches = SignalOptions{}.patches,
          .fps = default_fps,
          .motion = {detail::simulated_level, detail::simulated_gesture},
          .describer = Amplitudes{},
          .classifier = std::move(nearer),
          .calibration = {surest / 2},  // The two scores differ by twice the margin.
          .still_scores = still};
}

}  // namespace dynsurf
