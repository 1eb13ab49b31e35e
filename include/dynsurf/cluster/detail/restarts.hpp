#pragma once
/// @file
/// What k-medoids and k-means share: the best of several runs from random starts.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace dynsurf::detail {

template <class Options>
void check_clustering_options(const Options& options, Index k, Index count) {
  require(k >= 1 && k <= count, "k is ", k, ": it must be between 1 and the number of items, ",
          count);
  require(options.restarts >= 1, "restarts is ", options.restarts, ": it must be at least 1");
  require(options.max_passes >= 1, "max_passes is ", options.max_passes, ": it must be at least 1");
}

/// The result of `run(random)` with the least `cost`, each restart with its own random stream.
template <class Run>
[[nodiscard]] auto cheapest_run(int restarts, std::uint64_t seed, const Run& run) {
  using Result = decltype(run(Random()));
  std::vector<Result> results(restarts);
  parallel_tasks(restarts, [&](Index i) { results[i] = run(Random(seed, i + 1)); });
  return std::move(
      *std::min_element(results.begin(), results.end(),
                        [](const Result& a, const Result& b) { return a.cost < b.cost; }));
}

}  // namespace dynsurf::detail
