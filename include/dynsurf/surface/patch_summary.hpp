#pragma once
/// @file
/// Reduces per-vertex channels to per-patch outputs, for a frame in each SIMD lane.

#include <dynsurf/surface/feature.hpp>
#include <dynsurf/surface/patch_layout.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf::detail {

using FrameLanes = Lanes<float>;

/// The mask of the lanes that hold neither NaN nor an infinity.
[[nodiscard]] inline auto is_finite(const FrameLanes& value) {
  return simd::abs(value) <= FrameLanes(std::numeric_limits<float>::max());
}

/// Sorts each lane by itself, with Batcher's merging network.
inline void sort_lanes(std::span<FrameLanes> values) {
  const Index n = std::ssize(values);
  for (Index p = 1; p < n; p *= 2) {
    for (Index k = p; k >= 1; k /= 2) {
      for (Index j = k % p; j + k < n; j += 2 * k) {
        for (Index i = j; i < std::min(j + k, n - k); ++i) {
          if ((i ^ (i + k)) >= 2 * p) continue;
          const FrameLanes low = simd::min(values[i], values[i + k]);
          values[i + k] = simd::max(values[i], values[i + k]);
          values[i] = low;
        }
      }
    }
  }
}

/// Summarises channels over the patches of one layout.
class PatchSummariser {
 public:
  /// `areas` has one entry per vertex. The layout must outlive the summariser.
  PatchSummariser(const PatchLayout& layout, const Vector<double>& areas)
      : patches_(layout.patches), weights_(layout.to_vertices.transpose()) {
    for (Index i = 0; i < weights_.nonZeros(); ++i) {
      weights_.valuePtr()[i] *= static_cast<float>(areas[weights_.innerIndexPtr()[i]]);
    }
  }

  /// The mean of `value(v)` around patch `p`, over the vertices at which it is defined.
  template <class Value>
  [[nodiscard]] FrameLanes mean(Index p, const Value& value) const {
    const FrameLanes zero(0);
    FrameLanes sum = zero;
    FrameLanes total = zero;
    for (Blend::InnerIterator entry(weights_, p); entry; ++entry) {
      const FrameLanes here = value(entry.col());
      const auto defined = is_finite(here);
      sum += FrameLanes(entry.value()) * simd::select(defined, here, zero);
      total += simd::select(defined, FrameLanes(entry.value()), zero);
    }
    return sum / total;
  }

  /// Calls `store(q, value)` for each quantile of `value(v)` over the vertices of patch `p`.
  /// Undefined values count as the mean.
  template <class Value, class Store>
  void quantiles(Index p, const Value& value, std::vector<FrameLanes>& sorted,
                 const Store& store) const {
    const FrameLanes middle = mean(p, value);
    sorted.clear();
    for (const int v : patches_.members[p]) {
      sorted.push_back(simd::select(is_finite(value(v)), value(v), middle));
    }
    sort_lanes(sorted);
    const Index last = std::ssize(sorted) - 1;
    for (Index q = 0; q < quantile_count; ++q) {
      const float place = static_cast<float>((2 * q + 1) * last) / (2 * quantile_count);
      const auto below = static_cast<Index>(place);
      const FrameLanes rise = sorted[std::min(below + 1, last)] - sorted[below];
      store(q, sorted[below] + FrameLanes(place - static_cast<float>(below)) * rise);
    }
  }

  /// For each patch, the mean distance from its centroid to those of its neighbours.
  [[nodiscard]] std::vector<FrameLanes> spans(
      const std::vector<Vec3<FrameLanes>>& positions) const {
    const FrameLanes zero(0);
    std::vector<Vec3<FrameLanes>> centroids(patches_.size(), {zero, zero, zero});
    for (Index p = 0; p < patches_.size(); ++p) {
      float total = 0;
      for (Blend::InnerIterator entry(weights_, p); entry; ++entry) {
        centroids[p] += FrameLanes(entry.value()) * positions[entry.col()];
        total += entry.value();
      }
      centroids[p] = FrameLanes(1 / total) * centroids[p];
    }
    std::vector<FrameLanes> spans(patches_.size(), zero);
    for (Index p = 0; p < patches_.size(); ++p) {
      for (const int q : patches_.neighbours[p]) {
        const Vec3<FrameLanes> step = centroids[q] - centroids[p];
        spans[p] += simd::sqrt(dot(step, step)) / static_cast<float>(patches_.neighbours[p].size());
      }
    }
    return spans;
  }

 private:
  const Patches& patches_;
  Blend weights_;  // #P × #V
};

}  // namespace dynsurf::detail
