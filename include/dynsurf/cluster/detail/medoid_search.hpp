#pragma once
/// @file
/// The two local searches behind `k_medoids`.

#include <dynsurf/cluster/detail/dissimilarities.hpp>
#include <dynsurf/cluster/detail/swap_prices.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A set of medoids, with each item's nearest two of them. `weights` has one for each item, at
/// most 1.
template <Real Scalar>
class MedoidSearch {
 public:
  MedoidSearch(const DistanceTable<Scalar>& table, std::span<const double> weights,
               std::vector<Index> medoids)
      : table_(table), weights_(weights), medoids_(std::move(medoids)), items_(table.size()) {
    assign_all();
  }

  [[nodiscard]] const std::vector<Index>& medoids() const { return medoids_; }
  [[nodiscard]] Index label(Index item) const { return items_[item].first; }
  [[nodiscard]] double cost() const { return cost_; }

  /// Swaps medoids for other items until no swap lowers the cost. False if the passes ran out.
  ///
  /// As in FasterPAM (Schubert and Rousseeuw 2021), one sweep over the items prices a candidate
  /// against all medoids, and good swaps are made at once. Here a sweep prices a whole panel of
  /// candidates, one per lane, from the sketch. Those prices are never too high, so no swap is
  /// missed, and each is confirmed on the true distances.
  bool swap_until_stable(const DistanceSketch& sketch, int max_passes, Random& random) {
    const Index panels = sketch.panels();
    const std::vector<Index> order = random.sample(panels, panels);
    // Prices are kept if the sketch is beyond the cache, and they do not rival it in size.
    constexpr Index cached_items = 3000;
    const bool keep_prices = table_.size() >= std::max(cached_items, 16 * k());
    std::vector<SwapPrices> prices(keep_prices ? panels : 1);
    Index quiet = 0;
    for (Index step = 0; quiet < panels && step < panels * max_passes; ++step) {
      const Index panel = order[step % panels];
      quiet =
          improve_from(sketch, panel, prices[keep_prices ? panel : 0], keep_prices) ? 0 : quiet + 1;
    }
    return quiet == panels;
  }

  /// Moves each medoid to the centre of its cluster and reassigns the items (Eq. 6 and 7), until
  /// none moves. False if the passes ran out.
  bool alternate_until_stable(int max_passes) {
    std::vector<Index> members(table_.size());
    for (int pass = 0; pass < max_passes; ++pass) {
      for (int slot = 0; slot < k(); ++slot) items_[medoids_[slot]].first = slot;
      bool moved = false;
      for (Index slot = 0; slot < k(); ++slot) {
        Index size = 0;
        for (Index i = 0; i < table_.size(); ++i) {
          members[size] = i;
          size += items_[i].first == slot ? 1 : 0;
        }
        const Index before = medoids_[slot];
        medoids_[slot] = centre(std::span(members.data(), size), before);
        moved |= medoids_[slot] != before;
      }
      if (!moved) return true;
      assign_all();
    }
    return false;
  }

 private:
  /// An item's distances to its nearest and second nearest medoid, and their slots.
  struct Assignment {
    Scalar near;
    Scalar far;
    int first;
    int second;

    void offer(Scalar distance, int slot) {
      if (distance < near) {
        *this = {distance, near, slot, first};
      } else if (distance < far) {
        far = distance;
        second = slot;
      }
    }
  };

  [[nodiscard]] Index k() const { return std::ssize(medoids_); }

  void assign(Index i) {
    Assignment item{table_(i, medoids_[0]), table_.cap(), 0, -1};
    for (int slot = 1; slot < k(); ++slot) item.offer(table_(i, medoids_[slot]), slot);
    items_[i] = item;
  }

  void assign_all() {
    cost_ = 0;
    for (Index i = 0; i < table_.size(); ++i) {
      assign(i);
      cost_ += weights_[i] * items_[i].near;
    }
  }

