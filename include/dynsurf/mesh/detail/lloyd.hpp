#pragma once
/// @file
/// Patches by farthest-point sampling and Lloyd's relaxation.

#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/detail/voronoi.hpp>
#include <dynsurf/mesh/patches.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// For each group, its vertex nearest to the group's target. `group_of(v)` may be -1.
template <class GroupOf>
[[nodiscard]] std::vector<int> nearest_in_groups(const VertexView<double>& points,
                                                 const std::vector<Eigen::Vector3d>& targets,
                                                 const GroupOf& group_of) {
  std::vector<int> nearest(targets.size(), -1);
  std::vector<double> least(targets.size());
  for (int v = 0; v < points.size(); ++v) {
    const int group = group_of(v);
    if (group < 0) continue;
    const double distance = (points[v] - targets[group]).squaredNorm();
    if (nearest[group] < 0 || distance < least[group]) {
      least[group] = distance;
      nearest[group] = v;
    }
  }
  return nearest;
}

/// One vertex of each piece, chosen by shape alone: the nearest to a random blend of the centroid
/// and two extremities.
template <class = void>
[[nodiscard]] std::vector<int> first_sites(const VertexView<double>& points,
                                           const Topology& topology, const Vector<double>& areas,
                                           std::uint64_t seed) {
  const auto farthest_from = [&](const Eigen::Vector3d& origin) {
    std::pair<double, Index> farthest{0, 0};
    for (Index v = 0; v < points.size(); ++v) {
      if (areas[v] > 0) farthest = std::max(farthest, {(points[v] - origin).squaredNorm(), v});
    }
    return points[farthest.second];
  };
  const Eigen::Vector3d centre = centroid(points, areas);
  const Eigen::Vector3d tip = farthest_from(centre);
  Random random(seed);
  Eigen::Vector3d target = centre + random.uniform() * (tip - centre);
  target += random.uniform() * (farthest_from(tip) - centre);

  std::vector<int> sites =
      nearest_in_groups(points, std::vector(topology.component_count(), target),
                        [&](int v) { return topology.component(v); });
  std::ranges::stable_sort(sites, {}, [&](int v) { return (points[v] - target).squaredNorm(); });
  return sites;
}

template <class = void>
[[nodiscard]] Vector<double> cell_areas(const std::vector<int>& cells, Index count,
                                        const Vector<double>& areas) {
  Vector<double> sums = Vector<double>::Zero(count);
  for (Index v = 0; v < areas.size(); ++v) {
    if (cells[v] >= 0) sums[cells[v]] += areas[v];
  }
  return sums;
}

/// Lloyd's relaxation, in which a cell that is too large also starts later in the next round.
template <class = void>
void relax_cells(Voronoi<>& voronoi, std::vector<int>& sites, const VertexView<double>& points,
                 const Vector<double>& areas, int rounds) {
  constexpr double gain = 0.5;  // Of the excess radius, each round: more would overshoot.
  const Index count = std::ssize(sites);
  const double mean_area = areas.sum() / static_cast<double>(count);
  const double radius = std::sqrt(mean_area / std::numbers::pi);
  const std::vector<int>& cells = voronoi.cells();
  std::vector<double> handicaps(count, radius);
  for (int round = 0; round < rounds; ++round) {
    const Vector<double> sizes = cell_areas(cells, count, areas);
    std::vector<Eigen::Vector3d> centroids(count, Eigen::Vector3d::Zero());
    for (Index v = 0; v < points.size(); ++v) {
      if (areas[v] > 0) centroids[cells[v]] += areas[v] / sizes[cells[v]] * points[v];
    }
    sites = nearest_in_groups(points, centroids, [&](int v) { return cells[v]; });
    voronoi.clear();
    for (int p = 0; p < count; ++p) {
      const double excess = std::sqrt(sizes[p] / mean_area) - 1;
      handicaps[p] = std::clamp(handicaps[p] + gain * radius * excess, 0.0, 2 * radius);
      voronoi.add(sites[p], p, voronoi.length(handicaps[p]));
    }
    voronoi.grow();
  }
}

/// Fills in `neighbours` and `graph`. A border runs through the middles of edges and faces.
template <class = void>
void connect_patches(Patches& patches, const VertexView<double>& points, const Topology& topology) {
  patches.graph = PatchGraph(patches.size());
  std::vector<double> border(patches.size(), -1);
  std::vector<int> touching;
  for (int p = 0; p < patches.size(); ++p) {
    for (const int v : patches.members[p]) {
      int foreign = 0;
      for (const int w : topology.neighbours(v)) foreign |= patches.patch_of[w] ^ p;
      if (foreign == 0) continue;
      for (const int h : topology.outgoing(v)) {
        const int a = topology.head(h);
        const int b = topology.apex(h);
        for (const auto& [across, apex] : {std::pair{a, b}, std::pair{b, a}}) {
          const int q = patches.patch_of[across];
          if (q == p) continue;
          if (border[q] < 0) border[touching.emplace_back(q)] = 0;
          border[q] += (points[v] + points[across] - 2 * points[apex]).norm() / 6;
        }
      }
    }
    std::ranges::sort(touching);
    for (const int q : touching) {
      const PatchBorder shared{std::exchange(border[q], -1)};
      if (p < q) boost::add_edge(p, q, shared, patches.graph);
      patches.neighbours.items.push_back(q);
    }
    patches.neighbours.close_list();
    touching.clear();
  }
}

template <class>
Patches make_patches(const VertexView<double>& points, const Topology& topology,
                     const PatchOptions& options) {
  require(options.radius >= 0, "the patch radius is ", options.radius, "; it cannot be negative");
  require(options.radius > 0 || options.count > 0, "the patch count is ", options.count,
          "; it must be at least 1");
  const Vector<double> areas = vertex_areas(points, topology.faces());
  const double area = areas.sum();
  require(area > 0 && std::isfinite(area), "a mesh of area ", area, " has no patches");
  const double wanted = options.radius > 0
                            ? area / (std::numbers::pi * options.radius * options.radius)
                            : static_cast<double>(options.count);
  const auto used = static_cast<double>(points.size() - topology.defects().unused_vertices);

  Patches patches;
  Voronoi voronoi(points, topology);
  patches.centres = first_sites(points, topology, areas, options.seed);
  for (int p = 0; p < patches.size(); ++p) voronoi.add(patches.centres[p], p);
  voronoi.grow();
  voronoi.add_farthest(patches.centres, std::lround(std::min(wanted, used)));
  relax_cells(voronoi, patches.centres, points, areas, options.relaxations);

  patches.patch_of = voronoi.cells();
  patches.members = group_by(patches.patch_of, patches.size());
  patches.areas = cell_areas(patches.patch_of, patches.size(), areas);
  connect_patches(patches, points, topology);
  return patches;
}

}  // namespace dynsurf::detail
