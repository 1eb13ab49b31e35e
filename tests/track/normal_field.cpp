#include <dynsurf/track/voxel_features.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace normal_field_test {
using namespace dynsurf;
using Eigen::Vector3d;
using Eigen::Vector3f;

constexpr double cell = 0.1;

NormalField field_of(const shapes::Mesh& mesh, int closing = 2) {
  return {mesh.vertices, mesh.faces, {.cell = cell, .closing = closing}};
}

Occupancy at(const NormalField& field, const Vector3d& point) {
  return field.occupancy(field.voxel_of(point));
}

template <class Visit>
void for_each_voxel(const Voxel& low, const Voxel& high, const Visit& visit) {
  for (int z = low.z(); z <= high.z(); ++z) {
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int x = low.x(); x <= high.x(); ++x) visit(Voxel(x, y, z));
    }
  }
}

Vector3f direct_sum(const NormalField& field, const Voxel& voxel) {
  Vector3f sum = Vector3f::Zero();
  for_each_voxel(voxel - 2, voxel + 2, [&](const Voxel& v) { sum += field.value(v); });
  return sum;
}

std::array<std::int8_t, 3> offset(const Voxel& step) {
  const auto small = step.cast<std::int8_t>().eval();
  return {small[0], small[1], small[2]};
}

TEST_CASE("a ball's field is its normal on the surface and the sentinels off it") {
  const shapes::Mesh ball = shapes::sphere(1, 120, 60);
  const NormalField field = GENERATE(true, false)
                                ? field_of(ball)
                                : NormalField(ball.vertices, ball.vertices, {.cell = cell});
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const Vector3d direction = random.normal(3, 1).normalized();
    CHECK(field.value(field.voxel_of(random.uniform(0, 0.8) * direction)) ==
          Vector3f::Constant(-2));
    CHECK(field.value(field.voxel_of(random.uniform(1.2, 30) * direction)) ==
          Vector3f::Constant(2));
    const Vector3d vertex = ball.vertices.row(random.below(ball.vertices.rows()));
    CHECK(field.value(field.voxel_of(vertex)).dot(vertex.cast<float>()) > 0.98);
  }
}

TEST_CASE("a triangle marks just the voxels that it meets") {
  const shapes::Mesh triangle{2.03 * Eigen::Matrix3d::Identity(), Eigen::RowVector3i(0, 1, 2)};
  const NormalField field = field_of(triangle);
  const Voxel origin = field.voxel_of(Vector3d::Constant(cell / 2));
  Index wrong = 0;
  for_each_voxel(Voxel::Constant(-2), Voxel::Constant(23), [&](const Voxel& v) {
    const bool meets = v.minCoeff() >= 0 && v.sum() <= 20.3 && v.sum() + 3 >= 20.3;
    wrong += static_cast<Index>(field.occupancy(origin + v) !=
                                (meets ? Occupancy::surface : Occupancy::outside));
  });
  CHECK(wrong == 0);
}

TEST_CASE("the fill is three-dimensional, and closes small holes but not narrow gaps") {
  const NormalField ring = field_of(shapes::torus(0.4, 60, 30));
  CHECK(at(ring, {0, 0, 0}) == Occupancy::outside);  // A slice across z would enclose it.
  CHECK(at(ring, {1, 0, 0}) == Occupancy::inside);

  const shapes::Mesh ball = shapes::sphere(1, 40, 20);
  shapes::Mesh holed = ball;
  for (Index f = ball.faces.rows(); f-- > 0;) {
    const auto near_hole = [&](int v) { return ball.vertices(v, 0) > 0.995; };
    if (std::ranges::any_of(ball.faces.row(f), near_hole)) holed = shapes::without_face(holed, f);
  }
  CHECK(at(field_of(holed, 0), {0, 0, 0}) == Occupancy::outside);
  CHECK(at(field_of(holed), {0, 0, 0}) == Occupancy::inside);

  shapes::Mesh other = ball;
  other.vertices.col(0).array() += 2.25;
  CHECK(at(field_of(shapes::joined(ball, other)), {1.15, 0, 0}) == Occupancy::outside);
}

