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

/// The steps of a random walk: along each entry of a list of neighbours, as often as it weighs.
struct Jumps {
  std::vector<float> weights;     ///< By entry.
  std::vector<double> totals;     ///< By vertex: the sum of those.
  std::vector<double> variances;  ///< By vertex: of one jump, per axis.

  Jumps() = default;

  template <class = void>
  Jumps(const VertexView<double>& points, const IndexLists& neighbours, std::vector<float> by_entry)
      : weights(std::move(by_entry)), totals(points.size()), variances(points.size()) {
    for (Index v = 0; v < points.size(); ++v) {
      for (int i = neighbours.offsets[v]; i < neighbours.offsets[v + 1]; ++i) {
        totals[v] += weights[i];
        variances[v] += weights[i] * (points[neighbours.items[i]] - points[v]).squaredNorm();
      }
      if (totals[v] > 0) variances[v] /= 2 * totals[v];
    }
  }

  /// How many make up `variance` where they are short. Specks of yet shorter ones follow their
  /// surroundings.
  [[nodiscard]] double needed(double variance) const {
    constexpr double shortfall = 1.5;  // Of the variance, tolerated in the finest hundredth.
    std::vector<double> sorted = variances;
    std::erase(sorted, 0.0);
    if (sorted.empty()) return 1;
    const auto quartile = sorted.begin() + std::ssize(sorted) / 4;
    const auto hundredth = sorted.begin() + std::ssize(sorted) / 100;
    std::nth_element(sorted.begin(), quartile, sorted.end());
    std::nth_element(sorted.begin(), hundredth, quartile);
    return variance / std::min(*quartile, shortfall * *hundredth);
  }
};

/// A random walk of a given variance. Each vertex steps at a rate that suits its own edges, so
/// coarse and fine parts are smoothed alike. The accelerated cycles of Hafner, Ochs, Weickert,
/// Reißel and Grewenig (2016) make the number of rounds grow with the root of the number of jumps.
class Diffusion {
 public:
  Diffusion() = default;

  /// A vertex whose `jumps` are so short that it needs more than `most` of them is smoothed less.
  Diffusion(Jumps jumps, double variance, double most)
      : cycles_(static_cast<int>(std::min(gaussian_cycles, std::ceil(most / reach(1))))),
        jumps_(std::move(jumps)),
        rates_(jumps_.totals.size()) {
    while (cycles_ > 0 && cycles_ * reach(steps_) < most) ++steps_;
    for (std::size_t v = 0; v < rates_.size(); ++v) {
      if (jumps_.totals[v] == 0) continue;
      rates_[v] = std::min(1.0, variance / (cycles_ * reach(steps_) * jumps_.variances[v])) /
                  jumps_.totals[v];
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
        const double pull = gain * rates_[v];
        const L each = splat<L>(pull);
        const L own = splat<L>(gain - pull * jumps_.totals[v]);
        const auto& earlier = k == 0 ? field[v] : scratch[v];
        scratch[v] = [&]<std::size_t... I>(std::index_sequence<I...>) {
          std::array<L, N> sum{(static_cast<void>(I), L(0))...};
          for (int i = neighbours.offsets[v]; i < neighbours.offsets[v + 1]; ++i) {
            ((sum[I] += L(jumps_.weights[i]) * field[neighbours.items[i]][I]), ...);
          }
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
  Jumps jumps_;
  std::vector<double> rates_;
};

}  // namespace dynsurf::detail
