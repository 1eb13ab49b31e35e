#pragma once
// Benchmarks of one piece of work on one thread and on two.

#include "support/threads.hpp"

#include <benchmark/benchmark.h>

#include <cmath>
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

/// Registers a call at a small size, the `usual` one and ten times that, on one thread.
/// `prepare(size)` makes its input and returns it. Its work should grow as size to the `power`.
template <class Prepare>
void sweep(const std::string& name, dynsurf::Index usual, const Prepare& prepare, int power = 1) {
  for (const dynsurf::Index size : {usual / 10, usual, usual * 10}) {
    const std::string full = "scaling/" + name + "/" + std::to_string(size) + "/dynsurf";
    benchmark::RegisterBenchmark(
        full.c_str(),
        [=](benchmark::State& state) {
          const auto work = prepare(size);
          with_threads(1, [&] { measure(state, std::lround(std::pow(size, power)), work); });
          state.counters["power"] = power;
        })
        ->UseRealTime()
        ->MinTime(0.1)
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace timing
