#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>

#include "support/captures.hpp"
#include "support/catch.hpp"

namespace readers_test {
using namespace dynsurf;

TEST_CASE("meshes as real tools save them have their known counts", "[captures]") {
  struct Counts {
    const char* file;
    Index vertices, triangles;
  };
  for (const Counts& known : std::vector<Counts>{
           {"3DSMaxExport.STL", 6000, 2000},
           {"Cube.off", 8, 12},
           {"Spider_ascii.stl", 4104, 1368},
           {"Spider_binary.stl", 4104, 1368},
           {"Wuson.off", 3205, 3732},
           {"Wuson.ply", 11184, 3732},
           {"WusonOBJ.obj", 2117, 3732},
           {"box.obj", 8, 12},
           {"box_without_lineending.obj", 8, 12},
           {"concave_polygon.obj", 64, 64},
           {"cube.ply", 8, 12},
           {"cube_binary.ply", 8, 12},
           {"cube_usemtl.obj", 8, 12},
           {"cube_uv.ply", 24, 12},
           {"cube_with_vertexcolors.obj", 8, 12},
           {"float-color.ply", 3, 1},
           {"multiple_spaces.obj", 4, 1},
           {"sphereWithHole.stl", 855, 285},
           {"spider.obj", 762, 1368},
           {"triangle_with_two_solids.stl", 6, 2},
           {"platonic_shelf.ply", 50, 80},
           {"platonic_shelf_ascii.ply", 50, 80},
           {"platonic_shelf_big_endian.ply", 50, 80},
       }) {
    INFO(known.file);
    const Mesh<double> mesh = read_mesh(capture("readers") / known.file);
    CHECK(mesh.vertices.rows() == known.vertices);
    CHECK(mesh.faces.rows() == known.triangles);
  }
}

TEST_CASE("no triangle of a real concave polygon is folded over", "[captures]") {
  const Mesh<double> mesh = read_mesh(capture("readers/concave_polygon.obj"));
  for (Index f = 0; f < mesh.faces.rows(); ++f) {
    const auto at = [&](Index k) -> Eigen::Vector3d { return mesh.vertices.row(mesh.faces(f, k)); };
    REQUIRE((at(1) - at(0)).cross(at(2) - at(0)).x() > 0);
  }
}

TEST_CASE("captures are told tracked or raw", "[captures]") {
  for (const std::string name : {"samba", "crane", "bouncing", "heart", "crane-hulls", "dancer"}) {
    INFO(name);
    const FileSequence<float> sequence(capture(name));
    const bool tracked = name != "crane-hulls" && name != "dancer";
    CHECK(sequence.looks_tracked() == tracked);
    CHECK(sequence.first_untracked() == (tracked ? std::nullopt : std::optional<Index>(1)));
  }
}

TEST_CASE("a real OBJ file that is cut at a line's end is refused", "[captures]") {
  for (const std::string name : {"samba", "bouncing", "heart", "crane-hulls", "dancer"}) {
    const std::string whole = read_file(FileSequence<float>(capture(name)).path(1));
    const std::size_t faces = whole.find("\nf ");
    for (const std::size_t tenths : {1, 3, 5, 7, 9}) {
      CAPTURE(name, tenths);
      const std::size_t end = whole.find('\n', faces + (whole.size() - faces) * tenths / 10);
      CHECK_THROWS_WITH(parse_mesh(whole.substr(0, end + 1), "a.obj"), says("is truncated"));
    }
  }
}

TEST_CASE("a capture's labels fit no other capture", "[captures]") {
  CHECK(read_labels(capture("samba.labels.csv"), 9971).class_names ==
        std::vector<std::string>{"non-rigid", "rigid"});
  CHECK_THROWS_WITH(read_labels(capture("samba.labels.csv"), 10002), says("for another mesh"));
  CHECK_THROWS_WITH(read_labels(capture("crane.labels.csv"), 9971), says("for another mesh"));
}

}  // namespace readers_test
