#include <dynsurf/io/capture.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"

namespace capture_test {
using namespace dynsurf;

TEST_CASE("lost frames are named by their places in the whole sequence") {
  CHECK(detail::describe_losses({false, false}, {}).empty());
  CHECK(detail::describe_losses({true, false, true, true, true}, {.begin = 10, .step = 2}) ==
        "the tracker lost 4 of 5 frames, which are left out: 10, 14 to 18");
}

TEST_CASE("a tracker's folder of the subject alone takes labels in either numbering") {
  const Workspace folder;
  put(folder / "t/0.obj", samples::obj);
  put(folder / "t/curvature.npy", samples::npy("<f4", "(1, 5, 6)", std::string(120, '\0')));
  put(folder / "t/track.json", R"({"source_vertex_count": 8, "source_vertex_ranges": [1, 3, 5, 8],
      "frames": [{"file": "0.obj", "lost": false, "fingerprints": [0, 0]}]})");
  const Capture capture(folder / "t");
  const std::string rows = "vertex,label\n0,a\n1,b\n2,a\n3,a\n4,a\n";
  CHECK(capture.labels(put(folder / "own.csv", rows)).classes == std::vector{0, 1, 0, 0, 0});
  CHECK(capture.labels(put(folder / "raw.csv", rows + "5,\n6,b\n7,a\n")).classes ==
        std::vector{1, 0, -1, 1, 0});
  CHECK_THROWS_WITH(capture.labels(put(folder / "other.csv", rows + "8,a\n")),
                    says("another mesh"));
  // The pyramid's first face is 1, 0, 4.
  CHECK(detail::RenumberedFolder(capture.source(), true).faces().row(0) ==
        Eigen::RowVector3i(2, 1, 7));
}

}  // namespace capture_test
