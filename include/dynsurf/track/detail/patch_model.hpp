#pragma once
/// @file
/// A surface as patches with rigid poses, blended at the vertices (Cagniart, Boyer and Ilic 2010).

#include <dynsurf/track/detail/point_index.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace dynsurf::detail::tracking {

/// Two neighbouring patches, which should agree on where their vertices go.
struct PatchPair {
  int k = 0, l = 0;
  PointMoments points;  ///< Of both patches' vertices, weighted by area × (α_k + α_l).
};

/// Points of the template in packets by patch, with their blend weights.
struct SkinnedPoints {
  Packets rest;
  std::vector<int> first{0};  ///< Patch k has the packets first[k] to first[k + 1].
  std::vector<Floats>
      weights;  ///< For each packet in turn: α of its patch, then of the neighbours.

  /// Patch k's among `packets`, which are `rest` in some pose.
  [[nodiscard]] std::span<const Packet> of(Index k, std::span<const Packet> packets) const {
    return packets.subspan(first[k], first[k + 1] - first[k]);
  }
};

/// The patches of a template, and the surface that their poses give.
class PatchModel {
 public:
  PatchModel() = default;

  /// `patches[k]` holds the sorted vertices of patch k, and `neighbours[k]` the patches beside it.
  /// `rims[k]` holds those on a boundary.
  PatchModel(const std::vector<Samples>& patches, const std::vector<Samples>& rims,
             std::vector<std::vector<int>> neighbours)
      : neighbours_(std::move(neighbours)) {
    for (const Samples& patch : patches) {
      const SurfaceTotals totals(patch);
      rest_.push_back({.centre = totals.centre});
      normals_.push_back(normalised(totals.mean_normal));
      areas_.push_back(totals.area);
      area_ += totals.area;
    }
    coarse_ = skinned(patches, coarse_points);
    fine_ = skinned(patches, fine_points);
    whole_ = skinned(patches, std::numeric_limits<int>::max());
    rim_ = skinned(rims, coarse_points);
    pair_up();
  }

  [[nodiscard]] int size() const { return static_cast<int>(rest_.size()); }
  [[nodiscard]] const Poses& rest() const { return rest_; }
  [[nodiscard]] float area() const { return area_; }
  [[nodiscard]] float area(int k) const { return areas_[k]; }
  [[nodiscard]] float mean_area() const { return area_ / static_cast<float>(size()); }
  [[nodiscard]] const std::vector<std::vector<int>>& neighbours() const { return neighbours_; }
  [[nodiscard]] const std::vector<PatchPair>& pairs() const { return pairs_; }
  [[nodiscard]] const SkinnedPoints& coarse() const { return coarse_; }
  [[nodiscard]] const SkinnedPoints& fine() const { return fine_; }
  [[nodiscard]] const SkinnedPoints& whole() const { return whole_; }
  [[nodiscard]] const SkinnedPoints& rim() const { return rim_; }

  /// Where patch k alone takes the template point `point`.
  [[nodiscard]] Point carry(const Poses& poses, int k, const Point& point) const {
    return poses[k].rotation * (point - rest_[k].centre) + poses[k].centre;
  }

  /// The centroid of the surface in `poses`.
  [[nodiscard]] Point centre(const Poses& poses) const {
    Point mean{};
    for (int k = 0; k < size(); ++k) mean += areas_[k] / area_ * poses[k].centre;
    return mean;
  }

  /// Each patch as one sample.
  [[nodiscard]] Samples centres(const Poses& poses) const {
    Samples samples(size());
    for (int k = 0; k < size(); ++k) {
      samples[k] = {poses[k].centre, poses[k].rotation * normals_[k], areas_[k], k};
    }
    return samples;
  }

  /// The pose of each patch that best fits the vertices' `positions`.
  template <class = void>
  [[nodiscard]] Poses fitted(std::span<const Point> positions) const {
    Poses poses;
    for (int k = 0; k < size(); ++k) {
      RigidFit fit;
      for (const Packet& packet : fine_.of(k, fine_.rest)) {
        for (int i = 0; i < packet.size; ++i) {
          fit.add(lane(packet.point, i), positions[packet.vertex[i]], lane(packet.area, i));
        }
      }
      poses.push_back(fit.pose(rest_[k].centre));
    }
    return poses;
  }

