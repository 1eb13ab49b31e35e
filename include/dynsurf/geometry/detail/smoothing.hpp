#pragma once
/// @file
/// Gaussian smoothing along a surface, at a scale in the surface's units.

#include <dynsurf/geometry/detail/diffusion.hpp>
#include <dynsurf/mesh/detail/voronoi.hpp>
#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/tiles.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A Gaussian along a mesh, in linear time. It is planned on one frame and serves all of a
/// sequence.
///
/// A narrow one diffuses along the edges. A wide one diffuses between Voronoi cells that are a
/// fixed part of it across, and is interpolated back to the vertices.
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
    if (scale > 0) plan(checked_points(vertices, topology), topology, scale);
  }

  /// Passes that `apply` makes, over the vertices or the cells.
  [[nodiscard]] int rounds() const { return diffusion_.rounds(); }

  /// Smooths each of the `N` channels of a #V `field`, which holds no NaN. A channel is a value
  /// times its vertex's area: smooth that weight as a channel too, and divide by it.
  template <Lane L, std::size_t N>
  void apply(const Stencil& mesh, std::vector<std::array<L, N>>& field,
             std::vector<std::array<L, N>>& scratch) const {
    if (rounds() == 0) return;
    require(std::ssize(field) == vertex_count_ && mesh.own == vertex_count_, "a smoothing of ",
            vertex_count_, " vertices got ", field.size(), " values");
    const bool coarse = !to_cells_.weights.empty();
    if (coarse) to_cells_.apply(field, scratch);
    diffusion_.apply(coarse ? touching_ : *mesh.neighbours, field, scratch);
    if (coarse) to_vertices_.apply(field, scratch);
  }

 private:
  /// A sparse matrix that multiplies channels of lanes.
  struct Weights {
    IndexLists columns;
    std::vector<double> weights;

    template <Lane L, std::size_t N>
    void apply(std::vector<std::array<L, N>>& field, std::vector<std::array<L, N>>& scratch) const {
      scratch.resize(columns.size());
      for (Index row = 0; row < columns.size(); ++row) {
        scratch[row].fill(L(0));
        for (int i = columns.offsets[row]; i < columns.offsets[row + 1]; ++i) {
          for (std::size_t c = 0; c < N; ++c)
            scratch[row][c] += splat<L>(weights[i]) * field[columns.items[i]][c];
        }
      }
      field.swap(scratch);
    }
  };

  static constexpr double most_jumps = 64;     // Beyond so many, cells cost less than vertices.
  static constexpr double cell_radius = 0.18;  // Of the scale. The ripple left is in proportion.
  static constexpr double blend_radius = 0.6;  // Of a cell's: the Gaussian that interpolates.
  static constexpr double transfer_variance = 0.02;  // The part that going to cells and back adds.

  template <class = void>
  void plan(const VertexView<double>& points, const Topology& topology, double scale);

  template <class = void>
  void plan_cells(const VertexView<double>& points, const Topology& topology,
                  const Vector<double>& areas, double scale);

  Index vertex_count_ = 0;
  Diffusion diffusion_;
  Weights to_cells_;  // Empty, like those below, if the vertices diffuse themselves.
  IndexLists touching_;
  Weights to_vertices_;
};

/// For each entry of `touching`, the cotangent weight in the triangulation that is dual to the
/// cells. With these a walk has no drift, and favours no direction.
template <class = void>
[[nodiscard]] std::vector<float> dual_weights(const Faces& faces, const std::vector<int>& cell_of,
                                              const VertexView<double>& centres,
                                              const IndexLists& touching) {
  constexpr double steepest = 5;  // A cotangent: a flatter triangle would slow the walk.
  constexpr float weakest =
      0.02F;  // Keeps cells joined where they form no triangle, as in a strip.
  std::vector<float> weights(touching.items.size());
  const auto add = [&](int from, int to, double weight) {
    weights[&*std::ranges::find(touching[from], to) - touching.items.data()] +=
        static_cast<float>(weight);
  };
  for (Index h = 0; h < faces.size(); ++h) {
    const int a = cell_of[faces(h / 3, h % 3)];
    const int b = cell_of[faces(h / 3, (h + 1) % 3)];
    const int c = cell_of[faces(h / 3, (h + 2) % 3)];
    if (a == b || b == c || c == a) continue;
    const double cotangent = (centres[a] - centres[c]).dot(centres[b] - centres[c]) /
                             (centres[a] - centres[c]).cross(centres[b] - centres[c]).norm();
    if (std::isnan(cotangent)) continue;
    add(a, b, std::clamp(cotangent, -steepest, steepest));
    add(b, a, std::clamp(cotangent, -steepest, steepest));
  }
  for (float& weight : weights) weight = std::max(weight, weakest);
  return weights;
}

