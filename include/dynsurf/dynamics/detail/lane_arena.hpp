#pragma once
/// @file
/// Scratch memory for matrices of lanes.

#include <dynsurf/dynamics/detail/panel.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Memory that is given back in reverse order, so that loops stay in the cache. A register may be
/// read, and written back, from any place in it.
class LaneArena {
 public:
  /// Gives back, when it ends, all that was taken since it began.
  class Scope {
   public:
    explicit Scope(LaneArena& arena) : arena_(arena), block_(arena.block_), used_(arena.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      arena_.block_ = block_;
      arena_.used_ = used_;
      if (block_ == 0 && used_ == 0 && arena_.blocks_.size() > 1) arena_.blocks_.resize(1);
    }

   private:
    LaneArena& arena_;
    std::size_t block_;
    Index used_;
  };

  /// This thread's. It keeps its first block between calls: fresh pages cost more than a small fit.
  static LaneArena& local() {
    thread_local LaneArena arena;
    return arena;
  }

  /// Room for `count` registers, which hold anything.
  Wide* take(Index count) {
    if (block_ >= blocks_.size() || used_ + count >= std::ssize(blocks_[block_])) advance(count);
    return blocks_[block_].data() + std::exchange(used_, used_ + count);
  }

 private:
  [[gnu::noinline]] void advance(Index count) {
    constexpr Index usual = 24'000;  // Enough for order 4 and 6 outputs.
    if (blocks_.empty()) blocks_.emplace_back(usual, Wide(0.0));
    if (used_ > 0) ++block_;
    used_ = 0;
    while (block_ < blocks_.size() && std::ssize(blocks_[block_]) <= count) ++block_;
    if (block_ == blocks_.size()) blocks_.emplace_back(std::max(count + 1, usual), Wide(0.0));
  }

  std::vector<std::vector<Wide>> blocks_;
  std::size_t block_ = 0;
  Index used_ = 0;
};

}  // namespace dynsurf::detail
