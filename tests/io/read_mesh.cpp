#include <dynsurf/core/random.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/write_mesh.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"

#include <charconv>
#include <iomanip>
#include <limits>
#include <numbers>

namespace read_mesh_test {
using namespace dynsurf;
using namespace samples;

template <class M>
auto entries(const M& matrix) {
  return std::vector(matrix.data(), matrix.data() + matrix.size());
}

/// Twice each triangle's area, signed as seen from +z.
std::vector<double> doubled_areas(const Mesh<double>& mesh) {
  std::vector<double> areas;
  for (Index f = 0; f < mesh.faces.rows(); ++f) {
    const auto at = [&](Index k) -> Eigen::Vector3d { return mesh.vertices.row(mesh.faces(f, k)); };
    areas.push_back((at(1) - at(0)).cross(at(2) - at(0)).z());
  }
  return areas;
}

/// One polygon about the origin, with a corner at each of the `radii`.
std::string star(const std::vector<double>& radii) {
  std::string vertices;
  std::string face = "f";
  for (std::size_t i = 0; i < radii.size(); ++i) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(radii.size());
    vertices += concat(std::setprecision(17), "v ", radii[i] * std::cos(angle), ' ',
                       radii[i] * std::sin(angle), " 0\n");
    face += ' ' + std::to_string(i + 1);
  }
  return vertices + face + '\n';
}

template <Real Scalar>
Index wrongly_rounded(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += "v " + word + " 0 0\n";
  const Mesh<Scalar> mesh = parse_mesh<Scalar>(text + "f 1 2 3\n", "a.obj");
  Index wrong = 0;
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    Scalar exact = 0;
    detail::from_chars(words[v].data(), words[v].data() + words[v].size(), exact);
    const Scalar read = mesh.vertices(v, 0);
    wrong += static_cast<Index>(read != exact || std::signbit(read) != std::signbit(exact));
  }
  return wrong;
}

TEST_CASE("every spelling of a mesh gives the same vertices and faces") {
  for (const File& file : pyramids()) {
    INFO(file.name);
    const Mesh<double> mesh = parse_mesh(file.bytes, file.name);
    CHECK(entries(mesh.vertices) == pyramid_points);
    CHECK(entries(mesh.faces) == pyramid_triangles);
    CHECK(parse_mesh<float>(file.bytes, file.name).vertices == mesh.vertices.cast<float>());
  }
}

TEST_CASE("triangle strips alternate, restart and turn") {
  const std::string header =
      replaced(replaced(ply_header("ascii"), "face 5", "tristrips 1"), "uchar", "int");
  const Mesh<double> mesh = parse_mesh(
      header + replaced(obj_vertices, "v ", "") + "11 0 1 2 3 4 -1 4 3 3 2 1\n", "a.ply");
  CHECK(entries(mesh.faces) == std::vector{0, 1, 2, 2, 1, 3, 2, 3, 4, 3, 2, 1});
}

TEST_CASE("long runs of OBJ lines read as each line does alone") {
  Random random(5);
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random.below(4) > 0 ? 0 : random.below(std::ssize(choices))];
  };
  std::string text;
  std::vector<double> coordinates;
  std::vector<int> corners;
  for (int line = 0; line < 4000; ++line) {
    const bool face = line % 1000 >= 500;
    text += face ? "f" : "v";
    for (int k = 0; k < 3; ++k) {
      text += pick({" ", " ", "  ", "\t", " \\\n"});
      if (face) {
        corners.push_back(static_cast<int>(random.below(500)));
        text += concat(corners.back() + 1, pick({"", "/7", "//12", "/1234567/1234567", "/"}));
      } else {
        const std::string word =
            concat(random.below(200) - 99, pick({".5", "", ".015625", "e2", ".1234567890123456"}));
        coordinates.push_back(detail::to_number<double>(word).value_or(0));
        text += word;
      }
    }
    text += line == 0 ? "\n" : pick({"\n", "\r\n", " \n", " # 4\n", "\nvn 0 0 1\n"});
  }
  const Mesh<double> mesh = parse_mesh(text + "# end", "a.obj");
  CHECK((entries(mesh.vertices) == coordinates));
  CHECK((entries(mesh.faces) == corners));
  CHECK_THROWS_WITH(parse_mesh(text + "f 1 2 3\nf 1 2 2001\n" + std::string(99, '\n'), "a.obj"),
                    says("vertex index 2001 is out of range"));
}

