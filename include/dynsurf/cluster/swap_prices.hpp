#pragma once
/// @file
/// What each swap of a medoid for a candidate would cost, for a panel of candidates at once.

#include <dynsurf/cluster/distance_sketch.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// One item's share in the price of a candidate at `distance`: what it gains whichever medoid
/// goes, and what it loses if its own does. A `sign` of -1 takes the share back.
template <Lane L, class Sum>
void add_share(const L& distance, const L& near, const L& far, const L& sign, Sum* gain,
               Sum* loss) {
  const L change = simd::min(distance, far) - near;
  simd::store(gain, simd::load<L>(gain) + sign * simd::min(change, L(0)));
  simd::store(loss, simd::load<L>(loss) + sign * simd::max(change, L(0)));
}

/// An item as prices see it: its distances to its nearest two medoids, and the nearest one's slot.
struct Stake {
  float near = 0;
  float far = 0;
  int slot = 0;

  /// 1 or 0, without a branch to mispredict.
  [[nodiscard]] unsigned differs(const Stake& other) const {
    return unsigned(near != other.near) | unsigned(far != other.far) | unsigned(slot != other.slot);
  }
};

/// The prices of one panel's candidates, from the sketch and so never too high.
///
/// Late in a search few items change between visits, and only their distances are read again.
class SwapPrices {
 public:
  /// Brings the prices up to date with one stake per item, under `k` medoids.
  void update(const DistanceSketch& sketch, Index panel, std::span<const Stake> stakes, Index k) {
    width_ = sketch.width();
    const std::optional<std::vector<Entry>> changes = changes_to(stakes);
    if (!changes) sums_.assign(width_ * (k + 1), 0);
    priced_.assign(stakes.begin(), stakes.end());
    const Index count = changes ? std::ssize(*changes) : std::ssize(stakes);
    const auto entry = [=, listed = changes ? changes->data() : nullptr](Index e) {
      return listed != nullptr ? listed[e] : Entry{stakes[e], static_cast<int>(e), 1};
    };

    // Threads share the entries, in parts that are long beside the sums that each has to itself.
    const auto parts = static_cast<Index>(
        std::bit_floor<std::size_t>(std::clamp<Index>(count / (512 + 4 * k), 1, 8)));
    std::vector<std::vector<float>> others(parts - 1);
    parallel_for(parts, [&](Index part) {
      std::vector<float>& sums = part == 0 ? sums_ : others[part - 1];
      sums.resize(width_ * (k + 1));
      sweep(sketch, panel, count * part / parts, count * (part + 1) / parts, entry, sums.data());
    });
    for (const std::vector<float>& other : others) {
      for (std::size_t i = 0; i < other.size(); i += lane_count<L>) {
        simd::store(&sums_[i], simd::load<L>(&sums_[i]) + simd::load<L>(&other[i]));
      }
    }
  }

  /// The change in cost if the panel's candidate `c` took the place of the medoid in `slot`.
  [[nodiscard]] float operator()(Index slot, Index c) const {
    return sums_[c] + sums_[width_ * (slot + 1) + c];
  }

 private:
  using L = Lanes<float>;

  struct Entry {
    Stake stake;
    int item = 0;
    float sign = 0;
  };

  /// Each changed item's old stake taken back and its new one added, unless starting anew is less.
  [[nodiscard]] std::optional<std::vector<Entry>> changes_to(std::span<const Stake> stakes) const {
    if (priced_.empty()) return std::nullopt;
    std::vector<int> items(stakes.size() / 3 + 1);
    std::size_t count = 0;
    for (int i = 0; i < std::ssize(stakes); ++i) {
      items[count] = i;
      count += priced_[i].differs(stakes[i]);
      if (count == items.size()) return std::nullopt;
    }
    std::vector<Entry> entries(2 * count);
    for (std::size_t c = 0; c < count; ++c) {
      entries[2 * c] = {priced_[items[c]], items[c], -1};
      entries[2 * c + 1] = {stakes[items[c]], items[c], 1};
    }
    return entries;
  }

  template <class EntryAt>
  static void sweep(const DistanceSketch& sketch, Index panel, Index begin, Index end,
                    EntryAt entry, float* sums) {
    const Index width = sketch.width();
    const Index ahead = 2048 / width;
    for (Index e = begin; e < end; ++e) {
      const auto [stake, item, sign] = entry(e);
      float* const loss = sums + width * (stake.slot + 1);
      sketch.read(panel, item, entry(std::min(e + ahead, end - 1)).item,
                  [=, near = L(stake.near), far = L(stake.far), times = L(sign)](
                      Index c, const L& distance) {
                    add_share(distance, near, far, times, sums + c, loss + c);
                  });
    }
  }

  Index width_ = 0;
  std::vector<float> sums_;    // The candidates' gains, then their losses medoid after medoid.
  std::vector<Stake> priced_;  // What they were summed over.
};

}  // namespace dynsurf::detail
