#pragma once
/// @file
/// Oriented points in compact SIMD packets, and the nearest-point search between packets.
///
/// The tracker matches two moving point sets at each iteration. Testing a whole packet against one
/// point takes a few instructions, which beats rebuilding and walking nanoflann's tree.

#include <dynsurf/core/lanes.hpp>
#include <dynsurf/track/detail/samples.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf::detail::tracking {

using Floats = Lanes<float>;  ///< One number for each point of a packet.
using Points = Vec3<Floats>;  ///< One vector for each.
inline constexpr int packet_size = static_cast<int>(lane_count<Floats>);

/// A register may be read and written as its floats.
[[nodiscard]] inline float& lane(Floats& all, int i) { return reinterpret_cast<float*>(&all)[i]; }
[[nodiscard]] inline float lane(const Floats& all, int i) {
  return reinterpret_cast<const float*>(&all)[i];
}
[[nodiscard]] inline Point lane(const Points& all, int i) {
  return {lane(all.x, i), lane(all.y, i), lane(all.z, i)};
}
inline void set_lane(Points& all, int i, const Point& point) {
  lane(all.x, i) = point.x;
  lane(all.y, i) = point.y;
  lane(all.z, i) = point.z;
}
[[nodiscard]] inline Points broadcast(const Point& a) {
  return {Floats(a.x), Floats(a.y), Floats(a.z)};
}
[[nodiscard]] inline float sum(const Floats& all) { return simd::unpack(all).sum(); }
[[nodiscard]] inline Point sum(const Points& all) { return {sum(all.x), sum(all.y), sum(all.z)}; }
[[nodiscard]] inline float largest(const Floats& all) { return simd::unpack(all).maxCoeff(); }
/// `value` where `mask` holds, and 0 elsewhere.
template <class Mask>
[[nodiscard]] Floats where(const Mask& mask, const Floats& value) {
  return simd::select(mask, value, Floats(0.F));
}

/// A box along the axes. The default is empty, and far from everything.
struct Box {
  Point low{1e15F, 1e15F, 1e15F}, high{-1e15F, -1e15F, -1e15F};

  [[nodiscard]] static Box around(const Points& p) {
    return {{-largest(-p.x), -largest(-p.y), -largest(-p.z)},
            {largest(p.x), largest(p.y), largest(p.z)}};
  }

  void extend(const Box& b) {
    low = {std::min(low.x, b.low.x), std::min(low.y, b.low.y), std::min(low.z, b.low.z)};
    high = {std::max(high.x, b.high.x), std::max(high.y, b.high.y), std::max(high.z, b.high.z)};
  }

  /// The squared distance to a box in each lane.
  [[nodiscard]] Floats squared_gap(const Points& from, const Points& to) const {
    const Points above = from - broadcast(high), below = broadcast(low) - to;
    const auto apart = [](const Floats& a, const Floats& b) {
      return simd::max(simd::max(a, b), Floats(0.F));
    };
    const Points gap{apart(above.x, below.x), apart(above.y, below.y), apart(above.z, below.z)};
    return dot(gap, gap);
  }
};

/// Samples that lie close together. Spare lanes repeat the last sample, with no area.
struct Packet {
  Points point, normal;
  Floats area;
  std::array<int, packet_size> vertex;
  Box box;
  int size = 0;
};

using Packets = std::vector<Packet>;

/// Packs sorted samples at the end of `packets`.
inline void append_packets(std::span<const Sample> samples, Packets& packets) {
  for (Index first = 0; first < std::ssize(samples); first += packet_size) {
    Packet& packet = packets.emplace_back();
    packet.size = static_cast<int>(std::min<Index>(packet_size, std::ssize(samples) - first));
    for (int i = 0; i < packet_size; ++i) {
      const Sample& sample = samples[first + std::min(i, packet.size - 1)];
      set_lane(packet.point, i, sample.point);
      set_lane(packet.normal, i, sample.normal);
      lane(packet.area, i) = i < packet.size ? sample.area : 0;
      packet.vertex[i] = sample.vertex;
    }
    packet.box = Box::around(packet.point);
  }
}

[[nodiscard]] inline Packets packed(std::span<const Sample> samples) {
  Packets packets;
  packets.reserve(samples.size() / packet_size + 1);
  append_packets(samples, packets);
  return packets;
}

/// When two oriented points may match, and at what cost.
struct MatchRule {
  float min_agreement = 0.5F;  ///< The normals' dot product must exceed this.
  float turn_cost = 2;         ///< Added to the squared distance for each unit that it is below 1.
};

/// Matches by distance alone.
inline constexpr MatchRule any_normal{-2, 0};

/// A point and a normal in each lane.
struct OrientedPoints {
  Points point, normal;
};

/// For each point of a query packet, the best match so far.
struct Nearest {
  Floats cost;  ///< Starts as the limit that a match must beat.
  Floats place =
      Floats(-1.F);  ///< `packet_size` × the packet's number + the lane, or -1. Exact in a float.

  explicit Nearest(float limit) : cost(limit) {}

  [[nodiscard]] auto matched() const { return place >= Floats(0.F); }
  [[nodiscard]] bool any() const { return simd::any(matched()); }
  [[nodiscard]] int place_of(int i) const { return static_cast<int>(lane(place, i)); }

