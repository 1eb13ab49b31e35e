#pragma once
/// @file
/// What a feature is: any callable from a frame, or from a point of one, to channels.
///
/// Features see a surface moved to the origin and scaled to an area of 1 in its first frame, so a
/// model carries over to any length unit. They are called concurrently. NaN marks a value that is
/// undefined.

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/geometry/detail/vec3.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <tuple>

namespace dynsurf {

/// #V × 6 shape operators in space: xx, yy, zz, xy, xz, yz. Convex is positive.
using CurvatureTensors = Eigen::Matrix<float, Eigen::Dynamic, 6, Eigen::RowMajor>;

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

}  // namespace dynsurf