template <class>
void Smoothing::plan(const VertexView<double>& points, const Topology& topology, double scale) {
  const Vector<double> areas = vertex_areas(points, topology.faces());
  require(scale * scale <= areas.sum(), "the smoothing scale is ", scale,
          ", but the whole surface is only ", std::sqrt(areas.sum()), " across in its units");
  vertex_count_ = points.size();
  const IndexLists& neighbours = topology.neighbours();
  Jumps jumps(points, neighbours, std::vector<float>(neighbours.items.size(), 1));
  const double needed = jumps.needed(scale * scale);
  if (needed > most_jumps) return plan_cells(points, topology, areas, scale);
  diffusion_ = {std::move(jumps), scale * scale, needed};
}

template <class>
void Smoothing::plan_cells(const VertexView<double>& points, const Topology& topology,
                           const Vector<double>& areas, double scale) {
  Voronoi<> voronoi(points, topology);
  std::vector<int> sites;
  for (int v = 0; v < points.size(); ++v) {
    if (topology.component(v) == std::ssize(sites))
      voronoi.add(sites.emplace_back(v), topology.component(v));
  }
  voronoi.grow();
  voronoi.add_farthest(sites, points.size(),
                       std::max<Index>(1, voronoi.length(cell_radius * scale)));
  const std::vector<int>& cell_of = voronoi.cells();
  const IndexLists& members = to_cells_.columns = group_by(cell_of, std::ssize(sites));

  // A cell holds a density, at its centroid.
  Vertices<double> centres(members.size(), 3);
  std::vector<double> sizes(members.size());
  std::vector<int> seen_from(members.size(), -1);
  for (int c = 0; c < members.size(); ++c) {
    Eigen::Vector3d moment = Eigen::Vector3d::Zero();
    sizes[c] = std::numeric_limits<float>::epsilon() * scale * scale;
    seen_from[c] = c;
    for (const int v : members[c]) {
      moment += areas[v] * (points[v] - points[sites[c]]);
      sizes[c] += areas[v];
      for (const int w : topology.neighbours(v)) {
        if (std::exchange(seen_from[cell_of[w]], c) != c) touching_.items.push_back(cell_of[w]);
      }
    }
    touching_.close_list();
    centres.row(c) = points[sites[c]] + moment / sizes[c];
    to_cells_.weights.insert(to_cells_.weights.end(), members[c].size(), 1 / sizes[c]);
  }
  const VertexView<double> cells(centres);
  const Jumps jumps(cells, touching_, dual_weights(topology.faces(), cell_of, cells, touching_));
  const double variance = (1 - transfer_variance) * scale * scale;
  diffusion_ = {jumps, variance, std::min(most_jumps, jumps.needed(variance))};

  const double falloff = 0.5 / std::pow(blend_radius * cell_radius * scale, 2);
  auto& [columns, weights] = to_vertices_;
  for (Index v = 0; v < points.size(); columns.close_list(), ++v) {
    const int own = cell_of[v];
    if (own < 0) continue;
    const std::size_t first = weights.size();
    double sum = 0;
    const auto add = [&](int c) {
      columns.items.push_back(c);
      sum += weights.emplace_back(sizes[c] *
                                  std::exp(-falloff * (cells[c] - points[v]).squaredNorm()));
    };
    add(own);
    for (const int c : touching_[own]) add(c);
    const double vertex_area = sizes[own] / static_cast<double>(members[own].size());
    for (std::size_t i = first; i < weights.size(); ++i) weights[i] *= vertex_area / sum;
  }
}

}  // namespace dynsurf::detail

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template void detail::Smoothing::plan(const VertexView<double>&, const Topology&, double);
}  // namespace dynsurf
/// @endcond
#endif
