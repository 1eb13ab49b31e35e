#pragma once
/// @file
/// The square map: cuts and evens out a coarse version of each piece, then refines it.

#include <dynsurf/geometry/detail/refine_map.hpp>
#include <dynsurf/geometry/square_map.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Flattening shrinks a limb exponentially along its length. This slits the disc to the tip of the
/// deepest such limb until little is left of them, as Gu, Gortler and Hoppe (2002) do, and returns
/// the tips' `vertex_of`.
template <class = void>
[[nodiscard]] std::vector<int> limb_tips(const DiscLevel& level, int max_cuts) {
  constexpr double shrunk = 0.05;           // A magnification at which a limb is hard to see.
  constexpr double tolerated_share = 0.02;  // Of the area, which later rounds win back.
  Sheet disc = level.disc;
  std::vector<int> tips;
  while (std::ssize(tips) < max_cuts &&
         disc.topology.defects().boundary_edges < disc.points.rows()) {
    TutteEmbedding<> embedding(disc, level.shares);
    const Vector<double> magnification = embedding.magnification(embedding.solve());
    const Voronoi<> paths = disc.paths_to(disc.rim());
    double share = 0;
    std::pair<Voronoi<>::Length, int> tip{0, 0};
    for (int v = 0; v < magnification.size(); ++v) {
      if (magnification[v] >= shrunk || paths.distance(v) == 0) continue;
      share += embedding.shares()[v];
      tip = std::max(tip, {paths.distance(v), v});
    }
    if (share <= tolerated_share) break;
    tips.push_back(disc.vertex_of[tip.second]);
    Seam<> seam(disc);
    seam.add_path(tip.second, paths);
    disc = seam.open();
  }
  return tips;
}

/// Slits `disc` to each of the `tips` in turn, from the nearest rim or slit.
template <class = void>
[[nodiscard]] Sheet slit(const Sheet& disc, const std::vector<int>& tips) {
  Voronoi<> paths = disc.paths_to(disc.rim());
  Seam<> seam(disc);
  for (int v : tips) {
    seam.add_path(v, paths);
    while (paths.distance(v) > 0) paths.add(std::exchange(v, paths.towards_site(v)), 0);
    paths.grow();
  }
  return seam.open();
}

template <class = void>
[[nodiscard]] Index collapsed_faces(const PlanePoints& uv, const Faces& faces) {
  return (plane_areas(uv, faces).array() <= 0).count();
}

/// Of all rounds, the one with the fewest collapsed faces, and then the evenest areas.
template <class = void>
[[nodiscard]] PlanePoints even_map(const DiscLevel& level, int rounds) {
  TutteEmbedding<> embedding(level.disc, level.shares);
  PlanePoints best;
  std::pair<Index, double> least{std::numeric_limits<Index>::max(), 0};
  for (int round = 0; round <= rounds; ++round) {
    PlanePoints uv = embedding.solve();
    const Vector<double> magnification = embedding.magnification(uv);
    std::pair<Index, double> distortion{collapsed_faces(uv, level.disc.topology.faces()), 0};
    for (Index v = 0; v < uv.rows(); ++v)
      distortion.second += embedding.shares()[v] * std::pow(std::log(magnification[v]), 2);
    if (distortion < least) {
      least = distortion;
      best = std::move(uv);
    }
    embedding.even_out(magnification);
  }
  return best;
}

/// `disc` with its limbs slit, and its vertices' places on the square.
template <class = void>
[[nodiscard]] std::pair<Sheet, PlanePoints> flatten(Sheet disc, const SquareMapOptions& options) {
  constexpr Index coarsest = 700;  // Vertices off the rim: limbs still show, and solving is quick.
  const std::vector<int> vertex_of = disc.vertex_of;
  std::iota(disc.vertex_of.begin(), disc.vertex_of.end(), 0);
  std::vector<DiscLevel> levels = decimate(std::move(disc), coarsest);
  if (const std::vector<int> tips = limb_tips(levels.back(), options.max_cuts); !tips.empty()) {
    levels = decimate(slit(levels.front().disc, tips), coarsest);
  }
  PlanePoints uv = even_map(levels.back(), options.rounds);
  while (levels.size() > 1) {
    levels.pop_back();
    uv = MapRefinement<>(levels.back()).run(uv);
  }
  for (int& v : levels.front().disc.vertex_of) v = vertex_of[v];
  return {std::move(levels.front().disc), std::move(uv)};
}

/// Divides the square into rectangles of the given `sizes`, by halving their list and the longer
/// side.
template <class = void>
[[nodiscard]] std::vector<Eigen::AlignedBox2d> share_square(const std::vector<double>& sizes) {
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

template <class>
SquareMap square_map(const VertexView<double>& points, const Topology& topology,
                     const SquareMapOptions& options) {
  constexpr double least_share = 1e-6;  // Of the square, for a piece without area.
  require(options.max_cuts >= 0 && options.rounds >= 0, "the cuts (", options.max_cuts,
          ") and rounds (", options.rounds, ") of a square map cannot be negative");
  const double area = vertex_areas(points, topology.faces()).sum();
  require(area > 0 && std::isfinite(area), "a mesh of area ", area, " has no square map");
  Sheet surface{Vertices<double>(points.size(), 3), topology,
                std::vector<int>(topology.vertex_count())};
  for (Index v = 0; v < points.size(); ++v) surface.points.row(v) = points[v];
  std::iota(surface.vertex_of.begin(), surface.vertex_of.end(), 0);

  std::vector<std::pair<Sheet, PlanePoints>> discs;
  std::vector<double> sizes;
  Index rows = 0;
  for (const Sheet& piece : manifold_pieces(surface)) {
    sizes.push_back(vertex_areas(VertexView<double>(piece.points), piece.topology.faces()).sum() +
                    least_share * area);
    rows += discs.emplace_back(flatten(cut_to_disc(piece), options)).second.rows();
  }

  SquareMap map{PlanePoints(rows, 2), Faces(topology.faces().rows(), 3), {}};
  const std::vector<Eigen::AlignedBox2d> boxes = share_square(sizes);
  for (Index p = 0, corner = 0; p < std::ssize(discs); ++p) {
    const auto& [disc, uv] = discs[p];
    const auto offset = static_cast<int>(map.vertex_of.size());
    for (Index v = 0; v < uv.rows(); ++v) {
      map.uv.row(offset + v) =
          boxes[p].min() + boxes[p].sizes().cwiseProduct(uv.row(v).transpose());
      map.vertex_of.push_back(disc.vertex_of[v]);
    }
    for (int h = 0; h < disc.topology.faces().size(); ++h)
      map.faces.data()[corner++] = offset + disc.topology.tail(h);
  }
  map.collapsed = collapsed_faces(map.uv, map.faces);
  return map;
}

}  // namespace dynsurf::detail
