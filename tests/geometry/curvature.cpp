#include <dynsurf/geometry/curvature.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"

namespace curvature_tests {

using namespace dynsurf;

template <Real Scalar = double>
Curvatures<Scalar> measured(const shapes::Mesh& mesh, double scale = 0) {
  return principal_curvatures(Mesh<Scalar>{mesh.vertices.cast<Scalar>(), mesh.faces}, {scale});
}

/// Checks every vertex against `exact(point)`, which gives κ₁ and κ₂. The tolerance is relative to
/// the curvedness, and a rim, where the fit is one-sided, has its own.
template <Real Scalar>
void check_points(const shapes::Mesh& mesh, double inside, double rim,
                  const std::function<std::pair<double, double>(const shapes::Point&)>& exact) {
  const Curvatures<Scalar> found = measured<Scalar>(mesh);
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    const auto [k1, k2] = exact(mesh.vertices.row(v));
    const double size = std::hypot(k1, k2) / std::numbers::sqrt2;
    const double tolerance = found.status[v] == VertexStatus::regular ? inside : rim;
    const double index = 2 / std::numbers::pi * std::atan2(k1 + k2, k1 - k2);
    CAPTURE(v);
    REQUIRE(std::abs(found.k1[v] - k1) <= tolerance * size);
    REQUIRE(std::abs(found.k2[v] - k2) <= tolerance * size);
    REQUIRE(std::abs(found.curvedness[v] - size) <= tolerance * size);
    REQUIRE(std::abs(found.shape_index[v] - index) <= tolerance);
  }
}

TEMPLATE_TEST_CASE("curvature is right at every vertex", "", float, double) {
  SECTION("sphere, however uneven its faces") {
    shapes::Mesh ball = shapes::noisy(shapes::sphere(1, 48, 23), 0.002);
    ball.vertices = 2 * ball.vertices.rowwise().normalized();
    check_points<TestType>(ball, 5e-4, 0, [](const auto&) { return std::pair(0.5, 0.5); });
  }
  SECTION("inverted sphere") {
    check_points<TestType>(shapes::inverted(shapes::sphere(4, 48, 23)), 5e-4, 0,
                           [](const auto&) { return std::pair(-0.25, -0.25); });
  }
  SECTION("cylinder") {
    check_points<TestType>(shapes::cylinder(2, 4, 40, 12), 0.002, 0.005,
                           [](const auto&) { return std::pair(0.5, 0.0); });
  }
  SECTION("saddle") {
    const auto saddle = shapes::graph(41, [](double x, double y) { return (x * x - y * y) / 4; });
    check_points<TestType>(saddle, 0.01, 0.05, [](const shapes::Point& p) {
      const double slope = 1 + p.head<2>().squaredNorm() / 4;
      const double mean = p.z() / (4 * std::pow(slope, 1.5));
      const double deviation = std::sqrt(mean * mean + 0.25 / (slope * slope));
      return std::pair(mean + deviation, mean - deviation);
    });
  }
  SECTION("torus") {
    check_points<TestType>(shapes::torus(0.4, 80, 32), 0.02, 0, [](const shapes::Point& p) {
      return std::pair(2.5, shapes::torus_curvature(0.4, p));
    });
  }
}

TEST_CASE("principal directions on a torus run round the tube and along it") {
  const shapes::Mesh torus = shapes::torus(0.4, 60, 24);
  const Vertices<double> normals = vertex_normals(torus);
  for (const double scale : {0.0, 0.1}) {
    const Curvatures<double> found = measured(torus, scale);
    for (Index v = 0; v < normals.rows(); ++v) {
      const auto along = shapes::Point(-torus.vertices(v, 1), torus.vertices(v, 0), 0).normalized();
      REQUIRE(std::abs(found.direction2.row(v).dot(along)) > 0.998);
      REQUIRE(found.direction1.row(v).cross(found.direction2.row(v)).isApprox(normals.row(v)));
    }
  }
  CHECK(measured(shapes::sphere(1, 8, 5)).direction1.rowwise().norm().isOnes(1e-9));
}

