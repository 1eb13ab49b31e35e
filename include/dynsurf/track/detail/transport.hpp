#pragma once
/// @file
/// Moves the patches towards a frame that is too far off for nearest points, by optimal transport.
///
/// Each patch must be given as much of the frame's area as it has itself. So two limbs cannot share
/// one, and a limb that nothing explains draws the one that has nowhere else to go, however far.

#include <dynsurf/track/detail/pose_solver.hpp>

#include <array>
#include <span>
#include <vector>

namespace dynsurf::detail::tracking {

/// What the patches are transported to.
struct TransportProblem {
  /// A number, in units, that should be the same for a patch and for its part of the frame.
  struct Feature {
    std::vector<float> of_patches, of_frame;
  };

  Samples frame;
  std::vector<Feature> features{};

  /// Keeps about two of the sorted `samples` to a patch.
  TransportProblem(const PatchModel& model, const Samples& samples)
      : frame(thinned(samples, std::max(Index{3} * model.size(), Index{256}))) {}
};

/// Entropic transport from patches to samples, by Sinkhorn's scaling (Cuturi 2013).
class TransportPlan {
 public:
  /// `to` has the given features, which cost as distances do.
  TransportPlan(const TransportProblem& problem, std::vector<float> TransportProblem::Feature::* to,
                Index from_count, Index to_count)
      : fixed_(from_count * chunk_count(to_count, packet_size), Floats(0.F)) {
    for (const TransportProblem::Feature& feature : problem.features) {
      std::vector<float> padded = feature.*to;
      padded.resize(chunk_count(to_count, packet_size) * packet_size);
      for (Floats* cost = fixed_.data(); const float own : feature.of_patches) {
        for (std::size_t i = 0; i < padded.size(); i += packet_size) {
          const Floats apart = simd::load<Floats>(&padded[i]) - own;
          *cost++ += apart * apart;
        }
      }
    }
  }

  /// Where each of `from` goes on average. The scales of the call before are the start.
  [[nodiscard]] std::vector<Point> barycentres(const Samples& from, const Packets& to, float blur,
                                               int rounds) {
    const std::size_t width = to.size();
    kernel_.resize(from.size() * width);
    for (std::size_t k = 0; k < from.size(); ++k) {
      for (std::size_t p = 0; p < width; ++p) {
        const Points offset = to[p].point - broadcast(from[k].point);
        const Floats turn = Floats(1.F) - dot(to[p].normal, broadcast(from[k].normal));
        const Floats squared =
            dot(offset, offset) + Floats(turn_cost) * turn + fixed_[k * width + p];
        // The cost grows as the distance, not as its square, or a limb would rather push the body
        // along.
        const Floats cost =
            simd::sqrt(simd::max(squared, Floats(0.F)) * Floats(1 / (blur * blur)) + Floats(1));
        kernel_[k * width + p] = simd::exp(-simd::min(cost, Floats(max_cost)));
      }
    }
    Floats supply(0.F);
    float demand = 0;
    for (const Packet& packet : to) supply += packet.area;
    for (const Sample& sample : from) demand += sample.area;
    const Floats ratio(demand / sum(supply));
    if (scales_.size() != width) {
      scales_.clear();
      for (const Packet& packet : to) scales_.push_back(packet.area);
    }
    std::vector<Floats> given(width);
    for (int round = 0; round < rounds; ++round) {
      std::ranges::fill(given, Floats(1e-30F));
      std::size_t k = 0;
      for (; k + rows_at_once <= from.size(); k += rows_at_once) give<rows_at_once>(from, k, given);
      for (; k < from.size(); ++k) give<1>(from, k, given);
      for (std::size_t p = 0; p < width; ++p) {
        scales_[p] = to[p].area * simd::min(simd::max(ratio / given[p], Floats(1 / most_scale)),
                                            Floats(most_scale));
      }
    }

    std::vector<Point> result(from.size());
    for (std::size_t k = 0; k < from.size(); ++k) {
      Floats total(1e-37F);
      Points moment = broadcast({});
      for (std::size_t p = 0; p < width; ++p) {
        const Floats share = kernel_[k * width + p] * scales_[p];
        total += share;
        moment += share * to[p].point;
      }
      result[k] = 1 / sum(total) * sum(moment);
    }
    return result;
  }

 private:
  static constexpr float max_cost = 30, most_scale = 5e8F;  // All products stay normal floats.
  static constexpr float turn_cost = 60;  // Squared units: opposite sides are a limb's width apart.

  static constexpr std::size_t rows_at_once = 4;  // One row's sum would wait on each of its terms.

  /// Scales `Count` rows of the kernel, from `first` on, to their areas, and adds them to `given`.
  template <std::size_t Count>
  void give(const Samples& from, std::size_t first, std::span<Floats> given) const {
    const std::size_t width = given.size();
    const Floats* const rows = &kernel_[first * width];
    const Floats* const scales = scales_.data();
    std::array<Floats, Count> totals;
    totals.fill(Floats(1e-30F));
    for (std::size_t p = 0; p < width; ++p) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Count; ++i) totals[i] += rows[i * width + p] * scales[p];
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i)
      totals[i] = Floats(from[first + i].area / sum(totals[i]));
    for (std::size_t p = 0; p < width; ++p) {
      Floats all = given[p];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Count; ++i) all += rows[i * width + p] * totals[i];
      given[p] = all;
    }
  }

  std::vector<Floats> fixed_, kernel_, scales_;
};

/// `poses`, moved onto `frame` while the blur of the transport shrinks. The blur would draw each
/// patch inward, so the transport of the patches onto themselves is taken off (Feydy et al. 2019).
template <class Solver>
[[nodiscard]] Poses transported(const PatchModel& model, Solver& solver,
                                const TransportProblem& problem, float rigidity, Poses poses) {
  const Packets to = packed(problem.frame);
  solver.set_reference(model, poses);
  using Feature = TransportProblem::Feature;
  TransportPlan onto_frame(problem, &Feature::of_frame, model.size(), std::ssize(problem.frame));
  TransportPlan onto_itself(problem, &Feature::of_patches, model.size(), model.size());
  // The blur, in units, and the stiffness fall geometrically. Features reach far, so they start
  // wider.
  constexpr int steps = 8, rounds = 20;
  constexpr float last_blur = 1.5F, first_stiffness = 240, last_stiffness = 24,
                  elastic_share = 0.3F;
  const float first_blur = problem.features.empty() ? 4 : 8;
  for (int step = 0; step < steps; ++step) {
    const float along = static_cast<float>(step) / (steps - 1);
    const float blur = first_blur * std::pow(last_blur / first_blur, along);
    const float firm =
        rigidity * first_stiffness * std::pow(last_stiffness / first_stiffness, along);
    const Samples from = model.centres(poses);
    const std::vector<Point> there = onto_frame.barycentres(from, to, blur, rounds);
    const std::vector<Point> here = onto_itself.barycentres(from, packed(from), blur, rounds / 5);
    std::vector<DataTerm> terms(model.size());
    for (int k = 0; k < model.size(); ++k) terms[k].add({}, there[k] - here[k], model.area(k));
    solver.step(model, terms, {elastic_share * firm, (1 - elastic_share) * firm}, poses);
  }
  return poses;
}

}  // namespace dynsurf::detail::tracking
