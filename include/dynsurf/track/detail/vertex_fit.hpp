#pragma once
/// @file
/// The last stage: each vertex leaves the blended patches along its normal, to meet the frame.

#include <dynsurf/track/detail/misfit.hpp>
#include <dynsurf/track/detail/template_model.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// A mesh's samples as fitted to a frame.
struct FittedVertices {
  std::vector<Point> points;
  std::vector<float> distances;  ///< From the frame. NaN if that is empty.
  std::vector<int> nearest;      ///< The frame's nearest point that faces the same way, or -1.
  float residual = reach;        ///< The RMS of the distances, each counted as at most `reach`.
};

/// Minimises the distance to the frame plus a membrane energy of the offsets' change.
///
/// The patches have taken up the long waves, so a few Gauss-Seidel sweeps do.
class VertexFit {
 public:
  VertexFit(const PatchModel& model, const SkinnedMesh& mesh)
      : skin_(model.skinned(mesh.by_patch(model.size()), std::numeric_limits<int>::max())),
        count_(std::ssize(mesh.samples)),
        offsets_(skin_.rest.size(), Floats(0.F)) {
    // Vertices are numbered by their place in the packets, which keeps neighbours close.
    std::vector<int> slot_of(count_);
    for (int p = 0; const Packet& packet : skin_.rest) {
      for (int i = 0; i < packet.size; ++i) slot_of[packet.vertex[i]] = p * packet_size + i;
      ++p;
    }
    for (const Packet& packet : skin_.rest) {
      std::size_t most = 0;
      for (int i = 0; i < packet.size; ++i) {
        most = std::max(most, mesh.topology.neighbours(packet.vertex[i]).size());
      }
      springs_.resize(springs_.size() + most, {{}, Floats(0.F)});
      for (int i = 0; i < packet.size; ++i) {
        const Sample& own = mesh.samples[packet.vertex[i]];
        for (int s = first_.back(); const int w : mesh.topology.neighbours(own.vertex)) {
          const Sample& other = mesh.samples[w];
          const float area = own.area + other.area + 1e-12F;
          springs_[s].to[i] = slot_of[w];
          lane(springs_[s++].weight, i) =
              area / (2 * squared_norm(own.point - other.point) + 0.1F * area);
        }
      }
      first_.push_back(static_cast<int>(springs_.size()));
    }
  }

  /// Forgets the offsets of earlier frames.
  void reset() { std::ranges::fill(offsets_, Floats(0.F)); }

  /// The mesh in `poses` and its distances from `frame`, whose noise and spacing are given. With
  /// `move`, its vertices go to meet the frame.
  [[nodiscard]] FittedVertices run(const PatchModel& model, const Poses& poses,
                                   const PointIndex& frame, float spacing, float noise, bool move) {
    // The offsets of the frame before are both start and prior.
    model.pose(skin_, poses, surface_);
    matches_.assign(surface_.size(), {Nearest(0), {}, Floats(0.F), Floats(0.F)});
    changes_.assign(surface_.size(), Floats(0.F));
    // A wider reach would follow a visual hull's phantom volumes, and make hands flap like cloth.
    const float variance = spacing * spacing / 2 + noise * noise;
    parallel_chunks(std::ssize(surface_), 64, [&](Index begin, Index end) {
      for (Index p = begin; p < end; ++p) match(p, frame, variance, std::max(2 * spacing, 4.F));
    });
    if (move) relax();

    FittedVertices result{std::vector<Point>(count_), std::vector<float>(count_),
                          std::vector<int>(count_)};
    Floats squares(0.F), area(1e-20F);
    for (std::size_t p = 0; p < surface_.size(); ++p) {
      Packet& packet = surface_[p];
      offsets_[p] += changes_[p];
      packet.point += changes_[p] * packet.normal;
      const Floats distance = distances(packet, matches_[p], frame, spacing);
      const Floats capped = simd::select(distance < Floats(reach), distance, Floats(reach));
      squares += packet.area * capped * capped;
      area += packet.area;
      for (int i = 0; i < packet.size; ++i) {
        const int v = packet.vertex[i], place = matches_[p].found.place_of(i);
        result.points[v] = lane(packet.point, i);
        result.distances[v] = lane(distance, i);
        result.nearest[v] =
            place < 0 ? -1 : frame.packets()[place / packet_size].vertex[place % packet_size];
      }
    }
    result.residual = std::sqrt(sum(squares) / sum(area));
    return result;
  }

