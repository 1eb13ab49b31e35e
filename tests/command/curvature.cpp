#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/write_mesh.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/shapes.hpp"

namespace curvature_command_tests {

using namespace dynsurf;
namespace fs = std::filesystem;

RowMatrix<double> array_in(const Path& file) {
  const auto [shape, values] = read_npy<double>(file);
  REQUIRE(shape.size() == 2);
  return Eigen::Map<const RowMatrix<double>>(values.data(), shape[0], shape[1]);
}

void write_frames(const Path& folder, int count, const std::function<shapes::Mesh(int)>& frame) {
  fs::create_directories(folder);
  for (int t = 0; t < count; ++t) write_mesh(folder / (std::to_string(t) + ".obj"), frame(t));
}

TEST_CASE("curvature of one mesh follows its winding, across seams, in its own vertex order") {
  const Workspace work;
  const shapes::Mesh ball = shapes::sphere(2, 12, 7);
  write_mesh(work / "ball.obj", shapes::with_vertex(shapes::soup(ball), {0, 0, 0}));
  REQUIRE(work.run("curvature ball.obj --out s.npy").status == 0);
  const RowMatrix<double> index = array_in(work / "s.npy");
  REQUIRE(index.size() == ball.faces.size() + 1);
  CHECK(index.leftCols(ball.faces.size()).isOnes(1e-3));
  CHECK(std::isnan(index(0, ball.faces.size())));

  write_mesh(work / "cup.ply", shapes::inverted(ball));
  CHECK_THAT(work.run("curvature cup.ply --out s.npy --channel shape_index").err, says("inward"));
  CHECK(array_in(work / "s.npy").isConstant(-1, 1e-3));
}

TEST_CASE("curvature of a tracked sequence has a row and pictures for each chosen frame") {
  const Workspace work;
  write_frames(work / "seq", 21, [](int t) { return shapes::sphere(1 + t, 48, 23); });
  const Outcome outcome = work.run(
      "curvature seq --frames 1:21 --channel mean --scale 0.5 --out h.npy --pictures p "
      "--map-size 32 --patches 9");
  REQUIRE(outcome.status == 0);
  const RowMatrix<double> mean = array_in(work / "h.npy");
  REQUIRE(mean.rows() == 20);
  for (int t = 0; t < 20; ++t) CHECK(mean.row(t).isConstant(1.0 / (2 + t), 1e-3));
  CHECK_THAT(outcome.out, says("the colours end at 0.5"));
  CHECK(read_mesh<double>(work / "p/meshes/frame_0020.ply").vertices.maxCoeff() == Approx(21));
  CHECK(contents(work / "p/patches.png").starts_with("\x89PNG"));
  CHECK(contents(work / "p/maps/frame_0001.png") != contents(work / "p/maps/frame_0020.png"));

  REQUIRE(work.run("curvature seq --frames 0:1 --out h.npy --pictures p --map-size 32").status ==
          0);
  CHECK_FALSE(fs::exists(work / "p/maps/frame_0020.png"));
}

TEST_CASE("curvature does not weld rims that part later") {
  const Workspace work;
  write_frames(work / "seq", 3, [](int t) {
    return shapes::joined(shapes::cylinder(1, 2, 24, 8), shapes::cylinder(1 + t, 2, 24, 8));
  });
  REQUIRE(work.run("curvature seq --channel k1 --out k.npy").status == 0);
  CHECK(array_in(work / "k.npy").bottomRightCorner(1, Index{24} * 8).isConstant(1.0 / 3, 0.01));
}

TEST_CASE("curvature tracks raw frames, even if only one of them is") {
  const Workspace work;
  const auto ring = [](int around) {
    shapes::Mesh mesh = shapes::torus(0.4, around, around / 2);
    return around == 48 ? mesh : shapes::inverted(mesh);
  };
  write_frames(work / "seq", 5, [&](int t) { return ring(t == 1 ? 96 : 48); });
  const Outcome outcome = work.run("curvature seq --channel k2 --out k.npy");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, says("tracking the frames first"));
  const shapes::Mesh subject = ring(48);
  const RowMatrix<double> k2 = array_in(work / "k.npy");
  REQUIRE(k2.cols() == subject.vertices.rows());
  for (Index v = 0; v < k2.cols(); ++v) {
    REQUIRE(k2(1, v) == Approx(shapes::torus_curvature(0.4, subject.vertices.row(v))).margin(0.1));
  }
}

TEST_CASE("curvature fails without leaving anything") {
  const Workspace work;
  write_frames(work / "seq", 6, [](int) { return shapes::sphere(1, 8, 5); });
  const std::string before = contents(work / "seq/0.obj");
  CHECK(work.run("curvature seq --out seq/0.obj").status == 1);
  CHECK(contents(work / "seq/0.obj") == before);
  CHECK_THAT(work.run("curvature seq --out s.ply").err, says("must end in .npy"));
  CHECK(work.run("curvature seq --out s.npy --channel colour").status == 2);
  for (const char* number : {"--range nan", "--range inf", "--range 0x1", "--patches 1.5"}) {
    CHECK(work.run(concat("curvature seq --out s.npy --pictures p ", number)).status == 2);
  }
  CHECK_THAT(work.run("curvature seq --out s.npy --scale -1").err, says("must not be negative"));
  CHECK_THAT(work.run("curvature seq --out s.npy --scale 20").err, says("scale is 20"));

  write_file(work / "seq/4.obj", "v 0 0");
  const Outcome outcome = work.run("curvature seq --out s.npy --pictures p --map-size 16");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, says("4.obj"));
  CHECK_FALSE(fs::exists(work / "s.npy"));
  CHECK_FALSE(fs::exists(work / "p"));
}

}  // namespace curvature_command_tests
