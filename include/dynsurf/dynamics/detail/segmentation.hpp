#pragma once
/// @file
/// Which mode drives each step, for one signal per lane: bottom-up merging, then segmental EM.

#include <dynsurf/dynamics/detail/regression.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Modes, and the steps that they drive.
struct ModeAssignment {
  std::vector<StepModel> models;
  std::vector<Wide> labels;  ///< The mode of each step.
  Wide cost = Wide(0.0);     ///< Twice the negative log-likelihood, with the cost of switches.
  Wide changes = Wide(0.0);  ///< Labels that the last round changed.
};

/// Splits a trajectory's steps among modes, in time linear in their number.
class Segmenter {
 public:
  Segmenter(const Trajectory& path, Index min_duration, double switch_cost, double shrinkage)
      : path_(path),
        min_duration_(std::min(min_duration, path.steps)),
        switch_cost_(2 * switch_cost),
        shrinkage_(shrinkage),
        whole_(path),
        trial_(path),
        scratch_(path) {
    scratch_.gather(path, 0, path.steps);
    whole_.estimate(scratch_);
  }

  /// `modes` must not exceed the steps divided by the least duration. The search starts from
  /// segments of `segment_length` steps, which is at least that duration.
  ModeAssignment run(Index modes, int rounds, Index segment_length) {
    ModeAssignment result{std::vector<StepModel>(modes, whole_),
                          std::vector<Wide>(path_.steps, Wide(0.0))};
    if (modes == 1) {
      result.models[0].factorise();
      label(result);
      return result;
    }
    const std::vector<Moments> clusters = merge_segments(modes, segment_length);
    for (Index k = 0; k < modes; ++k) fit(result.models[k], clusters[k]);
    std::ranges::fill(result.labels, Wide(-1.0));
    for (int round = 0; round < rounds; ++round) {
      label(result);
      if (!simd::any(result.changes > Wide(0.0))) break;
      for (Index k = 0; k < modes; ++k) {
        scratch_.gather(path_, 0, path_.steps, [&](Index t) {
          return simd::select(result.labels[t] == number(k), Wide(1.0), Wide(0.0));
        });
        fit(result.models[k], scratch_);
      }
    }
    return result;
  }

 private:
  static constexpr double never = std::numeric_limits<double>::max();

  static Wide number(Index k) { return static_cast<double>(k); }

  void fit(StepModel& model, const Moments& moments) const {
    model.estimate(moments);
    model.shrink(whole_, shrinkage_);
    model.factorise();
  }

  /// What it costs to explain a set of steps by a single mode.
  Wide misfit(const Moments& moments) {
    fit(trial_, moments);
    return moments.count * trial_.log_det_noise();
  }

  /// Feeds short segments to a pool, which merges its two most alike clusters whenever it is full.
  std::vector<Moments> merge_segments(Index modes, Index length) {
    const Index segments = std::max(modes, path_.steps / length);
    std::vector<Moments> pool(std::min(segments, modes + 2), scratch_);
    Index used = 0;
    for (Index s = 0; s < segments; ++s) {
      if (used == std::ssize(pool)) merge_closest(pool, used--);
      pool[used++].gather(path_, s * path_.steps / segments, (s + 1) * path_.steps / segments);
    }
    while (used > modes) merge_closest(pool, used--);
    return pool;
  }

  /// Merges the pair that loses least likelihood, and so frees slot `used` - 1.
  void merge_closest(std::vector<Moments>& pool, Index used) {
    std::vector<Wide> alone(used);
    Wide least(never);
    Wide keep(0.0);
    Wide drop(1.0);
    for (Index j = 0; j < used; ++j) {
      alone[j] = misfit(pool[j]);
      for (Index i = 0; i < j; ++i) {
        scratch_.assign(pool[i], pool[j], std::plus<>{});
        const Wide loss = misfit(scratch_) - alone[i] - alone[j];
        const auto better = loss < least;
        least = simd::select(better, loss, least);
        keep = simd::select(better, number(i), keep);
        drop = simd::select(better, number(j), drop);
      }
    }
    const auto copy_where = [](const auto& mask, const Moments& from, Moments& to) {
      to.assign(from, to, [&](const Wide& a, const Wide& b) { return simd::select(mask, a, b); });
    };
    for (Index j = 1; j < used; ++j) {
      copy_where(drop == number(j), pool[j], scratch_);
      copy_where(drop == number(j), pool[used - 1], pool[j]);
    }
    for (Index i = 0; i + 1 < used; ++i) {
      pool[i].assign(pool[i], scratch_, [&](const Wide& own, const Wide& dropped) {
        return simd::select(keep == number(i), own + dropped, own);
      });
    }
  }

  /// Viterbi's algorithm over intervals of at least the least duration.
  void label(ModeAssignment& result) const {
    const Index modes = std::ssize(result.models);
    const Index steps = path_.steps;
    LaneMatrix totals(modes, steps + Trajectory::stride);  // Cost of the steps before t.
    for (Index k = 0; k < modes; ++k) {
      Wide* const total = totals.row(k);
      result.models[k].score(path_, total + 1);
      for (Index t = 0; t < steps; ++t) total[t + 1] += total[t];
    }

    // The cheapest labelling of the steps before t: its cost, last mode and last interval's start.
    struct Best {
      Wide cost = Wide(never);
      Wide mode = Wide(0.0);
      Wide begin = Wide(0.0);
    };
    std::vector<Best> best(steps + 1);
    best[0].cost = Wide(-switch_cost_);
    std::vector<Best> entries(modes);  // The same for the best moment so far to enter each mode.
    for (Index t = min_duration_; t <= steps; ++t) {
      const Index begin = t - min_duration_;
      Best now;
      for (Index k = 0; k < modes; ++k) {
        Best& entry = entries[k];
        const Wide entering = best[begin].cost + switch_cost_ - totals(k, begin);
        entry.begin = simd::select(entering < entry.cost, number(begin), entry.begin);
        entry.cost = simd::min(entering, entry.cost);
        const Wide cost = entry.cost + totals(k, t);
        const auto better = (cost < now.cost) & (result.models[k].count() > Wide(0.0));
        now = {simd::select(better, cost, now.cost), simd::select(better, number(k), now.mode),
               simd::select(better, entry.begin, now.begin)};
      }
      best[t] = now;
    }

    Best interval = best[steps];
    result.cost = interval.cost;
    result.changes = Wide(0.0);
    for (Index t = steps - 1; t >= 0; --t) {
      result.changes += simd::select(result.labels[t] != interval.mode, Wide(1.0), Wide(0.0));
      result.labels[t] = interval.mode;
      const auto starts = interval.begin == number(t);
      interval.mode = simd::select(starts, best[t].mode, interval.mode);
      interval.begin = simd::select(starts, best[t].begin, interval.begin);
    }
  }

  const Trajectory& path_;
  Index min_duration_;
  double switch_cost_;
  double shrinkage_;
  StepModel whole_;
  StepModel trial_;
  Moments scratch_;
};

}  // namespace dynsurf::detail
