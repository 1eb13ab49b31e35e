#pragma once
/// @file
/// The two local searches behind `k_medoids`.

#include <dynsurf/cluster/dissimilarities.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A set of medoids, with each item's nearest two of them.
template <Real Scalar>
class MedoidSearch {
 public:
  MedoidSearch(const DistanceTable<Scalar>& table, std::vector<Index> medoids)
      : table_(table), medoids_(std::move(medoids)), items_(table.size) {
    assign_all();
  }

  [[nodiscard]] const std::vector<Index>& medoids() const { return medoids_; }
  [[nodiscard]] Index label(Index item) const { return items_[item].first; }
  [[nodiscard]] double cost() const { return cost_; }

  /// Swaps medoids for other items until no swap lowers the cost. False if the passes ran out.
  ///
  /// As in FasterPAM (Schubert and Rousseeuw 2021), one sweep over the items prices a candidate
  /// against all medoids, and good swaps are made at once. Here a sweep prices a whole block of
  /// candidates, one per lane.
  bool swap_until_stable(int max_passes, Random& random) {
    const Index width = std::clamp<Index>(table_.size / 512 * 32, 32, 512);
    const Index blocks = chunk_count(table_.size, width);
    const std::vector<Index> order = random.sample(blocks, blocks);
    Index quiet = 0;
    for (Index step = 0; quiet < blocks && step < blocks * max_passes; ++step) {
      const Index first = order[step % blocks] * width;
      quiet = improve_from(first, std::min(width, table_.size - first)) ? 0 : quiet + 1;
    }
    return quiet == blocks;
  }

  /// Moves each medoid to the centre of its cluster and reassigns the items (Eq. 6 and 7), until
  /// none moves. False if the passes ran out.
  bool alternate_until_stable(int max_passes) {
    for (int pass = 0; pass < max_passes; ++pass) {
      std::vector<std::vector<Index>> clusters(medoids_.size());
      for (Index slot = 0; slot < k(); ++slot) items_[medoids_[slot]].first = int(slot);
      for (Index i = 0; i < table_.size; ++i) clusters[items_[i].first].push_back(i);
      const std::vector<Index> before = medoids_;
      parallel_for(k(), [&](Index slot) { medoids_[slot] = centre(clusters[slot], before[slot]); });
      if (medoids_ == before) return true;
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
    Assignment item{table_(i, medoids_[0]), table_.cap, 0, -1};
    for (int slot = 1; slot < k(); ++slot) item.offer(table_(i, medoids_[slot]), slot);
    items_[i] = item;
  }

  void assign_all() {
    cost_ = 0;
    for (Index i = 0; i < table_.size; ++i) {
      assign(i);
      cost_ += items_[i].near;
    }
  }

  void replace(int slot, Index candidate) {
    medoids_[slot] = candidate;
    double cost = 0;
    for (Index i = 0; i < table_.size; ++i) {
      Assignment& item = items_[i];
      if (item.first == slot || item.second == slot) {
        assign(i);
      } else {
        item.offer(table_(i, candidate), slot);
      }
      cost += item.near;
    }
    cost_ = cost;
  }

  /// One item's share in the price of a candidate at `distance`: what it gains whichever medoid
  /// goes, and what it loses if its own does.
  template <Lane L, class Sum>
  static void add_share(const L& distance, const L& near, const L& far, Sum* gain, Sum* loss) {
    const L change = simd::min(distance, far) - near;
    const L lost = simd::max(change, L(0));
    simd::store(gain, simd::load<L>(gain) + (change - lost));
    simd::store(loss, simd::load<L>(loss) + lost);
  }

  /// Prices `count` candidates from `first` on: column k of `prices` takes the gains, the others
  /// the losses. By symmetry, an item's distances to the candidates lie side by side.
  void price_block(Index first, Index count, Scalar* prices, Index stride) const {
    using L = Lanes<Scalar>;
    const Index whole = count - count % lane_count<L>;
    const Index ahead = 4096 / (count * Index{sizeof(Scalar)}) + 1;
    Scalar* const gain = prices + k() * stride;
    for (Index i = 0; i < table_.size; ++i) {
      const Assignment item = items_[i];
      const Scalar* const distances = table_.column(i) + first;
      const Scalar* const coming = table_.column(std::min(i + ahead, table_.size - 1)) + first;
      Scalar* const loss = prices + item.first * stride;
      for (Index c = 0; c < whole; c += lane_count<L>) {
        prefetch(coming + c);
        add_share(simd::load<L>(distances + c), L(item.near), L(item.far), gain + c, loss + c);
      }
      for (Index c = whole; c < count; ++c) {
        add_share(distances[c], item.near, item.far, gain + c, loss + c);
      }
    }
  }

  /// Prices one candidate afresh, in double, and makes its best swap if that lowers the cost.
  bool try_candidate(Index candidate) {
    if (std::ranges::find(medoids_, candidate) != medoids_.end()) return false;
    std::vector<double> loss(medoids_.size());
    double gain = 0;
    const Scalar* const distances = table_.column(candidate);
    for (Index i = 0; i < table_.size; ++i) {
      const Assignment& item = items_[i];
      add_share<double>(distances[i], item.near, item.far, &gain, &loss[item.first]);
    }
    const auto least = std::ranges::min_element(loss);
    if (gain + *least >= -1e-12 * cost_) return false;
    replace(static_cast<int>(least - loss.begin()), candidate);
    return true;
  }

  /// Tries, for each medoid, its best replacement within a block. True if a swap was made.
  bool improve_from(Index first, Index count) {
    Matrix<Scalar> prices = Matrix<Scalar>::Zero(count, k() + 1);
    price_block(first, count, prices.data(), count);
    std::vector<std::pair<Scalar, Index>> offers;
    for (Index slot = 0; slot < k(); ++slot) {
      std::pair<Scalar, Index> best{0, -1};
      for (Index c = 0; c < count; ++c) {
        const Scalar change = prices(c, slot) + prices(c, k());
        if (change < best.first) best = {change, first + c};
      }
      if (best.second >= 0) offers.insert(std::ranges::upper_bound(offers, best), best);
    }
    bool improved = false;
    for (const auto& offer : offers) improved |= try_candidate(offer.second);
    return improved;
  }

  /// The member with the least summed distance to the others; `current` wins a tie.
  [[nodiscard]] Index centre(const std::vector<Index>& members, Index current) const {
    const auto spread = [&](Index candidate) {
      double sum = 0;
      for (const Index member : members) sum += table_(member, candidate);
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
  std::vector<Index> medoids_;
  std::vector<Assignment> items_;
  double cost_ = 0;
};

}  // namespace dynsurf::detail
