#pragma once
/// @file
/// Groups the connected pieces of a scene into bodies.

#include <dynsurf/mesh/topology.hpp>

#include <Eigen/Geometry>
#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

/// The bodies of a scene. A fragment, such as a hair card, goes with a body but adds nothing to it.
struct Bodies {
  std::vector<int> body_of;    // Per piece.
  std::vector<bool> fragment;  // Per piece.
  std::vector<double> areas;   // Per body.
  std::vector<Eigen::AlignedBox3f> boxes;
};

struct ScenePiece {
  Eigen::AlignedBox3f box;  // With a margin, so that pieces that abut overlap.
  double area = 0;
  double rim = 0;
  Index vertices = 0;

  /// Whether it is a part cut from something, or a garment, and not a whole with a few holes.
  [[nodiscard]] bool open() const { return rim > std::sqrt(area) / 2; }

  /// The share of its box that lies in that of `other`.
  [[nodiscard]] float within(const ScenePiece& other) const {
    return box.intersects(other.box) ? box.intersection(other.box).volume() / box.volume() : 0;
  }

  /// Open pieces that meet are one body. Otherwise this one, the smaller, must lie on `larger`, as
  /// its garment or a small part. So a dancer is not joined to a partner, or to the floor.
  [[nodiscard]] bool belongs_to(const ScenePiece& larger) const {
    if (open() && larger.open()) return box.intersects(larger.box);
    return within(larger) >= 0.5F && (open() || larger.open() || 4 * area < larger.area);
  }
};

template <Real Scalar>
[[nodiscard]] std::vector<ScenePiece> scene_pieces(const Vertices<Scalar>& vertices,
                                                   const Topology& topology,
                                                   const Vector<double>& areas) {
  constexpr double margin = 0.02;  // Of the root of a piece's area.
  std::vector<ScenePiece> pieces(topology.component_count());
  for (Index v = 0; v < vertices.rows(); ++v) {
    if (topology.component(v) < 0) continue;
    ScenePiece& piece = pieces[topology.component(v)];
    piece.box.extend(vertices.row(v).transpose());
    piece.area += areas[v];
    ++piece.vertices;
  }
  for (int h = 0; h < topology.faces().size(); ++h) {
    if (topology.twin(h) != Topology::no_twin) continue;
    pieces[topology.component(topology.tail(h))].rim +=
        (vertices.row(topology.head(h)) - vertices.row(topology.tail(h))).norm();
  }
  for (ScenePiece& piece : pieces) {
    piece.box.min().array() -= static_cast<float>(margin * std::sqrt(piece.area));
    piece.box.max().array() += static_cast<float>(margin * std::sqrt(piece.area));
  }
  return pieces;
}

/// `areas` has one entry for each of the `vertices`, and a positive sum.
template <Real Scalar>
[[nodiscard]] Bodies find_bodies(const Vertices<Scalar>& vertices, const Topology& topology,
                                 const Vector<double>& areas) {
  constexpr double small_share = 0.015;  // Of the largest piece's area: less than a hand.
  constexpr Index few_vertices = 300;    // Too few to be a body, however small.
  const std::vector<ScenePiece> pieces = scene_pieces(vertices, topology, areas);
  const double small = small_share * std::ranges::max(pieces, {}, &ScenePiece::area).area;
  Bodies bodies{std::vector<int>(pieces.size(), -1), std::vector<bool>(pieces.size()), {}, {}};
  std::vector<std::size_t> parts;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const ScenePiece& piece = pieces[i];
    const auto holds = [&](const ScenePiece& other) {
      return other.area >= small && piece.within(other) > 0;
    };
    bodies.fragment[i] = piece.area < small && (piece.vertices < few_vertices || piece.area == 0 ||
                                                std::ranges::any_of(pieces, holds));
    if (!bodies.fragment[i]) parts.push_back(i);
  }
  boost::disjoint_sets_with_storage<> sets(pieces.size());
  for (const std::size_t i : parts) {
    for (const std::size_t j : parts) {
      if (pieces[i].area <= pieces[j].area && pieces[i].belongs_to(pieces[j])) sets.union_set(i, j);
    }
  }
  for (const std::size_t i : parts) {
    int& body = bodies.body_of[sets.find_set(i)];
    if (body < 0) {
      body = static_cast<int>(bodies.areas.size());
      bodies.areas.emplace_back();
      bodies.boxes.emplace_back();
    }
    bodies.body_of[i] = body;
    bodies.areas[body] += pieces[i].area;
    bodies.boxes[body].extend(pieces[i].box);
  }
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (!bodies.fragment[i]) continue;
    const auto nearest = std::ranges::min_element(bodies.boxes, {}, [&](const auto& box) {
      return box.squaredExteriorDistance(pieces[i].box);
    });
    bodies.body_of[i] = static_cast<int>(nearest - bodies.boxes.begin());
  }
  return bodies;
}

}  // namespace dynsurf::detail
