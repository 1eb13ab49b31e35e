#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"

#include <nlohmann/json.hpp>

namespace info_test {
using namespace samples;

TEST_CASE("info describes a sequence and its defects") {
  const Workspace folder;
  put(folder / "walk/1.obj", obj);
  put(folder / "walk/2.obj", obj);
  CHECK(folder.run("info walk").out ==
        "frames      2\nvertices    5\ntriangles   6\ntracked     yes\ncomponents  1\n"
        "extent      1 x 1 x 1.25\ndefects     none\n");

  put(folder / "walk/4.obj", obj + "v 2 0 0\nv 2 0 0\nf 1 2 6\nf 1 1 2\n");
  const auto info =
      nlohmann::json::parse(folder.run("info walk --allow-gaps --frames 2: --json").out);
  CHECK(info["frames"] == 1);
  CHECK(info["vertices"] == 7);
  CHECK(info["triangles"] == 8);
  CHECK(info["tracked"] == false);
  CHECK(info["first_untracked_frame"] == 2);
  for (const char* defect : {"non_manifold_edges", "unused_vertices", "duplicate_vertices",
                             "degenerate_faces", "zero_area_faces"}) {
    CHECK(info["defects"][defect] == 1);
  }
  put(folder / "a.stl", text_stl);
  CHECK_THAT(folder.run("info a.stl").out, says("vertices    6\n"));
}

TEST_CASE("info fails with a line for each bad frame") {
  const Workspace folder;
  for (const char* name : {"1.obj", "2.obj", "4.obj", "5.obj"}) put(folder / name, obj);
  put(folder / "3.obj", obj_vertices + "f 1 2 9\n");
  const Outcome bad = folder.run("info '*.obj'");
  CHECK(bad.status == 1);
  CHECK(bad.out.empty());
  CHECK(bad.err ==
        "dynsurf: 3.obj: line 6: vertex index 9 is out of range: there are 5 vertices\n");
  CHECK(folder.run("info . --frames 0:2").status == 0);
  CHECK(folder.run("info . --frames 0:6").status == 1);
  CHECK(folder.run("info . --frames two").status == 2);
  put(folder / "1.obj", "");
  const Outcome worse = folder.run("info .");
  CHECK(worse.status == 1);
  CHECK_THAT(worse.err, says("1.obj: the file is empty") && says("3.obj: line 6"));
  std::filesystem::remove(folder / "3.obj");
  CHECK_THAT(folder.run("info .").err, says("(--allow-gaps reads it anyway)"));
}

}  // namespace info_test
