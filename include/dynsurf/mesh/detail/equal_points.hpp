#pragma once
/// @file
/// Finds the points that have equal coordinates.

#include <dynsurf/mesh/detail/vertex_view.hpp>

#include <bit>
#include <cstdint>
#include <vector>

namespace dynsurf::detail {

/// For each point, the first with its coordinates. One that is `left_out` equals only itself.
/// @throws InvalidInput if a coordinate is not finite.
template <Real Scalar>
[[nodiscard]] std::vector<int> first_copies(const VertexView<Scalar>& points,
                                            const std::vector<bool>& left_out = {}) {
  points.require_finite();
  std::vector<int> first(points.size());
  // Open addressing, at most half full.
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(points.size()))) + 1;
  std::vector<int> table(std::size_t{1} << bits, -1);
  const bool all = left_out.empty();
  for (int v = 0; v < points.size(); ++v) {
    first[v] = v;
    if (!all && left_out[v]) continue;
    std::uint64_t hash = 0;
#pragma GCC unroll 3
    for (Index axis = 0; axis < 3; ++axis) {
      const double x = points(v, axis);
      hash ^= x == 0 ? 0 : std::bit_cast<std::uint64_t>(x);  // -0 is 0
      hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15;
    }
    std::size_t slot = hash >> (64 - bits);
    while (table[slot] >= 0 && points[table[slot]] != points[v]) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] < 0) table[slot] = v;
    first[v] = table[slot];
  }
  return first;
}

}  // namespace dynsurf::detail
