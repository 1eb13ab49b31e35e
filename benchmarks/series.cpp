// Training on signals and classifying others. Items are whole runs; peers/minirocket.py has the
// peer.

#include <dynsurf/series/explain.hpp>
#include <dynsurf/series/segment.hpp>

#include "support/series_sets.hpp"
#include "support/timing.hpp"
#include "support/tones.hpp"

#include <sys/resource.h>

namespace series_benchmark {
using namespace tones;

/// Each run has another seed, and the accuracy is their mean.
void run_sets(benchmark::State& state, std::span<const char* const> names) try {
  const std::vector<SeriesSet> sets(names.begin(), names.end());
  std::uint64_t seed = 0;
  double sum = 0;
  timing::measure(state, 1, [&] {
    for (const auto& [training, test] : sets) {
      const auto model = train(training.signals, training.labels, {.seed = seed});
      sum += confusion(test.labels, classify(model, test.signals).classes,
                       static_cast<int>(model.classes))
                 .accuracy();
    }
    return ++seed;
  });
  state.counters["accuracy"] = 100 * sum / static_cast<double>(seed * sets.size());
} catch (const std::runtime_error& error) {
  state.SkipWithError(error.what());
}

const bool registered = [] {
  for (const char* const& name : SeriesSet::names) {
    timing::add(concat("series/", name),
                [&](benchmark::State& state) { run_sets(state, {&name, 1}); });
  }
  benchmark::RegisterBenchmark("series/all/dynsurf", [](benchmark::State& state) {
    with_threads(1, [&] { run_sets(state, SeriesSet::names); });
  })->Iterations(5);

  for (const auto& size : {std::pair<Index, Index>{100, 100},
                           {1000, 100},
                           {10'000, 100},
                           {100, 1000},
                           {100, 10'000},
                           {10, 500'000}}) {
    timing::add(concat("series_train/n", size.first, "_t", size.second),
                [=](benchmark::State& state) {
                  const Pitches set(1, size.first, size.second);
                  timing::measure(state, size.first,
                                  [&] { return train(set.signals, set.labels).classes; });
                });
  }
  benchmark::RegisterBenchmark("series_huge/n100000/dynsurf_2_threads", [](benchmark::State&
                                                                               state) {
    const Pitches set(1, 100'000, 100);
    timing::measure(state, 100'000, [&] { return train(set.signals, set.labels).classes; });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
  })->UseRealTime();
  timing::add("series_explain/t100", [](benchmark::State& state) {
    const Pitches set(1, 30, 100);
    timing::measure(state, 1, [&, model = train(set.signals, set.labels)] {
      return explain(model, set.signals[0]);
    });
  });
  for (const Index frames : {10'000, 100'000, 1'000'000}) {
    timing::add(concat("series_segment/t", frames), [=](benchmark::State& state) {
      Random random(1);
      Matrix<double> signal(frames, 1);
      signal << tone(0.05, frames / 2, random), tone(0.1, frames / 2, random);
      timing::measure(state, frames, [&] { return segment(signal); });
    });
  }
  return true;
}();

}  // namespace series_benchmark
