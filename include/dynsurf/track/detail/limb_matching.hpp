#pragma once
/// @file
/// Finds the template's limbs in a frame by distances along the surface, which no pose changes.

#include <dynsurf/track/detail/extremities.hpp>
#include <dynsurf/track/detail/target.hpp>
#include <dynsurf/track/detail/transport.hpp>

#include <array>
#include <vector>

namespace dynsurf::detail::tracking {

/// Joins the samples that lie near each other, but not across a gap or a crease. So it serves point
/// clouds too, and mostly parts a hand from the hip that it is fused to.
template <class = void>
[[nodiscard]] EdgeGraph proximity_graph(const Samples& samples) {
  constexpr float neighbours = 14;  // Within the radius, on a flat surface.
  constexpr float crease = 0.3F;    // The sine at which two samples face each other.
  const float limit = neighbours * SurfaceTotals(samples).area /
                      (std::numbers::pi_v<float> * static_cast<float>(samples.size()));
  const PointIndex index(packed(samples));
  EdgeGraph graph(samples.size());
  std::vector<PointIndex::Near> near;
  for (int a = 0; const Sample& own : samples) {
    if (a % packet_size == 0) index.find_near(index.packets()[a / packet_size].box, limit, near);
    for (const PointIndex::Near& each : near) {
      const int first = each.packet * packet_size;
      for (int b = first; b < std::min(a, first + index.packets()[each.packet].size); ++b) {
        const Point offset = samples[b].point - own.point;
        constexpr float opposed = -0.2F;  // The cosine between normals on two sides of a gap.
        if (squared_norm(offset) > limit || dot(own.normal, samples[b].normal) < opposed) continue;
        const float length = norm(offset);
        if (dot(offset, own.normal - samples[b].normal) > 2 * crease * length) continue;
        boost::add_edge(a, b, {length}, graph);
      }
    }
    ++a;
  }
  return graph;
}

/// The samples of a surface, and its tips.
template <class = void>
class Limbs {
 public:
  Limbs(std::span<const Packet> packets, int count) {
    for (const Packet& p : packets) {
      for (int i = 0; i < p.size; ++i) {
        samples_.push_back({lane(p.point, i), lane(p.normal, i), lane(p.area, i), p.vertex[i]});
      }
    }
    sort_spatially(samples_);
    samples_ = thinned(samples_, 4096);
    tips_ = find_extremities(samples_, proximity_graph(samples_), count);
    for (const Extremity& tip : tips_) {
      Profile& profile = profiles_.emplace_back();
      for (std::size_t v = 0; v < samples_.size(); ++v) {
        for (auto ring = static_cast<int>(tip.distances[v] / ring_width); ring < rings; ++ring) {
          profile[ring] += samples_[v].area;
        }
      }
    }
  }

  [[nodiscard]] const Samples& samples() const { return samples_; }
  [[nodiscard]] const std::vector<Extremity>& tips() const { return tips_; }

  /// 0 if tip `e` and the `other`'s tip `f` are equally thick throughout, and 1 if one is e times
  /// as thick.
  [[nodiscard]] float dissimilarity(int e, const Limbs& other, int f) const {
    float total = 0;
    for (int ring = 0; ring < rings; ++ring) {
      total += std::abs(std::log((profiles_[e][ring] + 1) / (other.profiles_[f][ring] + 1)));
    }
    return total / rings;
  }

 private:
  static constexpr int rings = 3;
  static constexpr float ring_width = 7;     // Three reach an elbow or a knee.
  using Profile = std::array<float, rings>;  // The area within each ring around a tip.

  Samples samples_;
  std::vector<Extremity> tips_;
  std::vector<Profile> profiles_;
};

/// Pairs the tips of a template with those of frames.
template <class = void>
class LimbMatcher {
 public:
  LimbMatcher(const PatchModel& model, const std::vector<int>& patch_of, int bodies)
      : own_(model.fine().rest, limbs * std::min(bodies, 2)), patch_of_(patch_of) {}

