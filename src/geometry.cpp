// The templates that measure meshes and their patches, which separate compilation builds once.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/detail/block_curvature.hpp>
#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/detail/flatten.hpp>
#include <dynsurf/geometry/detail/nearest_points.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>
#include <dynsurf/mesh/detail/integrals.hpp>
#include <dynsurf/mesh/detail/lloyd.hpp>
#include <dynsurf/mesh/detail/shortest_paths.hpp>
#include <dynsurf/mesh/detail/tiling.hpp>
#include <dynsurf/mesh/detail/topology_builder.hpp>
#include <dynsurf/mesh/seams.hpp>
#include <dynsurf/surface/activity.hpp>
#include <dynsurf/surface/detail/signal_measuring.hpp>

namespace dynsurf {

template Vector<double> detail::vertex_areas(const VertexView<double>&, const Faces&);
template Eigen::Vector4d detail::facing(const VertexView<double>&, const Faces&);
template EdgeGraph detail::edge_graph(const VertexView<double>&, const Topology&);
template ShortestPaths shortest_paths(const EdgeGraph&, const std::vector<int>&);
template Patches detail::make_patches(const VertexView<double>&, const Topology&,
                                      const PatchOptions&);
template Seamless detail::join_copies(const VertexView<double>&, Faces);
template std::vector<Tile> make_tiles(const Topology&, Index);
template void detail::build_topology(Topology&);
template Topology detail::reversed(Topology);

template Vector<double> detail::curvature(const VertexView<double>&, const Topology&,
                                          CurvatureChannel, const Smoothing&);
template void detail::BlockCurvature<Lanes<float>>::measure(const FrameBlock<Lanes<float>>&,
                                                            const CurvaturePlan&,
                                                            const Eigen::Ref<RowMatrix<float>>&);
template void detail::BlockCurvature<Lanes<double>>::measure(const FrameBlock<Lanes<double>>&,
                                                             const CurvaturePlan&,
                                                             const Eigen::Ref<RowMatrix<double>>&);
template void detail::CurvatureField<Lanes<float>>::fit(const std::vector<Vec3<Lanes<float>>>&,
                                                        const Stencil&);
template void detail::Smoothing::plan(const VertexView<double>&, const Topology&, double);
template SquareMap detail::square_map(const VertexView<double>&, const Topology&,
                                      const SquareMapOptions&);
template Matches<float> detail::nearest_points(const VertexView<float>&, const VertexView<float>&,
                                               const VertexView<float>&, const VertexView<float>&,
                                               const MatchOptions&);
template Matches<double> detail::nearest_points(const VertexView<double>&,
                                                const VertexView<double>&,
                                                const VertexView<double>&,
                                                const VertexView<double>&, const MatchOptions&);

template RowMatrix<float> blended(const Blend&, const RowMatrix<float>&);
template Blend neighbourhoods<>(const PatchLayout&, double);
template Activity measure_activity<>(const PatchSignals&, Index, Index, const ActivityOptions&);

namespace detail {

template void drop_glitches<>(PatchSignals&);
template PatchSignals measure_signals<>(const UnitSurface&, const ErasedFeature&,
                                        const SignalOptions&);
template PatchSignals measure_signals<>(const UnitSurface&, const FeatureTag&,
                                        const SignalOptions&);
template PatchSignals measure_feature(const UnitSurface&, const CurvatureFeature&,
                                      const SignalOptions&);

}  // namespace detail

}  // namespace dynsurf
