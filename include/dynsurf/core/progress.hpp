#pragma once
/// @file
/// Progress reports and cancellation for long work.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

namespace dynsurf {

/// Hears that `done` of a stage's `total` steps are finished, and returns false to cancel.
///
/// It may be called from any thread, but never from two at once. An empty one is never called.
using Progress = std::function<bool(std::string_view stage, Index done, Index total)>;

/// Counts the steps of one stage, from any number of threads, for a `Progress` callback.
class ProgressCounter {
 public:
  /// `stage` must outlive the counter.
  ProgressCounter(Progress progress, std::string_view stage, Index total)
      : progress_(std::move(progress)), stage_(stage), total_(total) {}

  /// @throws Cancelled if the callback returns false.
  void advance(Index steps = 1) {
    if (!progress_) return;
    const std::scoped_lock lock(guard_);
    done_ += steps;
    if (!progress_(stage_, done_, total_)) fail<Cancelled>("cancelled while ", stage_);
  }

 private:
  Progress progress_;
  std::string_view stage_;
  Index total_;
  Index done_ = 0;
  std::mutex guard_;
};

}  // namespace dynsurf
