#pragma once
// Benchmarks of one piece of work on one thread and on two.

#include "support/threads.hpp"

#include <benchmark/benchmark.h>

#include <string>

namespace timing {

/// Registers `run(state)` as `name`/dynsurf, and on two threads.
template <class Run>
void add(const std::string& name, const Run& run) {
  for (const int threads : {1, 2}) {
    const std::string full = name + (threads == 1 ? "/dynsurf" : "/dynsurf_2_threads");
    benchmark::RegisterBenchmark(
        full.c_str(), [=](benchmark::State& state) { with_threads(threads, [&] { run(state); }); })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}

/// Times `work()`, which handles `items` things.
template <class Work>
void measure(benchmark::State& state, dynsurf::Index items, const Work& work) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(work());
  state.SetItemsProcessed(state.iterations() * items);
}

}  // namespace timing
