// Fitting and running systems. An item is one frame of one signal.

#include <benchmark/benchmark.h>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include "support/systems.hpp"
#include "support/threads.hpp"

namespace hybrid_lds_bench {

using namespace dynsurf;

std::vector<Matrix<double>> signals(Index count, Index frames, Index outputs) {
  std::vector<Matrix<double>> all;
  for (Lds<double>& system : systems::random_systems(count, 6, outputs)) {
    system.R.setConstant(0.1);
    all.push_back(simulate(system, frames, {.seed = all.size()}));
  }
  return all;
}

void hybrid_lds(benchmark::State& state, Index count, Index frames, Index order, Index outputs,
                Index modes, int threads, FitMethod method) {
  const auto all = signals(count, frames, outputs);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(with_threads(threads, [&] {
      return fit_hybrid_all(all, {.modes = modes, .order = order, .method = method});
    }));
  }
  state.SetItemsProcessed(state.iterations() * count * frames);
}

void identify_lds(benchmark::State& state, Index count, Index frames, Index order, Index outputs) {
  const auto all = signals(count, frames, outputs);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(identify_all(all, {.order = order}));
  state.SetItemsProcessed(state.iterations() * count * frames);
}

void simulate_lds(benchmark::State& state, Index frames, Index outputs) {
  Lds<double> system = systems::random_systems(1, 6, outputs)[0];
  system.R.setConstant(0.1);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(simulate(system, frames));
  state.SetItemsProcessed(state.iterations() * frames);
}

template <class... Arguments>
auto* add(const char* name, Arguments... arguments) {
  return benchmark::RegisterBenchmark(name, arguments...)->Unit(benchmark::kMillisecond);
}

const bool added = [] {
  constexpr FitMethod components = FitMethod::principal_components;
  add("hybrid_lds/450x59_n6_m8/dynsurf_subspace", hybrid_lds, 450, 59, 6, 8, 4, 1,
      FitMethod::subspace);
  add("hybrid_lds/450x2000_n6_m8/dynsurf_subspace", hybrid_lds, 450, 2000, 6, 8, 4, 1,
      FitMethod::subspace);
  add("hybrid_lds/450x59_n6_m8/dynsurf", hybrid_lds, 450, 59, 6, 8, 4, 1, components);
  add("hybrid_lds/450x59_n6_m8/dynsurf_2_threads", hybrid_lds, 450, 59, 6, 8, 4, 2, components)
      ->UseRealTime();
  add("hybrid_lds/450x45_n2_m6_2_modes/dynsurf", hybrid_lds, 450, 45, 2, 6, 2, 1, components);
  add("hybrid_lds/450x59_n3_m16/dynsurf", hybrid_lds, 450, 59, 3, 16, 4, 1, components);
  add("hybrid_lds/450x200_n6_m8/dynsurf", hybrid_lds, 450, 200, 6, 8, 4, 1, components);
  add("hybrid_lds/450x2000_n6_m8/dynsurf", hybrid_lds, 450, 2000, 6, 8, 4, 1, components);
  add("identify/450x59_n6_m8/dynsurf", identify_lds, 450, 59, 6, 8);
  add("identify/video_100x10000_n20/dynsurf", identify_lds, 1, 100, 20, 10000);
  add("simulate/59_m8/dynsurf", simulate_lds, 59, 8);
  add("simulate/2000_m400/dynsurf", simulate_lds, 2000, 400);
  return true;
}();

}  // namespace hybrid_lds_bench
