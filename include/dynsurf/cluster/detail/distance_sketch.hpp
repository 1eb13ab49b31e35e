#pragma once
/// @file
/// A distance matrix at 16 bits an entry, for searches that memory bandwidth would hold back.

#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/core/lanes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>

namespace dynsurf::detail {

/// Each distance as the upper half of a `float`: never above the truth, and within 2⁻⁷ of it.
///
/// Rows are cut into panels, each stored item after item, so that a sweep reads one stream.
class DistanceSketch {
 public:
  static constexpr std::size_t entry_bytes = 2;

  explicit DistanceSketch(Index count)
      : count_(count),
        width_(std::clamp<Index>(count / 512, 1, 16) * run),
        words_(new std::uint32_t[offset(panels(), 0)]) {
    use_huge_pages(words_.get(), offset(panels(), 0) * sizeof(std::uint32_t));
  }

  /// Rows in a panel. The last one is padded.
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index panels() const { return chunk_count(count_, width_); }

  /// Takes in the distances to one item.
  template <Real Scalar>
  void set(Index item, const Scalar* distances) {
    for (Index panel = 0, row = 0; row < count_; ++panel) {
      std::uint32_t* words = words_.get() + offset(panel, item);
      for (Index done = 0; done < width_; done += run, row += run, words += run / 2) {
        prefetch(words + std::min<Index>(2, count_ - 1 - item) * width_ / 2);
        if (row + run <= count_) {
          shorten(distances + row, words);
        } else {
          std::array<Scalar, run> padded{};
          std::copy(distances + std::min(row, count_), distances + count_, padded.begin());
          shorten(padded.data(), words);
        }
      }
    }
  }

  /// Calls `use(row, lanes)` over the distances from one item to the rows of a panel, and
  /// asks the cache for those of an item that is `soon` to be read.
  template <class Use>
  void read(Index panel, Index item, Index soon, const Use& use) const {
    using Words = xsimd::batch<std::uint32_t>;
    const std::uint32_t* words = words_.get() + offset(panel, item);
    const Index ahead = (soon - item) * (width_ / 2);
    for (Index row = 0, width = width_; row < width; row += run, words += run / 2) {
      prefetch(words + ahead);
      for (Index lane = 0; lane < run / 2; lane += lane_count<Lanes<float>>) {
        const Words pairs = Words::load_unaligned(words + lane);
        use(row + lane, std::bit_cast<Lanes<float>>(pairs & Words(upper)));
        use(row + lane + run / 2, std::bit_cast<Lanes<float>>(pairs << 16));
      }
    }
  }

 private:
  /// Rows that share words: the first half of them in the upper bits, the second in the lower.
  static constexpr Index run = 32;
  static constexpr std::uint32_t upper = 0xffff0000;

  [[nodiscard]] Index offset(Index panel, Index item) const {
    return (panel * count_ + item) * (width_ / 2);
  }

  template <Real Scalar>
  static void shorten(const Scalar* distances, std::uint32_t* words) {
    std::array<float, run> values;
    for (Index i = 0; i < run; ++i) values[i] = static_cast<float>(distances[i]);
    for (Index i = 0; i < run / 2; ++i) {
      words[i] = (std::bit_cast<std::uint32_t>(values[i]) & upper) |
                 (std::bit_cast<std::uint32_t>(values[i + run / 2]) >> 16U);
    }
  }

  Index count_;
  Index width_;
  std::unique_ptr<std::uint32_t[]> words_;  // NOLINT(modernize-avoid-c-arrays): not zeroed
};

}  // namespace dynsurf::detail
