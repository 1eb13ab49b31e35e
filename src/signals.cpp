// The templates that measure patches, which separate compilation builds once.

#include <dynsurf/surface/activity.hpp>
#include <dynsurf/surface/detail/signal_measuring.hpp>

namespace dynsurf {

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
