#pragma once
/// @file
/// The shape that a patch keeps through a window: what tells one person's flesh from cloth that
/// deforms just as much. It does not carry over to other bodies as well as looseness does.

#include <dynsurf/surface/patch_signals.hpp>

#include <cmath>
#include <numeric>

namespace dynsurf::detail {

inline constexpr Index shape_measure_count = 4;

/// Per patch, from signals of the `CurvatureFeature`: its mean log curvedness and shape, and how
/// far each stands out from its surroundings.
template <std::same_as<float> Scalar = float>
[[nodiscard]] RowMatrix<Scalar> lasting_shape(const PatchSignals& signals, Index begin, Index end,
                                              const Blend& pooling) {
  RowMatrix<Scalar> own(signals.layout.size(), shape_measure_count);
  for (Index p = 0; p < own.rows(); ++p) {
    const auto mean = [&](Index output) {
      const Scalar* const first = &signals.values(p, output * signals.frames());
      return std::reduce(first + begin, first + end) / static_cast<Scalar>(end - begin);
    };
    own(p, 0) = mean(0);
    own(p, 1) = mean(1);
    own(p, 2) = own(p, 0) - mean(3);
    own(p, 3) = std::abs(own(p, 1) - mean(4));
  }
  return blended(pooling, own);
}

}  // namespace dynsurf::detail