  /// The transport problems for the likeliest pairings, given where the patches are expected.
  [[nodiscard]] std::vector<TransportProblem> problems(const PatchModel& model,
                                                       const Target& target, const Poses& poses,
                                                       int most) const {
    const auto count = static_cast<int>(own_.tips().size());
    const Limbs<> seen(target.fine.packets(), count + 2);
    const Point shift = target.totals.centre - model.centre(poses);
    // A beam search over the template's tips, each of which takes a tip of the frame, or none.
    std::vector<Pairing> beam(1);
    for (int e = 0; e < count; ++e) {
      const Sample& tip = own_.samples()[own_.tips()[e].sample];
      const Point expected = model.carry(poses, patch_of_[tip.vertex], tip.point) + shift;
      std::vector<Pairing> longer;
      std::vector<float> costs;
      for (const Pairing& before : beam) {
        for (int f = -1; f < count + 2; ++f) {
          if (f >= 0 && std::ranges::count(before.partners, f) > 0) continue;
          Pairing& next = longer.emplace_back(before);
          next.partners.push_back(f);
          next.cost +=
              f < 0 ? 1
                    : own_.dissimilarity(e, seen, f) / most_dissimilar +
                          norm(seen.samples()[seen.tips()[f].sample].point - expected) / farthest;
          costs.push_back(next.cost);
        }
      }
      beam.clear();
      for (const int i : ascending(costs)) {
        if (beam.size() < beam_width) beam.push_back(longer[i]);
      }
    }
    std::vector<TransportProblem> result;
    for (const Pairing& pairing : beam) {
      // Leaving a tip out of the best pairing is no other answer.
      bool differs = result.empty();
      for (int e = 0; e < count; ++e) {
        differs =
            differs || (pairing.partners[e] >= 0 && pairing.partners[e] != beam[0].partners[e]);
      }
      if (differs && std::ssize(result) < most) result.push_back(problem(model, seen, pairing));
    }
    return result;
  }

 private:
  static constexpr int limbs = 5;
  static constexpr std::size_t beam_width = 64;
  // Either of these alone costs as much as leaving a tip without a partner.
  static constexpr float most_dissimilar = 0.6F;
  static constexpr float farthest = 90;     // Units: a person's height.
  static constexpr float limb_length = 36;  // Units: from the fingers to the shoulder.

  static constexpr float feature_weight =
      4;  // Beside the distance in space, which it must overrule.

  struct Pairing {
    std::vector<int> partners{};
    float cost = 0;
  };

  /// Each paired tip gives a feature: how far a point is from the root of that limb.
  [[nodiscard]] TransportProblem problem(const PatchModel& model, const Limbs<>& seen,
                                         const Pairing& pairing) const {
    Samples numbered = seen.samples();
    for (int v = 0; Sample & sample : numbered) sample.vertex = v++;
    TransportProblem result(model, numbered);
    const auto feature = [](float distance) {
      return feature_weight * std::max(limb_length - distance, 0.F);
    };
    for (std::size_t e = 0; e < pairing.partners.size(); ++e) {
      if (pairing.partners[e] < 0) continue;
      auto& [of_patches, of_frame] = result.features.emplace_back();
      of_patches.resize(model.size());
      std::vector<float> areas(model.size(), 1e-9F);
      for (std::size_t v = 0; const Sample& s : own_.samples()) {
        const int k = patch_of_[s.vertex];
        areas[k] += s.area;
        of_patches[k] +=
            s.area / areas[k] * (feature(own_.tips()[e].distances[v++]) - of_patches[k]);
      }
      for (const Sample& s : result.frame) {
        of_frame.push_back(feature(seen.tips()[pairing.partners[e]].distances[s.vertex]));
      }
    }
    return result;
  }

  Limbs<> own_;
  std::vector<int> patch_of_;
};

}  // namespace dynsurf::detail::tracking
