#include <dynsurf/io/detail/ply.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/track_to_folder.hpp>
#include <dynsurf/io/tracked_folder.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/track/take.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"
#include "support/tracking.hpp"

namespace take_test {
using namespace raw_frames;
using Wide = shapes::Mesh;

Wide body(Index t) {
  return {dancer().sequence.vertices(t).cast<double>(), dancer().sequence.faces()};
}

Wide at(Wide mesh, const Eigen::RowVector3d& shift) {
  mesh.vertices.rowwise() += shift;
  return mesh;
}

/// `mesh` with a face that joins two of its vertices, as a reconstruction does where parts touch.
Wide bridged(Wide mesh, int a, int b) {
  const Topology topology(mesh.faces, mesh.vertices.rows());
  Faces faces(mesh.faces.rows() + 1, 3);
  faces << mesh.faces, a, topology.neighbours(a)[0], b;
  return {mesh.vertices, faces};
}

/// The vertex from `first` on that is nearest to `point`.
int nearest(const Wide& mesh, const Eigen::RowVector3d& point, Index first = 0) {
  Index v = 0;
  (mesh.vertices.bottomRows(mesh.vertices.rows() - first).rowwise() - point)
      .rowwise()
      .squaredNorm()
      .minCoeff(&v);
  return static_cast<int>(first + v);
}

struct Tracked {
  TakePlan plan;
  std::vector<TrackedFrame<double>> frames;

