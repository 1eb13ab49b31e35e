// The templates of io/ that take files to the classifier's signals.

#include <dynsurf/io/capture.hpp>

namespace dynsurf {

template VertexLabels Capture::labels(const Path&) const;
template PatchSignals Capture::measure(const FrameRange&, const FeatureTag&, SignalOptions);
template void Capture::track();
template CaptureFrames Capture::frames(const FrameRange&) const;

}  // namespace dynsurf
