#include "report/report.hpp"
#include "figure/sheet.hpp"
#include "report/names_only.hpp"
#include "report/packing.hpp"

#include "report/browse.hpp"
#include "support/catch.hpp"

#include <dynsurf/core/random.hpp>

#include <atomic>
#include <fstream>
#include <limits>
#include <string>

namespace report_tests {

using namespace dynsurf;
using namespace dynsurf::cli;

constexpr float undefined = std::numeric_limits<float>::quiet_NaN();
constexpr const char* markup = "</script><b>\"A\" & é</b><!--#data--><img src=x>";

/// A report with every section, about a waving sheet of `columns` vertices a row.
Report full_report(int columns, Index frames) {
  const Mesh<float> sheet = flat_sheet(columns, 1);
  Report report;
  report.title = markup;
  report.facts = {{markup, markup}, {"Not UTF-8", "\xff"}};
  report.warnings = {markup};
  report.classes = {"rigid", markup};
  report.channels = {markup};

  ReportSurface& surface = report.surface;
  surface.faces = surface.square.faces = sheet.faces;
  surface.frames = frames;
  surface.vertices = [flat = sheet.vertices](Index t) {
    Vertices<float> waved = flat;
    waved.col(2) = 0.1F * (6 * flat.col(0).array() + static_cast<float>(t)).sin();
    return waved;
  };
  surface.shape_index = [flat =
                             sheet.vertices](const MeshSequence<float>& kept) -> RowMatrix<float> {
    return 2 * flat.col(0).transpose().replicate(kept.size(), 1);
  };
  surface.distances = [flat = sheet.vertices](Index t) -> Vector<float> {
    return static_cast<float>(t) * flat.col(1).cwiseAbs();
  };
  surface.square.uv = sheet.vertices.leftCols(2).rowwise() + Eigen::RowVector2f(0.5F, 1);
  for (int v = 0; v < sheet.vertices.rows(); ++v) {
    surface.labels.push_back(sheet.vertices(v, 0) > 0 ? 1 : 0);
    surface.truth.push_back(v % 3 - 1);
    surface.confidence.push_back(v == 0 ? undefined : 0.9F);
    surface.novelty.push_back(static_cast<float>(v));
    surface.patch_of.push_back(2 * v / columns);
    surface.square.vertex_of.push_back(v);
  }
  surface.windows = {{0, frames / 2, surface.labels}, {frames / 2, frames, surface.truth}};
  report.patch = [frames](Index p) {
    const auto size = static_cast<float>(p + 1);
    const Matrix<float> signal = size * Random(p).normal<float>(frames, 3);
    return ReportPatch{signal, signal / 2, {{0, 0, 2}, {1, 2, frames}}, {0.2F * size, 0.1F, size}};
  };
  report.codebook = {{{{0.5, 0.2}, {0.5, -0.2}}, {1, 2, 3}}, {{0.9}, {2, 2, 1}}};
  report.class_histograms = Matrix<double>::Identity(2, 2);
  const Confusion both{Matrix<double>{{0.4, 0.1}, {0.2, 0.3}}};
  const Confusion one_class{Matrix<double>{{0.9, 0.1}, {0, 0}}};
  const Reliability reliability{{{}, {10, 0.9, 0.8}}, 0.1};
  report.protocols = {{markup,
                       {"=1+1", markup},
                       {{markup, {both, one_class}, {0.01, 0.02}, reliability},
                        {"bare", {one_class, {}}, {}, {}}}}};
  report.tracking = {{0.01, 5}, {undefined, 30, true, 0, markup}, {0.02, 6, false, 900}};
  return report;
}

TEST_CASE("a report works in a browser", "[report]") {
  const Workspace folder;
  Report full = full_report(12, 6);
  // The class on the right has half of the vertices, but three quarters of the area.
  full.surface.vertices = [even = full.surface.vertices](Index t) {
    Vertices<float> uneven = even(t);
    for (float& x : uneven.col(0)) x += x > 0 ? 2 * (x - 0.5F / 11) : 0;
    uneven.col(2) *= 0.05F * static_cast<float>(t);
    return uneven;
  };
  save_report(folder / "full.html", full);
  save_report(folder / "empty.html", {});
  full.surface.faces.setZero();
  save_report(folder / "blank.html", full);

  const std::optional<Outcome> found = browse(folder, "full.html empty.html blank.html");
  if (!found) return;
  const std::size_t blank = found->out.rfind("sections:");
  const std::string sound = found->out.substr(0, blank);
  CHECK_THAT(sound, !says("failed"));
  CHECK_THAT(sound,
             says(concat("sections: surface patch tracking square protocol-0 codebook.\ntitle: ",
                         markup)));
  CHECK_THAT(sound,
             says("colours: Label, Label over time, Known label, Errors, Confidence, Novelty, "
                  "Frequency, Damping, Amplitude, Distance, Shape index, Patch, Plain."));
  CHECK_THAT(sound, says("legend: rigid (26%)"));
  CHECK_THAT(sound, says(concat("loss: This frame is lost: ", markup)));
  CHECK_THAT(sound, says("sections: .\n"));
  CHECK_THAT(found->out.substr(blank), says("failed: the surface is blank"));
}

TEST_CASE("a report holds no full path", "[report]") {
  Report report = full_report(4, 3);
  report.title = "Classes of /home/ann/My Takes/dance/";
  report.facts = {{"/home/ann/a", "~/ann/b"}};
  report.warnings = report.notes = {"'/home/ann/a.obj' is unlike ../ann/b.obj: skin/cloth"};
  report.protocols[0].cases[0] = R"(C:\Users\ann\walk)";
  report.tracking[1].reason = "/home/ann/f_1.obj: it is empty";
  const std::string page = report_page(report);
  CHECK_THAT(page.substr(page.find(R"(id="report")"), 1000), says(R"("Classes of dance/")"));
  for (const char* folder : {"/ann", "ann/", "Users"})
    CHECK(page.find(folder) == std::string::npos);
  CHECK(names_only(report.warnings[0]) == "'a.obj' is unlike b.obj: skin/cloth");
  for (const char* text : {"N/A", "3 / 4 of them...", "a: b/c", "", "/"})
    CHECK(names_only(text) == text);
}

TEST_CASE("a spectrum has the frequency and the amplitude of a sine", "[report]") {
  for (const Index frames : {40, 128, 1000}) {
    const Eigen::ArrayXf times =
        Eigen::ArrayXf::LinSpaced(frames, 0, static_cast<float>(frames - 1));
    const Eigen::ArrayXf signal =
        100 + 3 * (2 * std::numbers::pi_v<float> * 25 / 128 * times).sin();
    const auto amplitudes = WelchSpectrum(frames)(signal.data());
    CHECK(amplitudes[24] == Approx(3).epsilon(0.01));
    CHECK(amplitudes[24] == amplitudes.maxCoeff());
    CHECK(amplitudes[0] < 0.2);
  }
}

TEST_CASE("the frames that were tracked worst are kept, however long the sequence", "[report]") {
  std::vector<ReportTrackedFrame> frames(100);
  frames[17].residual = 2;
  frames[41].lost = frames[42].lost = true;
  const std::vector<int> worst = worst_frames(frames);
  CHECK(worst == std::vector{41, 17, 0, 1, 2, 3});
  CHECK(pack_frames(full_report(4, 100).surface, 1, worst).times ==
        std::vector{0, 1, 2, 3, 17, 41, 50});
}

TEST_CASE("a report's text cannot end its element", "[report]") {
  const std::string page = report_page(full_report(4, 3));
  CHECK(page.find("<b>") == std::string::npos);
  CHECK(page.find("<!--") == std::string::npos);
  CHECK(page.find(R"(\u003c/script>\u003cb>)") != std::string::npos);
}

TEST_CASE("a long sequence's report is small, and reads few frames", "[report]") {
  Report report = full_report(100, 2000);
  std::atomic<int> read = 0;
  report.surface.vertices = [&read, frame = report.surface.vertices(0)](Index) {
    ++read;
    return frame;
  };
  report.patch = [](Index) { return ReportPatch{Matrix<float>::Zero(2000, 12), {}, {}}; };
  CHECK(report_page(report).size() < 15'000'000);
  CHECK(read > 40);
  CHECK(read < 100);
}

TEST_CASE("packed frames are the originals to within half a step", "[report]") {
  const ReportSurface surface = full_report(6, 10).surface;
  const Index n = surface.vertices(0).rows();
  const PackedFrames packed = pack_frames(surface, n * 8 * 4);
  REQUIRE(packed.thinning.count == 4);
  REQUIRE(packed.thinning.stride == 3);
  for (Index row = 0; row < std::ssize(packed.boxes); ++row) {
    const auto [low, high] = packed.boxes[row];
    const Eigen::ArrayXf codes =
        Eigen::ArrayX<std::uint16_t>::Map(&packed.positions[row * n], n).cast<float>();
    const Eigen::ArrayXf original = surface.vertices(row / 3 * 3).col(row % 3);
    CHECK((low + codes * (high - low) / 65534 - original).abs().maxCoeff() < 0.8e-5);
  }
  CHECK(packed.shape_index.front() == 0);
  CHECK(packed.shape_index.back() > 200);
  std::array<std::uint8_t, 2> codes{};
  Span{-1, 1}.encode(std::array{undefined, 7.0F}, codes.data());
  CHECK(codes == std::array<std::uint8_t, 2>{255, 254});
}

TEST_CASE("packed signals keep their modes and share a scale with their reconstruction",
          "[report]") {
  Report report;
  report.patch = [](Index) {
    const Matrix<float> ramp = Vector<float>::LinSpaced(41, 0, 1);
    return ReportPatch{ramp, ramp / 2, {{3, 0, 4}, {1, 4, 38}}};
  };
  const PackedSignals packed = pack_signals(report, 1, 63);
  REQUIRE(packed.thinning.count == 21);
  CHECK(packed.codes[20] == 254);
  CHECK(packed.codes[41] == 127);
  CHECK(std::vector{packed.modes[1], packed.modes[2], packed.modes[18], packed.modes[19]} ==
        std::vector<std::uint8_t>{3, 1, 1, 255});
}

TEST_CASE("a report whose parts disagree is refused before anything is written", "[report]") {
  Report report = full_report(4, 3);
  SECTION("labels") { report.surface.labels.pop_back(); }
  SECTION("classes") { report.classes.pop_back(); }
  SECTION("faces") { report.surface.faces(0, 0) = 999; }
  SECTION("square") { report.surface.square.vertex_of.pop_back(); }
  SECTION("scores") { report.protocols[0].cases.pop_back(); }
  SECTION("signals") {
    report.patch = [](Index p) { return ReportPatch{Matrix<float>::Zero(3 + p, 2), {}, {}}; };
  }
  SECTION("windows") { report.surface.windows[1].labels.pop_back(); }
  const Workspace folder;
  CHECK_THROWS_AS(save_report(folder / "report.html", report), InvalidInput);
  CHECK(std::filesystem::is_empty(folder / ""));
}

}  // namespace report_tests
