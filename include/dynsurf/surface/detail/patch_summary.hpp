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
    for (int p = 0; p < by_patch.size(); ++p) {
      float total = 0;
      for (const int i : by_patch[p]) total += entries_.emplace_back(entries[i]).weight;
      if (!by_patch[p].empty()) runs_.push_back({p, by_patch[p].size(), total});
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

/// The means of channels and of positions around each patch, gathered tile by tile.
class PatchMeans {
 public:
  void reset(Index patches) {
    centroids_.assign(patches, {});
    areas_.assign(patches, FrameLanes(0));
    sums_.clear();
  }

  /// Takes in one tile. Every tile must have as many channels.
  void add(const TileWeights& weights, const PointBlock<FrameLanes>& points) {
    const Index channels = points.channel_count();
    sums_.resize(centroids_.size() * channels);
    weights.for_each_patch([&](int p, Entries entries, const FrameLanes& total) {
      centroids_[p].add({sum(entries, [&](int v) { return points.positions()[v]; }), total});
      FrameLanes area(0);
      for (const auto& [v, weight] : entries) area += FrameLanes(weight) * points.area(v);
      areas_[p] += area;
      // Three channels at a time, and again with care where some value was undefined.
      for (Index first = 0, last = channels - 1; first <= last; first += 3) {
        const auto [x, y, z] = sum(entries, [&](int v) {
          return Vec3{points.channel(first, v), points.channel(std::min(first + 1, last), v),
                      points.channel(std::min(first + 2, last), v)};
        });
        const std::array parts{x, y, z};
        for (Index c = first; c <= std::min(first + 2, last); ++c) {
          const FrameLanes& part = parts[c - first];
          sums_[c * centroids_.size() + p].add(xsimd::all(is_finite(part))
                                                   ? Weighted<FrameLanes>{part, total}
                                                   : sum_defined(entries, points, c));
        }
      }
    });
  }

  /// The mean of channel `c` around patch `p`, over the vertices at which it is defined.
  [[nodiscard]] FrameLanes mean(Index p, Index c) const {
    return sums_[c * centroids_.size() + p].mean();
  }

  /// In proportion to the area around patch `p`.
  [[nodiscard]] FrameLanes area(Index p) const { return areas_[p] / centroids_[p].weight; }

  /// The centroid of each patch, and last that of the whole surface.
  [[nodiscard]] std::vector<Vec3<FrameLanes>> centroids() const {
    std::vector<Vec3<FrameLanes>> means;
    means.reserve(centroids_.size() + 1);
    Weighted<Vec3<FrameLanes>> all;
    for (const auto& part : centroids_) {
      all.add(part);
      means.push_back(part.mean());
    }
    means.push_back(all.mean());
    return means;
  }

 private:
  using Entries = std::span<const TileWeights::Entry>;

  template <class T>
  struct Weighted {
    T sum{};
    FrameLanes weight{};

    void add(const Weighted& other) {
      sum += other.sum;
      weight += other.weight;
    }
    [[nodiscard]] T mean() const { return FrameLanes(1) / weight * sum; }
  };

  template <class Value>
  static Vec3<FrameLanes> sum(Entries entries, const Value& value) {
    Vec3<FrameLanes> part{};
    for (const auto& [v, weight] : entries) part += FrameLanes(weight) * value(v);
    return part;
  }

  static Weighted<FrameLanes> sum_defined(Entries entries, const PointBlock<FrameLanes>& points,
                                          Index c) {
    const FrameLanes zero(0);
    Weighted<FrameLanes> part;
    for (const auto& [v, weight] : entries) {
      const FrameLanes here = points.channel(c, v);
      const auto defined = is_finite(here);
      part.sum += FrameLanes(weight) * simd::select(defined, here, zero);
      part.weight += simd::select(defined, FrameLanes(weight), zero);
    }
    return part;
  }

  std::vector<Weighted<Vec3<FrameLanes>>> centroids_;
  std::vector<FrameLanes> areas_;
  std::vector<Weighted<FrameLanes>> sums_;  // By channel, then patch.
};

/// The quantiles of channel `c` over some `vertices`. Undefined values count as `middle`.
[[nodiscard]] inline std::array<FrameLanes, quantile_count> quantiles(
    const PointBlock<FrameLanes>& points, Index c, std::span<const int> vertices,
    const FrameLanes& middle, std::vector<FrameLanes>& sorted) {
  sorted.clear();
  for (const int v : vertices) {
    const FrameLanes value = points.channel(c, v);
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