  /// How far the last frame is from the same rows of `truth`.
  [[nodiscard]] double error(const Wide& truth) const {
    const Vertices<double> wanted = truth.vertices(plan.source_vertices, Eigen::indexing::all);
    return vertex_error(frames.back().vertices.cast<float>(), wanted.cast<float>());
  }
  [[nodiscard]] Index lost() const {
    return std::ranges::count(frames, true, &TrackedFrame<double>::lost);
  }
};

Tracked track(Index size, const std::function<Wide(Index)>& frame,
              const TakeOptions& options = {}) {
  std::ignore = dancer();
  Tracked result;
  track_take(
      {size,
       [&](Index t) {
         const Wide mesh = frame(t);
         return TakeFrame{mesh.vertices.cast<float>(), mesh.faces};
       }},
      options, [&](const TakePlan& plan) { result.plan = plan; },
      [&](Index, const TrackedFrame<double>& tracked) { result.frames.push_back(tracked); });
  return result;
}

TEST_CASE("the floor, litter, a prop and furniture are left out") {
  const Index count = body(0).vertices.rows();
  const double sole = body(0).vertices.col(1).minCoeff();
  Wide ground = shapes::graph(40, [](double, double) { return 0.0; });
  ground.vertices = (1.5 * ground.vertices(Eigen::indexing::all, {1, 2, 0})).eval();
  const auto frame = [&](Index t) {
    Wide scene = shapes::joined(body(t), at(ground, {0, sole, 0}));
    const int foot = nearest(body(t), {0, sole, 0});
    scene = bridged(scene, foot, nearest(scene, scene.vertices.row(foot), count));
    scene = shapes::joined(
        scene, at(shapes::sphere(0.04, 8, 6), {0.6, 0.2 * static_cast<double>(t + 1), 0.5}));
    scene = shapes::joined(scene, at(shapes::sphere(0.45, 30, 20), {-1, 0.7, -1}));
    const Eigen::RowVector3d head = body(t).vertices.row(nearest(body(0), {0, 9, 0}));
    return shapes::joined(scene,
                          at(shapes::sphere(0.12, 16, 12), head + Eigen::RowVector3d(0, 0.13, 0)));
  };
  const Tracked result = track(8, frame);
  REQUIRE(result.plan.floor);
  CHECK(result.plan.floor->up.y() == Approx(1));
  CHECK(result.plan.subjects == 1);
  REQUIRE(result.plan.source_vertices.back() < count);
  CHECK(std::ssize(result.plan.source_vertices) > count * 95 / 100);
  CHECK(result.lost() == 0);
  CHECK(result.frames.back().left_out == 3);
  CHECK(result.error(body(7)) < 0.025);
}

TEST_CASE("the flat half of a sheet, and the base of a dome, are no floor") {
  const bool dome = GENERATE(false, true);
  const auto frame = [&](Index t) {
    const double lift = 1 + 0.02 * static_cast<double>(t);
    if (!dome) return shapes::graph(30, [&](double x, double) { return lift * std::max(x, 0.0); });
    Wide ball = shapes::sphere(1, 40, 30);
    ball.vertices.col(2) = lift * ball.vertices.col(2).cwiseMax(0);
    return ball;
  };
  const TakePlan plan = track(3, frame).plan;
  CHECK_FALSE(plan.floor);
  CHECK(std::ssize(plan.source_vertices) == frame(0).vertices.rows());
}

TEST_CASE("two people are each tracked, at any thread count") {
  const auto frame = [](Index t) {
    return shapes::joined(body(t), at(body(20 - t), {1.2, 0, 0.3}));
  };
  const Tracked result = with_threads(1, [&] { return track(6, frame); });
  CHECK(result.plan.subjects == 2);
  CHECK(std::ssize(result.plan.source_vertices) == frame(0).vertices.rows());
  CHECK(result.lost() == 0);
  CHECK(result.error(frame(5)) < 0.02);
  CHECK(with_threads(3, [&] { return track(6, frame); }).frames.back().vertices ==
        result.frames.back().vertices);
}

TEST_CASE(
    "a take that starts with fused limbs gets a later template, and keeps frame 0's vertices") {
  const double sole = body(0).vertices.col(1).minCoeff();
  const auto frame = [&](Index t) {
    return t > 1 ? body(t)
                 : bridged(body(t), nearest(body(0), {0.3, sole, 0}),
                           nearest(body(0), {-0.3, sole, 0}));
  };
  const Tracked result = track(10, frame);
  CHECK(result.plan.source_frame == 0);
  CHECK(result.plan.template_frame > 1);
  CHECK(std::ssize(result.plan.source_vertices) > body(0).vertices.rows() * 98 / 100);
  CHECK(Tracked{result.plan, {result.frames[0]}}.error(body(0)) < 0.002);
  CHECK(result.lost() == 0);
  CHECK(result.error(body(9)) < 0.025);
}

TEST_CASE("a template in another unit, place, up axis and heading is aligned") {
  const Vertices<double> turned =
      facing_away(dancer().sequence.vertices(0), GENERATE(0.F, 2.4F), 5).cast<double>();
  const Tracked result =
      track(4, [](Index t) { return body(t + 2); },
            {.template_mesh =
                 Mesh<double>{1000 * turned(Eigen::indexing::all, {2, 0, 1}), body(0).faces}});
  CHECK(result.plan.template_scale == Approx(0.001).epsilon(0.02));
  CHECK(result.lost() == 0);
  CHECK(result.error(body(5)) < 0.025);
}

TEST_CASE("empty frames are lost and keep their place") {
  const Tracked result = track(8, [](Index t) { return t % 4 == 0 ? Wide{} : body(t); });
  REQUIRE(result.frames.size() == 8);
  CHECK(result.plan.source_frame == 1);
  CHECK(result.lost() == 2);
  CHECK(result.frames[4].reason == "nothing was reconstructed");
  CHECK(result.error(body(7)) < 0.02);
  CHECK_THROWS_WITH(track(2, [](Index) { return Wide{}; }), says("nothing was reconstructed"));
  CHECK_THROWS_WITH(track(2, [](Index t) { return Wide{body(t).vertices, {}}; }),
                    says("only with a template"));
}

/// Writes raw/f_0.ply to raw/f_3.ply, and opens them.
FileSequence<float> record(const Workspace& folder, double shift = 0) {
  std::filesystem::create_directory(folder / "raw");
  for (Index t = 0; t < 4; ++t) {
    const Wide frame =
        at(shapes::joined(at(shapes::sphere(0.04, 8, 6), {1, 1, 1}), body(t)), {shift, 0, shift});
    write_mesh(folder / concat("raw/f_", t, ".ply"), frame.vertices, frame.faces);
  }
  return FileSequence<float>(folder / "raw");
}

TEST_CASE("a tracked folder keeps far coordinates, knows its vertices, and notices edits") {
  const Workspace folder;
  const double shift = GENERATE(0.0, 5e6);
  const bool cache = GENERATE(false, true);
  const TrackLog log =
      track_to_folder(record(folder, shift), folder / "out",
                      {.format = cache ? TrackedFormat::npy : TrackedFormat::meshes});
  CHECK(log.json.find((folder / "").string()) == std::string::npos);
  const Vertices<double> last = FileSequence<double>(folder / "out").vertices(3);
  CHECK((last - at(body(3), {shift, 0, shift}).vertices).rowwise().norm().mean() < 0.01);

  const auto open = [&] {
    return TrackedFolder(FileSequence<float>(folder / "out", {.frames = {2, 4}}));
  };
  CHECK(open().source_vertices().front() == shapes::sphere(0.04, 8, 6).vertices.rows());
  CHECK(open().source_vertices().back() + 1 == open().source_vertex_count());
  CHECK_NOTHROW(open().vertices(1));
  CHECK_NOTHROW(open().curvature(1));
  std::string curvature = read_file(folder / "out/curvature.npy");
  write_file(folder / "out/curvature.npy", curvature.replace(curvature.size() - 24, 24, 24, 'C'));
  CHECK_THROWS_WITH(open().curvature(1), says("not the curvature"));
  if (cache) return;
  Vertices<double> edited = last;
  edited(7, 1) += 0.01;
  write_mesh(folder / "out/f_3.ply", edited, body(0).faces);
  CHECK_THROWS_WITH(open().vertices(1), says("f_3.ply: it has changed"));
}

TEST_CASE("tracked meshes keep an OBJ template's texture coordinates, materials and colours") {
  const Workspace folder;
  const auto [vertices, faces] = body(0);
  std::string text = "mtllib looks/skin.mtl\nvt 0.25 0.5\nvt 1 1\nvn 0 1 0\n";
  for (const auto v : vertices.rowwise())
    text += concat("v ", v[0], ' ', v[1], ' ', v[2], " 1 0.5 0\n");
  text += "usemtl my skin\n";
  for (const auto f : faces.rowwise())
    text += concat("f ", f[0] + 1, "/1/1 ", f[1] + 1, "/-1/1 ", f[2] + 1, "/2/1\n");
  put(folder / "actor.obj", text);
  put(folder / "looks/skin.mtl",
      "newmtl my skin\nmap_Kd -s 1 1 1 C:\\maps\\my face.png\nbump gone.png\n");
  put(folder / "looks/my face.png", "pixels");
  const TrackLog log =
      track_to_folder(record(folder), folder / "out", {.template_file = folder / "actor.obj"});

  const std::string written = contents(folder / "out/f_3.obj");
  CHECK(written.starts_with("mtllib skin.mtl\nv "));
  CHECK(written.find(concat(" 1 0.5 0\nvt 0.25 0.5\nvt 1 1\nusemtl my skin\nf ", faces(0, 0) + 1,
                            "/1 ", faces(0, 1) + 1, "/2 ")) != std::string::npos);
  CHECK(read_mesh(folder / "out/f_3.obj").faces == faces);
  CHECK(contents(folder / "out/skin.mtl") ==
        "newmtl my skin\nmap_Kd -s 1 1 1 my face.png\nbump gone.png\n");
  CHECK(contents(folder / "out/my face.png") == "pixels");
  CHECK_THAT(log.notes.front(), says("gone.png"));
}

TEST_CASE("the subject's vertices keep the colours of a PLY frame") {
  const Workspace folder;
  const Mesh<float> first = record(folder).origin();
  VertexColours colours(first.vertices.rows(), 3);
  for (Index i = 0; i < colours.size(); ++i) colours.data()[i] = static_cast<std::uint8_t>(i % 251);
  write_mesh(folder / "raw/f_0.ply", first, {.colours = colours});
  const TrackLog log = track_to_folder(FileSequence<float>(folder / "raw"), folder / "out");
  const std::array<std::string_view, 3> names{"red", "green", "blue"};
  const std::vector<double> kept =
      detail::parse_ply_triples(contents(folder / "out/f_2.ply"), "f_2.ply", names, names).values;
  REQUIRE(kept.size() == 3 * log.source_vertices.size());
  CHECK(kept.front() == colours(log.source_vertices.front(), 0));
  CHECK(kept.back() == colours(log.source_vertices.back(), 2));
  CHECK(read_mesh(folder / "out/f_2.ply").faces == body(0).faces);
}

}  // namespace take_test
