// The tracker and the forest's training, as separate compilation builds them once.

#include <dynsurf/track/detail/forest_trainer.hpp>
#include <dynsurf/track/detail/take_tracking.hpp>

namespace dynsurf {

template class detail::tracking::Engine<>;
template void track_take(const Take&, const TakeOptions&, const OnPlan&, const OnTrackedFrame&,
                         const Progress&);
template Forest detail::tracking::grow_forest(const VertexView<double>&, const Faces&, Index,
                                              const std::function<Vertices<double>(Index)>&,
                                              const ForestOptions&, const Progress&);

}  // namespace dynsurf
