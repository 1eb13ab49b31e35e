// The templates of geometry/ that separate compilation builds once.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/detail/block_curvature.hpp>
#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/detail/flatten.hpp>
#include <dynsurf/geometry/detail/nearest_points.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>

namespace dynsurf {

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

}  // namespace dynsurf