  /// Looks for better matches in `packets[number]`.
  void search(const Packet& query, std::span<const Packet> packets, int number,
              const MatchRule& rule) {
    const Packet& target = packets[number];
    if (!simd::any(target.box.squared_gap(query.point, query.point) < cost)) return;
    const Points point = query.point, normal = query.normal;
    const Floats turn_cost(rule.turn_cost), min_agreement(rule.min_agreement);
    Floats best = cost - turn_cost, found = place, here(static_cast<float>(number * packet_size));
    for (int i = 0; i < target.size; ++i, here += Floats(1.F)) {
      const Points offset = point - broadcast(lane(target.point, i));
      const Floats agreement = dot(normal, broadcast(lane(target.normal, i)));
      const Floats price =
          simd::select(agreement > min_agreement, dot(offset, offset) - turn_cost * agreement,
                       Floats(std::numeric_limits<float>::max()));
      found = simd::select(price < best, here, found);
      best = simd::min(price, best);
    }
    cost = best + turn_cost;
    place = found;
  }

  /// The matches. Lanes without one get some sample of `packets`, which must not be empty.
  [[nodiscard]] OrientedPoints gather(std::span<const Packet> packets) const {
    OrientedPoints result;
    for (int i = 0; i < packet_size; ++i) {
      const auto at = static_cast<unsigned>(std::max(place_of(i), 0));
      const Packet& packet = packets[at / packet_size];
      set_lane(result.point, i, lane(packet.point, static_cast<int>(at % packet_size)));
      set_lane(result.normal, i, lane(packet.normal, static_cast<int>(at % packet_size)));
    }
    return result;
  }
};

/// Packets under two levels of boxes, of which a register's worth is tested at once.
class PointIndex {
 public:
  PointIndex() = default;
  explicit PointIndex(Packets packets) : packets_(std::move(packets)) {
    const Boxes empty{broadcast(Box().low), broadcast(Box().high)};
    leaves_.assign(chunk_count(std::ssize(packets_), packet_size), empty);
    roots_.assign(chunk_count(std::ssize(leaves_), packet_size), empty);
    Box group;
    for (int p = 0; p < std::ssize(packets_); ++p) {
      if (p % packet_size == 0) group = {};
      group.extend(packets_[p].box);
      store(leaves_, p, packets_[p].box);
      store(roots_, p / packet_size, group);
    }
  }

  [[nodiscard]] const Packets& packets() const { return packets_; }

  /// A packet, and the squared distance between its box and another.
  struct Near {
    int packet;
    float squared_gap;
  };

  /// Fills `near` with the packets whose boxes are within √`limit` of `box`.
  void find_near(const Box& box, float limit, std::vector<Near>& near) const {
    near.clear();
    std::array<Near, packet_size> groups, found;
    const auto list = [&](const std::vector<Boxes>& level, int number, auto& into) {
      const Floats gaps = box.squared_gap(level[number].low, level[number].high);
      int count = 0;
      if (!simd::any(gaps <= Floats(limit))) return count;
      for (int i = 0; i < packet_size; ++i) {  // Without a branch to mispredict.
        into[count] = {number * packet_size + i, lane(gaps, i)};
        count += static_cast<int>(lane(gaps, i) <= limit);
      }
      return count;
    };
    for (int root = 0; root < std::ssize(roots_); ++root) {
      for (const Near& group : std::span(groups).first(list(roots_, root, groups))) {
        near.insert(near.end(), found.begin(), found.begin() + list(leaves_, group.packet, found));
      }
    }
  }

  /// The best match in the `near` packets that costs less than `limit`, for each point of `query`.
  [[nodiscard]] Nearest nearest(const Packet& query, float limit, const MatchRule& rule,
                                std::span<const Near> near) const {
    Nearest found(limit);
    // The overlapping packets come first: what they hold rules out most of the others.
    for (const auto [packet, gap] : near) {
      if (gap == 0) found.search(query, packets_, packet, rule);
    }
    const float worst = largest(found.cost);
    for (const auto [packet, gap] : near) {
      if (gap > 0 && gap < worst) found.search(query, packets_, packet, rule);
    }
    return found;
  }

  /// Likewise among all the packets. `limit` must be below 10²⁹.
  [[nodiscard]] Nearest nearest(const Packet& query, float limit, const MatchRule& rule) const {
    thread_local std::vector<Near> near;
    Nearest found(limit);
    find_near(query.box, 0, near);
    for (const Near& each : near) found.search(query, packets_, each.packet, rule);
    find_near(query.box, largest(found.cost), near);
    for (const auto [packet, gap] : near) {
      if (gap > 0) found.search(query, packets_, packet, rule);
    }
    return found;
  }

 private:
  struct Boxes {
    Points low, high;
  };

  static void store(std::vector<Boxes>& level, int number, const Box& box) {
    set_lane(level[number / packet_size].low, number % packet_size, box.low);
    set_lane(level[number / packet_size].high, number % packet_size, box.high);
  }

  Packets packets_;
  std::vector<Boxes> leaves_, roots_;
};

/// The share of the area of `from` that has a match in `to` within `distance`.
[[nodiscard]] inline float share_near(std::span<const Packet> from, const PointIndex& to,
                                      float distance, const MatchRule& rule) {
  Floats all(1e-20F), near(0.F);
  for (const Packet& packet : from) {
    all += packet.area;
    near += where(to.nearest(packet, distance * distance, rule).matched(), packet.area);
  }
  return sum(near) / sum(all);
}

}  // namespace dynsurf::detail::tracking
