// The Kalman filter and smoother. An item is one frame. peers/kalman.py builds the same systems and
// signals, and `score` is a sum over all that is returned, by which the two can be compared.

#include <benchmark/benchmark.h>
#include <dynsurf/dynamics/kalman.hpp>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "support/threads.hpp"

namespace kalman_bench {

using namespace dynsurf;

constexpr Index frames = 2000;

/// Numbers without a pattern, which Python gives too.
Matrix<double> scatter(Index rows, Index cols) {
  return Matrix<double>::NullaryExpr(rows, cols, [](Index i, Index j) {
    return std::sin(static_cast<double>((i + 1) * (i + 3 * j + 2) + j * j));
  });
}

void run(benchmark::State& state, Index n, Index m, bool smooth, bool gaps, Index count) {
  Lds<double> system(0.5 * Matrix<double>::Identity(n, n) + 0.3 / std::sqrt(n) * scatter(n, n),
                     scatter(m, n));
  system.R.setOnes();
  Matrix<double> signal = scatter(frames, m);
  for (Index t = 0; gaps && t < frames; t += 7) signal(t, t % m) = std::nan("");
  const std::vector<Matrix<double>> signals(count, signal);
  std::vector<StateEstimate> found;
  with_threads(1, [&] {
    for ([[maybe_unused]] auto _ : state)
      found = smooth ? kalman_smoother_all(system, signals) : kalman_filter_all(system, signals);
  });
  state.SetItemsProcessed(state.iterations() * frames * count);
  double score = found[0].log_likelihood + found[0].states.squaredNorm();
  for (Index t = 0; t < frames; ++t) score += found[0].covariances[t].squaredNorm();
  state.counters["score"] = score;
}

const bool added = [] {
  for (const auto& [n, m] : {std::pair<Index, Index>(2, 1), {4, 2}, {8, 4}, {20, 6}}) {
    for (const bool smooth : {false, true}) {
      const std::string name = concat(smooth ? "kalman_smoother/n" : "kalman_filter/n", n, "_m", m);
      benchmark::RegisterBenchmark((name + "/dynsurf").c_str(), run, n, m, smooth, false, 1);
      benchmark::RegisterBenchmark((name + "/dynsurf_64_signals").c_str(), run, n, m, smooth, false,
                                   64);
      benchmark::RegisterBenchmark((name + "_gaps/dynsurf").c_str(), run, n, m, smooth, true, 1);
    }
  }
  return true;
}();

}  // namespace kalman_bench
