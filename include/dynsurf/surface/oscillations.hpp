#pragma once
/// @file
/// The frequency, damping and amplitude with which each patch moves.

#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dynsurf {

/// The strongest natural mode of a patch that oscillates or, if none does, its strongest.
struct Oscillation {
  double frequency = 0;  ///< In hertz; 0 if it does not oscillate.
  double damping = 1;    ///< The damping ratio: 0 never fades, and 1 does not oscillate.
  double amplitude = 0;  ///< Root mean square, in the units of the output.
};

/// Options of `patch_oscillations`.
struct OscillationOptions {
  /// Which output is read. By default it is the third, or the last of fewer: the mean curvature of
  /// the `CurvatureFeature`, which unlike the others follows a bend to either side.
  std::optional<Index> output{};
  Index order = 4;  ///< Of the system that is fitted to it: two states to each oscillation.
};

/// One for each patch, from a system of its whole signal. Signals that state no frame rate are
/// taken to have `default_fps`.
/// @throws InvalidInput if there are too few frames, or an option is out of range.
template <std::same_as<double> Scalar = double>
[[nodiscard]] std::vector<Oscillation> patch_oscillations(const PatchSignals& signals,
                                                          const OscillationOptions& options = {}) {
  require(signals.frames() >= min_frames, "too few frames: there are ", signals.frames(),
          ", and the dynamics need ", min_frames);
  const Index output = options.output.value_or(std::min<Index>(2, signals.outputs() - 1));
  require(output >= 0 && output < signals.outputs(), "there is no output ", output, " among ",
          signals.outputs());
  std::vector<Matrix<Scalar>> series(signals.layout.size(), Matrix<Scalar>(signals.frames(), 1));
  for (Index p = 0; p < signals.layout.size(); ++p) {
    std::copy_n(&signals.values(p, output * signals.frames()), signals.frames(), series[p].data());
  }
  const auto fits = fit_hybrid_all(series, {.modes = 1, .order = options.order});
  std::vector<Oscillation> found(fits.size());
  parallel_for(std::ssize(fits), [&](Index p) {
    const std::vector<NaturalMode> all = modes(fits[p].modes[0]);
    if (all.empty()) return;
    const auto swinging =
        std::ranges::find_if(all, [](const NaturalMode& mode) { return mode.pole.imag() > 0; });
    if (swinging == all.end()) {
      found[p].amplitude = all[0].amplitude;
    } else {
      found[p] = {swinging->frequency * (signals.fps > 0 ? signals.fps : default_fps),
                  swinging->damping, swinging->amplitude};
    }
  });
  return found;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::vector<Oscillation> patch_oscillations<>(const PatchSignals&,
                                                              const OscillationOptions&);
#endif

}  // namespace dynsurf
