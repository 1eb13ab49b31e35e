#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/render/silhouette.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"
#include "support/tracking.hpp"

#include <nlohmann/json.hpp>

#include <csignal>

namespace track_command_test {
using namespace raw_frames;

Mesh<float> pose(Index t) { return dancer().sequence.mesh(t); }

/// actor.ply, and raw/take_1.obj to raw/take_4.obj.
void record(const Workspace& folder) {
  write_mesh(folder / "actor.ply", pose(0));
  std::filesystem::create_directory(folder / "raw");
  for (Index t = 1; t <= 4; ++t) {
    write_mesh(folder / concat("raw/take_", t, ".obj"), shuffled(pose(t), t));
  }
}

nlohmann::json log_of(const Path& out) {
  return nlohmann::json::parse(contents(out / "track.json"));
}

TEST_CASE("track writes the template in every frame, and names the lost ones") {
  const Workspace folder;
  record(folder);
  write_mesh(folder / "raw/take_3.obj", Mesh<float>{3 * pose(3).vertices, pose(3).faces});
  const Outcome outcome = folder.run("track raw --template actor.ply --out out");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, says("tracked 3 of 4 frames"));
  CHECK_THAT(outcome.err, says("lost 1 of 4 frames: take_3.ply (the frame holds"));
  CHECK_THAT(listing(folder / "out"), says("curvature.npy distances.npy report.html take_1.ply "
                                           "take_2.ply take_3.ply take_4.ply track.json"));
  const Mesh<float> last = read_mesh<float>(folder / "out/take_4.ply");
  CHECK(last.faces == pose(0).faces);
  CHECK(vertex_error(last.vertices, pose(4).vertices) < 0.015);
  const auto frames = log_of(folder / "out")["frames"];
  REQUIRE(frames.size() == 4);
  CHECK(frames[2]["lost"] == true);
  CHECK(frames[2]["reason"].is_string());
  CHECK(frames[3]["lost"] == false);
  CHECK(frames[3]["iterations"] > 0);
  CHECK(frames[3]["residual"] < frames[2]["residual"]);

  // A step would leave gaps in the inputs' numbers.
  REQUIRE(folder.run("track raw --frames 1::2 --out out --no-report --icp").status == 0);
  CHECK(log_of(folder / "out")["frames"][1]["source"] == "take_4.obj");
  CHECK(read_mesh<float>(folder / "out/frame_0001.obj").faces == shuffled(pose(1), 1).faces);
  CHECK_FALSE(std::filesystem::exists(folder / "out/take_1.ply"));
}

TEST_CASE("an interrupted run leaves neither a result nor its tracked frames behind") {
  const Workspace folder;
  record(folder);
  std::string frames;
  for (int t = 0; t < 5000; ++t) frames += concat("raw/take_", 1 + t % 2, ".obj\n");
  write_file(folder / "long.txt", frames);
  const Outcome outcome = folder.run(
      "segment long.txt --template actor.ply --parts 2 --out out -q 2>.err & "
      "while kill -0 $! && ! ls dynsurf-*/.dynsurf-partial-*/*.ply; do sleep 0.05; done >.out "
      "2>&1; "
      "kill $!; wait $!");
  CHECK(outcome.status == 128 + SIGTERM);
  CHECK(listing(folder / "") == ".err .out actor.ply long.txt raw");
}

