#pragma once
/// @file
/// Work for the threads that a serial step leaves idle.

#include <dynsurf/core/parallel.hpp>

#include <atomic>
#include <exception>
#include <functional>
#include <initializer_list>
#include <utility>

namespace dynsurf::detail {

/// Frames that may be read before they are needed. The last go first, which leaves the shortest
/// jobs to the end.
class ReadAhead {
 public:
  ReadAhead() = default;
  ReadAhead(Index begin, Index end, std::function<void(Index)> read)
      : begin_(begin), next_(end - 1), read_(std::move(read)) {}

  /// Runs `tasks` side by side, and reads further frames on the other threads until they are done.
  void run_beside(std::initializer_list<std::function<void()>> tasks) {
    std::atomic<Index> running = std::ssize(tasks);
    parallel_for(std::ssize(tasks) + (next_ >= begin_ ? thread_count() - 1 : 0), [&](Index i) {
      if (i >= std::ssize(tasks)) return read_while(running);
      try {
        tasks.begin()[i]();
      } catch (...) {
        running = 0;
        throw;
      }
      --running;
    });
  }

 private:
  void read_while(const std::atomic<Index>& running) {
    try {
      for (Index t = 0; running > 0 && (t = next_--) >= begin_;) read_(t);
    } catch (const std::exception&) {
      next_ = -1;  // That frame is read again in its turn, so errors come in the frames' order.
    }
  }

  Index begin_ = 0;
  std::atomic<Index> next_ = -1;
  std::function<void(Index)> read_;
};

}  // namespace dynsurf::detail