TEST_CASE("the shape operator has the principal curvatures and directions") {
  const shapes::Mesh mesh = shapes::noisy(shapes::torus(0.4, 20, 9), 0.02);
  const Topology topology(mesh);
  const auto positions = detail::single_frame(detail::VertexView(mesh.vertices));
  detail::CurvatureField<double> field;
  field.fit(positions, topology);
  field.smooth({mesh.vertices, topology, 0.3});
  const Curvatures<double> found = measured(mesh, 0.3);
  for (Index v = 0; v < topology.vertex_count(); ++v) {
    const auto [xx, yy, zz, xy, xz, yz] = field.shape_operator(v);
    const Eigen::Vector3d first = found.direction1.row(v);
    const Eigen::Vector3d second = found.direction2.row(v);
    const Eigen::Matrix3d expected =
        found.k1[v] * first * first.transpose() + found.k2[v] * second * second.transpose();
    REQUIRE(expected.isApprox(Eigen::Matrix3d{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}, 1e-9));
  }
}

TEST_CASE("slivers do not magnify noise") {
  // Every other column of a tube lies close beside its neighbour, as marching cubes can leave it.
  const auto error = [](double shift) {
    const shapes::Mesh tube = shapes::grid(60, 20, true, false, [&](double u, double v) {
      const double angle = shapes::turn * (u + shift / 60 * std::fmod(std::round(60 * u), 2));
      return shapes::Point(std::cos(angle), std::sin(angle), 2 * v);
    });
    return (measured(shapes::noisy(tube, 5e-4)).shape_index.array() - 0.5).abs().mean();
  };
  CHECK(error(0.95) < 1.25 * error(0));
}

TEST_CASE("smoothing removes noise, and leaves a sphere as it is") {
  const shapes::Mesh torus = shapes::torus(0.4, 80, 32);
  const Vector<double> clean = measured(torus).shape_index;
  const auto error = [&](double scale) {
    return (measured(shapes::noisy(torus, 0.004), scale).shape_index - clean).norm();
  };
  CHECK(error(0.1) < error(0) / 3);
  const Curvatures<double> ball = measured(shapes::sphere(2, 48, 23), 1.5);
  CHECK(ball.k1.isConstant(0.5, 1e-4));
  CHECK(ball.k2.isConstant(0.5, 1e-4));
}

TEST_CASE("the shape index follows the shape alone") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const shapes::Mesh mesh = shapes::noisy(
        seed % 2 == 0 ? shapes::torus(0.4, 20, 9) : shapes::cylinder(1, 3, 15, 9), 0.03, seed);
    const Index count = mesh.vertices.rows();
    const std::vector<Index> place = random.sample(count, count);
    const double size = std::pow(10, random.uniform(-6, 6));
    const double scale = random.uniform(0, 0.5);
    const shapes::Mesh other =
        shapes::renumbered(shapes::moved(mesh, random.normal(), size), place);
    const Curvatures<double> before = measured(mesh, scale);
    const Curvatures<float> after = measured<float>(other, size * scale);
    const Curvatures<double> inside = measured(shapes::inverted(mesh), scale);
    for (Index v = 0; v < count; ++v) {
      CAPTURE(seed, v);
      REQUIRE(after.shape_index[place[v]] == Approx(before.shape_index[v]).margin(2e-3));
      REQUIRE(after.k1[place[v]] * size == Approx(before.k1[v]).margin(2e-3));
      REQUIRE(inside.shape_index[v] == Approx(-before.shape_index[v]).margin(1e-3));
    }
  }
}

TEMPLATE_TEST_CASE("a plane is flat, even after rounding far from the origin", "", float, double) {
  shapes::Mesh plane = shapes::moved(shapes::plane(40), 1);
  plane.vertices.array() += 100;
  for (const double scale : {0.0, 0.1}) {
    const Curvatures<TestType> found = measured<TestType>(plane, scale);
    CHECK(std::ranges::count(found.status, VertexStatus::flat) == 1600);
    CHECK(found.shape_index.array().isNaN().all());
    CHECK(found.direction1.array().isNaN().all());
    CHECK(found.curvedness.maxCoeff() < 0.05);
  }
  const auto bent = shapes::graph(20, [](double x, double) { return -0.002 * x * x; });
  CHECK(measured<TestType>(bent).shape_index.isConstant(0.5, 0.01F));
}

