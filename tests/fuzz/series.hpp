#pragma once
// The readers of the archives' files, and of models of signals.

#include <dynsurf/io/series_file.hpp>

#include "fuzz/target.hpp"

namespace fuzz {

inline std::vector<Target> series_targets() {
  using namespace dynsurf;
  using Seeds = std::vector<std::string>;
  const auto archive = [](std::string_view bytes) {
    const LabelledSeries set = parse_series(bytes, "set.ts");
    expect(set.labels.size() == set.signals.size(), "a label for each signal");
  };
  const auto model = [](std::string_view bytes) {
    const std::string saved = model_text(parse_series_model(bytes, "model.json"));
    expect(accepts([&] {
             expect(model_text(parse_series_model(saved, "again.json")) == saved, "a round trip");
           }),
           "reads its own file");
  };
  return {{"archive", archive,
           [] {
             return Seeds{"1\t2\tNaN\n2\t3\t4\n", " 1 2  3\n",
                          "@classLabel true a\n@data\n1,?:2,3:a\n"};
           }},
          {"series-model", model,
           [] { return Seeds{read_file(DYNSURF_TESTS_DIR "/fixtures/series/model-v1.json")}; }}};
}

}  // namespace fuzz
