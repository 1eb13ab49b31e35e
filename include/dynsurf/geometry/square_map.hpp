#pragma once
/// @file
/// A whole surface on the unit square, to see all of it in one picture.

#include <dynsurf/geometry/detail/flatten.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf {

/// How hard to work against distortion.
struct SquareMapOptions {
  int max_cuts = 6;  ///< The most cuts into limbs, for each piece, beyond those that make a disc.
  int rounds = 20;   ///< Rounds of evening out areas. At 0 the map is close to conformal.
};

/// A surface cut open and laid flat. One map serves every frame of a tracked sequence.
struct SquareMap {
  PlanePoints uv;              ///< #U × 2, within [0, 1]². A vertex on a cut has several rows.
  Faces faces;                 ///< The topology's faces as rows of `uv`, anticlockwise, by piece.
  std::vector<int> vertex_of;  ///< The mesh's vertex for each row of `uv`.
  Index collapsed = 0;         ///< Faces whose area was lost to rounding. Normally none.
};

namespace detail {

/// Flattening shrinks a limb exponentially along its length. This slits the disc to the tip of the
/// deepest such limb until little is left of them, as Gu, Gortler and Hoppe (2002) do.
[[nodiscard]] inline Sheet cut_limbs(Sheet disc, int max_cuts) {
  constexpr double shrunk = 0.05;
  constexpr double tolerated_share = 0.02;
  for (int cut = 0; cut < max_cuts && disc.topology.defects().boundary_edges < disc.points.rows();
       ++cut) {
    SpringNet net(disc);
    const Vector<double> magnification = net.magnification(net.settle());
    const ShortestPaths paths = disc.paths_to(disc.rim());
    double share = 0;
    std::pair<double, int> tip{0, 0};
    for (int v = 0; v < magnification.size(); ++v) {
      if (magnification[v] >= shrunk || paths.next[v] == v) continue;
      share += net.shares()[v];
      tip = std::max(tip, {paths.distances[v], v});
    }
    if (share <= tolerated_share) break;
    Seam seam(disc);
    seam.add_path(tip.second, paths);
    disc = seam.open();
  }
  return disc;
}

/// Of all rounds, the one with the fewest collapsed faces, and then the evenest areas.
[[nodiscard]] inline PlanePoints flatten(const Sheet& disc, int rounds) {
  SpringNet net(disc);
  PlanePoints best;
  std::pair<Index, double> least{std::numeric_limits<Index>::max(), 0};
  for (int round = 0; round <= rounds; ++round) {
    PlanePoints uv = net.settle();
    const Vector<double> magnification = net.magnification(uv);
    const std::pair<Index, double> distortion{
        (plane_areas(uv, disc.topology.faces()).array() <= 0).count(),
        net.shares().dot(magnification.array().log().square().matrix())};
    if (distortion < least) {
      least = distortion;
      best = std::move(uv);
    }
    net.even_out(magnification);
  }
  return best;
}

/// Divides the square into rectangles of the given `sizes`, by halving their list and the longer
/// side.
[[nodiscard]] inline std::vector<Eigen::AlignedBox2d> share_square(
    const std::vector<double>& sizes) {
  std::vector<double> before(sizes.size() + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), before.begin() + 1);
  std::vector<Eigen::AlignedBox2d> boxes(sizes.size());
  boxes.front() = {Eigen::Vector2d::Zero(), Eigen::Vector2d::Ones()};
  std::vector<std::pair<Index, Index>> ranges{{0, std::ssize(sizes)}};  // Each has its first's box.
  while (!ranges.empty()) {
    const auto [begin, end] = ranges.back();
    ranges.pop_back();
    if (end - begin == 1) continue;
    const Index middle = std::midpoint(begin, end);
    const double part = (before[middle] - before[begin]) / (before[end] - before[begin]);
    Eigen::AlignedBox2d& box = boxes[middle] = boxes[begin];
    const int axis = box.sizes().x() >= box.sizes().y() ? 0 : 1;
    boxes[begin].max()[axis] = box.min()[axis] += part * box.sizes()[axis];
    ranges.insert(ranges.end(), {{begin, middle}, {middle, end}});
  }
  return boxes;
}

[[nodiscard]] inline SquareMap square_map(Vertices<double> points, const Topology& topology,
                                          const SquareMapOptions& options) {
  require(options.max_cuts >= 0 && options.rounds >= 0, "the cuts (", options.max_cuts,
          ") and rounds (", options.rounds, ") of a square map cannot be negative");
  const double area = dynsurf::vertex_areas(points, topology).sum();
  require(area > 0 && std::isfinite(area), "a mesh of area ", area, " has no square map");
  Sheet surface{std::move(points), topology, std::vector<int>(topology.vertex_count())};
  std::iota(surface.vertex_of.begin(), surface.vertex_of.end(), 0);

  std::vector<Sheet> discs = manifold_pieces(surface);
  std::vector<double> sizes;
  Index rows = 0;
  for (Sheet& disc : discs) {
    disc = cut_limbs(cut_to_disc(disc), options.max_cuts);
    sizes.push_back(dynsurf::vertex_areas(disc.points, disc.topology).sum() + 1e-6 * area);
    rows += disc.points.rows();
  }

  SquareMap map{PlanePoints(rows, 2), Faces(topology.faces().rows(), 3), {}};
  const std::vector<Eigen::AlignedBox2d> boxes = share_square(sizes);
  for (Index p = 0, f = 0; p < std::ssize(discs); ++p) {
    const PlanePoints uv = flatten(discs[p], options.rounds);
    const auto offset = static_cast<int>(map.vertex_of.size());
    for (Index v = 0; v < uv.rows(); ++v) {
      map.uv.row(offset + v) =
          boxes[p].min() + boxes[p].sizes().cwiseProduct(uv.row(v).transpose());
      map.vertex_of.push_back(discs[p].vertex_of[v]);
    }
    for (const auto face : discs[p].topology.faces().rowwise()) {
      map.faces.row(f++) = face.array() + offset;
    }
  }
  map.collapsed = (plane_areas(map.uv, map.faces).array() <= 0).count();
  return map;
}

}  // namespace detail

/// Cuts any surface to a disc and flattens it onto the unit square, with no face turned over and
/// with areas about in proportion. Separate pieces get a rectangle each.
/// @throws InvalidInput if `vertices` do not match `topology`, are not finite or span no area.
template <VertexMatrix V>
[[nodiscard]] SquareMap square_map(const V& vertices, const Topology& topology,
                                   const SquareMapOptions& options = {}) {
  static_cast<void>(detail::checked_points(vertices, topology));
  return detail::square_map(vertices.template cast<double>(), topology, options);
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] SquareMap square_map(const M& mesh, const SquareMapOptions& options = {}) {
  return square_map(vertices_of(mesh), Topology(mesh), options);
}

}  // namespace dynsurf
