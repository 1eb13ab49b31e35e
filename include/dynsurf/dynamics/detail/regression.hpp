#pragma once
/// @file
/// The second half of identification: A, g and Q from the states, one signal per lane.
///
/// A step is z = (x(t), …, x(t + lags)). Regressing its last frame on the others is one
/// factorisation of its covariance, which also gives the noise and the likelihood. States have unit
/// RMS length.

#include <dynsurf/dynamics/detail/lane_matrix.hpp>

#include <algorithm>
#include <array>

namespace dynsurf::detail {

/// The states of one signal per lane.
struct Trajectory {
  /// Steps are handled this many at a time. Past the last one, states are zero.
  static constexpr Index stride = 4;

  Index steps;
  Index order;
  Index lags;
  LaneMatrix states;

  Trajectory(Index frames, Index n, Index past = 1)
      : steps(frames - past), order(n), lags(past), states(frames + stride, n) {}

  /// The entries of a step.
  Index size() const { return (lags + 1) * order; }

  /// Rows are contiguous, so this points at all frames of step `t`.
  const Wide* step(Index t) const { return states.row(t); }
};

/// Sums over a set of steps.
struct Moments {
  Wide count = Wide(0.0);
  LaneMatrix sums;  ///< Σ z zᵀ in the lower triangle, with Σ z as one more row.

  explicit Moments(const Trajectory& path) : sums(path.size() + 1, path.size()) {}

  Index size() const { return sums.cols(); }

  /// Sets each sum to `combine` of those of `a` and `b`, either of which may be this.
  template <class Combine>
  void assign(const Moments& a, const Moments& b, const Combine& combine) {
    count = combine(a.count, b.count);
    for (Index i = 0; i <= size(); ++i) {
      Wide* const row = sums.row(i);
      const Wide* const first = a.sums.row(i);
      const Wide* const second = b.sums.row(i);
      for (Index j = 0, end = std::min(i + 1, size()); j < end; ++j) {
        row[j] = combine(first[j], second[j]);
      }
    }
  }

  /// Sums steps [begin, end), each with `weight(t)` of 0 or 1.
  template <class Weight>
  void gather(const Trajectory& path, Index begin, Index end, const Weight& weight) {
    assign(*this, *this, [](const Wide&, const Wide&) { return Wide(0.0); });
    for (Index t = begin; t < end; t += Trajectory::stride) {
      std::array<Wide, Trajectory::stride> weights;
      Wide total(0.0);
      for (Index k = 0; k < Trajectory::stride; ++k) {
        total += weights[k] = t + k < end ? weight(t + k) : Wide(0.0);
      }
      count += total;
      if (simd::any(total > Wide(0.0))) add(path.step(t), path.order, weights);
    }
  }

  void gather(const Trajectory& path, Index begin, Index end) {
    gather(path, begin, end, [](Index) { return Wide(1.0); });
  }

 private:
  void add(const Wide* z, Index n, const std::array<Wide, Trajectory::stride>& weights) {
    const Index entries = size();
    for (Index i = 0; i < entries; ++i) {
      const Wide a = weights[0] * z[i];
      const Wide b = weights[1] * z[n + i];
      const Wide c = weights[2] * z[2 * n + i];
      const Wide d = weights[3] * z[3 * n + i];
      sums(entries, i) += (a + b) + (c + d);
      Wide* const row = sums.row(i);
      for (Index j = 0; j <= i; ++j) {
        row[j] = row[j] + a * z[j] + b * z[n + j] + c * z[2 * n + j] + d * z[3 * n + j];
      }
    }
  }
};

/// The Gaussian over steps that fits some moments.
class StepModel {
 public:
  /// Added to every variance: it stands in for the directions in which a signal never moves.
  static constexpr double variance_floor = 1e-12;

  explicit StepModel(const Trajectory& path)
      : n_(path.order), size_(path.size()), mean_(1, size_), factor_(size_, size_) {}

  /// Sets the mean and the covariance, which `shrink` may then change, before `factorise`.
  void estimate(const Moments& moments) {
    count_ = moments.count;
    const Wide share = Wide(1.0) / simd::max(count_, Wide(1.0));
    Wide* const mean = mean_.row(0);
    trace_ = Wide(variance_floor);
    for (Index i = 0; i < size_; ++i) {
      const Wide centre = mean[i] = moments.sums(size_, i) * share;
      const Wide* const sums = moments.sums.row(i);
      Wide* const row = factor_.row(i);
      for (Index j = 0; j <= i; ++j) row[j] = sums[j] * share - centre * mean[j];
      trace_ += simd::abs(row[i]);
    }
  }

  /// Blends in `weight` imagined steps that move like `prior`, which is not factorised, but at this
  /// model's own amplitude, so that a quiet mode is not drowned by a loud one.
  void shrink(const StepModel& prior, double weight) {
    const Wide own = count_ / simd::max(count_ + weight, Wide(1.0));
    const Wide borrowed = (Wide(1.0) - own) * trace_ / prior.trace_;
    for (Index i = 0; i < size_; ++i) {
      const Wide* const other = prior.factor_.row(i);
      Wide* const row = factor_.row(i);
      for (Index j = 0; j <= i; ++j) row[j] = own * row[j] + borrowed * other[j];
    }
  }