  void replace(int slot, Index candidate) {
    medoids_[slot] = candidate;
    nearest_.clear();
    double cost = 0;
    for (Index i = 0; i < table_.size(); ++i) {
      Assignment& item = items_[i];
      const Scalar distance = table_(i, candidate);
      if (item.first != slot && item.second != slot) {
        item.offer(distance, slot);
      } else if (distance < item.far) {  // The newcomer is again one of the nearest two.
        if (item.first == slot) item = {item.far, item.far, item.second, slot};
        item.far = table_.cap();
        item.offer(distance, slot);
      } else {
        assign(i);
      }
      cost += weights_[i] * item.near;
    }
    cost_ = cost;
  }

  /// Those of the medoids as they are now.
  [[nodiscard]] std::span<const NearestTwo> nearest() {
    if (!nearest_.empty()) return nearest_;
    const auto narrow = [](Scalar value) { return float(std::min(value, Scalar(1e30))); };
    nearest_.resize(items_.size());
    for (std::size_t i = 0; i < items_.size(); ++i) {
      nearest_[i] = {narrow(items_[i].near), narrow(items_[i].far), items_[i].first,
                     float(weights_[i])};
    }
    return nearest_;
  }

  /// Prices one candidate afresh, in double, and makes its best swap if that lowers the cost.
  bool try_candidate(Index candidate) {
    if (std::find(medoids_.begin(), medoids_.end(), candidate) != medoids_.end()) return false;
    std::vector<double> loss(medoids_.size());
    double gain = 0;
    const Scalar* const distances = table_.column(candidate);
    for (Index i = 0; i < table_.size(); ++i) {
      const Assignment& item = items_[i];
      add_share<double>(distances[i], item.near, item.far, weights_[i], &gain, &loss[item.first]);
    }
    const auto least = std::min_element(loss.begin(), loss.end());
    if (gain + *least >= -1e-12 * cost_) return false;
    replace(static_cast<int>(least - loss.begin()), candidate);
    return true;
  }

  /// Tries each medoid's best replacement within a panel; failing those, every
  /// candidate that might pay. True if a swap was made.
  bool improve_from(const DistanceSketch& sketch, Index panel, SwapPrices& price, bool keep) {
    const Index first = panel * sketch.width();
    const Index count = std::min(sketch.width(), table_.size() - first);
    price.update(sketch, panel, nearest(), k(), keep);
    std::vector<float> least(count, 1);  // Per candidate; positive once it has been tried.
    std::vector<Index> offers(medoids_.size());
    for (Index slot = 0; slot < k(); ++slot) {
      Index best = 0;
      float lowest = 0;
      for (Index c = 0; c < count; ++c) {
        least[c] = std::min(least[c], price(slot, c));
        if (price(slot, c) < lowest) lowest = price(slot, best = c);
      }
      offers[slot] = lowest < 0 ? best : -1;
    }
    const auto attempt = [&](Index c) {
      return c >= 0 && std::exchange(least[c], 1) <= 0 && try_candidate(first + c);
    };
    bool improved = false;
    for (const Index offer : offers) improved |= attempt(offer);
    if (improved) return true;
    for (Index c = 0; c < count; ++c) improved |= attempt(c);
    return improved;
  }

  /// The member with the least summed distance to the others; `current` wins a tie.
  [[nodiscard]] Index centre(std::span<const Index> members, Index current) const {
    const auto spread = [&](Index candidate) {
      double sum = 0;
      for (const Index member : members) sum += weights_[member] * table_(member, candidate);
      return sum;
    };
    double least = spread(current);
    for (const Index member : members) {
      if (const double sum = spread(member); sum < least) {
        least = sum;
        current = member;
      }
    }
    return current;
  }

  DistanceTable<Scalar> table_;
  std::span<const double> weights_;
  std::vector<Index> medoids_;
  std::vector<Assignment> items_;
  std::vector<NearestTwo> nearest_;  // Empty after a swap.
  double cost_ = 0;
};

}  // namespace dynsurf::detail
