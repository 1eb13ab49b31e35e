#pragma once

#include <dynsurf/core/parallel.hpp>

/// The result of `work()` on the given number of threads.
template <class Work>
auto with_threads([[maybe_unused]] int threads, const Work& work) {
#ifdef _OPENMP
  struct Restore {
    int before = omp_get_max_threads();
    ~Restore() { omp_set_num_threads(before); }
  } const restore;
  omp_set_num_threads(threads);
#endif
  return work();
}
