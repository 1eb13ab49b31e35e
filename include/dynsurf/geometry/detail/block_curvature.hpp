#pragma once
/// @file
/// One channel of the curvature of a sequence, a block of frames at a time.

#include <dynsurf/geometry/detail/curvature_tensor.hpp>

#include <vector>

namespace dynsurf::detail {

/// How one channel of a sequence is measured. It is planned on the first frame.
struct CurvaturePlan {
  CurvatureChannel channel;
  Smoothing smoothing;
  bool cubic = false;
  std::vector<Tile> tiles;

  template <TrackedSequence S>
  CurvaturePlan(const S& sequence, const Topology& topology, CurvatureChannel wanted, double scale)
      : channel(wanted) {
    if (sequence.size() > 0) {
      const VertexView<SequenceScalar<S>> first(sequence.vertices(0));
      require(first.size() == topology.vertex_count(), "frame 0 has ", first.size(),
              " vertices, not ", topology.vertex_count());
      cubic = is_clean_with_slivers(single_frame(first), topology);
      if (scale != 0) smoothing = {sequence.vertices(0), topology, scale};
    }
    tiles = make_tiles(topology, cubic || smoothing.rounds() > 0 ? whole_mesh : tile_size);
  }
};

/// Carries out a `CurvaturePlan` on block after block, in the same memory.
template <Lane L>
class BlockCurvature {
 public:
  /// Writes each frame of `block` to a row.
  void measure(const FrameBlock<L>& block, const CurvaturePlan& plan,
               const Eigen::Ref<RowMatrix<LaneScalar<L>>>& rows);

 private:
  std::vector<Vec3<L>> positions_;
  CurvatureField<L> field_;
  std::vector<LocalCurvature<L>> found_;
};

template <Lane L>
void BlockCurvature<L>::measure(const FrameBlock<L>& block, const CurvaturePlan& plan,
                                const Eigen::Ref<RowMatrix<LaneScalar<L>>>& rows) {
  found_.resize(rows.cols());
  L area(0);
  for (const Tile& tile : plan.tiles) {
    block.gather(tile.vertices, positions_);
    field_.fit(positions_, tile);
    if (plan.cubic) field_.refit(positions_);
    field_.smooth(plan.smoothing);
    area += field_.area();
    for (Index i = 0; i < tile.own; ++i) found_[tile.vertices[i]] = field_[i].principal();
  }
  const L gentlest = gentlest_curvature(area);
  store_rows<L>(rows, [&](Index v) { return found_[v].or_below(gentlest).channel(plan.channel); });
}

}  // namespace dynsurf::detail

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template void detail::BlockCurvature<Lanes<float>>::measure(
    const FrameBlock<Lanes<float>>&, const CurvaturePlan&, const Eigen::Ref<RowMatrix<float>>&);
extern template void detail::BlockCurvature<Lanes<double>>::measure(
    const FrameBlock<Lanes<double>>&, const CurvaturePlan&, const Eigen::Ref<RowMatrix<double>>&);
}  // namespace dynsurf
/// @endcond
#endif
