#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/io/system_file.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"

namespace system_file_tests {

using namespace dynsurf;
using namespace systems;

TEST_CASE("systems, hybrid models and codebooks come back from their files exactly") {
  const TemporaryFolder folder;
  const Path file = folder.path() / "system.json";
  Random random(1);
  Lds<double> system = two_oscillations(random, 2, 0.3);
  system.B = random.normal(4, 1);
  system.D = 1e100 * random.normal(2, 1);
  system.trend = random.normal(2, 1);
  write_system(file, system);
  const Dense inputs = random.normal(30, 1);
  CHECK(simulate_response(read_system(file), inputs) == simulate_response(system, inputs));
  CHECK(simulate(read_system(file), 30) == simulate(system, 30));

  const HybridLds model = fit_hybrid(simulate(system, 200), {.modes = 2, .order = 2});
  write_system(file, model);
  const auto loaded = read_system<HybridLds<double>>(file);
  CHECK(reconstruct(loaded) == reconstruct(model));
  CHECK(sample(loaded, 300).signal == sample(model, 300).signal);

  write_system(file, Codebook<Lds<double>>{model.modes, 3, 2});
  const auto codebook = read_system<Codebook<Lds<double>>>(file);
  CHECK((codebook.max_distance == 3 && codebook.typical_distance == 2));
  CHECK(codebook.words.back().gain == model.modes.back().gain);
  CHECK_THROWS_WITH(read_system(file),
                    says("system.json: not a dynsurf system, but a dynsurf-codebook"));
}

TEST_CASE("a system's file of version 1 is read, and a damaged one is refused") {
  const std::string text =
      R"({"format":"dynsurf-system","version":1,"A":[[0.5]],"C":[[2],[3]],"g":[[0]],
      "Q":[[1]],"R":[[0.25],[0]],"offset":[[7],[8]],"gain":[[1],[1]]})";
  CHECK(parse_system(text, "a.json").C == Dense{{2}, {3}});
  const auto changed = [&](const std::string& from, const std::string& to) {
    return parse_system(std::string(text).replace(text.find(from), from.size(), to), "a.json");
  };
  CHECK_THROWS_WITH(changed(":1,", ":2,"), says("newer dynsurf"));
  CHECK_THROWS_WITH(changed("0.25", "-1"), says("a.json") && says("negative variance"));
  CHECK_THROWS_WITH(changed("[[7],[8]]", "[[7]]"), says("offset is 1 x 1"));
  CHECK_THROWS_WITH(changed("]]}", ""), says("breaks off"));
  CHECK_THROWS_WITH(system_text(Lds<double>()), says("needs a state"));
}

}  // namespace system_file_tests
