#pragma once
/// @file
/// Oriented points in compact blocks of 16, and the nearest-point search between blocks.
///
/// The tracker matches two moving point sets at each iteration. Testing a whole block against one
/// point takes a few SIMD instructions, which beats rebuilding and walking a tree.

#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/parallel.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf::detail::tracking {

using Vec3 = Eigen::Vector3f;
using Mat3 = Eigen::Matrix3f;
using Box = Eigen::AlignedBox3f;

inline constexpr int block_size = 16;
using Column = Eigen::Array<float, block_size, 1>;   ///< One number for each point of a block.
using Columns = Eigen::Array<float, block_size, 3>;  ///< One vector for each.

/// A piece of surface.
struct Sample {
  Vec3 point, normal;
  float area = 0;
  int vertex = 0;  ///< The vertex that it stands for.
};

/// Up to 16 samples that lie close together. Spare rows repeat the last sample, with no area.
struct Block {
  Columns point, normal;
  Column area;
  Eigen::Array<int, block_size, 1> vertex;
  Box box;
  int size = 0;

  void update_box() {
    for (int k = 0; k < 3; ++k) {
      box.min()[k] = point.col(k).minCoeff();
      box.max()[k] = point.col(k).maxCoeff();
    }
  }
};

/// Row by row, the dot products.
inline Column dot(const Columns& a, const Columns& b) {
  return a.col(0) * b.col(0) + a.col(1) * b.col(1) + a.col(2) * b.col(2);
}

/// Each row less `origin`.
inline Columns relative(const Columns& rows, const Vec3& origin) {
  Columns result;
  for (int k = 0; k < 3; ++k) result.col(k) = rows.col(k) - origin[k];
  return result;
}

/// Orders the samples as the leaves of a k-d tree: each aligned run of 4, 8, 16... is compact.
inline void sort_spatially(std::span<Sample> samples) {
  if (samples.size() <= 4) return;
  Box box;
  for (const Sample& sample : samples) box.extend(sample.point);
  Index axis = 0;
  box.sizes().maxCoeff(&axis);
  const std::size_t half = std::bit_floor(samples.size() - 1);
  std::nth_element(samples.begin(), samples.begin() + static_cast<Index>(half), samples.end(),
                   [=](const Sample& a, const Sample& b) { return a.point[axis] < b.point[axis]; });
  sort_spatially(samples.first(half));
  sort_spatially(samples.subspan(half));
}

/// At most `most` of the sorted samples: the most central of each run, with the area of all.
inline std::vector<Sample> thinned(std::span<const Sample> samples, Index most) {
  const auto run = std::bit_ceil(static_cast<std::size_t>(chunk_count(std::ssize(samples), most)));
  std::vector<Sample> kept;
  kept.reserve(samples.size() / run + 1);
  for (std::size_t first = 0; first < samples.size(); first += run) {
    const auto group = samples.subspan(first, std::min(run, samples.size() - first));
    Vec3 centre = Vec3::Zero();
    float area = 0;
    for (const Sample& sample : group) {
      centre += sample.point / static_cast<float>(group.size());
      area += sample.area;
    }
    kept.push_back(*std::ranges::min_element(
        group, {}, [&](const Sample& s) { return (s.point - centre).squaredNorm(); }));
    kept.back().area = area;
  }
  return kept;
}

/// Packs sorted samples into blocks, at the end of `blocks`.
inline void append_blocks(std::span<const Sample> samples, std::vector<Block>& blocks) {
  for (Index first = 0; first < std::ssize(samples); first += block_size) {
    Block& block = blocks.emplace_back();
    block.size = static_cast<int>(std::min<Index>(block_size, std::ssize(samples) - first));
    for (int i = 0; i < block_size; ++i) {
      const Sample& sample = samples[first + std::min(i, block.size - 1)];
      block.point.row(i) = sample.point;
      block.normal.row(i) = sample.normal;
      block.area[i] = i < block.size ? sample.area : 0;
      block.vertex[i] = sample.vertex;
    }
    block.update_box();
  }
}

/// The weight of a match's point-to-point distance, beside that along the normal.
inline constexpr float point_share = 0.1F;

/// When two oriented points may match, and at what cost.
struct MatchRule {
  float min_agreement = 0.5F;  ///< The normals' dot product must exceed this.
  float turn_cost = 2;         ///< Added to the squared distance for each unit that it is below 1.
};

/// For each point of a query block, the best match so far.
struct Nearest {
  Column cost;   ///< Starts as the limit that a match must beat.
  Column place;  ///< 16 × the block's number + the row, or -1 with no match. Exact in a float.

  explicit Nearest(float limit) : cost(Column::Constant(limit)), place(Column::Constant(-1)) {}

  [[nodiscard]] bool any() const { return place.maxCoeff() >= 0; }

