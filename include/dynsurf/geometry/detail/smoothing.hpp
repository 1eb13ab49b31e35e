#pragma once
/// @file
/// Gaussian smoothing along a surface, at a scale in the surface's units.

#include <dynsurf/geometry/detail/vec3.hpp>
#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/tiles.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf {

/// Diffusion along the edges of a mesh. It is planned on one frame and serves all of a sequence.
///
/// Each vertex steps at a rate that suits its own edges, so coarse and fine parts of a mesh are
/// smoothed alike. Wide scales take the accelerated cycles of Hafner, Ochs, Weickert, Reißel and
/// Grewenig (2016), so the number of rounds grows with the scale and not with its square.
class Smoothing {
 public:
  /// No smoothing.
  Smoothing() = default;

  /// A Gaussian whose standard deviation along the surface is `scale`; none if that is 0.
  /// Smoothing by a and then by b equals smoothing by √(a² + b²).
  /// @throws InvalidInput if `scale` is negative or exceeds the square root of the area.
  template <VertexMatrix V>
  Smoothing(const V& vertices, const Topology& topology, double scale) {
    require(scale >= 0, "the smoothing scale is ", scale, "; it cannot be negative");
    if (scale > 0) plan(detail::checked_points(vertices, topology), topology, scale);
  }

  /// Passes over the mesh that `apply` makes.
  [[nodiscard]] int rounds() const { return cycles_ * steps_; }

  /// Smooths each of the `N` channels of a #V `field`, which holds no NaN. To leave vertices out,
  /// multiply by a weight, smooth that weight as a channel too, and divide by it.
  template <Lane L, std::size_t N>
  void apply(const Stencil& mesh, std::vector<std::array<L, N>>& field,
             std::vector<std::array<L, N>>& scratch) const {
    if (rounds() == 0) return;
    require(field.size() == rates_.size() && std::ssize(field) == mesh.own, "a smoothing of ",
            rates_.size(), " vertices got ", field.size(), " values");
    scratch.resize(field.size());
    for (int round = 0; round < rounds(); ++round) {
      const int k = round % steps_;
      const double gain = (4.0 * k + 2) / (2.0 * k + 3);
      const L before = detail::splat<L>(1 - gain);
      for (std::size_t v = 0; v < field.size(); ++v) {
        const auto ring = (*mesh.neighbours)[static_cast<Index>(v)];
        const double pull = gain * rates_[v];
        const L each = detail::splat<L>(pull);
        const L own = detail::splat<L>(gain - pull * static_cast<double>(ring.size()));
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
  void plan(const detail::VertexView<double>& points, const Topology& topology, double scale) {
    const double area = detail::vertex_areas(points, topology.faces()).sum();
    require(scale * scale <= area, "the smoothing scale is ", scale,
            ", but the whole surface is only ", std::sqrt(area), " across in its units");
    // The variance, per axis, of a jump from each vertex to a neighbour.
    std::vector<double> jumps(points.size());
    std::vector<double> sorted;
    sorted.reserve(jumps.size());
    for (Index v = 0; v < points.size(); ++v) {
      const auto ring = topology.neighbours(v);
      for (const int w : ring) jumps[v] += (points[w] - points[v]).squaredNorm();
      if (!ring.empty()) sorted.push_back(jumps[v] /= 2 * static_cast<double>(ring.size()));
    }
    // Plan for the lower quartile. Finer spots are smoothed less, and do not slow the rest.
    const auto quartile = sorted.begin() + std::ssize(sorted) / 4;
    std::ranges::nth_element(sorted, quartile);
    const double fine = std::max(*quartile, area / static_cast<double>(16 * sorted.size()));

    // A cycle of n steps makes up to n(n + 1) / 3 jumps. Eight cycles are Gaussian enough.
    const auto reach = [&] { return cycles_ * steps_ * (steps_ + 1.0) / 3; };
    const double needed = scale * scale / fine;
    cycles_ = static_cast<int>(std::min(8.0, std::ceil(1.5 * needed)));
    while (reach() < needed) ++steps_;

    rates_.resize(jumps.size());
    for (Index v = 0; v < points.size(); ++v) {
      const auto valence = static_cast<double>(topology.neighbours(v).size());
      if (valence > 0) rates_[v] = std::min(1.0, scale * scale / (reach() * jumps[v])) / valence;
    }
  }

  int cycles_ = 0;
  int steps_ = 1;
  std::vector<double> rates_;
};

}  // namespace dynsurf
