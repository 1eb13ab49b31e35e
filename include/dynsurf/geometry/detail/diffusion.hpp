#pragma once
/// @file
/// Diffusion along the edges of a graph.

#include <dynsurf/geometry/detail/vec3.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The variance, per axis, of a jump from each of `points` to one of its `neighbours`.
template <class = void>
[[nodiscard]] std::vector<double> jump_variances(const VertexView<double>& points,
                                                 const IndexLists& neighbours) {
  std::vector<double> jumps(points.size());
  for (Index v = 0; v < points.size(); ++v) {
    for (const int w : neighbours[v]) jumps[v] += (points[w] - points[v]).squaredNorm();
    if (jumps[v] > 0) jumps[v] /= 2 * static_cast<double>(neighbours[v].size());
  }
  return jumps;
}

/// A random walk of a given variance. Each vertex steps at a rate that suits its own edges, so
/// coarse and fine parts are smoothed alike. The accelerated cycles of Hafner, Ochs, Weickert,
/// Reißel and Grewenig (2016) make the number of rounds grow with the root of the number of jumps.
class Diffusion {
 public:
  Diffusion() = default;

  /// A vertex whose `jumps` are so short that it needs more than `most` of them is smoothed less.
  Diffusion(const IndexLists& neighbours, const std::vector<double>& jumps, double variance,
            double most)
      : cycles_(static_cast<int>(std::min(gaussian_cycles, std::ceil(most / reach(1))))),
        rates_(jumps.size()) {
    while (cycles_ > 0 && cycles_ * reach(steps_) < most) ++steps_;
    for (Index v = 0; v < neighbours.size(); ++v) {
      const auto valence = static_cast<double>(neighbours[v].size());
      if (valence > 0)
        rates_[v] = std::min(1.0, variance / (cycles_ * reach(steps_) * jumps[v])) / valence;
    }
  }

  /// Passes over the graph that `apply` makes.
  [[nodiscard]] int rounds() const { return cycles_ * steps_; }

  template <Lane L, std::size_t N>
  void apply(const IndexLists& neighbours, std::vector<std::array<L, N>>& field,
             std::vector<std::array<L, N>>& scratch) const {
    scratch.resize(field.size());
    for (int round = 0; round < rounds(); ++round) {
      const int k = round % steps_;
      const double gain = (4.0 * k + 2) / (2.0 * k + 3);
      const L before = splat<L>(1 - gain);
      for (std::size_t v = 0; v < field.size(); ++v) {
        const auto ring = neighbours[static_cast<Index>(v)];
        const double pull = gain * rates_[v];
        const L each = splat<L>(pull);
        const L own = splat<L>(gain - pull * static_cast<double>(ring.size()));
        const auto& earlier = k == 0 ? field[v] : scratch[v];
        scratch[v] = [&]<std::size_t... I>(std::index_sequence<I...>) {
          std::array<L, N> sum{(static_cast<void>(I), L(0))...};
          for (const int w : ring) ((sum[I] += field[w][I]), ...);
          return std::array<L, N>{each * sum[I] + own * field[v][I] + before * earlier[I]...};
        }(std::make_index_sequence<N>());
      }
      field.swap(scratch);
    }
  }

 private:
  static constexpr double gaussian_cycles = 8;  // So many convolved are Gaussian enough.

  /// The jumps that a cycle of `steps` can make.
  static constexpr double reach(int steps) { return steps * (steps + 1.0) / 3; }

  int cycles_ = 0;
  int steps_ = 1;
  std::vector<double> rates_;
};

}  // namespace dynsurf::detail