  /// Looks for better matches in `blocks[number]`.
  void search(const Block& query, std::span<const Block> blocks, int number,
              const MatchRule& rule) {
    using L = Lanes<float>;
    const Block& target = blocks[number];
    for (Index row = 0; row < block_size; row += lane_count<L>) {
      const auto load = [=](const Columns& from, int k) { return simd::load<L>(&from(row, k)); };
      const L x = load(query.point, 0), y = load(query.point, 1), z = load(query.point, 2);
      L best = simd::load<L>(&cost[row]);
      const auto gap = [&](const L& value, int k) {
        const L outside =
            value - simd::min(simd::max(value, L(target.box.min()[k])), L(target.box.max()[k]));
        return outside * outside;
      };
      if (!simd::any(gap(x, 0) + gap(y, 1) + gap(z, 2) < best)) continue;

      const L nx = load(query.normal, 0), ny = load(query.normal, 1), nz = load(query.normal, 2);
      L found = simd::load<L>(&place[row]);
      L here(static_cast<float>(number * block_size));
      for (int i = 0; i < target.size; ++i, here += L(1.F)) {
        const L dx = x - target.point(i, 0), dy = y - target.point(i, 1),
                dz = z - target.point(i, 2);
        const L turn =
            L(1.F) - nx * target.normal(i, 0) - ny * target.normal(i, 1) - nz * target.normal(i, 2);
        const L price = simd::select(turn < L(1 - rule.min_agreement),
                                     dx * dx + dy * dy + dz * dz + turn * rule.turn_cost,
                                     L(std::numeric_limits<float>::max()));
        found = simd::select(price < best, here, found);
        best = simd::min(price, best);
      }
      simd::store(&cost[row], best);
      simd::store(&place[row], found);
    }
  }

  /// 1 in the rows that have a match, 0 in the others.
  [[nodiscard]] Column matched() const { return (place + 1).min(1.F); }

  /// Copies the matches' points and normals. Rows without a match get those of some sample.
  void gather(std::span<const Block> blocks, Block& into) const {
    for (int i = 0; i < block_size; ++i) {
      const auto at = static_cast<unsigned>(std::max(place[i], 0.F));
      into.point.row(i) = blocks[at / block_size].point.row(at % block_size);
      into.normal.row(i) = blocks[at / block_size].normal.row(at % block_size);
    }
  }
};

/// Blocks, with their boxes laid out so that 16 are tested at once.
class Cloud {
 public:
  Cloud() = default;
  explicit Cloud(std::vector<Block> blocks) : blocks_(std::move(blocks)) {
    const Columns nowhere = Columns::Constant(1e15F);
    boxes_.assign(chunk_count(std::ssize(blocks_), block_size), {nowhere, nowhere});
    for (Index b = 0; b < std::ssize(blocks_); ++b) {
      boxes_[b / block_size].low.row(b % block_size) = blocks_[b].box.min();
      boxes_[b / block_size].high.row(b % block_size) = blocks_[b].box.max();
    }
  }

  /// At most `most` of the sorted `samples`.
  Cloud(std::span<const Sample> samples, Index most) : Cloud(packed(thinned(samples, most))) {}

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

  /// Turns every normal round.
  void reverse() {
    for (Block& block : blocks_) block.normal = -block.normal;
  }

  /// Calls `visit(number, squared gap)` for each block whose box is within √`limit` of `box`.
  template <class Visit>
  void for_each_near(const Box& box, float limit, const Visit& visit) const {
    using L = Lanes<float>;
    for (int group = 0; group < std::ssize(boxes_); ++group) {
      const auto& [low, high] = boxes_[group];
      for (int row = 0; row < block_size; row += lane_count<L>) {
        const auto gap = [&](const Columns& from, const Columns& to, int k) {
          const L apart = simd::max(simd::max(simd::load<L>(&from(row, k)) - box.max()[k],
                                              box.min()[k] - simd::load<L>(&to(row, k))),
                                    L(0.F));
          return apart * apart;
        };
        const L squared = gap(low, high, 0) + gap(low, high, 1) + gap(low, high, 2);
        if (!simd::any(squared <= L(limit))) continue;
        const auto gaps = simd::unpack(squared);
        std::array<int, lane_count<L>> near{};  // Filled without a branch to mispredict.
        int count = 0;
        for (int i = 0; i < lane_count<L>; ++i) {
          near[count] = i;
          count += static_cast<int>(gaps[i] <= limit);
        }
        for (const int i : std::span(near).first(count)) {
          visit(group * block_size + row + i, gaps[i]);
        }
      }
    }
  }

  /// The best match that costs less than `limit`, for each point of `query`.
  [[nodiscard]] Nearest nearest(const Block& query, float limit, const MatchRule& rule) const {
    Nearest found(limit);
    // The overlapping blocks come first: what they hold rules out most of the others.
    for_each_near(query.box, 0, [&](int b, float) { found.search(query, blocks_, b, rule); });
    for_each_near(query.box, found.cost.maxCoeff(), [&](int b, float gap) {
      if (gap > 0) found.search(query, blocks_, b, rule);
    });
    return found;
  }

 private:
  struct Boxes {
    Columns low, high;
  };

  static std::vector<Block> packed(std::span<const Sample> samples) {
    std::vector<Block> blocks;
    blocks.reserve(samples.size() / block_size + 1);
    append_blocks(samples, blocks);
    return blocks;
  }

  std::vector<Block> blocks_;
  std::vector<Boxes> boxes_;
};

}  // namespace dynsurf::detail::tracking