  /// Replaces the covariance by L D Lᵀ: D on the diagonal, the unit triangle L below it.
  void factorise() {
    const Index size = size_;
    LogProduct<Wide> determinant;
    for (Index j = 0; j < size; ++j) {
      // Column j of L D waits in row j of the upper triangle.
      Wide* const scaled = factor_.row(j);
      scaled[j] = simd::max(scaled[j], Wide(0.0)) + variance_floor;
      if (j >= size - n_) determinant.times(scaled[j]);
      const Wide inverse = Wide(1.0) / scaled[j];
      for (Index i = j + 1; i < size; ++i) {
        Wide* const row = factor_.row(i);
        scaled[i] = row[j];
        const Wide multiplier = row[j] *= inverse;
        for (Index k = j + 1; k <= i; ++k) row[k] -= multiplier * scaled[k];
      }
    }
    log_det_noise_ = determinant.log();
  }

  const Wide& count() const { return count_; }
  const Wide& log_det_noise() const { return log_det_noise_; }  ///< log det Q.

  /// Writes twice the negative log-likelihood of each step, less a constant, to `costs`, which
  /// has room for `Trajectory::stride` - 1 more.
  void score(const Trajectory& path, Wide* costs) const {
    constexpr Index stride = Trajectory::stride;
    // The last n rows of (L √D)⁻¹ give independent, unit innovations. A last column centres them.
    const Index past = size_ - n_;
    LaneMatrix whitener(n_, size_ + 1);
    for (Index i = 0; i < n_; ++i) {
      Wide* const w = whitener.row(i);
      w[past + i] = Wide(1.0) / simd::sqrt(factor_(past + i, past + i));
      divide_by_factor(w, past + i + 1);
      w[size_] = -dot(w, mean_.row(0), size_);
    }
    const Index n = n_;
    for (Index t = 0; t < path.steps; t += stride) {
      const Wide* const z = path.step(t);
      std::array<Wide, stride> sums{log_det_noise_, log_det_noise_, log_det_noise_, log_det_noise_};
      for (Index i = 0; i < n; ++i) {
        const Wide* const w = whitener.row(i);
        std::array<Wide, stride> errors{w[past + n], w[past + n], w[past + n], w[past + n]};
        for (Index j = 0; j <= past + i; ++j) {
#pragma GCC unroll 4
          for (Index k = 0; k < stride; ++k) errors[k] += w[j] * z[k * n + j];
        }
#pragma GCC unroll 4
        for (Index k = 0; k < stride; ++k) sums[k] += errors[k] * errors[k];
      }
#pragma GCC unroll 4
      for (Index k = 0; k < stride; ++k) costs[t + k] = sums[k];
    }
  }

  /// The least-squares A. This and the next two calls are for one lag.
  LaneMatrix transition() const {
    LaneMatrix a(n_, n_);
    for (Index i = 0; i < n_; ++i) {
      std::copy_n(factor_.row(n_ + i), n_, a.row(i));
      divide_by_factor(a.row(i), n_);
    }
    return a;
  }

  /// The best g for any transition `a`.
  LaneMatrix bias(const LaneMatrix& a) const {
    LaneMatrix g(n_, 1);
    for (Index i = 0; i < n_; ++i) g(i, 0) = mean_(0, n_ + i) - dot(a.row(i), mean_.row(0), n_);
    return g;
  }

  /// The covariance Q of what any transition `a` leaves unexplained.
  LaneMatrix noise(const LaneMatrix& a) const {
    LaneMatrix root(n_, size_);  // (−A, I) L √D
    for (Index j = 0; j < size_; ++j) {
      const auto unit = [&](Index i) { return i > j ? factor_(i, j) : Wide(i == j ? 1.0 : 0.0); };
      const Wide deviation = simd::sqrt(factor_(j, j));
      for (Index i = 0; i < n_; ++i) {
        Wide sum = unit(n_ + i);
        for (Index k = j; k < n_; ++k) sum -= a(i, k) * unit(k);
        root(i, j) = sum * deviation;
      }
    }
    LaneMatrix q(n_, n_);
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j <= i; ++j) q(i, j) = q(j, i) = dot(root.row(i), root.row(j), size_);
    }
    return q;
  }

 private:
  /// `row` ← `row` · L⁻¹, over the first `size` columns.
  void divide_by_factor(Wide* row, Index size) const {
    for (Index k = size - 1; k > 0; --k) {
      const Wide value = row[k];
      const Wide* const lower = factor_.row(k);
      for (Index j = 0; j < k; ++j) row[j] -= value * lower[j];
    }
  }

  Wide count_ = Wide(0.0);
  Wide trace_ = Wide(0.0);
  Wide log_det_noise_ = Wide(0.0);
  Index n_;
  Index size_;
  LaneMatrix mean_;
  LaneMatrix factor_;
};

}  // namespace dynsurf::detail
