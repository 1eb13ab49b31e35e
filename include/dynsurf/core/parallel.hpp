#pragma once
/// @file
/// The one parallel loop. It uses OpenMP when the program is built with it.

#include <dynsurf/core/types.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <exception>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace dynsurf {

/// Threads that a `parallel_for` started here would use: 1 inside another, or without OpenMP.
[[nodiscard]] inline int thread_count() {
#ifdef _OPENMP
  return omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}

namespace detail {

/// The loop itself, compiled once for all bodies.
[[gnu::noinline]] inline void run_tasks(Index count, const void* body,
                                        void (*call)(const void*, Index, int)) {
#ifdef _OPENMP
  if (count > 1 && thread_count() > 1) {
    std::atomic<Index> next = 0;
    std::atomic<Index> failed_at = count;
    std::exception_ptr failure;
    std::mutex guard;
#pragma omp parallel
    for (Index i = next++; i < failed_at; i = next++) {
      try {
        call(body, i, omp_get_thread_num());
      } catch (...) {
        const std::scoped_lock lock(guard);
        if (i < failed_at) {
          failed_at = i;
          failure = std::current_exception();
        }
      }
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (Index i = 0; i < count; ++i) call(body, i, 0);
}

}  // namespace detail

/// Calls `body(i, worker)` for each i in [0, count), in any order and from several threads.
///
/// `worker` is below `thread_count()` and no two concurrent calls share it, so it can index
/// scratch memory. If calls throw, the exception of the lowest i leaves the loop, as it would
/// from a serial one.
template <std::invocable<Index, int> Body>
void parallel_for(Index count, const Body& body) {
  detail::run_tasks(count, &body, [](const void* erased, Index i, int worker) {
    (*static_cast<const Body*>(erased))(i, worker);
  });
}

/// Calls `body(i)` for each i in [0, count), likewise.
template <std::invocable<Index> Body>
void parallel_for(Index count, const Body& body) {
  parallel_for(count, [&](Index i, int /*worker*/) { body(i); });
}

/// Calls each of `tasks`, side by side as far as there are threads. List the longest first.
template <std::invocable... Tasks>
void parallel_invoke(const Tasks&... tasks) {
  parallel_for(sizeof...(tasks), [&](Index i) { ((i-- == 0 ? void(tasks()) : void()), ...); });
}

/// Calls `body(i)` for each i in [0, count), where `body` has parallel loops of its own. Calls
/// take a thread each while there are enough for all threads; the rest run in turn, on all.
template <std::invocable<Index> Body>
void parallel_tasks(Index count, const Body& body) {
  const Index spread = count - count % thread_count();
  Index first = 0;
  const auto task = [&](Index i, int /*worker*/) { body(first + i); };  // Compiled once.
  parallel_for(spread, task);
  for (first = spread; first < count; ++first) parallel_for(1, task);
}

/// How many groups of `size` hold `count` things.
[[nodiscard]] constexpr Index chunk_count(Index count, Index size) {
  return (count + size - 1) / size;
}

/// Calls `body(begin, end)` on consecutive ranges of `size` that cover [0, count).
///
/// The ranges do not depend on the thread count, so sums kept per range (`begin / size`) and
/// added in order are reproducible.
template <std::invocable<Index, Index> Body>
void parallel_chunks(Index count, Index size, const Body& body) {
  parallel_for(chunk_count(count, size),
               [&](Index chunk) { body(chunk * size, std::min(count, (chunk + 1) * size)); });
}

}  // namespace dynsurf