TEST_CASE("defects get a status and NaN, and spoil nothing far from them") {
  const shapes::Mesh ball = shapes::sphere(1, 24, 15);
  const auto extra = static_cast<int>(ball.vertices.rows());
  const int spot = ball.faces(300, 0);
  shapes::Mesh mesh = ball;
  Index marked = extra;
  VertexStatus expected = VertexStatus::degenerate;
  SECTION("an unused vertex") {
    mesh = shapes::with_vertex(ball, {5, 5, 5});
    expected = VertexStatus::unused;
  }
  SECTION("a fin") {
    mesh = shapes::with_face(shapes::with_vertex(ball, 1.1 * ball.vertices.row(spot)), spot,
                             ball.faces(300, 1), extra);
    marked = spot;
    expected = VertexStatus::non_manifold;
  }
  SECTION("a piece shrunk to a point") {
    mesh = shapes::joined(ball, shapes::moved(shapes::plane(3), 0, 0));
  }
  SECTION("a piece shrunk to a line") {
    mesh = shapes::joined(ball, shapes::grid(3, 3, false, false, [](double u, double v) {
                            return shapes::Point((u + v) * shapes::Point(0.1, 0.2, 0.7));
                          }));
  }
  for (const double scale : {0.0, 0.1}) {
    const Curvatures<float> found = measured<float>(mesh, scale);
    CHECK(found.status[marked] == expected);
    CHECK(std::isnan(found.k1[marked]));
    CHECK(std::isnan(found.shape_index[marked]));
    CHECK(found.direction2.row(marked).hasNaN());
    for (Index v = 0; v < extra; ++v) {
      if (ball.vertices.row(v).dot(ball.vertices.row(spot)) > 0.5) continue;
      REQUIRE(found.k2[v] == Approx(1).margin(1e-3));
    }
  }
}

TEST_CASE("faces wound against their neighbours, doubled or missing change nothing") {
  const shapes::Mesh ball = shapes::sphere(1, 16, 9);
  shapes::Mesh mesh = shapes::without_face(ball, 100);
  for (Index f = 0; f < mesh.faces.rows(); f += 3) std::swap(mesh.faces(f, 0), mesh.faces(f, 1));
  mesh = shapes::with_face(mesh, ball.faces(7, 1), ball.faces(7, 0), ball.faces(7, 2));
  CHECK(measured(mesh).shape_index.isOnes(1e-3));
}

TEMPLATE_TEST_CASE("a sequence gives what its frames give, at any thread count", "", float,
                   double) {
  using enum CurvatureChannel;
  const shapes::Mesh tube = shapes::with_vertex(shapes::cylinder(1, 2, 13, 6), {0, 0, 0});
  const Topology topology(tube);
  MeshSequence<TestType> sequence(tube.faces);
  for (std::uint64_t t = 0; t < 37; ++t) {
    Vertices<TestType> frame = shapes::noisy(tube, 0.02, t).vertices.template cast<TestType>();
    if (t == 5) frame.setZero();
    if (t == 6) frame(30, 1) = std::numeric_limits<TestType>::quiet_NaN();
    sequence.push_back(frame);
  }
  const auto same = [](const auto& a, const auto& b, double margin) {
    return ((a - b).array().abs() <= margin || (a.array().isNaN() && b.array().isNaN())).all();
  };

  for (const CurvatureChannel channel : {shape_index, curvedness, mean, gaussian, k1, k2}) {
    const RowMatrix<TestType> values = curvature(sequence, topology, channel);
    CHECK(values.row(5).array().isNaN().all());
    CHECK(std::isnan(values(6, 30)));
    CHECK(values.row(7).array().isNaN().count() == 1);
    for (Index t = 0; t < sequence.size(); ++t) {
      const auto found = principal_curvatures(sequence.vertices(t), topology);
      const std::array<Vector<TestType>, 6> expected{found.shape_index,
                                                     found.curvedness,
                                                     (found.k1 + found.k2) / 2,
                                                     found.k1.cwiseProduct(found.k2),
                                                     found.k1,
                                                     found.k2};
      const Vector<TestType> row = values.row(t);
      REQUIRE(same(row, expected[static_cast<std::size_t>(channel)], 1e-3));
      REQUIRE(same(row, curvature(sequence.vertices(t), topology, channel), 1e-3));
    }
  }

  const RowMatrix<TestType> whole =
      with_threads(1, [&] { return curvature(sequence, topology, mean, {0.4}); });
  CHECK(
      same(whole, with_threads(3, [&] { return curvature(sequence, topology, mean, {0.4}); }), 0));
  Index streamed = 0;
  with_threads(2, [&] {
    stream_curvature(sequence, topology, mean, {0.4}, [&](Index first, const auto& rows) {
      CHECK(first == streamed);
      CHECK(same(rows, RowMatrix<TestType>(whole.middleRows(first, rows.rows())), 0));
      streamed += rows.rows();
    });
  });
  CHECK(streamed == 37);

  sequence.push_back(Vertices<TestType>::Zero(4, 3));
  CHECK_THROWS_WITH(curvature(sequence, topology, mean), says("frame 37 has 4 vertices"));
}

