#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/write_mesh.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"

#include <clocale>
#include <locale>

namespace write_mesh_test {
using namespace dynsurf;

/// While it lives, the process writes 1234.5 as "1.234,5".
class CommaLocale {
 public:
  CommaLocale() : before_(std::locale::global(std::locale(std::locale::classic(), new Marks))) {
    std::setlocale(LC_ALL, "de_DE.UTF-8");  // For C's functions too, where it is installed.
  }
  ~CommaLocale() { std::locale::global(before_); }

 private:
  struct Marks : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale before_;
};

TEMPLATE_TEST_CASE("a mesh survives a round trip bit for bit, in any locale", "", float, double) {
  const CommaLocale comma;
  const Workspace folder;
  const Faces faces = shapes::plane(33).faces;
  Vertices<TestType> vertices(faces.maxCoeff() + 2, 3);
  Random random(3);
  std::generate_n(vertices.data(), vertices.size(), [&] {
    return static_cast<TestType>(random.normal() * std::exp(4 * random.normal()));
  });
  for (const char* name : {"a.obj", "a.ply", "a.OFF"}) {
    write_mesh(folder / name, vertices, faces);
    const Mesh<TestType> again = read_mesh<TestType>(folder / name);
    CHECK((again.vertices == vertices && again.faces == faces));
  }
}

TEST_CASE("meshes are written as their formats describe") {
  const Workspace folder;
  Eigen::MatrixXf vertices(3, 3);
  vertices << 0, 0, 0, 0.1F, 0, 0, 0, 2, 0;
  const Eigen::Matrix<long, 1, 3> faces(0, 1, 2);
  const auto written = [&](const char* name, const VertexAttributes& attributes = {}) {
    write_mesh(folder / name, vertices, faces, attributes);
    return contents(folder / name);
  };
  using samples::packed;
  CHECK(written("a.obj") == "v 0 0 0\nv 0.1 0 0\nv 0 2 0\nf 1 2 3\n");
  CHECK(written("a.off") == "OFF\n3 1 0\n0 0 0\n0.1 0 0\n0 2 0\n3 0 1 2\n");
  CHECK(written("a.stl").substr(80) ==
        samples::binary_stl({0, 0, 0, 0.1, 0, 0, 0, 2, 0}).substr(80));
  CHECK(!written("a.stl").starts_with("solid"));

  const VertexAttributes extra{.colours = VertexColours::Constant(3, 3, 'c'),
                               .values = {{"quality", Vector<float>::Constant(3, 7)}}};
  const std::string tail = "ccc" + packed<float>({7});
  CHECK(written("a.ply", extra) ==
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\n"
        "property float y\nproperty float z\nproperty uchar red\nproperty uchar green\n"
        "property uchar blue\nproperty float quality\nelement face 1\n"
        "property list uchar int vertex_indices\nend_header\n" +
            packed<float>({0, 0, 0}) + tail + packed<float>({0.1, 0, 0}) + tail +
            packed<float>({0, 2, 0}) + tail + '\3' + packed<std::int32_t>({0, 1, 2}));
  CHECK(read_labels(folder / "a.ply", 3).class_names == std::vector<std::string>{"#636363"});
}

TEST_CASE("a mesh that could not be read back is not written") {
  const Workspace folder;
  Mesh<double> mesh = parse_mesh(samples::obj, "a.obj");
  const auto with_values = [&](const char* file, const char* name, Index count) {
    write_mesh(folder / file, mesh, {.values = {{name, Vector<float>::Zero(count)}}});
  };
  CHECK_THROWS_WITH(with_values("a.obj", "fine", 5), says("only PLY holds"));
  CHECK_THROWS_WITH(with_values("a.ply", "fine", 4), says("4 values for 5 vertices"));
  CHECK_THROWS_WITH(with_values("a.ply", "two words", 5), says("'two words'"));
  CHECK_THROWS_WITH(with_values("a.ply", "x", 5), says("is taken"));
  mesh.vertices(0, 0) = 1e300;
  CHECK_THROWS_WITH(write_mesh(folder / "a.stl", mesh), says("not finite"));
  mesh.faces(0, 0) = 5;
  CHECK_THROWS_WITH(write_mesh(folder / "a.obj", mesh), says("none of the 5 vertices"));
  mesh.faces(0, 0) = 4;
  mesh.vertices(0, 0) = std::nan("");
  CHECK_THROWS_WITH(write_mesh(folder / "a.obj", mesh), says("not finite"));
  CHECK(listing(folder / "").empty());
}

}  // namespace write_mesh_test
