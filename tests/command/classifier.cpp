// train, classify, segment, evaluate and demo, as a user calls them.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/mesh/measures.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/figures.hpp"

#include <nlohmann/json.hpp>

#include <chrono>
#include <csignal>
#include <thread>

namespace classifier_command_test {

using namespace figures;
namespace fs = std::filesystem;

void write_frames(const Path& folder, Index count, const std::function<Mesh<float>(Index)>& frame) {
  fs::create_directories(folder);
  for (Index t = 0; t < count; ++t) write_mesh(folder / concat("f", t, ".ply"), frame(t));
}

/// Two figures with their labels, and m.json, a model of the first.
const Workspace& studio() {
  static const Workspace space;
  if (fs::exists(space / "m.json")) return space;
  for (const auto& [name, outfit] :
       {std::pair{"a", Outfit::skirt}, {"b", Outfit::shirt_and_trousers}}) {
    const Sample& figure = sample(outfit);
    write_frames(space / name, 50, [&](Index t) { return figure.sequence.mesh(t); });
    write_labels(space / concat(name, ".csv"), figure.labels);
  }
  REQUIRE(space.run("train a a.csv --model m.json").status == 0);
  return space;
}

double accuracy_on_b(const Path& labels) {
  const std::vector<int>& truth = sample(Outfit::shirt_and_trousers).labels.classes;
  return confusion(truth, read_labels(labels, std::ssize(truth)).classes, 2).balanced_accuracy();
}

TEST_CASE("classify writes labels, a coloured mesh and a report", "[command]") {
  const Workspace& space = studio();
  const Outcome outcome = space.run("classify $PWD/b --model $PWD/m.json --out o --json");
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(nlohmann::json::parse(outcome.out).at("classes").at(1).at("name") == "rigid");
  CHECK(contents(space / "o/labels.csv").starts_with("vertex,label,confidence\n0,"));
  CHECK(accuracy_on_b(space / "o/labels.csv") >= 0.9);
  CHECK(read_mesh<float>(space / "o/labels.ply").vertices ==
        sample(Outfit::shirt_and_trousers).sequence.vertices(0));
  CHECK(fs::file_size(space / "o/report.html") > 100'000);
  CHECK(contents(space / "o/report.html").find((space / "").parent_path().filename()) ==
        std::string::npos);

  fs::copy(space / "o", space / "again");
  REQUIRE(space.run("classify b --model m.json --out again --no-report --threads 1").status == 0);
  CHECK(contents(space / "again/labels.csv") == contents(space / "o/labels.csv"));
  CHECK_FALSE(fs::exists(space / "again/report.html"));
}

TEST_CASE("classify needs no model, and writes tables when asked", "[command]") {
  const Workspace& space = studio();
  const Outcome outcome = space.run("classify b --out t --tables --frames 4:50:2");
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(accuracy_on_b(space / "t/labels.csv") >= 0.93);
  CHECK_THAT(contents(space / "t/windows.csv"), says("confidence\n4,48,0,"));
  CHECK(std::ranges::count(contents(space / "t/patches.csv"), '\n') == 451);
  CHECK(fs::exists(space / "t/vertex_patches.csv"));

  write_file(space / "t/patches.csv", "my own\n");
  CHECK_THAT(space.run("classify b --out t --tables").err, says("no earlier result"));
  REQUIRE(space.run("classify b --out t --no-report --unit 1").status == 0);
  CHECK(accuracy_on_b(space / "t/labels.csv") >= 0.93);
  CHECK_FALSE(fs::exists(space / "t/windows.csv"));
  CHECK(contents(space / "t/patches.csv") == "my own\n");
  CHECK_THAT(space.run("classify b --out x --unit 1000").err, says("area of a person"));
  CHECK(space.run("classify b --out x --model ''").status == 1);
}

TEST_CASE("compare writes the distances between captures", "[command]") {
  const Workspace& space = studio();
  REQUIRE(space.run("compare a b a --out d.csv").status == 0);
  const std::string table = contents(space / "d.csv");
  CHECK(table.starts_with("name,a,b,a\na,0,0."));
  CHECK(table.ends_with(",0\n"));
  CHECK(space.run("compare a --out d.csv").status == 2);
}

TEST_CASE("a capture far from the origin gets the same labels, in shares of area", "[command]") {
  const Workspace& space = studio();
  const MeshSequence<float>& near = sample(Outfit::shirt_and_trousers).sequence;
  const Eigen::RowVector3d offset(5e6, 100, -4e6);
  fs::create_directories(space / "geo");
  for (Index t = 0; t < 50; ++t)
    write_mesh(space / concat("geo/", t, ".ply"), near.mesh(t), {.offset = offset});
  const Outcome outcome = space.run("classify geo --model m.json --out g --no-report --json");
  REQUIRE(outcome.status == 0);
  CHECK(accuracy_on_b(space / "g/labels.csv") >= 0.9);
  const Mesh<double> written = read_mesh(space / "g/labels.ply");
  CHECK((written.vertices - read_mesh(space / "geo/0.ply").vertices).cwiseAbs().maxCoeff() < 1e-6);

  const std::vector<int> classes = read_labels(space / "g/labels.csv", written).classes;
  const Vector<double> areas = vertex_areas(written.vertices, Topology(written));
  double first = 0;
  for (Index v = 0; v < areas.size(); ++v) first += classes[v] == 0 ? areas[v] : 0;
  CHECK(nlohmann::json::parse(outcome.out).at("classes").at(0).at("area_share").get<double>() ==
        Approx(first / areas.sum()).margin(1e-5));
}

TEST_CASE("classify counts and names the frames that were lost", "[command]") {
  const Workspace& space = studio();
  write_frames(space / "broken", 24, [](Index t) {
    Mesh<float> mesh = sample(Outfit::shirt_and_trousers).sequence.mesh(t);
    if (t >= 22) mesh = {0.01F * mesh.vertices, mesh.faces.colwise().reverse().rowwise().reverse()};
    return mesh;
  });
  REQUIRE(space.run("track broken --out mended --no-report").status == 0);
  const Outcome outcome = space.run("classify mended --model m.json --out l --no-report --json -q");
  CHECK_THAT(outcome.err, says("lost 2 of 24 frames, which are left out: 22 to 23"));
  CHECK(nlohmann::json::parse(outcome.out).at("lost_frames") == 2);
  CHECK_THAT(space.run("curvature mended --out mended/curvature.npy").err, says("it is an input"));
}

TEST_CASE("an interrupted run leaves nothing", "[command]") {
  const Workspace space;
  const std::string out = space / "d";
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    execl(DYNSURF_COMMAND, "dynsurf", "demo", "-q", "--threads", "1", "--out", out.c_str(),
          nullptr);
    _exit(1);
  }
  int status = 0;
  while (!fs::exists(out) && waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  REQUIRE(fs::exists(out));
  kill(child, SIGTERM);
  waitpid(child, &status, 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
  CHECK_FALSE(fs::exists(out));
}

TEST_CASE("classify says when a capture is unlike its training", "[command]") {
  const Workspace& space = studio();
  const MeshSequence<float> statue = frozen(sample(Outfit::skirt).sequence.mesh(9), 0);
  write_frames(space / "statue", 20, [&](Index t) { return statue.mesh(t); });
  CHECK_THAT(space.run("classify statue --model m.json --out s --no-report -q").err,
             says("unlike anything"));
}

TEST_CASE("raw frames are tracked first, with the labels that track then classify gives",
          "[command]") {
  const Workspace& space = studio();
  write_frames(space / "raw", 24, [](Index t) {
    Mesh<float> mesh = sample(Outfit::shirt_and_trousers).sequence.mesh(t);
    if (t != 5) return mesh;  // One frame that a glance at the first, middle and last would miss.
    mesh.vertices = mesh.vertices.colwise().reverse().eval();
    mesh.faces = static_cast<int>(mesh.vertices.rows()) - 1 - mesh.faces.array();
    return mesh;
  });
  const Outcome direct =
      space.run("classify raw --frames 2:24 --model m.json --out direct --no-report");
  REQUIRE(direct.status == 0);
  CHECK_THAT(direct.err, says("not tracked"));
  REQUIRE(space.run("track raw --out tracked --no-report").status == 0);
  const Outcome stepwise =
      space.run("classify tracked --frames 2:24 --model m.json --out stepwise --no-report");
  CHECK(stepwise.err.empty());
  CHECK(contents(space / "direct/labels.csv") == contents(space / "stepwise/labels.csv"));
  CHECK(accuracy_on_b(space / "direct/labels.csv") >= 0.85);
}

TEST_CASE("segment names its parts from the stillest", "[command]") {
  const Workspace& space = studio();
  REQUIRE(space.run("segment b --parts 2 --out parts --no-report").status == 0);
  CHECK_THAT(contents(space / "parts/labels.csv"), says(",part1,"));
  CHECK(accuracy_on_b(space / "parts/labels.csv") < 0.15);  // part0 is skin, the second class.
}

TEST_CASE("evaluate scores methods under both protocols", "[command]") {
  const Workspace& space = studio();
  const Outcome outcome = space.run(
      "evaluate --method amplitude a a.csv b b.csv --seeds 2 --patches 150 --out e --json");
  REQUIRE(outcome.status == 0);
  const auto scores = nlohmann::json::parse(outcome.out);
  for (const char* protocol : {"same_sequence", "unseen_subject"}) {
    const auto& method = scores.at(protocol).at("amplitude");
    CHECK(method.at("vertices").at("balanced_accuracy") > 0.85);
    CHECK(method.at("vertices").at("deviation") > 0);
    CHECK(method.at("sequences").size() == 2);
  }
  CHECK(fs::exists(space / "e/report.html"));
  CHECK_THAT(space
                 .run("evaluate a a.csv --method sw-svm --seeds 1 --patches 60 --train-frames 0:20 "
                      "--test-frames 30:50")
                 .out,
             says("sw-svm per region"));
}

TEST_CASE("bad input gets one line, status 1 and no output", "[command]") {
  const Workspace& space = studio();
  write_file(space / "one.csv", "vertex,label\n0,skin\n5,skin\n");
  write_file(space / "far.csv", "vertex,label\n0,skin\n99999,cloth\n");
  write_file(space / "cut.json", contents(space / "m.json").substr(0, 999));
  const std::string labels = contents(space / "a.csv");
  for (const auto& [call, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"train a one.csv --model x", "one.csv: one class only"},
           {"train a far.csv --model x", "far.csv"},
           {"train a a.csv --frames 0:19 --model x", "a: too few frames"},
           {"train a a.csv --model a.csv", "a.csv"},
           {"classify b --model cut.json --out x", "cut.json: the model is damaged"},
           {"classify b --frames 40:90 --model m.json --out x", "50"},
           {"classify b --fps 9000 --model m.json --out x", "too far"},
           {"segment b --parts 0200 --patches 100 --out x", "200 parts"}}) {
    CAPTURE(call);
    const Outcome outcome = space.run(call);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, says(cause));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK_FALSE(fs::exists(space / "x"));
  }
  CHECK(contents(space / "a.csv") == labels);
  fs::copy(space / "a.csv", space / "a/labels.csv");
  CHECK_THAT(space.run("classify a --model m.json --out a").err, says("no earlier result"));
  for (const char* call : {"train a --model x", "train a a.csv --model x --method best",
                           "segment a --out x", "evaluate a a.csv --test-frames 5"}) {
    CHECK(space.run(call).status == 2);
  }
}

TEST_CASE("a stored model of each format version predicts what it did", "[command]") {
  const Workspace space;
  const Path fixtures = DYNSURF_TESTS_DIR "/fixtures";
  REQUIRE(space
              .run(concat("classify ", fixtures / "figure/frames.npy", " --model ",
                          fixtures / "model-v1.json", " --out o --no-report"))
              .status == 0);
  const Index count = read_mesh<float>(space / "o/labels.ply").vertices.rows();
  CHECK(read_labels(space / "o/labels.csv", count) ==
        read_labels(fixtures / "model-v1.labels.csv", count));
}

}  // namespace classifier_command_test
