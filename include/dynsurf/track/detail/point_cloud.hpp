#pragma once
/// @file
/// Gives a point cloud what a mesh has: normals, areas and connected pieces.

#include <dynsurf/track/detail/pieces.hpp>

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::detail::tracking {

/// Measures each point's neighbourhood under the kernel (1 - d²/r²)². Its radius r follows the
/// density around each packet.
template <class = void>
class PointCloudSurface {
 public:
  /// `samples` need a point and a `vertex` below `vertex_count`. Unless they are `oriented`, their
  /// normals are estimated.
  PointCloudSurface(Samples samples, Index vertex_count, bool oriented)
      : samples_(std::move(samples)), sets_(vertex_count), vertex_count_(vertex_count) {
    if (samples_.empty()) return;
    sort_spatially(samples_);
    index_ = PointIndex(packed(samples_));
    choose_radii();
    for (int p = 0; p < std::ssize(near_); ++p) measure(p, oriented);
    if (!oriented) orient();
  }

  [[nodiscard]] std::vector<Piece> pieces() && {
    std::erase_if(samples_, [](const Sample& s) { return !(squared_norm(s.normal) > 0.5F); });
    return split_into_pieces(
        samples_, vertex_count_, [&](int v) { return static_cast<int>(sets_.find_set(v)); },
        [](int) { return false; });
  }

 private:
  static constexpr float neighbours = 16;  // Within the radius: enough for a plane through noise.

  static constexpr int smoothing_rounds = 3;  // Of the votes; they then span an armpit.

  [[nodiscard]] Sample& sample(int p, int i) { return samples_[Index{p} * packet_size + i]; }

  /// A run of 32 sorted points on a surface fills a rectangle, which its scatter measures. The
  /// median of some runs stands for all, since one may span a gap.
  void choose_radii() {
    constexpr Index run = 32, window = 4;
    std::vector<float> spreads;
    for (Index first = 0; first < std::ssize(samples_); first += run) {
      const Index begin = std::max<Index>(std::min(first, std::ssize(samples_) - run), 0);
      PointMoments moments;
      for (const Sample& s :
           std::span(samples_).subspan(begin).first(std::min(run, std::ssize(samples_)))) {
        moments.add(s.point, 1);
      }
      spreads.push_back(moments.scatter.trace() / moments.weight);
    }
    near_.resize(index_.packets().size());
    for (Index p = 0; p < std::ssize(near_); ++p) {
      const Index at = p * packet_size / run;
      const std::vector<float> around(
          spreads.begin() + std::max<Index>(at - window, 0),
          spreads.begin() + std::min(at + window + 1, std::ssize(spreads)));
      const float area_of_run = 4.8F * quantile(around, 0.5F);  // As for sides of 2 to 1.
      radii_.push_back(neighbours / run * area_of_run / std::numbers::pi_v<float> + 1e-12F);
      index_.find_near(index_.packets()[p].box, radii_[p], near_[p]);
    }
  }

  /// Calls `visit(sample's number, offsets, weights)` for the points around packet `p`.
  template <class Visit>
  void for_each_neighbour(int p, const Visit& visit) const {
    const Points own = index_.packets()[p].point;
    const Floats falloff(1 / radii_[p]);
    for (const PointIndex::Near& near : near_[p]) {
      const Packet& other = index_.packets()[near.packet];
      for (int i = 0; i < other.size; ++i) {
        const Points offset = broadcast(lane(other.point, i)) - own;
        const Floats root = simd::max(Floats(1.F) - falloff * dot(offset, offset), Floats(0.F));
        visit(near.packet * packet_size + i, offset, root * root);
      }
    }
  }

  void measure(int p, bool oriented) {
    Floats weight(0.F);
    Points mean = broadcast({}), x = mean, y = mean, z = mean;
    for_each_neighbour(p, [&](int, const Points& offset, const Floats& w) {
      const Points moment = w * offset;
      weight += w;
      mean += moment;
      x += offset.x * moment;
      y += offset.y * moment;
      z += offset.z * moment;
    });
    const Packet& packet = index_.packets()[p];
    for (int i = 0; i < packet.size; ++i) {
      const float total = lane(weight, i);
      sample(p, i).area = std::numbers::pi_v<float> / 3 * radii_[p] / total;
      if (oriented) continue;
      const Mat3 scatter = Mat3{lane(x, i), lane(y, i), lane(z, i)} +
                           Mat3::outer(-1 / total * lane(mean, i), lane(mean, i));
      if (total > 1) sample(p, i).normal = principal_axes(scatter).z;
    }

    // Each point joins the nearest of every packet around, and one before it in its own.
    for (const PointIndex::Near& near : near_[p]) {
      Nearest found(radii_[p]);
      if (near.packet > p) found.search(packet, index_.packets(), near.packet, any_normal);
      for (int i = 0; i < packet.size && found.any(); ++i) {
        if (found.place_of(i) >= 0)
          sets_.union_set(packet.vertex[i], samples_[found.place_of(i)].vertex);
      }
    }
    for (int i = 1; i < packet.size; ++i) {
      int j = i - 1;
      while (j >= 0 && squared_norm(sample(p, i).point - sample(p, j).point) > radii_[p]) --j;
      if (j >= 0) sets_.union_set(packet.vertex[i], packet.vertex[j]);
    }
  }

  /// A point that is seen from some direction faces that way. Hidden points, and those that are
  /// seen from both sides, follow their neighbours.
  void orient() {
    std::vector<Point> votes(samples_.size());
    // Both sides of a sheet are seen alike, so a slight lean towards one of them decides.
    const PointMoments moments = moments_of(samples_);
    constexpr float tie_breaker = 0.05F;  // Of one vote.
    const Point lean = tie_breaker * principal_axes(moments.scatter).z;
    std::ranges::fill(votes, lean);
    for (const Point& direction :
         {Point{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}}) {
      add_visibility(normalised(direction), moments, votes);
    }
    for (int round = 0; round < smoothing_rounds; ++round) {
      for (std::size_t i = 0; i < votes.size(); ++i) {
        votes[i] = dot(votes[i], samples_[i].normal) * samples_[i].normal;
      }
      for (int p = 0; p < std::ssize(near_); ++p) {
        Points total = broadcast({});
        Floats weight(0.F);
        for_each_neighbour(p, [&](int other, const Points&, const Floats& w) {
          total += w * broadcast(votes[other]);
          weight += w;
        });
        for (int i = 0; i < index_.packets()[p].size; ++i) {
          const Point& normal = sample(p, i).normal;
          votes[Index{p} * packet_size + i] =
              dot(lane(total, i), normal) / lane(weight, i) * normal;
        }
      }
    }
    for (std::size_t i = 0; i < votes.size(); ++i) {
      if (dot(votes[i], samples_[i].normal) < 0) samples_[i].normal = -1.F * samples_[i].normal;
    }
  }

  /// Adds ± `direction` to the votes of the points that are foremost or hindmost along it.
  void add_visibility(const Point& direction, const PointMoments& moments,
                      std::vector<Point>& votes) {
    constexpr int most = 256;  // Pixels across. Far litter falls on the rim.
    const float width = 8 * std::sqrt(moments.scatter.trace() / moments.weight);
    const float pixel = std::max(std::sqrt(quantile(radii_, 0.5F)), width / most);
    const auto [across, down] = tangents(direction);
    const auto pixel_of = [&, u = across, v = down](const Point& point) {
      const auto along = [&](const Point& axis) {
        return static_cast<int>(
            std::clamp(dot(point - moments.mean, axis) / pixel + most / 2.F, 0.F, most - 1.F));
      };
      return along(u) * most + along(v);
    };
    std::vector<std::pair<float, float>> depths(std::size_t{most} * most, {1e30F, -1e30F});
    for (const Sample& s : samples_) {
      auto& [low, high] = depths[pixel_of(s.point)];
      low = std::min(low, dot(s.point, direction));
      high = std::max(high, dot(s.point, direction));
    }
    for (std::size_t i = 0; const Sample& s : samples_) {
      const auto [low, high] = depths[pixel_of(s.point)];
      const float depth = dot(s.point, direction);
      const int side =
          static_cast<int>(depth > high - pixel) - static_cast<int>(depth < low + pixel);
      votes[i++] += static_cast<float>(side) * direction;
    }
  }

  Samples samples_;
  boost::disjoint_sets_with_storage<> sets_;
  Index vertex_count_;
  PointIndex index_;
  std::vector<float> radii_;  // By packet, squared.
  std::vector<std::vector<PointIndex::Near>> near_;
};

}  // namespace dynsurf::detail::tracking
