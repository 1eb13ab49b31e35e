#pragma once
/// @file
/// The pieces of a frame that are the subject's, ready to be matched.

#include <dynsurf/track/detail/patch_model.hpp>
#include <dynsurf/track/detail/scan.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// A piece in three densities.
struct PiecePackets {
  Samples sparse;
  Packets coarse, fine, rim;

  explicit PiecePackets(const Piece& piece) {
    constexpr float coarse_points = 1600, fine_points = 3200;  // To a body; more fit no better.
    // `thinned` gives between half of the count and all of it.
    const auto most = [&](float of_a_body) {
      return 1 + static_cast<Index>(std::min(piece.totals.area / body_area, 100.F) * of_a_body);
    };
    const Samples dense = thinned(piece.samples, most(fine_points));
    sparse = thinned(dense, most(coarse_points));
    coarse = packed(sparse);
    fine = packed(dense);
    rim = packed(piece.rim);
  }
};

/// What the patches are fitted to.
struct Target {
  std::vector<bool> chosen;  ///< For each of the frame's pieces.
  Samples sparse;            ///< The samples of `coarse`.
  SurfaceTotals totals;
  PointIndex coarse, fine, rim;
  /// All the points, if the frame has exactly as many as the template: they are then likely to be
  /// the same points of the surface, and worth locking on to.
  PointIndex same_points{};

  Target() = default;

  Target(std::span<const PiecePackets> pieces, std::vector<bool> which) : chosen(std::move(which)) {
    Packets few, many, edge;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (!chosen[i]) continue;
      sparse.insert(sparse.end(), pieces[i].sparse.begin(), pieces[i].sparse.end());
      few.insert(few.end(), pieces[i].coarse.begin(), pieces[i].coarse.end());
      many.insert(many.end(), pieces[i].fine.begin(), pieces[i].fine.end());
      edge.insert(edge.end(), pieces[i].rim.begin(), pieces[i].rim.end());
    }
    totals = SurfaceTotals(sparse);
    coarse = PointIndex(std::move(few));
    fine = PointIndex(std::move(many));
    rim = PointIndex(std::move(edge));
  }
};

/// All the samples of the `chosen` pieces.
[[nodiscard]] inline PointIndex index_of(const Scan& scan, const std::vector<bool>& chosen) {
  Packets packets;
  if (!scan.pieces.empty()) packets.reserve(scan.points.size() / packet_size + scan.pieces.size());
  for (std::size_t i = 0; i < scan.pieces.size(); ++i) {
    if (chosen[i]) append_packets(scan.pieces[i].samples, packets);
  }
  return PointIndex(std::move(packets));
}

/// Adds to `chosen` the pieces that lie on `surface`, and returns their area. A shoe does, but
/// not a prop or litter.
inline float add_pieces_on(const PointIndex& surface, const Scan& scan,
                           std::span<const PiecePackets> pieces, std::vector<bool>& chosen) {
  constexpr float near = 2.5F, most = 0.6F;  // In units; a share of the piece.
  float area = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (chosen[i] || share_near(pieces[i].coarse, surface, near, {}) < most) continue;
    chosen[i] = true;
    area += scan.pieces[i].totals.area;
  }
  return area;
}

/// The pieces of a frame that belong to a subject of `area` which is expected at `surface`.
///
/// Large pieces are taken, those with most of the surface nearest to them first, until they make
/// up the subject. If they cannot, the subject is in fragments, and everything counts.
[[nodiscard]] inline std::vector<bool> choose_pieces(const PointIndex& surface, float area,
                                                     const Scan& scan,
                                                     std::span<const PiecePackets> pieces) {
  constexpr float enough = 0.7F;      // Holes and limbs that touch hide the rest.
  constexpr float largest_ratio = 4;  // More than this is scenery.
  std::vector<int> large;
  for (int i = 0; i < std::ssize(pieces); ++i) {
    const float own = scan.pieces[i].totals.area;
    if (own > PieceLimits::body / 2 * body_area && own < largest_ratio * area) large.push_back(i);
  }
  std::vector<float> votes(pieces.size());
  if (large.size() > 1) {
    std::vector<PointIndex> indices;
    indices.reserve(large.size());
    for (const int i : large) indices.emplace_back(pieces[i].coarse);
    for (const Packet& packet : surface.packets()) {
      Floats least(1e20F), winner(0.F);
      for (std::size_t j = 0; j < large.size(); ++j) {
        const Floats cost = indices[j].nearest(packet, largest(least), {}).cost;
        winner = simd::select(cost < least, Floats(static_cast<float>(large[j])), winner);
        least = simd::min(cost, least);
      }
      for (int i = 0; i < packet.size; ++i) {
        votes[static_cast<int>(lane(winner, i))] += lane(packet.area, i);
      }
    }
  }
  // No piece counts for more surface than it has itself.
  std::vector<float> keys;
  keys.reserve(large.size());
  for (const int i : large) keys.push_back(-std::min(votes[i], scan.pieces[i].totals.area));
  std::vector<bool> chosen(pieces.size());
  float found = 0;
  for (const int at : ascending(keys)) {
    if (found > area - (1 - enough) * body_area) break;
    const int i = large[at];
    chosen[i] = true;
    found += scan.pieces[i].totals.area;
  }
  found += add_pieces_on(surface, scan, pieces, chosen);
  for (std::size_t i = 0; i < pieces.size() && found < enough * body_area; ++i) {
    chosen[i] = scan.pieces[i].totals.area < largest_ratio * area;
  }
  return chosen;
}

}  // namespace dynsurf::detail::tracking
