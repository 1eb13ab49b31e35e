// The Martin distance beside SLICOT and a fixed-size Eigen doubling loop. An item is one pair.
//
// For all pairs, a peer is given each system's own Gramian for free and solves only the cross one.
// For a single pair it solves all three.

#include <benchmark/benchmark.h>
#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/dynamics/martin.hpp>

#include <Eigen/LU>

#include <array>
#include <string>

#include "support/systems.hpp"
#include "support/threads.hpp"

#ifdef DYNSURF_HAS_SLICOT
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name.
extern "C" void sb04qd_(const int* n, const int* m, double* a, const int* lda, double* b,
                        const int* ldb, double* c, const int* ldc, double* z, const int* ldz,
                        int* iwork, double* dwork, const int* ldwork, int* info);
#endif

namespace martin_bench {

using namespace dynsurf;
using systems::random_systems;

template <int N>
using Square = Eigen::Matrix<double, N, N>;

/// Solves X = Aᵀ X B + W by doubling.
template <int N>
struct Doubling {
  static constexpr const char* name = "eigen_doubling";

  Square<N> operator()(Square<N> a, Square<N> b, Square<N> x) const {
    a.transposeInPlace();
    while (true) {
      x += Square<N>(a * x) * b;
      if (a.squaredNorm() * b.squaredNorm() < 1e-16) return x;
      a = a * a;
      b = b * b;
    }
  }
};

#ifdef DYNSURF_HAS_SLICOT
/// The same by the Hessenberg-Schur method.
template <int N>
struct Slicot {
  static constexpr const char* name = "slicot";

  Square<N> operator()(const Square<N>& a, Square<N> b, Square<N> x) const {
    constexpr int n = N;
    constexpr int room = 2 * N * N + 73 * N;
    Square<N> left = -a.transpose();
    Square<N> z;
    std::array<int, std::size_t{4} * N> integers;
    std::array<double, room> reals;
    int info = 0;
    sb04qd_(&n, &n, left.data(), &n, b.data(), &n, x.data(), &n, z.data(), &n, integers.data(),
            reals.data(), &room, &info);
    return x;
  }
};
#endif

template <int N, int M, class Solver>
void peer(benchmark::State& state, bool single) {
  struct System {
    Eigen::Matrix<double, M, N> c;
    Square<N> a;
    double own;
  };
  const auto log_det = [](const System& p, const System& q) {
    return std::log(std::abs(Solver{}(p.a, q.a, p.c.transpose() * q.c).determinant()));
  };
  const auto distance = [&](const System& p, const System& q) {
    return (single ? log_det(p, p) + log_det(q, q) : p.own + q.own) - 2 * log_det(p, q);
  };
  const auto originals = random_systems(16, N, M);
  std::vector<System> all;
  for (const Lds<double>& system : originals) {
    System& added = all.emplace_back(System{system.C, system.A, 0});
    added.own = log_det(added, added);
  }
  if (std::abs(distance(all[0], all[1]) - martin_distance(originals[0], originals[1])) > 1e-7) {
    state.SkipWithError("the distances differ");
  }
  for ([[maybe_unused]] auto _ : state) {
    for (int i = 0; i < 16; ++i) benchmark::DoNotOptimize(distance(all[i], all[(i + 1) % 16]));
  }
  state.SetItemsProcessed(state.iterations() * 16);
}

template <Real Scalar>
void all_pairs(benchmark::State& state, Index count, Index order, Index outputs, int threads) {
  const auto all = random_systems<Scalar>(count, order, outputs);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(
        with_threads(threads, [&] { return pairwise(all, MartinDistance{}); }));
  }
  state.SetItemsProcessed(state.iterations() * count * (count - 1) / 2);
}

void single_pair(benchmark::State& state, Index order, Index outputs) {
  const auto all = random_systems(16, order, outputs);
  for ([[maybe_unused]] auto _ : state) {
    for (int i = 0; i < 16; ++i)
      benchmark::DoNotOptimize(martin_distance(all[i], all[(i + 1) % 16]));
  }
  state.SetItemsProcessed(state.iterations() * 16);
}

/// The hardware's limit: as many multiply-adds as a pair needs, none waiting for another.
void multiply_adds(benchmark::State& state, Index count) {
  using Wide = Lanes<double>;
  constexpr Index rounds = 1000;
  std::array<Wide, 12> sums;
  sums.fill(Wide(0.0));
  Wide factor(0.5);
  benchmark::DoNotOptimize(sums);
  benchmark::DoNotOptimize(factor);
  for ([[maybe_unused]] auto _ : state) {
    auto own = sums;
    const Wide half = factor;
    for (Index i = 0; i < count * rounds / std::ssize(sums); ++i) {
#pragma GCC unroll 12
      for (Wide& sum : own) sum = xsimd::fma(sum, half, half);
    }
    sums = own;
    benchmark::DoNotOptimize(sums);
  }
  state.SetItemsProcessed(state.iterations() * rounds * lane_count<Wide>);
}

/// An item is one system.
void prepare(benchmark::State& state, Index order, Index outputs) {
  const auto all = random_systems(256, order, outputs);
  for ([[maybe_unused]] auto _ : state) {
    for (const auto& system : all) benchmark::DoNotOptimize(MartinDistance{}.prepare(system));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(all));
}

template <class... Arguments>
auto* add(const std::string& name, Arguments... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), arguments...)->Unit(benchmark::kMillisecond);
}

template <int N, int M>
void add_size(Index count) {
  const std::string size = concat("/n", N, "_m", M, "/");
  const auto add_peer = [&]<class Solver>(Solver) {
    add("martin_pairs" + size + Solver::name, peer<N, M, Solver>, false);
    add("martin_single" + size + Solver::name, peer<N, M, Solver>, true);
  };
  add("martin_pairs" + size + "dynsurf", all_pairs<double>, count, N, M, 1);
  add("martin_pairs" + size + "dynsurf_float", all_pairs<float>, count, N, M, 1);
  add("martin_single" + size + "dynsurf", single_pair, N, M);
  add("martin_prepare" + size + "dynsurf", prepare, N, M);
  add_peer(Doubling<N>{});
#ifdef DYNSURF_HAS_SLICOT
  add_peer(Slicot<N>{});
#endif
}

const bool added = [] {
  add_size<2, 4>(1800);
  add_size<3, 16>(1800);
  add_size<4, 8>(1800);
  add_size<6, 8>(1800);
  add_size<8, 12>(1000);
  add_size<20, 40>(400);
  add_size<2, 400>(1000);
  add_size<20, 400>(300);
  add("martin_pairs/n6_m8/limit", multiply_adds, 1'100);
  add("martin_pairs/n20_m400/limit", multiply_adds, 160'000);
  add("martin_pairs/n6_m8/dynsurf_2_threads", all_pairs<double>, 1800, 6, 8, 2)->UseRealTime();
  add("martin_pairs/n6_m8_20000_systems/dynsurf_float", all_pairs<float>, 20000, 6, 8, 1);
  return true;
}();

}  // namespace martin_bench