TEST_CASE("a mesh of several tiles gives what it gives whole") {
  // Rims, a hole, a fin, an unused vertex and a faint bend, whose flatness rests on the whole area.
  shapes::Mesh mesh =
      shapes::without_face(shapes::noisy(shapes::cylinder(1, 1, 400, 12), 1e-3), 900);
  const auto extra = static_cast<int>(mesh.vertices.rows());
  mesh = shapes::with_vertex(shapes::with_vertex(mesh, {2, 2, 2}), {3, 3, 3});
  mesh = shapes::with_face(mesh, mesh.faces(300, 0), mesh.faces(300, 1), extra);
  mesh = shapes::joined(mesh, shapes::graph(50, [](double x, double) { return 2e-4 * x * x * x; }));
  const Index count = mesh.vertices.rows();
  mesh = shapes::renumbered(mesh, Random(1).sample(count, count));
  const Topology topology(mesh);
  REQUIRE(make_tiles(topology).size() == 4);

  const Curvatures<double> whole = measured(mesh);
  REQUIRE(std::ranges::count(whole.status, VertexStatus::flat) > 500);
  const MeshSequence<double> sequence(mesh.faces, {mesh.vertices});
  const RowMatrix<double> tiled = curvature(sequence, topology, CurvatureChannel::shape_index);
  for (Index v = 0; v < count; ++v) {
    CAPTURE(v);
    REQUIRE(std::isnan(tiled(0, v)) == std::isnan(whole.shape_index[v]));
    REQUIRE_FALSE(std::abs(tiled(0, v) - whole.shape_index[v]) > 1e-6);
  }
}

TEMPLATE_TEST_CASE("a clean mesh full of slivers has accurate curvature", "", float, double) {
  const shapes::Mesh mesh = shapes::uneven_torus(0.4, 100, 40);
  const Curvatures<TestType> found = measured<TestType>(mesh);
  Vector<double> errors(mesh.vertices.rows());
  for (Index v = 0; v < errors.size(); ++v) {
    errors[v] = std::hypot(found.k1[v] - 2.5,
                           found.k2[v] - shapes::torus_curvature(0.4, mesh.vertices.row(v))) /
                2.5;
  }
  CHECK(errors.mean() < 0.008);
  CHECK(errors.maxCoeff() < 0.06);
  const MeshSequence<TestType> sequence(mesh.faces, {mesh.vertices.cast<TestType>()});
  const Vector<TestType> streamed =
      curvature(sequence, Topology(mesh), CurvatureChannel::k2).row(0);
  CHECK((streamed - found.k2).cwiseAbs().maxCoeff() < 0.02);

  const auto is_clean = [](const shapes::Mesh& other) {
    return detail::is_clean_with_slivers(detail::single_frame(detail::VertexView(other.vertices)),
                                         Topology(other));
  };
  CHECK_FALSE(is_clean(shapes::noisy(mesh, 0.003)));
  CHECK_FALSE(is_clean(shapes::torus(0.4, 100, 40)));
}

TEST_CASE("a wide scale damps a ripple as a Gaussian does, however uneven the mesh") {
  // The mean curvature of a faint ripple is a cosine too.
  constexpr double scale = 0.2;
  constexpr double height = 1e-3;
  for (const double grading : {0.01, 3.0}) {
    const auto warp = [=](double u) {
      return std::sinh(grading * (2 * u - 1)) / std::sinh(grading);
    };
    const shapes::Mesh mesh = shapes::grid(121, 121, false, false, [&](double u, double v) {
      return shapes::Point(warp(u), warp(v), height * std::cos(4 * warp(u) + 3 * warp(v)));
    });
    const Vector<double> found =
        curvature(mesh.vertices, Topology(mesh), CurvatureChannel::mean, {scale});
    const double gain = std::exp(-25 * scale * scale / 2);
    double worst = 0;
    for (Index v = 0; v < found.size(); ++v) {
      if (mesh.vertices.row(v).norm() > 0.4) continue;
      worst = std::max(worst, std::abs(found[v] / 12.5 - gain * mesh.vertices(v, 2)) / height);
    }
    CAPTURE(grading);
    CHECK(worst < 0.05);
  }
}

}  // namespace curvature_tests
