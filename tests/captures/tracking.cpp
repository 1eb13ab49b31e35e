#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "support/captures.hpp"
#include "support/catch.hpp"
#include "support/tracking.hpp"

namespace tracking_captures_test {
using namespace raw_frames;

/// The mean over frames 1 onward of the RMS vertex error. No frame or limb may be lost.
template <RawSequence Raw>
double mean_error(const Raw& raw, const FileSequence<float>& truth) {
  double sum = 0, farthest = 0;
  Index lost = 0;
  track_sequence(
      raw, truth.origin(), {}, [&](Index t, const Mesh<float>&, const TrackedFrame<float>& frame) {
        const Vertices<float> wanted = truth.vertices(t);
        sum += t > 0 ? vertex_error(frame.vertices, wanted) : 0;
        farthest =
            std::max<double>(farthest, (frame.vertices - wanted).rowwise().norm().maxCoeff());
        lost += static_cast<Index>(frame.lost);
      });
  CHECK(lost == 0);
  CHECK(farthest < 0.25);
  return sum / static_cast<double>(raw.size() - 1);
}

TEST_CASE("crane is tracked through its visual hulls", "[captures]") {
  const FileSequence<float> hulls(capture("crane-hulls")), truth(capture("crane"));
  CHECK(mean_error(hulls, truth) <= 0.040);
}

TEST_CASE("shuffled captures are tracked to within 9 mm", "[captures]") {
  const FileSequence<float> truth(capture(GENERATE("crane", "bouncing")));
  CHECK(mean_error(Shuffled<FileSequence<float>>{truth}, truth) <= 0.009);
}

}  // namespace tracking_captures_test