 private:
  static constexpr float smoothness = 0.6F;  // The membrane's weight, against a data term of 2.
  static constexpr float memory = 0.8F;      // The share of the last frame's offsets that is kept.
  static constexpr float damping = 0.01F;    // Holds a vertex that has no match.
  static constexpr int sweeps = 6;
  static constexpr MatchRule rule{0.5F, 0.5F};  // Nearly the nearest point that faces the same way.

  /// One edge of each vertex of a packet.
  struct Springs {
    std::array<int, packet_size> to;
    Floats weight;
  };

  /// A packet's correspondences, and their equation: `stiffness` × change of offset = `force`.
  struct Match {
    Nearest found;
    OrientedPoints seen;
    Floats stiffness, force;
  };

  void match(Index p, const PointIndex& frame, float variance, float limit) {
    Packet& packet = surface_[p];
    offsets_[p] *= Floats(memory);
    packet.point += offsets_[p] * packet.normal;
    packet.box = Box::around(packet.point);
    auto& [found, seen, stiffness, force] = matches_[p];
    found = frame.nearest(packet, limit * limit, rule);
    if (!found.any()) return;
    seen = found.gather(frame.packets());
    const Floats weight =
        where(found.matched(),
              Floats(2.F) * packet.area * simd::exp(found.cost * Floats(-0.5F / variance)));
    const Points normal = Floats(0.5F) * (packet.normal + seen.normal);
    const Floats slope = dot(normal, packet.normal);
    stiffness = weight * slope * slope;
    force = weight * slope * dot(normal, seen.point - packet.point);
  }

  void relax() {
    const auto* const all = reinterpret_cast<const float*>(changes_.data());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t p = 0; p < surface_.size(); ++p) {
        Floats pull(0.F), weight(0.F), other;
        for (int s = first_[p]; s < first_[p + 1]; ++s) {
          for (int i = 0; i < packet_size; ++i) lane(other, i) = all[springs_[s].to[i]];
          pull += springs_[s].weight * other;
          weight += springs_[s].weight;
        }
        changes_[p] =
            (matches_[p].force + smoothness * pull) /
            (matches_[p].stiffness + smoothness * weight + damping * surface_[p].area + 1e-6F);
      }
    }
  }

  /// To a disc of the frame around the nearest point. That is the match, where it lies close.
  static Floats distances(Packet& packet, const Match& match, const PointIndex& frame,
                          float spacing) {
    if (frame.packets().empty()) return undefined<Floats>();
    const auto to_disc = [&](const OrientedPoints& seen) {
      const Points offset = seen.point - packet.point;
      const Floats height = dot(offset, seen.normal), squared = dot(offset, offset);
      const Floats along = simd::sqrt(simd::max(squared - height * height, Floats(0.F)));
      const Floats beyond = simd::max(along - Floats(spacing), Floats(0.F));
      return simd::sqrt(height * height + beyond * beyond);
    };
    const Floats matched = simd::select(match.found.matched(), to_disc(match.seen), Floats(1e14F));
    if (!simd::any(matched > Floats(spacing))) return matched;
    packet.box = Box::around(packet.point);
    const Nearest found = frame.nearest(packet, 1e28F, any_normal);
    return simd::min(matched, to_disc(found.gather(frame.packets())));
  }

  SkinnedPoints skin_;
  Index count_;
  std::vector<int> first_{0};  // A packet's springs start here.
  std::vector<Springs> springs_;
  std::vector<Floats> offsets_, changes_;
  Packets surface_;
  std::vector<Match> matches_;
};

}  // namespace dynsurf::detail::tracking
