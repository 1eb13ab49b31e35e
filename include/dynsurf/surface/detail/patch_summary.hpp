#pragma once
/// @file
/// Reduces per-vertex channels to per-patch outputs, for a frame in each SIMD lane.

#include <dynsurf/surface/detail/point_block.hpp>
#include <dynsurf/surface/patch_layout.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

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

/// How much each vertex of one tile counts in the mean of each patch.
class TileWeights {
 public:
  struct Entry {
    int vertex;  // In the tile.
    float weight;
  };

  TileWeights() = default;

  /// `areas` has one entry for each vertex of the mesh.
  TileWeights(const Tile& tile, const Blend& to_vertices, const Vector<double>& areas) {
    std::vector<int> patches;
    std::vector<Entry> entries;
    for (int i = 0; i < tile.own; ++i) {
      const int v = tile.vertices[i];
      for (Blend::InnerIterator entry(to_vertices, v); entry; ++entry) {
        patches.push_back(static_cast<int>(entry.col()));
        entries.push_back({i, entry.value() * static_cast<float>(areas[v])});
      }
    }
    const IndexLists by_patch = group_by(patches, to_vertices.cols());
    entries_.reserve(entries.size());
    // In the order in which the vertices meet them, so that each finds some in the cache.
    for (int first = 0; first < std::ssize(patches); ++first) {
      const int p = patches[first];
      if (by_patch[p].front() != first) continue;
      float total = 0;
      for (const int i : by_patch[p]) total += entries_.emplace_back(entries[i]).weight;
      runs_.push_back({p, by_patch[p].size(), total});
    }
  }

  /// Calls `use(p, entries, their total weight)` for each patch that the tile bears on.
  template <class Use>
  void for_each_patch(const Use& use) const {
    for (const Entry* next = entries_.data(); const auto& [patch, size, total] : runs_) {
      use(patch, std::span(std::exchange(next, next + size), size), FrameLanes(total));
    }
  }

 private:
  struct Run {
    int patch;
    std::size_t size;
    float total;
  };

  std::vector<Entry> entries_;
  std::vector<Run> runs_;
};

/// The means of the vertices' records around each patch, gathered tile by tile.
class PatchMeans {
 public:
  using Points = PointBlock<FrameLanes>;

  void reset(Index patches) {
    patches_ = patches;
    sums_.clear();
  }

  /// Takes in one tile. Every tile must have as many channels.
  void add(const TileWeights& weights, const Points& points) {
    columns_ = Points::channels + points.channel_count();
    sums_.resize(patches_ * columns_);
    weights.for_each_patch([&](int p, Entries entries, const FrameLanes& total) {
      // A group of columns at a time, and again with care where some value was undefined.
      for (Index first = 0; first < columns_; first += Points::group) {
        const auto parts = sum_group(entries, points, first);
        for (Index c = first; c < std::min(first + Points::group, columns_); ++c) {
          const FrameLanes& part = parts[c - first];
          sums_[p * columns_ + c].add(xsimd::all(is_finite(part))
                                          ? Weighted{part, total}
                                          : sum_defined(entries, points, c));
        }
      }
    });
  }

  /// The mean of channel `c` around patch `p`, over the vertices at which it is defined.
  [[nodiscard]] FrameLanes mean(Index p, Index c) const {
    return at(p, Points::channels + c).mean();
  }

  /// In proportion to the area around patch `p`.
  [[nodiscard]] FrameLanes area(Index p) const { return at(p, Points::area).mean(); }

  /// The centroid of each patch, and last that of the whole surface.
  [[nodiscard]] std::vector<Vec3<FrameLanes>> centroids() const {
    const auto centroid = [](const Weighted* sums) {
      return Vec3{sums[Points::x].mean(), sums[Points::y].mean(), sums[Points::z].mean()};
    };
    std::vector<Vec3<FrameLanes>> means;
    means.reserve(patches_ + 1);
    std::array<Weighted, 3> all;
    for (Index p = 0; p < patches_; ++p) {
      for (const Index axis : {Points::x, Points::y, Points::z}) all[axis].add(at(p, axis));
      means.push_back(centroid(&at(p, 0)));
    }
    means.push_back(centroid(all.data()));
    return means;
  }

 private:
  using Entries = std::span<const TileWeights::Entry>;

  struct Weighted {
    FrameLanes sum{};
    FrameLanes weight{};

    void add(const Weighted& other) {
      sum += other.sum;
      weight += other.weight;
    }
    [[nodiscard]] FrameLanes mean() const { return FrameLanes(1) / weight * sum; }
  };

  [[nodiscard]] const Weighted& at(Index p, Index column) const {
    return sums_[p * columns_ + column];
  }

  static std::array<FrameLanes, Points::group> sum_group(Entries entries, const Points& points,
                                                         Index first) {
    std::array<FrameLanes, Points::group> parts{};
    for (const auto& [v, weight] : entries) {
      const FrameLanes* const values = points.record(v) + first;
#pragma GCC unroll 8
      for (Index k = 0; k < Points::group; ++k) parts[k] += FrameLanes(weight) * values[k];
    }
    return parts;
  }

  static Weighted sum_defined(Entries entries, const Points& points, Index column) {
    const FrameLanes zero(0);
    Weighted part;
    for (const auto& [v, weight] : entries) {
      const FrameLanes here = points.record(v)[column];
      const auto defined = is_finite(here);
      part.sum += FrameLanes(weight) * simd::select(defined, here, zero);
      part.weight += simd::select(defined, FrameLanes(weight), zero);
    }
    return part;
  }

  Index patches_ = 0;
  Index columns_ = 0;
  std::vector<Weighted> sums_;  // By patch, then column.
};

/// The quantiles of channel `c` over some `vertices`. Undefined values count as `middle`.
[[nodiscard]] inline std::array<FrameLanes, quantile_count> quantiles(
    const PointBlock<FrameLanes>& points, Index c, std::span<const int> vertices,
    const FrameLanes& middle, std::vector<FrameLanes>& sorted) {
  sorted.clear();
  for (const int v : vertices) {
    const FrameLanes value = points.record(v)[PatchMeans::Points::channels + c];
    sorted.push_back(simd::select(is_finite(value), value, middle));
  }
  sort_lanes(sorted);
  const Index last = std::ssize(sorted) - 1;
  std::array<FrameLanes, quantile_count> found;
  for (Index q = 0; q < quantile_count; ++q) {
    const float place = static_cast<float>((2 * q + 1) * last) / (2 * quantile_count);
    const auto below = static_cast<Index>(place);
    const FrameLanes rise = sorted[std::min(below + 1, last)] - sorted[below];
    found[q] = sorted[below] + FrameLanes(place - static_cast<float>(below)) * rise;
  }
  return found;
}

}  // namespace dynsurf::detail