TEST_CASE("an OBJ file that stops in mid-surface is refused, unless it says that it ends") {
  const Workspace folder;
  Mesh<double> mesh = shapes::plane(20);
  mesh.faces = mesh.faces.topRows(mesh.faces.rows() / 2).eval();
  write_mesh(folder / "a.obj", mesh);
  CHECK(read_mesh(folder / "a.obj").faces == mesh.faces);
  CHECK_THROWS_WITH(parse_mesh(replaced(contents(folder / "a.obj"), "# end\n", ""), "a.obj"),
                    says("the file is truncated"));
  // Loose vertices are no sign of that.
  mesh.vertices.bottomRows(mesh.vertices.rows() - mesh.faces.maxCoeff() - 1).col(2).setConstant(9);
  write_mesh(folder / "a.obj", mesh);
  CHECK_NOTHROW(parse_mesh(replaced(contents(folder / "a.obj"), "# end\n", ""), "a.obj"));
}

TEST_CASE("a path may have spaces, accents and an upper-case extension") {
  const Workspace folder;
  CHECK(read_mesh(put(folder / "prise été/Cône 1.OBJ", obj)).faces.rows() == 6);
  CHECK_THROWS_WITH(read_mesh(folder / "none.obj"), says("none.obj: cannot read: No such file"));
  CHECK_THROWS_WITH(read_mesh(folder / "prise été"), says("cannot read: Is a directory"));
}

TEST_CASE("STL is welded only on request") {
  for (const std::string& bytes : {text_stl, binary_stl(), binary_stl() + std::string(328, '\0')}) {
    const Mesh<double> soup = parse_mesh(bytes, "a.stl");
    CHECK(entries(soup.vertices) == stl_corners);
    CHECK(entries(soup.faces) == std::vector{0, 1, 2, 3, 4, 5});
    const Mesh<double> welded = parse_mesh(bytes, "a.stl", {.weld_stl = true});
    CHECK(entries(welded.vertices) == std::vector<double>{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0.5});
    CHECK(entries(welded.faces) == std::vector{0, 1, 2, 0, 2, 3});
  }
  CHECK(parse_mesh("v 0 0 0\n" + obj, "a.obj", {.weld_stl = true}).vertices.rows() == 6);
}

TEST_CASE("numbers are rounded as std::from_chars rounds them") {
  // Half way between two floats, and a hair to either side.
  std::vector<std::string> words{
      "8388608.5",        "4194304.25", "4194304.25000001", "4194304.74999999", "1.00000005960464",
      "1.00000005960465", "-0.0"};
  Random random(1);
  const auto digits = [&](Index count) {
    std::string text(count, '0');
    for (char& c : text) c = static_cast<char>('0' + random.below(10));
    return text;
  };
  while (words.size() < 20000) {
    std::string word = std::string(random.below(2), '-') + digits(1 + random.below(10));
    if (random.below(8) > 0) word += '.' + digits(random.below(19));
    if (random.below(8) == 0) word += "e-" + digits(1);
    words.push_back(word);
  }
  CHECK(wrongly_rounded<float>(words) == 0);
  CHECK(wrongly_rounded<double>(words) == 0);
}

