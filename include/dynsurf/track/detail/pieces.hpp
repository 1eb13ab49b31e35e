#pragma once
/// @file
/// The connected pieces of a surface, and which of them make one body.

#include <dynsurf/track/detail/point_index.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// The area of one body in the tracker's unit of length, which is then about 2 cm on a person:
/// the edge of a mesh of 10,000 vertices. So nothing depends on the input's unit or density.
inline constexpr float body_area = 80 * 80;

/// A surface whose mean normal is longer than this is a sheet. A half sphere's is 0.5 long.
inline constexpr float open_surface = 0.4F;

/// A connected part of a frame.
struct Piece {
  Samples samples;  ///< Sorted.
  Samples rim;      ///< Those on a boundary, sorted.
  SurfaceTotals totals;
  bool specks = false;  ///< It holds all the parts that are too small to count one by one.
};

/// Shares and distances that tell pieces apart. Each area is a share of the largest piece's.
struct PieceLimits {
  static constexpr float speck = 0.002F;   ///< A ball of 3 cm beside a person.
  static constexpr float litter = 0.025F;  ///< A closed piece below this is no shoe or hair.
  static constexpr float body = 0.3F;      ///< A child beside an adult; a football has 0.1.
  static constexpr float contact = 3;      ///< In units: this near, pieces lie against each other.
  static constexpr float attached = 0.3F;  ///< The share in contact; a ball in a hand has less.
};

/// Sorts `samples` into pieces, the largest first. `piece_of` gives each vertex's, below `count`.
template <class PieceOf, class OnRim>
[[nodiscard]] std::vector<Piece> split_into_pieces(const Samples& samples, Index count,
                                                   const PieceOf& piece_of, const OnRim& on_rim) {
  std::vector<float> areas(count);
  for (const Sample& sample : samples) areas[piece_of(sample.vertex)] += sample.area;
  std::vector<int> kept;
  std::vector<float> keys;
  const float least = areas.empty() ? 0 : PieceLimits::speck * std::ranges::max(areas);
  for (int c = 0; c < count; ++c) {
    if (areas[c] <= least) continue;
    kept.push_back(c);
    keys.push_back(-areas[c]);
  }
  std::vector<Index> place(count, std::ssize(kept));
  for (Index i = 0; const int at : ascending(keys)) place[kept[at]] = i++;

  std::vector<Piece> pieces(kept.size() + 1);
  pieces.front().samples.reserve(samples.size());
  pieces.back().specks = true;
  for (const Sample& sample : samples) {
    Piece& piece = pieces[place[piece_of(sample.vertex)]];
    piece.samples.push_back(sample);
    if (on_rim(sample.vertex)) piece.rim.push_back(sample);
  }
  if (pieces.back().samples.empty()) pieces.pop_back();
  for (Piece& piece : pieces) {
    piece.totals = SurfaceTotals(piece.samples);
    sort_spatially(piece.samples);
    sort_spatially(piece.rim);
  }
  return pieces;
}

/// For each piece, the largest of those that it is attached to, or itself. A jacket lies against
/// the body, and so does the rim of a head that a hole has cut off.
[[nodiscard]] inline std::vector<int> attachments(std::span<const Piece> pieces) {
  constexpr Index enough = 4096;  // Samples of a body, to have one within `contact` of any point.
  std::vector<int> root(pieces.size());
  std::vector<PointIndex> indices;
  for (int i = 0; i < std::ssize(pieces) && pieces.size() > 1; ++i) {
    const Piece& piece = pieces[i];
    indices.emplace_back(packed(thinned(piece.samples, enough)));
    root[i] = i;
    for (int j = 0; j < i && root[i] == i && !piece.specks; ++j) {
      const float area = pieces[root[j]].totals.area;
      const auto lies_against = [&](const Packets& part) {
        const float contact = PieceLimits::contact * std::sqrt(area / body_area);
        return share_near(part, indices[j], contact, any_normal) > PieceLimits::attached;
      };
      if (lies_against(packed(piece.rim)) ||
          (piece.totals.area > PieceLimits::litter * area && lies_against(indices[i].packets()))) {
        root[i] = root[j];
      }
    }
  }
  return root;
}

}  // namespace dynsurf::detail::tracking
