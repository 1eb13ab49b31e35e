// Times a distance of one's own beside the Martin distance, with Google Benchmark.

#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <benchmark/benchmark.h>

#include <vector>

using System = dynsurf::Lds<double>;

/// The squared gap between two systems' responses C·Aᵗ·Cᵀ over 20 steps.
struct ResponseDistance {
  Eigen::MatrixXd prepare(const System& system) const {
    Eigen::MatrixXd responses(system.outputs(), 20 * system.outputs());
    Eigen::MatrixXd states = system.C.transpose();
    for (int t = 0; t < 20; ++t) {
      responses.middleCols(t * system.outputs(), system.outputs()) = system.C.lazyProduct(states);
      states = system.A.lazyProduct(states).eval();
    }
    return responses;
  }

  double operator()(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) const {
    return (a - b).squaredNorm();
  }
};

std::vector<System> random_systems(int count) {
  dynsurf::Random random(1);
  std::vector<System> systems(count);
  for (System& system : systems) {
    const Eigen::MatrixXd transition = random.normal(6, 6);
    system = System(0.95 * transition / transition.norm(), random.normal(8, 6));
  }
  return systems;
}

template <class Distance>
void all_pairs(benchmark::State& state) {
  const std::vector<System> systems = random_systems(300);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(dynsurf::pairwise(systems, Distance{}));
  }
  state.SetItemsProcessed(state.iterations() * 300 * 299 / 2);
}

BENCHMARK(all_pairs<dynsurf::MartinDistance>)->UseRealTime();
BENCHMARK(all_pairs<ResponseDistance>)->UseRealTime();
BENCHMARK_MAIN();