TEST_CASE("the triangles of a concave polygon cover it exactly") {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> radii(4 + random.below(30));
    for (double& radius : radii) radius = random.uniform(0.05, 1);
    const auto n = std::ssize(radii);
    const double wedge = std::sin(2 * std::numbers::pi / static_cast<double>(n));
    double expected = 0;
    for (Index i = 0; i < n; ++i) expected += radii[i] * radii[(i + 1) % n] * wedge;
    const std::vector<double> areas = doubled_areas(parse_mesh(star(radii), "star.obj"));
    REQUIRE(std::ssize(areas) == n - 2);
    REQUIRE(std::ranges::min(areas) > 0);
    REQUIRE(std::accumulate(areas.begin(), areas.end(), 0.0) == Approx(expected));
  }
  // A dart from each of its corners, and a square with a bridge to a square hole.
  for (const char* face : {"f 1 2 3 4", "f 2 3 4 1", "f 3 4 1 2", "f 4 1 2 3"}) {
    const std::string dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\n";
    CHECK(doubled_areas(parse_mesh(dart + face, "dart.obj")) == std::vector{4.0, 4.0});
  }
  const std::vector<double> ring = doubled_areas(
      parse_mesh("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
                 "f 1 2 3 4 1 5 6 7 8 5",
                 "ring.obj"));
  CHECK(std::ranges::min(ring) > 0);
  CHECK(std::accumulate(ring.begin(), ring.end(), 0.0) == 16);
}

TEST_CASE("only concave polygons have a limit") {
  std::vector<double> radii(detail::max_concave_corners + 1, 1);
  CHECK(parse_mesh(star(radii), "a.obj").faces.rows() == detail::max_concave_corners - 1);
  radii[100] = 0.5;
  CHECK_THROWS_WITH(parse_mesh(star(radii), "a.obj"), says("past the limit of 4096"));
}

