#include <dynsurf/io/result_tables.hpp>
#include <dynsurf/surface/capture_distances.hpp>

#include "figure/sheet.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/figures.hpp"

namespace research_test {

using namespace figures;

TEST_CASE("a sheet that rings has the frequency and damping of its spring", "[research]") {
  constexpr double fps = 50;
  constexpr double hertz = 4;
  constexpr double damping = 0.1;
  constexpr double turn = 2 * std::numbers::pi * hertz / fps;
  const double radius = std::exp(-damping * turn / std::sqrt(1 - damping * damping));
  const Mesh<float> flat = cli::flat_sheet(12, 1);
  Random random(1);
  std::array<double, 2> bend{};
  double power = 0;
  const auto ringing = film(flat.faces, 2000, [&](Index) {
    bend = {
        2 * radius * std::cos(turn) * bend[0] - radius * radius * bend[1] + 0.01 * random.normal(),
        bend[0]};
    power += bend[0] * bend[0] / 2000;
    Vertices<float> frame = flat.vertices;
    frame.col(2) = static_cast<float>(bend[0]) * frame.col(0).array().square();
    return frame;
  });
  const PatchSignals signals =
      patch_signals(ringing, CurvatureFeature{}, {.patches = 4, .fps = fps});
  for (const Oscillation& found : patch_oscillations(signals)) {
    CHECK(found.frequency == Approx(hertz).epsilon(0.04));
    CHECK(found.damping == Approx(damping).epsilon(0.3));
    // The mean curvature is the bend, and the output a tenth of it.
    CHECK(found.amplitude == Approx(std::sqrt(power) / 10).epsilon(0.3));
  }
  CHECK_THROWS_WITH(patch_oscillations(signals, {.output = 6}), says("no output 6"));
  const auto still = film(flat.faces, 20, [&](Index) { return flat.vertices; });
  CHECK(patch_oscillations(patch_signals(still))[0].amplitude < 1e-6);
}

TEST_CASE("a capture is nearest to another in the same outfit", "[research]") {
  std::vector<PatchSignals> captures;
  for (const Outfit outfit : {Outfit::shirt_and_trousers, Outfit::sleeves}) {
    captures.push_back(sample(outfit).measured.signals);
    captures.push_back(make_sample({.outfit = outfit, .vertices = 2000, .frames = 40, .seed = 21})
                           .measured.signals);
  }
  const Matrix<float> distances = capture_distances(captures);
  CHECK(distances == distances.transpose());
  CHECK(distances.diagonal().isZero());
  CHECK(std::max(distances(0, 1), distances(2, 3)) < distances.topRightCorner(2, 2).minCoeff());
}

TEST_CASE("tables number frames as the sequence does, and keep names as text", "[research]") {
  const Workspace folder;
  RowMatrix<float> chances(2, 2);
  chances << 0.75F, 0.25F, 0, 1;
  write_window_table(folder / "w.csv", {"=a", "b,c"},
                     std::vector<WindowClassification>{{2, 5, chances}}, {10, 99, 3});
  CHECK(read_file(folder / "w.csv") ==
        "first_frame,last_frame,patch,label,confidence\n16,22,0,'=a,0.75\n16,22,1,\"b,c\",1\n");
  write_distance_table(folder / "d.csv", {"=a", "b"}, chances);
  CHECK(read_file(folder / "d.csv") == "name,'=a,b\n'=a,0.75,0.25\nb,0,1\n");
  CHECK_THROWS_AS(write_distance_table(folder / "d.csv", {"a"}, chances), InvalidInput);
}

}  // namespace research_test
