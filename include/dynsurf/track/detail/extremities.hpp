#pragma once
/// @file
/// The tips of a surface, such as a body's hands, feet and head, and the distances from them.

#include <dynsurf/mesh/graph.hpp>
#include <dynsurf/track/detail/samples.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// A tip of a surface.
struct Extremity {
  int sample = 0;
  std::vector<float> distances;  ///< From it to every sample.
};

/// Farthest-point sampling along the edges of `graph`, whose vertices are the `samples`. A
/// separate piece takes its distances in a straight line.
template <class = void>
[[nodiscard]] std::vector<Extremity> find_extremities(const Samples& samples,
                                                      const EdgeGraph& graph, int count) {
  const auto eligible = [&](std::size_t v) {
    return samples[v].area > 0 && boost::out_degree(v, graph) > 1;
  };
  const Point centre = SurfaceTotals(samples).centre;
  std::vector<float> nearest(samples.size());
  for (std::size_t v = 0; v < samples.size(); ++v) {
    if (eligible(v)) nearest[v] = norm(samples[v].point - centre);
  }
  std::vector<Extremity> tips(count);
  for (auto& [tip, distances] : tips) {
    tip = static_cast<int>(std::ranges::max_element(nearest) - nearest.begin());
    const std::vector<double> along = shortest_paths(graph, {tip}).distances;
    for (std::size_t v = 0; v < samples.size(); ++v) {
      const float distance = distances.emplace_back(
          std::isfinite(along[v]) ? static_cast<float>(along[v])
                                  : norm(samples[v].point - samples[tip].point));
      if (!eligible(v)) continue;
      nearest[v] = &tip == &tips[0].sample ? distance : std::min(nearest[v], distance);
    }
  }
  return tips;
}

}  // namespace dynsurf::detail::tracking
