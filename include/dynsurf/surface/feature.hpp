#pragma once
/// @file
/// What a feature is: any callable from a frame, or from a point of one, to channels.
///
/// Features see a surface moved to the origin and scaled to an area of 1 in its first frame, so a
/// model carries over to any length unit. They are called concurrently. NaN marks a value that is
/// undefined.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/parameters.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/geometry/shape_index.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/surface/patch_layout.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

namespace dynsurf {

/// #V × 6 shape operators in space: xx, yy, zz, xy, xz, yz. Convex is positive.
using CurvatureTensors = Eigen::Matrix<float, Eigen::Dynamic, 6, Eigen::RowMajor>;

/// A sequence that was tracked from raw frames. It knows their curvature at its own vertices, in
/// its own units, and which of them the tracker lost.
template <class S>
concept CorrectedSequence = TrackedSequence<S> && requires(const S& sequence, Index t) {
  { sequence.curvature(t) } -> std::convertible_to<CurvatureTensors>;
  { sequence.lost(t) } -> std::convertible_to<bool>;
};

/// One frame of a tracked surface.
struct Frame {
  Index index = 0;             ///< Its position in the sequence.
  Vertices<float> vertices;    ///< #V × 3.
  Vertices<float> normals;     ///< #V × 3, outward.
  CurvatureTensors curvature;  ///< That of the raw frame, if the sequence was tracked from one.
  const Faces& faces;          ///< #F × 3.
};

/// One vertex, in a different frame in each lane.
template <Lane L>
struct SurfacePoint {
  Vec3<L> position;            ///< Where it is.
  Vec3<L> normal;              ///< Outward.
  L area;                      ///< Its share of the faces around it.
  std::array<L, 6> curvature;  ///< A row of `CurvatureTensors`.
};

/// A callable from a `Frame` to a matrix of #V × channels.
template <class F>
concept FrameFeature = requires(const F& feature, const Frame& frame) {
  { feature(frame) } -> DenseMatrix;
};

/// A callable from a `SurfacePoint` to a `std::array` of channels. It runs in SIMD lanes.
template <class F>
concept PointFeature = requires(const F& feature, const SurfacePoint<Lanes<float>>& point) {
  { feature(point)[0] } -> std::convertible_to<Lanes<float>>;
  std::tuple_size<decltype(feature(point))>::value;
};

/// Either kind. It may have a member `summary`, and a hook `refine(means, layout)` that turns the
/// patches' summaries into their signals. If it is `Storable`, its models can be saved.
template <class F>
concept Feature = PointFeature<F> || FrameFeature<F>;

/// How a channel's values at a patch's vertices, which have no order, become its outputs.
enum class Summary : std::uint8_t {
  mean,       ///< One output: the mean by area.
  quantiles,  ///< `quantile_count` outputs, evenly spaced.
};

/// The outputs per channel under `Summary::quantiles`.
inline constexpr Index quantile_count = 8;

/// Which feature signals came from. The name is empty if the feature is not `Storable`.
struct FeatureTag {
  std::string name{};       ///< `F::name`.
  Parameters parameters{};  ///< `feature.parameters()`.

  bool operator==(const FeatureTag&) const = default;  ///< Member by member.

  /// The feature itself.
  /// @throws InvalidInput if it was not an `F`.
  template <Storable F>
  [[nodiscard]] F as() const {
    require(name == F::name, "the feature is '", name, "', not '", F::name, "'");
    return F::from_parameters(parameters);
  }
};

/// The name and parameters of `feature`.
template <Feature F>
[[nodiscard]] FeatureTag tag_of([[maybe_unused]] const F& feature) {
  if constexpr (Storable<F>) {
    return {std::string(F::name), feature.parameters()};
  } else {
    return {};
  }
}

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
  template <std::same_as<float> Scalar>
  [[nodiscard]] RowMatrix<Scalar> refine(const RowMatrix<Scalar>& means,
                                         const PatchLayout& layout) const {
    require(floor > 0, "the curvedness floor is ", floor, "; it must be positive");
    const Index frames = means.cols() / 6;
    const Blend around = neighbourhoods(layout, radius);
    RowMatrix<Scalar> signals(means.rows(), means.cols());
    parallel_for(means.rows(), [&](Index p) {
      const Eigen::RowVectorX<Scalar> wide = around.row(p) * means;
      measure(means.row(p).data(), frames, &signals(p, 0));
      measure(wide.data(), frames, &signals(p, 3 * frames));
    });
    return signals;
  }

 private:
  template <Real Scalar>
  void measure(const Scalar* tensors, Index frames, Scalar* outputs) const {
    // Brings the mean curvature of a body to the range of the other two outputs.
    constexpr float typical_curvedness = 10;
    const Eigen::Map<const Eigen::ArrayXX<Scalar>> in(tensors, frames, 6);
    Eigen::Map<Eigen::ArrayXX<Scalar>> out(outputs, frames, 3);
    const Eigen::ArrayX<Scalar> trace = in.col(0) + in.col(1) + in.col(2);
    const Eigen::ArrayX<Scalar> square = in.template leftCols<3>().square().rowwise().sum() +
                                         2 * in.template rightCols<3>().square().rowwise().sum() +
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
