#include <dynsurf/io/write_mesh.hpp>

#include "report/browse.hpp"
#include "support/shapes.hpp"

#include <fstream>

namespace report_command_tests {

using namespace dynsurf;

/// Writes 60 frames of a dome whose right half waves at 2.5 Hz, and its labels. The `lost` frames
/// show another shape.
void write_take(const Workspace& folder, const std::string& name, int first_lost, int lost) {
  std::filesystem::create_directory(folder / name);
  for (int t = 0; t < 60; ++t) {
    const shapes::Mesh dome = shapes::graph(20, [t](double x, double y) {
      return 0.05 * std::max(x, 0.0) * std::sin(9 * x - shapes::turn * t / 10) -
             0.4 * (x * x + y * y);
    });
    const bool is_lost = t >= first_lost && t < first_lost + lost;
    write_mesh(folder / concat(name, "/f_", t, ".obj"),
               is_lost ? shapes::torus(0.1, 30, 8) : shapes::noisy(dome, 1e-4, t));
  }
  std::ofstream labels(folder / (name + ".csv"));
  labels << "vertex,label\n";
  for (int v = 0; v < 400; ++v) labels << v << (v % 20 < 10 ? ",still\n" : ",waving\n");
}

TEST_CASE("every command's report works in a browser, and names no folder", "[report]") {
  const Workspace folder;
  write_take(folder, "sound", 0, 0);
  write_take(folder, "broken", 31, 3);
  std::ofstream(folder / "rare.csv") << contents(folder / "sound.csv").replace(13, 7, "0,rare");
  const char* const evaluate =
      "evaluate $PWD/sound sound.csv $PWD/sound rare.csv --method default --method amplitude "
      "--seeds 1 --out scores";
  for (const char* line :
       {"train sound sound.csv --model m.json", "track $PWD/broken --out tracked",
        "classify $PWD/tracked --model m.json --out classes",
        "segment $PWD/sound/ --parts 2 --out parts", evaluate}) {
    const Outcome outcome = folder.run(line);
    INFO(line << ": " << outcome.err);
    REQUIRE(outcome.status == 0);
  }
  std::string pages;
  for (const std::string name : {"tracked", "classes", "parts", "scores"}) {
    const std::string own_folder = (folder / "").parent_path().filename();
    CHECK(contents(folder / name / "report.html").find(own_folder) == std::string::npos);
    pages += name + "/report.html ";
  }
  const std::optional<Outcome> found = browse(folder, pages);
  if (!found) return;
  CHECK(found->status == 0);
  for (const char* text :
       {"title: Tracking of broken\n", "colours: Distance",
        "loss: This frame is lost: ", "title: Classes of tracked\nwarning: ",
        "sections: surface patch square codebook.\ntitle: Parts of sound",
        "sections: protocol-0 protocol-1.", "'rare' of sound (2) is not scored", "passed"}) {
    CHECK_THAT(found->out, says(text));
  }
}

}  // namespace report_command_tests