TEST_CASE("a bad mesh is refused with the file, the place and the cause") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::string little = ply_header("binary_little_endian");
  const std::string huge = "4000000000000";
  std::string many_vertices;
  for (int copy = 0; copy < 10; ++copy) many_vertices += obj_vertices;
  const std::vector<std::array<std::string, 3>> cases{
      {"a.glb", obj, "a mesh's name must end in"},
      {"a.obj", "", "the file is empty"},
      {"a.obj", obj_vertices, "no faces after 5 vertices"},
      {"a.obj", "v 0 0 0\nv 1 nan 0\n" + obj, "line 2: 'nan' is not a finite number"},
      {"a.obj", "v 1e999 0 0\n", "line 1: expected a number, found '1e999'"},
      {"a.obj", "v 0,5 1,0 2,0\n" + obj, "line 1: expected a number with a decimal point"},
      {"a.obj", "v 1 2\n" + obj, "line 1: expected a number, found the end of the line"},
      {"a.obj", "v 0 0 0\rv 1 2", "line 2: the file is truncated"},
      {"a.obj", obj + "f 1 2", "line 11: the file is truncated"},
      {"a.obj", many_vertices + "f 1 2 3", "line 51: the file is truncated"},
      {"a.obj", obj + "f 1 2\n", "line 11: a face has fewer than 3 corners"},
      {"a.obj", obj + "f 1 2 6\n" + obj_faces, "line 11: vertex index 6 is out of range"},
      {"a.obj", obj + "f 1 2 4294967297\n", "line 11: vertex index 4294967297 is out of range"},
      {"a.obj", obj + "f 0 1 2\n", "line 11: vertex index 0 is out of range"},
      {"a.obj", obj + "f 1 2 -6\n", "line 11: vertex index -6 is out of range"},
      {"a.obj", obj + "f 1 2 3.5\n", "line 11: expected a whole number, found '3.5'"},
      {"a.obj", obj + std::string(9, '\0'), "line 11: found binary data"},
      {"a.obj", "\xff\xfev", "the text is UTF-16"},
      {"a.obj", obj + "f 1/1 2/2 3/3" + std::string(9, '\0'), "line 11: found binary data"},
      {"a.obj", "v 0 0 1.#QNAN\n" + obj, "line 1: '1.#QNAN' is not a finite number"},
      {"a.obj", "v 0 0 3.4e38\n" + obj, "line 1: '3.4e38' is too large to be a measurement"},
      {"a.obj", "# Vertices: 5\n# Faces: 7\n" + obj, "the file is truncated: its faces stop at"},
      {"a.off", replaced(off, "-1.25", "-1.#IND00"), "line 7: '-1.#IND00' is not a finite"},
      {"a.off", off + "# " + std::string(9, '\0'), "line 13: found binary data"},
      {"a.off", "nOFF\n2\n5 5 0\n" + rows, "line 2: the dimension is not 3"},
      {"a.off", "XOFF\n5 5 0\n" + rows, "line 1: expected the keyword of an OFF file"},
      {"a.off", "OFF BINARY\n", "the file is truncated"},
      {"a.off", "OFF\n" + huge + " 1 0\n" + rows, "line 2: the header claims " + huge},
      {"a.off", "OFF\n5 6 0\n" + rows, "line 13: the file is truncated"},
      {"a.off", "OFF\n5 4 0\n" + rows, "line 12: there are more faces than the header's 4"},
      {"a.off", replaced(off, "3 1 0 4", "3 1 0 5"), "line 8: vertex index 5 is out of range"},
      {"a.ply", obj, "line 1: expected 'ply'"},
      {"a.ply", "ply\nformat ascii 1.0\n", "line 3: the file is truncated"},
      {"a.ply", ply_header("ascii", "quad"), "line 5: expected a PLY number type"},
      {"a.ply", replaced(text_ply, "float y", "float w"), "the header gives the vertices no x, y"},
      {"a.ply", replaced(text_ply, "vertex 5", "vertex " + huge), "the header claims " + huge},
      {"a.ply", replaced(binary_ply, "face 5", "face " + huge), "the header claims " + huge},
      {"a.ply", replaced(text_ply, "face 5", "face 4"), "10 bytes follow the data"},
      {"a.ply", replaced(text_ply, "3 1 0 4", "3 1 -1 4"), "line 16: vertex index -1 is out of"},
      {"a.ply", binary_ply.substr(0, binary_ply.size() - 1), "element 'face', row 4: the file is"},
      {"a.ply", little + packed<float>(std::vector(15, nan)) + ply_faces(), "vertex 0: the coord"},
      {"a.stl", binary_stl().substr(0, 150), "the header claims 2 facets but the file holds 1"},
      {"a.stl", binary_stl().substr(0, 134) + std::string(50, '\0'), "the last of its 2 facets"},
      {"a.stl", binary_stl() + std::string(50, 'x'), "the header claims 2 facets but the file"},
      {"a.stl", binary_stl(std::vector(9, nan)), "vertex 0: the coordinate nan is not"},
      {"a.stl", text_stl.substr(0, text_stl.find("endsolid")), "line 9: the file is truncated"},
      {"a.stl", replaced(text_stl, "   vertex 1 1 0\n", ""), "line 6: expected 'vertex'"}};
  for (const auto& [name, bytes, message] : cases) {
    CHECK_THROWS_WITH(parse_mesh(bytes, name), says(concat(name, ": ", message)));
  }
}

TEST_CASE("a format with counts notices every truncation") {
  for (const File& file : std::vector<File>{{"a.off", off},
                                            {"a.off", binary_off()},
                                            {"a.ply", text_ply},
                                            {"a.ply", crowded_ply()},
                                            {"a.stl", binary_stl()}}) {
    for (std::size_t length = 0; length + 1 < file.bytes.size(); ++length) {
      REQUIRE_THROWS_AS(parse_mesh(file.bytes.substr(0, length), file.name), FileError);
    }
  }
}

TEST_CASE("a file past the limit is refused unread") {
  const Workspace folder;
  std::filesystem::resize_file(put(folder / "a.obj", obj), max_file_bytes + 1);
  CHECK_THROWS_WITH(read_mesh(folder / "a.obj"), says("more than the limit of 2147483648"));
}

}  // namespace read_mesh_test
