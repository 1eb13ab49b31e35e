#pragma once
/// @file
/// Passes frames through a few stages, with different frames in different stages at once.

#include <dynsurf/core/parallel.hpp>

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

namespace dynsurf::detail::tracking {

/// The first stage may work on several frames at once. Each later one takes them singly, in order.
class Pipeline {
 public:
  using Stage = std::function<void(Index)>;

  /// How many frames are under way at most. Frame t may use slot t % `depth()` of any buffer.
  [[nodiscard]] Index depth() const { return std::ssize(passed_); }

  /// If stages throw, the frames before are finished, and the earliest frame's exception leaves.
  void run(Index count, const std::vector<Stage>& stages) {
    end_ = count;
    next_.assign(stages.size(), 0);
    busy_.assign(stages.size(), false);
    parallel_for(threads_, [&](Index) { work(stages); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// The second stage is the slowest that frames cannot share, so it never waits for a thread.
  /// Then frames are finished before more are begun.
  [[nodiscard]] int ready_stage() const {
    const auto ready = [&](int s) {
      return !busy_[s] && next_[s] < std::min(end_, next_[s - 1]) &&
             passed_[next_[s] % depth()] == s;
    };
    if (ready(1)) return 1;
    for (auto s = static_cast<int>(next_.size()) - 1; s > 1; --s) {
      if (ready(s)) return s;
    }
    return next_[0] < std::min(end_, finished_ + depth()) ? 0 : -1;
  }

  void work(const std::vector<Stage>& stages) {
    std::unique_lock lock(guard_);
    while (finished_ < end_) {
      const int s = ready_stage();
      if (s < 0) {
        changed_.wait(lock);
        continue;
      }
      const Index t = next_[s]++;
      busy_[s] = true;
      passed_[t % depth()] = -1;
      lock.unlock();
      std::exception_ptr error;
      try {
        stages[s](t);
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      if (error && t < end_) {
        end_ = t;
        failure_ = error;
      }
      busy_[s] = false;
      passed_[t % depth()] = s + 1;
      if (s + 1 == std::ssize(stages)) ++finished_;
      changed_.notify_all();
    }
  }

  int threads_ = std::min(thread_count(), 6);  // More would only wait for the second stage.
  std::vector<int> passed_ = std::vector<int>(threads_ + 2);  // By slot: the stages behind it.
  std::vector<Index> next_;                                   // By stage: its next frame.
  std::vector<bool> busy_;
  Index finished_ = 0, end_ = 0;
  std::exception_ptr failure_;
  std::mutex guard_;
  std::condition_variable changed_;
};

}  // namespace dynsurf::detail::tracking
