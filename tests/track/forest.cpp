#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/joints.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/track/forest_training.hpp>
#include <dynsurf/track/tracker.hpp>

#include "support/catch.hpp"
#include "support/threads.hpp"
#include "support/tracking.hpp"

#include <fstream>

namespace forest_test {
using namespace raw_frames;
using Eigen::Vector3d;

const Path fixtures = DYNSURF_TESTS_DIR "/fixtures/forest";

Mesh<float> rest() { return dancer().sequence.mesh(0); }

/// Trained on the first half of the dance.
std::shared_ptr<const Forest> trained(const ForestOptions& options) {
  MeshSequence<float> half(rest().faces);
  for (Index t = 0; t < 15; ++t) half.push_back(dancer().sequence.vertices(t));
  return std::make_shared<const Forest>(train_forest(half, rest(), options));
}

Torso torso() {
  const cli::TorsoJoints& joints = dancer().joints[0];
  return {joints.torso.cast<double>(), joints.left_shoulder.cast<double>(),
          joints.right_shoulder.cast<double>()};
}

/// `bytes` with a true checksum again.
std::string resealed(std::string bytes) {
  detail::to_bytes(&bytes[20], detail::forest_checksum(std::string_view(bytes).substr(24)));
  return bytes;
}

TEST_CASE("re-orientation takes the bones' cross product to x and their sum to z") {
  Random random(1);
  const Vector3d centre = random.normal(3, 1), left = random.normal(3, 1),
                 right = random.normal(3, 1);
  const Eigen::Matrix3d rotation = canonical_rotation(Torso{centre, centre + left, centre + right});
  CHECK(rotation.isUnitary());
  CHECK(rotation.determinant() > 0);
  CHECK((rotation * left.cross(right).normalized()).isApprox(Vector3d::UnitX()));
  CHECK((rotation * (left + right).normalized()).isApprox(Vector3d::UnitZ()));
  CHECK((canonical_rotation(left) * left.normalized()).isApprox(Vector3d::UnitZ()));
  CHECK_THROWS_WITH(canonical_rotation(Torso{centre, centre + left, centre - left}), says("line"));
  CHECK_THROWS_AS(canonical_rotation(Vector3d(0, 0, 0)), InvalidInput);
}

TEST_CASE("with or without a skeleton, a turned subject comes to the same canonical pose") {
  namespace own = detail::tracking;
  const own::PatchModel model =
      own::TemplateBuilder<>(detail::VertexView<double>(rest().vertices), rest().faces, 100, false)
          .model()
          .patches;
  const Torso joints{{0, 5, 0}, {8, 20, 0}, {-8, 20, 0}};
  const own::TorsoFrame<> frame(model, Vector3d::UnitY(),
                                GENERATE(true, false) ? std::optional(joints) : std::nullopt);
  const own::Mat3 turn = own::rotation_by({1, 2, -0.5F});
  const own::Poses poses = own::moved(model.rest(), {turn, {3, 4, 5}});
  CHECK(own::angle_between(frame(model, poses) * turn, frame.at_rest()) < 0.005);
}

TEST_CASE("the up axis is found, on the template, whatever the frames' axes and unit") {
  using Turn = std::array<int, 3>;
  const Turn own = GENERATE(Turn{0, 1, 2}, Turn{2, 0, 1}),
             theirs = GENERATE(Turn{0, 1, 2}, Turn{1, 2, 0});
  const float sign = GENERATE(1.F, -1.F);
  const auto turned = [&](const Vertices<float>& vertices, const Turn& order) -> Vertices<float> {
    return (vertices * Eigen::Vector3f(sign, sign, 1).asDiagonal())(Eigen::indexing::all, order);
  };
  MeshSequence<float> frames(rest().faces);
  for (Index t = 0; t < 30; ++t)
    frames.push_back(100 * turned(dancer().sequence.vertices(t), theirs));
  const Forest forest =
      train_forest(frames, Mesh<float>{turned(rest().vertices, own), rest().faces},
                   {.trees = 1, .depth = 1, .poses = 1, .voxels = 20, .cell = 4});
  CHECK(forest.data().up.cwiseAbs() == Vector3d::Unit(own[1] == 1 ? 1 : 2));
}

TEST_CASE("a forest finds a subject that is far from its template and faces another way") {
  const auto forest = trained({.trees = 3,
                               .pairs = 12,
                               .poses = 40,
                               .voxels = 300,
                               .bends = 2,
                               .cell = 1.5,
                               .torso = torso()});
  const Mesh<float> away{facing_away(dancer().sequence.vertices(29), 2.7F, 3), rest().faces};

  Tracker tracker(rest(), {.forest = forest});
  const TrackedFrame<float> found = tracker.track(shuffled(away, 1));
  CHECK_FALSE(found.lost);
  CHECK(vertex_error(found.vertices, away.vertices) < 0.04);

  const std::vector<Detection> matches = tracker.detect(tracker.observe(away));
  const auto near = std::ranges::count_if(matches, [&](const Detection& d) {
    return (away.vertices.row(d.match.vertex).transpose().cast<double>() - d.point).norm() < 0.1;
  });
  CHECK(10 * near > 7 * std::ssize(matches));

  CHECK(tracker.track(Mesh<float>{}).lost);
  const Mesh<float> back = dancer().sequence.mesh(20);
  CHECK(vertex_error(tracker.track(tracker.observe(back.vertices, vertex_normals(back))).vertices,
                     back.vertices) < 0.04);
}

TEST_CASE("training depends on the seed and not on the thread count, and files round-trip") {
  ForestOptions options{.trees = 2,
                        .depth = 5,
                        .pairs = 4,
                        .poses = 3,
                        .voxels = 50,
                        .cell = 2,
                        .local_frames = true,
                        .torso = torso()};
  const auto bytes = [&] { return format_forest(*trained(options)); };
  const std::string first = with_threads(1, bytes);
  CHECK((with_threads(2, bytes) == first));
  CHECK((format_forest(parse_forest(first, "f")) == first));
  options.seed = 1;
  CHECK((bytes() != first));
  options.torso->centre.y() = 1000;
  CHECK_THROWS_WITH(bytes(), says("far from the template"));
  CHECK_THROWS_WITH(trained({.trees = 0}), says("tree count"));
}

// The files were written by the first release, for a simulated figure. They never change.
TEST_CASE("a forest of version 1 still predicts what it did") {
  const Mesh<float> figure = read_mesh<float>(fixtures / "template.ply");
  const TrackOptions options{
      .forest = std::make_shared<const Forest>(read_forest(fixtures / "version1.forest"))};
  const Vertices<float> points = 44 * figure.vertices(Eigen::indexing::all, {2, 0, 1});
  const NormalField field(points, figure.faces, {.cell = 2});
  std::vector<Voxel> voxels;
  for (const auto point : points.rowwise()) voxels.push_back(field.voxel_of(point.cast<double>()));
  std::ifstream stored(fixtures / "version1.txt");
  Index same = 0;
  for (int vertex = -1; const ForestMatch& match : options.forest->predict(field, voxels)) {
    REQUIRE(stored >> vertex);
    same += static_cast<Index>(match.vertex == vertex);
  }
  CHECK(100 * same >= 98 * points.rows());  // Rounding may move a vertex into the next voxel.

  CHECK_NOTHROW(Tracker(Mesh<float>{1000 * figure.vertices, figure.faces}, options));
  CHECK_THROWS_WITH(Tracker(rest(), options), says("another template"));
  CHECK_THROWS_WITH(Tracker(shuffled(figure, 1), options), says("another template"));
}

TEST_CASE("a damaged forest file is refused, or else is safe to use") {
  const std::string bytes = read_file(fixtures / "version1.forest");
  CHECK_THROWS_WITH(parse_forest("ply\n", "a.forest"), says("a.forest: not a forest"));
  CHECK_THROWS_WITH(parse_forest(std::string(bytes).replace(16, 1, "\2"), "f"), says("version 2"));
  CHECK_THROWS_WITH(parse_forest(resealed(bytes + "x"), "f"), says("follow the last tree"));

  const NormalField field(rest().vertices, rest().faces, {.cell = 0.1});
  const std::vector<Voxel> voxels(4, field.voxel_of(rest().vertices.row(0).cast<double>()));
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 200; ++i) {
    const Index at = 24 + random.below(i % 2 == 0 ? 120 : std::ssize(bytes) - 24);
    CHECK_THROWS_AS(parse_forest(bytes.substr(0, at), "f"), FileError);
    CHECK_THROWS_AS(parse_forest(resealed(bytes.substr(0, at)), "f"), FileError);
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ (1 + random.below(255)));
    CHECK_THROWS_AS(parse_forest(changed, "f"), FileError);
    try {
      const Forest forest = parse_forest(resealed(changed), "f");
      CHECK(forest.predict(field, voxels)[0].vertex < forest.data().template_vertices);
    } catch (const FileError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("joints are read by name from a table") {
  const std::string rows = "head,0,9,0\nRShoulder,-1,2,0\nTorso,0,0,0\n";
  const Torso joints = parse_torso("joint,x,y,z\n" + rows + "left shoulder,1,2,3\n", "j.csv");
  CHECK(joints.left_shoulder == Vector3d(1, 2, 3));
  CHECK(joints.right_shoulder == Vector3d(-1, 2, 0));
  CHECK_THROWS_WITH(parse_torso("name,x,y,z\n" + rows, "j.csv"),
                    says("no row for the joint left_shoulder"));
  CHECK_THROWS_WITH(parse_torso("joint,x,y,z\n" + rows + rows, "j.csv"), says("line 6"));
  CHECK_THROWS_WITH(parse_torso("joint,x,y,z\n" + rows + "l_shoulder,1,-2,0\n", "j.csv"),
                    says("on a line"));
}

}  // namespace forest_test
