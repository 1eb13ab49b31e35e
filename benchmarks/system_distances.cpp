// The distances beside Martin's, and the Lyapunov solver. An item is one pair or one equation.

#include <benchmark/benchmark.h>
#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/dynamics/binet_cauchy.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/dynamics/kullback_leibler.hpp>
#include <dynsurf/dynamics/lyapunov.hpp>
#include <dynsurf/dynamics/subspace_angles.hpp>

#include <array>
#include <string>

#include "support/systems.hpp"

namespace system_distances_bench {

using namespace dynsurf;

template <class D>
void add_distance(const std::string& name, const D& distance, Index count) {
  for (const auto& [items, order, outputs] :
       {std::array<Index, 3>{count, 6, 8}, {count / 4, 20, 40}}) {
    const auto run = [distance, size = items, n = order, m = outputs](benchmark::State& state) {
      const auto all = systems::random_systems(size, n, m);
      for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(pairwise(all, distance));
      state.SetItemsProcessed(state.iterations() * size * (size - 1) / 2);
    };
    const std::string title = concat(name, "_pairs/n", order, "_m", outputs, "/dynsurf");
    benchmark::RegisterBenchmark(title.c_str(), run)->Unit(benchmark::kMillisecond);
  }
}

void lyapunov(benchmark::State& state, Index order) {
  const Lds<double> system = systems::random_systems(1, order, 1)[0];
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(solve_lyapunov(system.A, system.Q));
  state.SetItemsProcessed(state.iterations());
}

const bool added = [] {
  add_distance("gain", GainDistance{}, 1000);
  add_distance("gain_only", GainDistance{.martin_weight = 0}, 1800);
  add_distance("binet_cauchy", BinetCauchyDistance{}, 1000);
  add_distance("frobenius", FrobeniusDistance{}, 1000);
  add_distance("geodesic", GeodesicDistance{}, 400);
  add_distance("kullback_leibler", KullbackLeiblerDistance{}, 200);
  benchmark::RegisterBenchmark("lyapunov/n6/dynsurf", lyapunov, 6)->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("lyapunov/n100/dynsurf", lyapunov, 100)
      ->Unit(benchmark::kMillisecond);
  return true;
}();

}  // namespace system_distances_bench
