#pragma once
/// @file
/// Principal curvatures and the shape index, of a mesh or of every frame of a tracked sequence.

#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/geometry/detail/curvature_tensor.hpp>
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

template <Lane L>
[[nodiscard]] L channel_of(const LocalCurvature<L>& here, CurvatureChannel channel) {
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

/// How one channel of a sequence is measured. The smoothing is planned on the first frame.
struct CurvaturePlan {
  CurvatureChannel channel;
  Smoothing smoothing;
  std::vector<Tile> tiles;

  template <TrackedSequence S>
  CurvaturePlan(const S& sequence, const Topology& topology, CurvatureChannel wanted, double scale)
      : channel(wanted) {
    if (sequence.size() > 0 && scale != 0) smoothing = {sequence.vertices(0), topology, scale};
    tiles = make_tiles(topology, smoothing.rounds() == 0 ? tile_size : whole_mesh);
  }
};

/// Carries out a `CurvaturePlan` on block after block, in the same memory.
template <Lane L>
class BlockCurvature {
 public:
  /// Writes each frame of `block` to a row.
  void measure(const FrameBlock<L>& block, const CurvaturePlan& plan,
               const Eigen::Ref<RowMatrix<LaneScalar<L>>>& rows) {
    found_.resize(rows.cols());
    L area(0);
    for (const Tile& tile : plan.tiles) {
      block.gather(tile.vertices, positions_);
      field_.fit(positions_, tile);
      field_.smooth(plan.smoothing);
      area += field_.area();
      for (Index i = 0; i < tile.own; ++i) found_[tile.vertices[i]] = field_.within_tile(i);
    }
    const L gentlest = gentlest_curvature(area);
    store_rows<L>(rows,
                  [&](Index v) { return channel_of(found_[v].or_below(gentlest), plan.channel); });
  }

 private:
  std::vector<Vec3<L>> positions_;
  CurvatureField<L> field_;
  std::vector<LocalCurvature<L>> found_;
};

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
  field.fit(detail::single_frame(detail::VertexView(vertices)), topology);
  field.smooth(Smoothing(vertices, topology, options.scale));
  for (Index v = 0; v < values.size(); ++v) values[v] = detail::channel_of(field[v], channel);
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