  /// At most `most` of the sorted samples of each patch. The weights α are Gaussians about as wide
  /// as a patch, normalised.
  [[nodiscard]] SkinnedPoints skinned(const std::vector<Samples>& patches, Index most) const {
    const Floats falloff(1 / (blend_width * mean_area()));
    SkinnedPoints result;
    for (int k = 0; k < size(); ++k) {
      append_packets(thinned(patches[k], most), result.rest);
      result.first.push_back(static_cast<int>(result.rest.size()));
      for (const Packet& packet : result.of(k, result.rest)) {
        Floats least(std::numeric_limits<float>::max()), total(0.F);
        for (int i = 0; i < influences(k); ++i) {
          const Points offset = packet.point - broadcast(rest_[influence(k, i)].centre);
          least = simd::min(least, result.weights.emplace_back(falloff * dot(offset, offset)));
        }
        const auto weights = std::span(result.weights).last(influences(k));
        for (Floats& w : weights) total += w = simd::exp(simd::max(least - w, Floats(-20.F)));
        for (Floats& w : weights) w /= total;
      }
    }
    return result;
  }

  /// Sets `packets` to `points` in the given poses.
  void pose(const SkinnedPoints& points, const Poses& poses, Packets& packets) const {
    packets.resize(points.rest.size());
    std::vector<Point> shifts(size());
    for (int k = 0; k < size(); ++k) shifts[k] = carry(poses, k, {});
    const Floats* weight = points.weights.data();
    for (int k = 0; k < size(); ++k) {
      for (int p = points.first[k]; p < points.first[k + 1]; ++p) {
        // Blending the motions and then applying the blend takes the fewest operations.
        Points x = broadcast({}), y = x, z = x, shift = x;
        for (int i = 0; i < influences(k); ++i, ++weight) {
          const int l = influence(k, i);
          x += *weight * broadcast(poses[l].rotation.x);
          y += *weight * broadcast(poses[l].rotation.y);
          z += *weight * broadcast(poses[l].rotation.z);
          shift += *weight * broadcast(shifts[l]);
        }
        const auto turned = [&](const Points& a) {
          return Points{dot(x, a), dot(y, a), dot(z, a)};
        };
        const Packet& rest = points.rest[p];
        const Points point = turned(rest.point) + shift, normal = turned(rest.normal);
        const Floats scale = Floats(1.F) / simd::sqrt(dot(normal, normal) + Floats(1e-12F));
        packets[p] = {point, scale * normal, rest.area, rest.vertex, Box::around(point), rest.size};
      }
    }
  }

  [[nodiscard]] Packets posed(const SkinnedPoints& points, const Poses& poses) const {
    Packets packets;
    pose(points, poses, packets);
    return packets;
  }

 private:
  static constexpr Index coarse_points = 8, fine_points = 32;  // To a patch; more fit no better.
  static constexpr float blend_width =
      0.4F;  // Squared, in patch areas. Much wider, EM turns unstable.

  /// The patches that move the points of patch k: itself, then its neighbours.
  [[nodiscard]] int influences(int k) const { return 1 + static_cast<int>(neighbours_[k].size()); }
  [[nodiscard]] int influence(int k, int i) const { return i == 0 ? k : neighbours_[k][i - 1]; }

  void pair_up() {
    std::vector<const Floats*> weights{fine_.weights.data()};
    for (int k = 0; k < size(); ++k) {
      weights.push_back(weights[k] + influences(k) * fine_.of(k, fine_.rest).size());
    }
    const auto add_side = [&](int own, int other, PointMoments& points) {
      const auto at = 1 + (std::ranges::find(neighbours_[own], other) - neighbours_[own].begin());
      for (const Floats* alpha = weights[own]; const Packet& packet : fine_.of(own, fine_.rest)) {
        const Floats weight = packet.area * (alpha[0] + alpha[at]);
        for (int i = 0; i < packet.size; ++i) points.add(lane(packet.point, i), lane(weight, i));
        alpha += influences(own);
      }
    };
    for (int k = 0; k < size(); ++k) {
      for (const int l : neighbours_[k]) {
        if (l < k) continue;
        PointMoments points;
        add_side(k, l, points);
        add_side(l, k, points);
        // Patches of one or two vertices would otherwise be free to spin.
        points.scatter = points.scatter + 0.01F * points.weight * Mat3::identity();
        pairs_.push_back({k, l, points});
      }
    }
  }

  Poses rest_;
  std::vector<Point> normals_;
  std::vector<float> areas_;
  float area_ = 0;
  std::vector<std::vector<int>> neighbours_;
  std::vector<PatchPair> pairs_;
  SkinnedPoints coarse_, fine_, whole_, rim_;
};

}  // namespace dynsurf::detail::tracking
