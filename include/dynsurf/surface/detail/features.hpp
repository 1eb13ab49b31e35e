#pragma once
/// @file
/// The features that come with the library.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/geometry/shape_index.hpp>
#include <dynsurf/surface/detail/patch_layout.hpp>
#include <dynsurf/surface/feature.hpp>

#include <array>
#include <string_view>

namespace dynsurf {

/// The paper's feature: the shape index (Eq. 2), as quantiles over each patch.
struct ShapeIndexFeature {
  static constexpr std::string_view name = "shape-index";  ///< In model files.
  static constexpr Summary summary = Summary::quantiles;   ///< Order 6 needs as many outputs.

  [[nodiscard]] Parameters parameters() const { return {}; }  ///< It has none.
  /// The inverse of `parameters`.
  [[nodiscard]] static ShapeIndexFeature from_parameters(const Parameters& /*none*/) { return {}; }

  /// NaN where the surface is flat.
  template <Lane L>
  [[nodiscard]] std::array<L, 1> operator()(const SurfacePoint<L>& point) const {
    const auto& [xx, yy, zz, xy, xz, yz] = point.curvature;
    const L half = detail::splat<L>(0.5);
    const L mean = half * (xx + yy + zz);
    const L square = half * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz;
    const L deviation = simd::sqrt(simd::max(square - mean * mean, L(0)));
    return {simd::select(square > detail::splat<L>(1e-6),
                         shape_index(mean + deviation, mean - deviation), detail::undefined<L>())};
  }
};

/// The default feature: curvedness, shape and mean curvature of each patch as a whole, and again
/// of its neighbourhood.
///
/// The tensors are averaged before they are measured, which cancels capture noise and makes the
/// signals independent of the mesh's resolution. Curvedness enters as a logarithm and shape as an
/// angle: a fold changes those as much on a sleeve as on a skirt.
struct CurvatureFeature {
  double radius = 0.02;  ///< Of the neighbourhood, on a surface of area 1.
  double floor = 2;      ///< Curvedness below this is as good as flat, on such a surface.

  static constexpr std::string_view name = "curvature";  ///< In model files.

  /// What its outputs are.
  static constexpr std::array<std::string_view, 6> output_names = {
      "log curvedness",       "shape",       "mean curvature",
      "log curvedness, wide", "shape, wide", "mean curvature, wide"};

  /// The radius and the floor.
  [[nodiscard]] Parameters parameters() const { return {{"radius", radius}, {"floor", floor}}; }
  /// The inverse of `parameters`.
  [[nodiscard]] static CurvatureFeature from_parameters(const Parameters& stored) {
    return {parameter(stored, "radius"), parameter(stored, "floor")};
  }

  /// The tensor itself.
  template <Lane L>
  [[nodiscard]] std::array<L, 6> operator()(const SurfacePoint<L>& point) const {
    return point.curvature;
  }

  /// From mean tensors to six outputs. Both are #P × 6·frames, one channel after another.
  /// @throws InvalidInput if the radius is negative or the floor is not positive.
  [[nodiscard]] RowMatrix<float> refine(const RowMatrix<float>& means,
                                        const PatchLayout& layout) const {
    require(floor > 0, "the curvedness floor is ", floor, "; it must be positive");
    const Index frames = means.cols() / 6;
    const Blend around = neighbourhoods(layout, radius);
    RowMatrix<float> signals(means.rows(), means.cols());
    parallel_for(means.rows(), [&](Index p) {
      const Eigen::RowVectorXf wide = around.row(p) * means;
      measure(means.row(p).data(), frames, &signals(p, 0));
      measure(wide.data(), frames, &signals(p, 3 * frames));
    });
    return signals;
  }

 private:
  void measure(const float* tensors, Index frames, float* outputs) const {
    // Brings the mean curvature of a body to the range of the other two outputs.
    constexpr float typical_curvedness = 10;
    const Eigen::Map<const Eigen::ArrayXXf> in(tensors, frames, 6);
    Eigen::Map<Eigen::ArrayXXf> out(outputs, frames, 3);
    const Eigen::ArrayXf trace = in.col(0) + in.col(1) + in.col(2);
    const Eigen::ArrayXf square = in.leftCols<3>().square().rowwise().sum() +
                                  2 * in.rightCols<3>().square().rowwise().sum() +
                                  static_cast<float>(2 * floor * floor);
    out.col(0) = square.log() / 2;
    out.col(1) = (trace / (3 * square).sqrt()).min(1.0F).max(-1.0F).asin();
    out.col(2) = trace / (2 * typical_curvedness);
  }
};

/// Whether `tag` names one of these features.
[[nodiscard]] inline bool is_built_in(const FeatureTag& tag) {
  return tag.name == ShapeIndexFeature::name || tag.name == CurvatureFeature::name;
}

}  // namespace dynsurf
