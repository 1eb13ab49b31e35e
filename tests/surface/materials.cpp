#include <dynsurf/surface/train.hpp>

#include "figure/sheet.hpp"
#include "support/catch.hpp"
#include "support/figures.hpp"

namespace materials_test {

using namespace figures;

TEST_CASE("dynamics tell three fabrics of equal amplitude apart, on unseen runs", "[materials]") {
  std::vector<LabelledSignals> runs(9);
  parallel_for(9, [&](Index i) {
    const cli::Sheet sheet = cli::simulate_sheet(
        {.material = cli::fabrics[i % 3], .vertices = 500, .seed = static_cast<std::uint64_t>(i)});
    runs[i] = {patch_signals(sheet.sequence), cli::numbered_labels(sheet).classes};
    for (int& label : runs[i].classes) label = label < 0 ? label : static_cast<int>(i % 3);
  });
  const Model<> trained = train(std::span(runs).first(6), {"silk", "denim", "leather"});
  double mean = 0;
  for (const LabelledSignals& run : std::span(runs).last(3)) {
    mean += accuracy(run.classes, classify(trained, run.signals).vertices, 3) / 3;
  }
  CHECK(mean >= 0.9);
}

}  // namespace materials_test