TEST_CASE("box sums equal direct sums, also past the grid") {
  const NormalField field = field_of(shapes::moved(shapes::torus(0.4, 30, 15), 1, 0.6));
  float worst = 0;
  for_each_voxel(Voxel::Constant(-3), field.size() + 2, [&](const Voxel& voxel) {
    if (voxel.sum() % 3 != 0) return;
    worst = std::max(worst, (field.box_sum(voxel) - direct_sum(field, voxel)).norm());
  });
  CHECK(worst < 1e-2);  // A single wrong step of rounding would be more.
}

TEST_CASE("the eight channels are those of Table 1 and Equations 1 and 2") {
  const shapes::Mesh ball = shapes::sphere(1, 40, 20);
  const NormalField field = field_of(ball);
  const auto on_surface = [&](Index v) { return field.voxel_of(ball.vertices.row(v)); };
  const Voxel here = on_surface(130);
  const Voxel out = field.voxel_of({1.5, 0.2, 0}), in = field.voxel_of({0.1, 0.7, 0});
  const std::array<Voxel, 3> first{out, on_surface(255), in},
      second{out + 1, on_surface(420), in - 1};
  const Vector3f n = field.value(here), n1 = field.value(first[1]), n2 = field.value(second[1]);
  const auto axis = static_cast<std::uint8_t>(GENERATE(0, 1, 2));
  const Eigen::Matrix3f table{{n[axis] + 8, n1.dot(n) + 2, n[axis] - 4},
                              {n.dot(n2) + 6, n1.dot(n2), n.dot(n2) - 6},
                              {n[axis] + 4, n1.dot(n) - 2, n[axis] - 8}};
  const VoxelFeatures features(field, here);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const OffsetPair pair{offset(first[column] - here), offset(second[row] - here), axis};
      CHECK(features(pair, 0) == Approx(table(row, column)).margin(1e-5));
      const Vector3f s = direct_sum(field, first[column]) - direct_sum(field, second[row]);
      for (int channel = 1; const float expected : {s.x(), s.y(), s.z(), s.norm(), s.sum()}) {
        CHECK(features(pair, channel++) == Approx(expected).margin(1e-2));
      }
    }
  }
  CHECK(features({}, 6) == Approx((ball.vertices(130, 2) + 1) / 2).margin(0.06));
  CHECK(features({}, 7) == Approx((ball.vertices(130, 0) + 1) / 2).margin(0.06));
}

TEST_CASE("local frames turn with the shape") {
  const shapes::Mesh ring = shapes::torus(0.4, 80, 40);
  const NormalField field = field_of(ring);
  for (Index v = 0; v < ring.vertices.rows(); v += 37) {
    const Vector3d point = ring.vertices.row(v);
    const Voxel voxel = field.voxel_of(point);
    const Eigen::Matrix3f frame = local_frame(field, voxel);
    CHECK(frame.isUnitary(1e-4F));
    CHECK(frame.determinant() > 0);
    CHECK(frame.col(2).isApprox(field.value(voxel), 0.02F));
    // On the outer side, the surface falls away least along the ring.
    if (point.head<2>().norm() > 1.38) CHECK(std::abs(frame(2, 0)) < 0.6);

    // Wherever the voxel is, four steps along -z are inside and four along z outside.
    const OffsetPair across{.first = {0, 0, -4}, .second = {0, 0, 4}, .local = true};
    CHECK(VoxelFeatures(field, voxel, true)(across, 0) == Approx(field.value(voxel).x() - 4));
  }
}

TEST_CASE("a normal field refuses bad input") {
  const shapes::Mesh ball = shapes::sphere(1, 8, 4);
  CHECK_THROWS_WITH(NormalField(ball.vertices, ball.faces, {.cell = 0}), says("cell size"));
  CHECK_THROWS_WITH(NormalField(ball.vertices, ball.faces, {.cell = 1e-4}), says("the limit"));
  CHECK_THROWS_WITH(NormalField(ball.vertices, Faces()), says("no surface"));
}

}  // namespace normal_field_test
