// Why dynamics/ has a Schur form, a Cholesky factor and a product of its own: each beside Eigen's
// at a size known at run time. An item is one matrix. martin.cpp times the calls that they serve.

#include <benchmark/benchmark.h>
#include <dynsurf/dynamics/detail/gramian.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "support/systems.hpp"

namespace small_matrices_bench {

using namespace dynsurf;
using systems::Dense;

template <class Work>
void add(const char* stage, Index n, const char* contender, Work work) {
  benchmark::RegisterBenchmark(concat(stage, "/n", n, '/', contender).c_str(),
                               [=](benchmark::State& state) {
                                 auto all = systems::random_systems(64, n, 1);
                                 for (Lds<double>& system : all)
                                   system.Q += systems::times(system.A, system.A.transpose());
                                 for ([[maybe_unused]] auto _ : state) {
                                   for (const Lds<double>& system : all) {
                                     detail::Workspace scratch;
                                     benchmark::DoNotOptimize(work(scratch, system));
                                   }
                                 }
                                 state.SetItemsProcessed(state.iterations() * std::ssize(all));
                               });
}

const bool added = [] {
  using detail::Workspace;
  using System = const Lds<double>&;
  for (const Index n : {2, 4, 6, 20}) {
    add("schur", n, "dynsurf",
        [](Workspace& work, System s) { return detail::Schur(work, work.copy(s.A)).t(0, 0); });
    add("schur", n, "eigen",
        [](Workspace&, System s) { return Eigen::RealSchur<Dense>(s.A).matrixT()(0, 0); });
    add("inverse_cholesky", n, "dynsurf",
        [](Workspace& work, System s) { return detail::Cholesky(work, work.copy(s.Q)).condition; });
    add("inverse_cholesky", n, "eigen", [n](Workspace&, System s) {
      return Dense(s.Q.llt().matrixL().solve(Dense::Identity(n, n)))(0, 0);
    });
    add("four_products", n, "dynsurf", [](Workspace& work, System s) {
      detail::Panel power = work.copy(s.A);
      for (int k = 0; k < 4; ++k) power = product(work, power, power);
      return power(0, 0);
    });
    add("four_products", n, "eigen", [](Workspace&, System s) {
      Dense power = s.A;
      for (int k = 0; k < 4; ++k) power = power * power;
      return power(0, 0);
    });
  }
  return true;
}();

}  // namespace small_matrices_bench
