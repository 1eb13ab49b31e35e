#pragma once
/// @file
/// Principal curvatures and the shape index, of a mesh or of every frame of a tracked sequence.

#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/geometry/detail/block_curvature.hpp>
#include <dynsurf/geometry/detail/mesh_curvature.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/geometry/shape_index.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

namespace dynsurf {

/// How to estimate curvature.
struct CurvatureOptions {
  /// The standard deviation of a Gaussian smoothing along the surface, in the mesh's units.
  /// At 0 a vertex's curvature depends on the vertices up to two edges away.
  double scale = 0;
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

template <Real Scalar>
[[nodiscard]] Curvatures<Scalar> principal_curvatures(const VertexView<Scalar>& points,
                                                      const Topology& topology,
                                                      const Smoothing& smoothing) {
  using L = Lanes<Scalar>;
  const Index count = topology.vertex_count();
  Curvatures<Scalar> result;
  for (auto* values : {&result.k1, &result.k2, &result.shape_index, &result.curvedness})
    values->resize(count);
  for (auto* directions : {&result.direction1, &result.direction2}) directions->resize(count, 3);
  MeshCurvature<Scalar>(points, topology, smoothing)
      .read(
          [&](const LaneRun<L>& run, const ShapeOperator<L>& shape, const LocalCurvature<L>& here) {
            const L index = here.shape_index();
            const Vec3<L> direction = (L(1) + nan_of(index)) * shape.direction();
            run.store(here.k1(), result.k1.data());
            run.store(here.k2(), result.k2.data());
            run.store(index, result.shape_index.data());
            run.store(here.curvedness(), result.curvedness.data());
            run.store(direction, result.direction1.data());
            run.store(cross(shape.normal, direction), result.direction2.data());
          });
  result.status.assign(topology.statuses().begin(), topology.statuses().end());
  for (Index v = 0; v < count; ++v) {
    if (!std::isnan(result.shape_index[v])) continue;
    result.status[v] = std::max(
        result.status[v], std::isnan(result.k1[v]) ? VertexStatus::degenerate : VertexStatus::flat);
  }
  return result;
}

template <Real Scalar>
[[nodiscard]] Vector<Scalar> curvature(const VertexView<Scalar>& points, const Topology& topology,
                                       CurvatureChannel channel, const Smoothing& smoothing) {
  Vector<Scalar> values(topology.vertex_count());
  MeshCurvature<Scalar>(points, topology, smoothing)
      .read([&](const auto& run, const auto& /*shape*/, const auto& here) {
        run.store(here.channel(channel), values.data());
      });
  return values;
}

}  // namespace detail

/// Everything about the curvature of one mesh.
///
/// It is the fit of Rusinkiewicz (2004) over each ring of neighbours, or on a clean mesh full of
/// slivers that of Cazals and Pouget (2005).
/// @throws InvalidInput if `vertices` do not match `topology`, or the scale is out of range.
template <VertexMatrix V>
[[nodiscard]] Curvatures<typename V::Scalar> principal_curvatures(
    const V& vertices, const Topology& topology, const CurvatureOptions& options = {}) {
  return detail::principal_curvatures(detail::VertexView(vertices), topology,
                                      {vertices, topology, options.scale});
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
  return detail::curvature(detail::VertexView(vertices), topology, channel,
                           {vertices, topology, options.scale});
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
  const detail::CurvaturePlan plan(sequence, topology, channel, options.scale);
  auto values =
      detail::large_matrix<RowMatrix<SequenceScalar<S>>>(sequence.size(), topology.vertex_count());
  for_each_block<L, detail::BlockCurvature<L>>(
      sequence, topology.vertex_count(), [&](const FrameBlock<L>& block, auto& kernel) {
        kernel.measure(block, plan, values.middleRows(block.first(), block.count()));
      });
  return values;
}

/// The same in constant memory: calls `sink(first, rows)` with a few frames at a time, in order.
template <TrackedSequence S, std::invocable<Index, const RowMatrix<SequenceScalar<S>>&> Sink>
void stream_curvature(const S& sequence, const Topology& topology, CurvatureChannel channel,
                      const CurvatureOptions& options, const Sink& sink) {
  using L = Lanes<SequenceScalar<S>>;
  struct Work {
    detail::BlockCurvature<L> kernel;
    RowMatrix<SequenceScalar<S>> rows;
  };
  const detail::CurvaturePlan plan(sequence, topology, channel, options.scale);
  for_each_block<L, Work>(
      sequence, topology.vertex_count(),
      [&](const FrameBlock<L>& block, Work& work) {
        work.rows.resize(block.count(), topology.vertex_count());
        work.kernel.measure(block, plan, work.rows);
      },
      [&](const FrameBlock<L>& block, Work& work) { sink(block.first(), work.rows); });
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template Vector<double> detail::curvature(const VertexView<double>&, const Topology&,
                                                 CurvatureChannel, const Smoothing&);
}  // namespace dynsurf
/// @endcond
#endif
