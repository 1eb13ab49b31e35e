#pragma once
/// @file
/// What the simulations share: a camera's timing and noise, and the labelled result.

#include "figure/cloth.hpp"

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// A simulated capture with its true labels.
struct Recording {
  MeshSequence<float> sequence;      ///< In metres, y up.
  std::vector<std::string> labels;   ///< Per vertex; empty where there is none.
  std::vector<std::string> regions;  ///< Per vertex.
};

/// Divides the time between frames into equal steps, short enough for cloth of a given fineness.
struct Clock {
  int steps_per_frame;
  double time_step;  ///< In seconds.

  /// For `fps` frames a second and `fabric` with edges of `spacing` metres.
  /// @throws InvalidInput unless `fps` is from 1 to 1000.
  Clock(double fps, const Fabric& fabric, double spacing) {
    require(fps >= 1 && fps <= 1000, "the frame rate is ", fps, ", not 1 to 1000");
    // In longer steps than these, the cloth would stretch or bend more than its stiffness allows.
    const double least =
        std::max({200.0, 10 / spacing, 8 * std::sqrt(fabric.bending) / (spacing * spacing)});
    // Whole hundreds of steps a second, so that 25, 50 and 100 frames a second film one motion.
    const double rate = 100 * std::ceil(least / 100);
    steps_per_frame = static_cast<int>(std::ceil(rate / fps));
    time_step = 1 / (fps * steps_per_frame);
  }
};

/// `vertices` with independent Gaussian noise of standard deviation `noise` on each coordinate.
inline Vertices<float> with_noise(Vertices<float> vertices, double noise, Random& random) {
  if (noise == 0) return vertices;
  std::for_each_n(vertices.data(), vertices.size(),
                  [&](float& x) { x += static_cast<float>(noise * random.normal()); });
  return vertices;
}

}  // namespace dynsurf::cli