TEST_CASE("track fails before it writes anything") {
  const Workspace folder;
  record(folder);
  const std::string before = contents(folder / "raw/take_1.obj");
  CHECK(folder.run("track raw --out raw").status == 1);
  CHECK((contents(folder / "raw/take_1.obj") == before));
  CHECK(folder.run("track raw --out out --patches 0").status == 2);
  CHECK_THAT(folder.run("track raw --out out --forest actor.ply").err,
             says("actor.ply: not a forest"));
  put(folder / "raw/take_3.obj", "v 0 0 0\nf 1 2 3\n");
  CHECK_THAT(folder.run("track raw --out out").err, says("take_3.obj"));
  CHECK_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_CASE("track measures the overlap with silhouettes") {
  const Workspace folder;
  record(folder);
  const Camera camera = look_at({0, 1, 4}, {0, 1, 0}, {0, 1, 0}, 0.6, 160, 120);
  put(folder / "views/front.txt", concat(-camera.projection));
  Silhouette image = 255 * render_silhouette(camera, pose(1).vertices, pose(1).faces);
  image.topLeftCorner(10, 10) = 200;
  image.topRightCorner(10, 10) = 100;
  put(folder / "views/front/0001.pgm",
      "P5 160 120 255\n" + std::string(image.data(), image.data() + image.size()));
  const std::string command = "track raw --out out --views views --no-report";
  CHECK_THAT(folder.run(command).err, says("no image of frame 2"));
  REQUIRE(folder.run(command + " --frames 0:1").status == 0);
  CHECK(log_of(folder / "out")["mean_pixel_error"].get<double>() == Approx(100).margin(15));
}

TEST_CASE("track pairs silhouettes by the frame's number, and reads masks as they look") {
  const Workspace folder;
  const Camera camera = look_at({0, 1, 4}, {0, 1, 0}, {0, 1, 0}, 0.6, 160, 120);
  put(folder / "views/front.txt", concat(camera.projection));
  const auto mask = [&](Index t) {
    const Silhouette seen = render_silhouette(camera, pose(t).vertices, pose(t).faces);
    std::string bytes = "P5 160 120 65535\n";
    for (Index i = 0; i < seen.size(); ++i) bytes += {seen.data()[i] != 0 ? '\xff' : '\0', '\0'};
    return bytes;
  };
  for (Index t = 0; t < 7; ++t)
    put(folder / concat("views/front/cam1_", t, "_v3.pgm"), mask(t < 5 ? 29 : t));
  const auto [before, after] =
      GENERATE(std::pair("mesh.", ""), std::pair("mesh_", "_v2"), std::pair("", "/mesh"));
  for (Index t = 5; t < 7; ++t) {
    const Path file = folder / concat("raw/", before, t, after, ".obj");
    std::filesystem::create_directories(file.parent_path());
    write_mesh(file, pose(t));
  }
  const std::string command =
      concat("track 'raw/", before, '*', after, ".obj' --out out --views views --no-report");
  REQUIRE(folder.run(command).status == 0);
  CHECK(log_of(folder / "out")["mean_pixel_error"].get<double>() < 30);
  put(folder / "views/front/cam1_6_v3.pgm", mask(6).substr(0, 20'000));
  CHECK_THAT(folder.run(command).err, says("cam1_6_v3.pgm: the image is truncated"));
}

TEST_CASE("track takes point clouds and empty frames, writes a cache, and fails if all is lost") {
  const Workspace folder;
  record(folder);
  std::filesystem::create_directory(folder / "clouds");
  for (Index t = 1; t <= 3; ++t) {
    write_mesh(folder / concat("clouds/c", t, ".ply"),
               Mesh<float>{scattered(pose(t), t == 2 ? 0 : 12'000, t), {}});
  }
  CHECK_THAT(folder.run("track clouds --out out").err, says("only with a template"));
  const Outcome outcome = folder.run("track clouds --template actor.ply --cache pc2 --out out");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, says("frame 1 (nothing was reconstructed)"));
  CHECK(vertex_error(FileSequence<float>(folder / "out").vertices(2), pose(3).vertices) < 0.02);

  write_mesh(folder / "ball.obj", shapes::sphere(0.4, 40, 20));
  const Outcome failed = folder.run("track raw --template ball.obj --out none");
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, says("no frame could be tracked"));
  CHECK_FALSE(std::filesystem::exists(folder / "none"));
}

TEST_CASE("train-forest makes a forest that track takes for its own template only") {
  const Workspace folder;
  record(folder);
  const std::string small = " --model f --trees 2 --pairs 8 --poses 12 --bends 1";
  CHECK_THAT(folder.run("train-forest raw" + small).err, says("run `dynsurf track` first"));
  REQUIRE(folder.run("track raw --template actor.ply --out tracked --no-report").status == 0);
  put(folder / "joints.csv",
      "joint,x,y,z\ntorso,0,1.1,0\nleft_shoulder,0.2,1.4,0\nright_shoulder,-0.2,1.4,0\n");
  REQUIRE(
      folder.run("train-forest tracked --template actor.ply --joints joints.csv" + small).status ==
      0);

  const Mesh<float> away{facing_away(pose(5).vertices, 3, 2), pose(5).faces};
  write_mesh(folder / "away.obj", shuffled(away, 1));
  REQUIRE(
      folder.run("track away.obj --template actor.ply --forest f --out out --no-report").status ==
      0);
  CHECK(vertex_error(read_mesh<float>(folder / "out/frame_0000.ply").vertices, away.vertices) <
        0.04);
  CHECK_THAT(folder.run("track raw --forest f --out out").err, says("another template"));
}

}  // namespace track_command_test
