#pragma once
/// @file
/// Principal curvatures and the shape index, of a mesh or of every frame of a tracked sequence.

#include <dynsurf/geometry/curvature_tensor.hpp>
#include <dynsurf/geometry/frame_block.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <vector>

namespace dynsurf {

/// How to estimate curvature.
struct CurvatureOptions {
  /// The standard deviation of a Gaussian smoothing along the surface, in the mesh's units.
  /// At 0 a vertex's curvature depends on the vertices up to two edges away.
  double scale = 0;
};

/// One number that describes the curvature at a vertex.
enum class CurvatureChannel : std::uint8_t {
  shape_index,  ///< From -1, a cup, to 1, a cap. NaN where the surface is flat.
  curvedness,   ///< √((κ₁² + κ₂²) / 2), in 1 / length.
  mean,         ///< (κ₁ + κ₂) / 2, in 1 / length.
  gaussian,     ///< κ₁κ₂, in 1 / length².
  k1,           ///< The larger principal curvature, in 1 / length.
  k2,           ///< The smaller principal curvature, in 1 / length.
};

/// The curvature at each of #V vertices. Convex is positive, so a sphere has 1 / radius.
///
/// Every number of a vertex is NaN if its status is `degenerate`, `non_manifold` or `unused`. If it
/// is `flat`, the shape index and the directions are.
template <Real Scalar>
struct Curvatures {
  Vector<Scalar> k1;                 ///< The larger principal curvature, by signed value.
  Vector<Scalar> k2;                 ///< The smaller one.
  Vertices<Scalar> direction1;       ///< The unit direction of `k1`, up to sign.
  Vertices<Scalar> direction2;       ///< That of `k2`: the normal × `direction1`.
  Vector<Scalar> shape_index;        ///< From -1, a cup, to 1, a cap.
  Vector<Scalar> curvedness;         ///< √((κ₁² + κ₂²) / 2).
  std::vector<VertexStatus> status;  ///< Why a number is NaN, or rests on one side only.
};

namespace detail {

/// Fits one frame in each lane and writes one channel of each to a row of `rows`.
template <Lane L>
void curvature_rows(CurvatureField<L>& field, const std::vector<Vec3<L>>& positions,
                    const Topology& topology, const Smoothing& smoothing, CurvatureChannel channel,
                    const Eigen::Ref<RowMatrix<LaneScalar<L>>>& rows) {
  field.fit(positions, topology);
  field.smooth(smoothing);
  store_rows<L>(rows, [&](Index v) {
    const LocalCurvature<L> here = field[v];
    switch (channel) {
      case CurvatureChannel::curvedness:
        return here.curvedness();
      case CurvatureChannel::mean:
        return here.mean;
      case CurvatureChannel::gaussian:
        return here.gaussian();
      case CurvatureChannel::k1:
        return here.k1();
      case CurvatureChannel::k2:
        return here.k2();
      default:
        return here.shape_index();
    }
  });
}

template <Real Scalar>
[[nodiscard]] Curvatures<Scalar> principal_curvatures(const std::vector<Vec3<Scalar>>& positions,
                                                      const Topology& topology,
                                                      const Smoothing& smoothing) {
  CurvatureField<Scalar> field;
  field.fit(positions, topology);
  field.smooth(smoothing);
  const Index count = topology.vertex_count();
  const auto nan = undefined<Scalar>();
  const Vector<Scalar> values(count);
  const Vertices<Scalar> directions = Vertices<Scalar>::Constant(count, 3, nan);
  Curvatures<Scalar> result{values, values, directions, directions, values, values, {}};
  result.status.reserve(count);
  for (Index v = 0; v < count; ++v) {
    const LocalCurvature<Scalar> here = field[v];
    result.k1[v] = here.k1();
    result.k2[v] = here.k2();
    result.shape_index[v] = here.shape_index();
    result.curvedness[v] = here.curvedness();
    VertexStatus& status = result.status.emplace_back(topology.status(v));
    if (std::isnan(here.mean)) {
      status = std::max(status, VertexStatus::degenerate);
    } else if (here.is_flat()) {
      status = VertexStatus::flat;
    } else {
      const Vec3<Scalar> direction = field.direction(v);
      result.direction1.row(v) = as_row(direction);
      result.direction2.row(v) = as_row(cross(field.element(v).normal, direction));
    }
  }
  return result;
}

/// The smoothing of a sequence is planned on its first frame.
template <TrackedSequence S>
[[nodiscard]] Smoothing sequence_smoothing(const S& sequence, const Topology& topology,
                                           double scale) {
  if (sequence.size() == 0 || scale == 0) return {};
  return {sequence.vertices(0), topology, scale};
}

}  // namespace detail

/// Everything about the curvature of one mesh. `CurvatureField` tells the method.
/// @throws InvalidInput if `vertices` do not match `topology`, or the scale is out of range.
template <VertexMatrix V>
[[nodiscard]] Curvatures<typename V::Scalar> principal_curvatures(
    const V& vertices, const Topology& topology, const CurvatureOptions& options = {}) {
  return detail::principal_curvatures(detail::single_frame(detail::VertexView(vertices)), topology,
                                      Smoothing(vertices, topology, options.scale));
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] Curvatures<MeshScalar<M>> principal_curvatures(const M& mesh,
                                                             const CurvatureOptions& options = {}) {
  return principal_curvatures(vertices_of(mesh), Topology(mesh), options);
}

/// One channel of one mesh: #V values, NaN where undefined.
/// @throws InvalidInput if `vertices` do not match `topology`, or the scale is out of range.
template <VertexMatrix V>
[[nodiscard]] Vector<typename V::Scalar> curvature(const V& vertices, const Topology& topology,
                                                   CurvatureChannel channel,
                                                   const CurvatureOptions& options = {}) {
  using Scalar = typename V::Scalar;
  Vector<Scalar> values(vertices.rows());
  CurvatureField<Scalar> field;
  detail::curvature_rows(field, detail::single_frame(detail::VertexView(vertices)), topology,
                         Smoothing(vertices, topology, options.scale), channel,
                         Eigen::Map<RowMatrix<Scalar>>(values.data(), 1, values.size()));
  return values;
}

/// One channel of every frame: #frames × #V, NaN where undefined.
///
/// The smoothing scale is measured on the first frame, and stretches with the surface after it.
/// @throws InvalidInput if a frame does not match `topology`, or the scale is out of range.
template <TrackedSequence S>
[[nodiscard]] RowMatrix<SequenceScalar<S>> curvature(const S& sequence, const Topology& topology,
                                                     CurvatureChannel channel,
                                                     const CurvatureOptions& options = {}) {
  using L = Lanes<SequenceScalar<S>>;
  const Smoothing smoothing = detail::sequence_smoothing(sequence, topology, options.scale);
  RowMatrix<SequenceScalar<S>> values(sequence.size(), topology.vertex_count());
  for_each_block<L, CurvatureField<L>>(
      sequence, topology.vertex_count(), [&](const FrameBlock<L>& block, CurvatureField<L>& field) {
        detail::curvature_rows(field, block.positions, topology, smoothing, channel,
                               values.middleRows(block.first, block.count));
      });
  return values;
}

/// The same in constant memory: calls `sink(first, rows)` with a few frames at a time, in order.
template <TrackedSequence S, std::invocable<Index, const RowMatrix<SequenceScalar<S>>&> Sink>
void stream_curvature(const S& sequence, const Topology& topology, CurvatureChannel channel,
                      const CurvatureOptions& options, const Sink& sink) {
  using L = Lanes<SequenceScalar<S>>;
  struct Work {
    CurvatureField<L> field;
    RowMatrix<SequenceScalar<S>> rows;
  };
  const Smoothing smoothing = detail::sequence_smoothing(sequence, topology, options.scale);
  for_each_block<L, Work>(
      sequence, topology.vertex_count(),
      [&](const FrameBlock<L>& block, Work& work) {
        work.rows.resize(block.count, topology.vertex_count());
        detail::curvature_rows(work.field, block.positions, topology, smoothing, channel,
                               work.rows);
      },
      [&](const FrameBlock<L>& block, Work& work) { sink(block.first, work.rows); });
}

}  // namespace dynsurf
