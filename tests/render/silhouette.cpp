#include <dynsurf/io/cameras.hpp>
#include <dynsurf/render/silhouette.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"

namespace silhouette_test {
using namespace dynsurf;

/// On the z axis, looking down it, with a focal length of 100 pixels.
Camera above(double height) {
  return look_at({0, 0, height}, {0, 0, 0}, {0, 1, 0}, std::numbers::pi / 2, 300, 200);
}

Index area(const Silhouette& image) { return image.cast<Index>().sum(); }

TEST_CASE("a camera has columns to the right, rows down and pixel centres at whole numbers") {
  CHECK(above(2).project({1, 0.5, 0}).hnormalized().isApprox(Eigen::Vector2d(199.5, 74.5)));
  const Camera negated{-above(2).projection, 300, 200};
  CHECK(negated.facing({0, 0, 0}).projection == above(2).projection);
  CHECK_THROWS_AS(look_at({0, 1, 0}, {0, 0, 0}, {0, 1, 0}, 1, 8, 8), InvalidInput);
}

TEST_CASE("a square covers exactly its pixels, though edges run through pixel centres") {
  const shapes::Mesh square = GENERATE(shapes::plane(11), shapes::inverted(shapes::plane(2)));
  Silhouette expected = Silhouette::Zero(200, 300);
  expected.block(50, 100, 100, 100) = 1;
  CHECK(overlap_error(render_silhouette(above(2), square.vertices, square.faces), expected) == 0);
}

TEST_CASE("a ball's silhouette and depth are those of geometry") {
  const shapes::Mesh ball = shapes::sphere(1, 200, 100);
  const Silhouette image = render_silhouette(above(2), ball.vertices, ball.faces);
  CHECK(static_cast<double>(area(image)) ==
        Approx(std::numbers::pi * 100 * 100 / 3).epsilon(0.003));
  const Raster raster = rasterise(above(2), ball.vertices, ball.faces);
  CHECK(((raster.face >= 0) == (image != 0)).all());
  CHECK(raster.depth(100, 150) == Approx(1).margin(1e-3));
  CHECK(std::isinf(raster.depth(0, 0)));
  CHECK(ball.vertices(ball.faces(raster.face(100, 150), 0), 2) > 0.99);
}

TEST_CASE("only what is in front of the camera is drawn") {
  shapes::Mesh floor = shapes::plane(2);
  floor.vertices *= 1e4;
  const Camera level = look_at({0, 0, 1}, {1, 0, 1}, {0, 0, 1}, 1, 30, 20);
  const Silhouette image = render_silhouette(level, floor.vertices, floor.faces);
  CHECK(area(image.topRows(10)) == 0);
  CHECK(area(image.bottomRows(10)) == 300);
  CHECK(area(render_silhouette(Camera{-above(2).projection, 30, 20}, floor.vertices,
                               floor.faces)) == 0);
}

TEST_CASE("the overlap error counts pixels of either kind, averaged over views") {
  const shapes::Mesh square = shapes::plane(3);
  std::vector<CameraView> views(2, {above(2), Silhouette::Zero(200, 300)});
  views[0].silhouette.block(50, 103, 100, 100) = 255;
  views[0].silhouette(199, 299) = 1;
  CHECK(overlap_error(views, square.vertices, square.faces) == (601 + 10'000) / 2.0);
  views[1].silhouette.resize(2, 2);
  CHECK_THROWS_WITH(overlap_error(views, square.vertices, square.faces), says("2 by 2"));
  CHECK_THROWS_AS(render_silhouette(Camera{}, square.vertices, square.faces), InvalidInput);
}

TEST_CASE("cameras are read with their images by number") {
  const std::string matrix = "1 0 0 4\r\n0 2 0 5\r\n0 0 1e0 +6\r\n";
  CHECK(parse_camera("CONTOUR\r\n" + matrix, "c").projection(2, 3) == 6);
  CHECK_THROWS_WITH(parse_camera("1 0 0\n0 1 0\n0 0 1\n", "c.txt"),
                    says("c.txt: a camera needs 12"));
  CHECK_THROWS_WITH(parse_camera(matrix + "0 0 0 1", "c"), says("line 4"));
  CHECK_THROWS_WITH(parse_camera("0 0 0 0 0 0 0 0 0 0 0 0", "c"), says("singular"));

  const Workspace folder;
  put(folder / "notes.txt", "not a camera");
  CHECK_THROWS_WITH(read_cameras(folder / ""), says("no cameras"));
  put(folder / "camera1.txt", matrix);
  const Path image = put(folder / "camera1/cam1_0007.png", "");
  const std::vector<CameraImages> cameras = read_cameras(folder / "");
  REQUIRE(cameras.size() == 1);
  CHECK(cameras[0].image(7) == image);
  CHECK_THROWS_WITH(cameras[0].image(8), says("no image of frame 8"));
}

}  // namespace silhouette_test
