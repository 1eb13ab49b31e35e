// One libFuzzer program for every parser; `run` beside it builds and drives it.
//
// FUZZ_TARGET names the parser, and its seeds are first written to the folder FUZZ_CORPUS.
// Without FUZZ_TARGET, the names are listed.

#include "fuzz/model.hpp"
#include "fuzz/readers.hpp"
#include "fuzz/series.hpp"
#include "fuzz/system.hpp"
#include "fuzz/tracking.hpp"

#include <cstdint>

namespace {

const fuzz::Target& chosen_target() {
  static const fuzz::Target chosen = [] {
    std::vector<fuzz::Target> targets = fuzz::reader_targets();
    targets.push_back(fuzz::model_target());
    targets.push_back(fuzz::system_target());
    for (const fuzz::Target& target : fuzz::tracking_targets()) targets.push_back(target);
    for (const fuzz::Target& target : fuzz::series_targets()) targets.push_back(target);
    const char* const name = std::getenv("FUZZ_TARGET");
    for (const fuzz::Target& target : targets) {
      if (name != nullptr && target.name == name) return target;
    }
    for (const fuzz::Target& target : targets) std::cout << target.name << '\n';
    std::exit(name == nullptr ? 0 : 2);
  }();
  return chosen;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const fuzz::Target& target = chosen_target();
  if (const char* const corpus = std::getenv("FUZZ_CORPUS")) {
    int count = 0;
    for (const std::string& seed : target.seeds()) {
      dynsurf::write_file(dynsurf::Path(corpus) / ("seed-" + std::to_string(count++)), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::accepts([&] { chosen_target().run({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
