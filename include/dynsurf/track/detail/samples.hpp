#pragma once
/// @file
/// A surface as oriented points with areas, in the order of a k-d tree.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/track/detail/rigid_motion.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf::detail::tracking {

/// A piece of surface.
struct Sample {
  Point point{}, normal{};
  float area = 0;
  int vertex = 0;  ///< The vertex that it stands for.
};

using Samples = std::vector<Sample>;

/// A surface's area, centroid and what its normals add up to.
struct SurfaceTotals {
  float area = 0;
  Point centre{};
  Point mean_normal{};  ///< Zero on a closed surface, of unit length on a flat one.
  float volume = 0;     ///< Between the surface and its centroid; negative if it faces inward.

  SurfaceTotals() = default;

  explicit SurfaceTotals(std::span<const Sample> samples) {
    if (samples.empty()) return;
    const Point origin = samples[0].point;
    float flux = 0;
    for (const Sample& sample : samples) {
      area += sample.area;
      centre += sample.area * (sample.point - origin);
      mean_normal += sample.area * sample.normal;
      flux += sample.area * dot(sample.normal, sample.point - origin);
    }
    const float scale = 1 / (area + 1e-30F);
    volume = (flux - dot(mean_normal, scale * centre)) / 3;
    centre = origin + scale * centre;
    mean_normal = scale * mean_normal;
  }
};

[[nodiscard]] inline PointMoments moments_of(std::span<const Sample> samples) {
  PointMoments moments;
  for (const Sample& sample : samples) moments.add(sample.point, sample.area);
  return moments;
}

/// The positions of `values`, from the least to the greatest. Equal ones keep their order.
[[nodiscard]] inline std::vector<int> ascending(const std::vector<float>& values) {
  std::vector<std::pair<float, int>> keyed;
  keyed.reserve(values.size());
  for (const float value : values) keyed.emplace_back(value, static_cast<int>(keyed.size()));
  std::sort(keyed.begin(), keyed.end());
  std::vector<int> order;
  order.reserve(values.size());
  for (const auto& [value, position] : keyed) order.push_back(position);
  return order;
}

/// The value that `share` of `values` are below. There must be one.
[[nodiscard]] inline float quantile(const std::vector<float>& values, float share) {
  return values[ascending(
      values)[static_cast<std::size_t>(share * (static_cast<float>(values.size()) - 0.5F))]];
}

/// A sample's position and number, while it is sorted.
struct SortKey {
  std::array<float, 3> point;
  int number;

  /// The position in one register. Its fourth entry means nothing.
  [[nodiscard]] Eigen::Array4f at() const {
    Eigen::Array4f all;
    std::memcpy(all.data(), this, sizeof(SortKey));
    return all;
  }
};

/// Splits `keys` at powers of two along their longest side, and each part again, down to `leaf`. A
/// counting sort makes the split: it is only as exact as its bins, but has no branch to mispredict.
/// The parts go to `spare` and back, and `order` gets the numbers.
inline void order_as_kd_tree(std::span<SortKey> keys, std::span<SortKey> spare,
                             std::span<int> order, std::size_t leaf) {
  if (keys.size() <= leaf) {
    std::ranges::transform(keys, order.begin(), &SortKey::number);
    return;
  }
  Eigen::Array4f low = keys[0].at(), high = low;
  for (const SortKey& key : keys) {
    low = low.min(key.at());
    high = high.max(key.at());
  }
  int axis = high[1] - low[1] > high[0] - low[0] ? 1 : 0;
  axis = high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;

  constexpr std::size_t most_bins = 1024;
  const std::size_t bins = std::min(keys.size(), most_bins);
  const float from = low[axis],
              scale = (static_cast<float>(bins) - 0.5F) / (high[axis] - from + 1e-20F);
  const auto bin = [=](const SortKey& key) {
    return static_cast<int>((key.point[axis] - from) * scale);
  };
  std::array<int, most_bins> start;  // Only the bins in use are set.
  std::fill_n(start.begin(), bins, 0);
  for (const SortKey& key : keys) ++start[bin(key)];
  std::exclusive_scan(start.begin(), start.begin() + bins, start.begin(), 0);
  for (const SortKey& key : keys) spare[start[bin(key)]++] = key;

  // Far above the size of a packet the parts may be oblong, so one pass makes four.
  const std::size_t part = std::bit_floor(keys.size() - 1) / (keys.size() > 64 ? 2 : 1);
  for (std::size_t first = 0; first < keys.size(); first += part) {
    const std::size_t count = std::min(part, keys.size() - first);
    order_as_kd_tree(spare.subspan(first, count), keys.subspan(first, count),
                     order.subspan(first, count), leaf);
  }
}

/// Orders the samples as the leaves of a k-d tree: each aligned run of 4, 8, 16... is compact.
inline void sort_spatially(Samples& samples) {
  std::vector<SortKey> keys(2 * samples.size());
  for (int i = 0; const Sample& sample : samples) {
    keys[i] = {{sample.point.x, sample.point.y, sample.point.z}, i};
    ++i;
  }
  std::vector<int> order(samples.size());
  // Of many samples, no runs of four are ever taken.
  order_as_kd_tree(std::span(keys).first(order.size()), std::span(keys).last(order.size()), order,
                   samples.size() > 16384 ? 8 : 4);
  Samples sorted;
  sorted.reserve(samples.size());
  for (const int i : order) sorted.push_back(samples[i]);
  samples = std::move(sorted);
}

/// At most `most` of the sorted samples: the most central of each run, with the area of all.
[[nodiscard]] inline Samples thinned(std::span<const Sample> samples, Index most) {
  const auto run = std::bit_ceil(static_cast<std::size_t>(chunk_count(std::ssize(samples), most)));
  Samples kept;
  kept.reserve(samples.size() / run + 1);
  for (std::size_t first = 0; first < samples.size(); first += run) {
    const auto group = samples.subspan(first, std::min(run, samples.size() - first));
    Point sum{};
    float area = 0;
    for (const Sample& sample : group) {
      sum += sample.point;
      area += sample.area;
    }
    const Point centre = 1 / static_cast<float>(group.size()) * sum;
    std::size_t central = 0;
    float least = std::numeric_limits<float>::max();
    for (std::size_t i = 0; i < group.size(); ++i) {
      const float squared = squared_norm(group[i].point - centre);
      // Two samples are equally central, and rounding must not choose between them.
      central = squared < least ? i : central;
      least = std::min(0.99F * squared, least);
    }
    kept.push_back(group[central]);
    kept.back().area = area;
  }
  return kept;
}

}  // namespace dynsurf::detail::tracking
