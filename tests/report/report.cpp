#include "report/report.hpp"
#include "figure/sheet.hpp"
#include "report/packing.hpp"

#include "support/catch.hpp"
#include "support/command.hpp"

#include <atomic>
#include <fstream>
#include <limits>
#include <sstream>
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
  surface.shape_index = [flat = sheet.vertices](Index) -> Vector<float> { return 2 * flat.col(0); };
  surface.square.uv = sheet.vertices.leftCols(2).rowwise() + Eigen::RowVector2f(0.5F, 1);
  for (int v = 0; v < sheet.vertices.rows(); ++v) {
    surface.labels.push_back(sheet.vertices(v, 0) > 0 ? 1 : 0);
    surface.truth.push_back(v % 3 - 1);
    surface.confidence.push_back(v == 0 ? undefined : 0.9F);
    surface.novelty.push_back(static_cast<float>(v));
    surface.patch_of.push_back(v / columns);
    surface.square.vertex_of.push_back(v);
  }
  report.patch = [frames](Index p) {
    const Matrix<float> signal = Random(p).normal<float>(frames, 3);
    return ReportPatch{signal, signal / 2, {{0, 0, 2}, {1, 2, frames}}};
  };
  report.codebook = {{{{0.5, 0.2}, {0.5, -0.2}}, {1, 2, 3}}, {{0.9}, {2, 2, 1}}};
  report.class_histograms = Matrix<double>::Identity(2, 2);
  const Confusion confusion{Matrix<double>::Identity(2, 2)};
  const Reliability reliability{{{}, {10, 0.9, 0.8}}, 0.1};
  report.protocols = {{markup,
                       {markup, "second"},
                       {{markup, {0.9, 0.8}, {0.01, 0.02}, confusion, reliability},
                        {"bare", {0.5, undefined}, {}, {}, {}}}}};
  report.tracking = {{0.01, 5}, {undefined, 30, true}, {0.02, 6, false, 900}};
  return report;
}

std::string page_of(const Report& report) {
  std::ostringstream page;
  write_report(page, report);
  return page.str();
}

/// Runs browser.sh on `page`.
Outcome browse(const std::string& page) {
  const Workspace folder;
  std::ofstream(folder / "report.html") << page;
  const std::string line = "sh '" DYNSURF_TESTS_DIR "/report/browser.sh' '" +
                           (folder / "report.html").string() + "' >'" + (folder / "out").string() +
                           "' 2>&1";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), contents(folder / "out"), ""};
}

TEST_CASE("a report works in a browser", "[report]") {
  const Outcome full = browse(page_of(full_report(12, 6)));
  if (full.status == 77) {
    WARN("skipped: " << full.out);
    return;
  }
  INFO(full.out);
  CHECK(full.status == 0);
  CHECK(
      full.out.starts_with("sections: surface patch square tracking protocol-0 codebook.\n"
                           "text: %3C%2Fscript%3E%3Cb%3E%22A%22%20%26%20%C3%A9"));

  const Outcome empty = browse(page_of({}));
  CHECK(empty.status == 0);
  CHECK(empty.out.starts_with("sections: .\n"));

  Report blank = full_report(12, 6);
  blank.surface.faces.setZero();
  CHECK(browse(page_of(blank)).out.find("failed: The surface is blank") != std::string::npos);
}

TEST_CASE("a report's text cannot end its element", "[report]") {
  const std::string page = page_of(full_report(4, 3));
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
  CHECK(page_of(report).size() < 15'000'000);
  CHECK(read > 40);
  CHECK(read < 100);
}

TEST_CASE("packed frames are the originals to within half a step", "[report]") {
  const ReportSurface surface = full_report(6, 10).surface;
  const Index n = surface.vertices(0).rows();
  const PackedFrames packed = pack_frames(surface, n * 7 * 4);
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
  CHECK(Span{-1, 1}.encode<std::uint8_t>(undefined) == 255);
  CHECK(Span{-1, 1}.encode<std::uint8_t>(7) == 254);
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
  std::ostringstream page;
  CHECK_THROWS_AS(write_report(page, report), InvalidInput);
  CHECK(page.str().empty());
}

}  // namespace report_tests
