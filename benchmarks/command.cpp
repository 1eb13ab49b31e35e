// Every subcommand as a user calls it, from files to files. Items are calls.

#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/io/write_sequence.hpp>

#include "figure/figure.hpp"
#include "support/captures.hpp"
#include "support/command.hpp"
#include "support/looped.hpp"
#include "support/timing.hpp"

#include <cmath>

namespace command_benchmark {

using namespace dynsurf;

/// A folder with the demo's files in `demo`, and the real captures as `data`.
const Workspace& folder() {
  static const Workspace space;
  if (!std::filesystem::exists(space / "demo")) {
    static_cast<void>(space.run("demo --out demo"));
    if (std::getenv("DYNSURF_DATA") != nullptr) {
      std::filesystem::create_directory_symlink(std::filesystem::absolute(capture("")),
                                                space / "data");
      static_cast<void>(space.run("train data/crane data/crane.labels.csv --model crane.json"));
    }
  }
  return space;
}

/// big.pc2: 100,000 vertices in 2,000 frames, a short dance played forwards and backwards.
void write_big_cache() {
  if (std::filesystem::exists(folder() / "big.pc2")) return;
  const MeshSequence<float> clip =
      cli::simulate_figure({.vertices = 100'000, .frames = 60}).sequence;
  write_mesh(folder() / "big.ply", clip.mesh(0));
  write_pc2(folder() / "big.pc2", Looped{clip, 2000});
}

/// The most memory that a call holds, by GNU time: this process's own would count as its child's.
double peak_megabytes(const std::string& call) {
  const std::string line =
      concat("cd ", folder() / "", " && env time -f %M -o peak '" DYNSURF_COMMAND "' ", call,
             " -q --threads ", thread_count());
  return std::system(line.c_str()) == 0 ? std::stod(contents(folder() / "peak")) / 1024 : NAN;
}

void add(const std::string& name, const std::string& call) {
  timing::add("command/" + name, [=](benchmark::State& state) {
    if (call.find("data/") != std::string::npos && std::getenv("DYNSURF_DATA") == nullptr) {
      return state.SkipWithError("skipped: DYNSURF_DATA is not set");
    }
    const bool big = call.find("big.pc2") != std::string::npos;
    if (big) write_big_cache();
    timing::measure(state, 1, [&, &space = folder()] {
      const Outcome outcome = space.run(concat(call, " -q --threads ", thread_count()));
      if (outcome.status != 0) state.SkipWithError(outcome.err.c_str());
      return outcome.status;
    });
    if (big) state.counters["peak_MB"] = peak_megabytes(call);
  });
}

const bool registered = [] {
  add("demo", "demo --out again");
  add("classify_demo", "classify demo/shirt --model demo/model.json --out o --no-report");
  add("classify_v100000_t2000", "classify big.pc2 --model demo/model.json --out o --no-report");
  add("info_samba", "info data/samba");
  add("curvature_samba", "curvature data/samba --out c.npy");
  add("train_samba", "train data/samba data/samba.labels.csv --frames 0:59 --model m.json");
  add("classify_samba", "classify data/samba --model crane.json --out o --no-report");
  add("classify_samba_built_in", "classify data/samba --out o --no-report");
  add("classify_samba_60_frames", "classify data/samba --frames 0:60 --out o --no-report");
  add("classify_samba_report", "classify data/samba --model crane.json --out o");
  add("segment_samba", "segment data/samba --parts 2 --out o --no-report");
  add("evaluate_two",
      "evaluate data/samba data/samba.labels.csv data/crane data/crane.labels.csv --method default "
      "--seeds 1");
  add("track_hulls",
      "track data/crane-hulls --template data/crane/mesh_0000.obj --out t --no-report");
  add("train_forest_crane", "train-forest data/crane --frames 0:87 --model crane.forest");
  return true;
}();

}  // namespace command_benchmark
