#pragma once
/// @file
/// What each swap of a medoid for a candidate would cost, for a panel of candidates at once.

#include <dynsurf/cluster/detail/distance_sketch.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// One item's share in the price of a candidate at `distance`: what it gains whichever medoid
/// goes, and what it loses if its own does. A negative `weight` takes the share back.
template <Lane L, class Sum>
void add_share(const L& distance, const L& near, const L& far, const L& weight, Sum* gain,
               Sum* loss) {
  const L change = simd::min(distance, far) - near;
  simd::store(gain, simd::load<L>(gain) + weight * simd::min(change, L(0)));
  simd::store(loss, simd::load<L>(loss) + weight * simd::max(change, L(0)));
}

/// An item as swap costs see it: its distances to its nearest two medoids, and the nearest one's
/// slot.
struct NearestTwo {
  float near = 0;
  float far = 0;
  int slot = 0;
  float weight = 1;  ///< It never changes.

  /// 1 or 0, without a branch to mispredict.
  [[nodiscard]] unsigned differs(const NearestTwo& other) const {
    return unsigned(near != other.near) | unsigned(far != other.far) | unsigned(slot != other.slot);
  }
};

/// The prices of one panel's candidates, from the sketch and so never too high.
///
/// Late in a search few items change between visits, and only their distances are read again.
class SwapPrices {
 public:
  /// Brings the prices up to date with one entry per item, under `k` medoids. Unless told to
  /// `keep` them, the next call starts anew.
  void update(const DistanceSketch& sketch, Index panel, std::span<const NearestTwo> nearest,
              Index k, bool keep = true) {
    width_ = sketch.width();
    const Index size = width_ * (k + 1);
    const Entries entries = entries_for(nearest);
    if (entries.anew) sums_.assign(size, 0);

    // Threads share the entries, in parts that are long beside the sums that each has to itself.
    const Index count = entries.count;
    const auto parts = static_cast<Index>(
        std::bit_floor<std::size_t>(std::clamp<Index>(count / (512 + 4 * k), 1, 8)));
    std::vector<float> others((parts - 1) * size);
    parallel_for(parts, [&](Index part, int /*worker*/) {
      sweep(sketch, panel, entries, count * part / parts, count * (part + 1) / parts,
            part == 0 ? sums_.data() : &others[(part - 1) * size]);
    });
    for (Index first = 0; first < std::ssize(others); first += size) {
      for (Index i = 0; i < size; i += lane_count<L>) {
        simd::store(&sums_[i], simd::load<L>(&sums_[i]) + simd::load<L>(&others[first + i]));
      }
    }
    if (keep) priced_.assign(nearest.begin(), nearest.end());
  }

  /// The change in cost if the panel's candidate `c` took the place of the medoid in `slot`.
  [[nodiscard]] float operator()(Index slot, Index c) const {
    return sums_[c] + sums_[width_ * (slot + 1) + c];
  }

 private:
  using L = Lanes<float>;

  /// What is to be summed: every item, or each changed one twice, to take its old share back first.
  struct Entries {
    std::span<const NearestTwo> nearest;
    std::vector<Index> changed;
    Index count = 0;
    bool anew = true;
  };

  [[nodiscard]] Entries entries_for(std::span<const NearestTwo> nearest) const {
    const Index all = std::ssize(nearest);
    if (priced_.empty()) return {nearest, {}, all};
    std::vector<Index> changed(all / 3 + 1);
    Index count = 0;
    for (Index i = 0; i < all; ++i) {
      changed[count] = i;
      count += priced_[i].differs(nearest[i]);
      if (count > all / 3) return {nearest, {}, all};
    }
    return {nearest, std::move(changed), 2 * count, false};
  }

  void sweep(const DistanceSketch& sketch, Index panel, const Entries& entries, Index begin,
             Index end, float* sums) const {
    const Index width = width_;
    const Index ahead = 2048 / width;
    const Index* const changed = entries.anew ? nullptr : entries.changed.data();
    const auto item = [=](Index e) { return changed == nullptr ? e : changed[e / 2]; };
    for (Index e = begin; e < end; ++e) {
      const bool old = changed != nullptr && e % 2 == 0;
      const NearestTwo two = old ? priced_[item(e)] : entries.nearest[item(e)];
      const L near(two.near);
      const L far(two.far);
      const L weight(old ? -two.weight : two.weight);
      float* const loss = sums + width * (two.slot + 1);
      sketch.read(panel, item(e), item(std::min(e + ahead, end - 1)),
                  [=](Index c, const L& distance) {
                    add_share(distance, near, far, weight, sums + c, loss + c);
                  });
    }
  }

  Index width_ = 0;
  std::vector<float> sums_;         // The candidates' gains, then their losses medoid after medoid.
  std::vector<NearestTwo> priced_;  // What they were summed over.
};

}  // namespace dynsurf::detail
