#pragma once
/// @file
/// Normals on a boundary that are good enough to differentiate.

#include <dynsurf/geometry/normals.hpp>

#include <array>
#include <vector>

namespace dynsurf::detail {

/// The normal at `v` of a quadric through `v`, fitted to the vertices up to two edges away.
template <Lane L>
[[nodiscard]] Vec3<L> quadric_normal(const std::vector<Vec3<L>>& positions,
                                     const IndexLists& neighbours, Index v,
                                     const SurfaceElement<L>& element) {
  constexpr std::size_t terms = 5;
  constexpr std::size_t max_valence = 32;  // The hub of a fan would make the work quadratic.
  const auto [s, t] = tangents(element.normal);
  const L unit = L(1) / simd::sqrt(element.area);
  std::array<std::array<L, terms + 1>, terms> system;
  for (auto& row : system) row.fill(L(0));
  const auto add = [&](int w) {
    const Vec3<L> offset = unit * (positions[w] - positions[v]);
    const L x = dot(offset, s);
    const L y = dot(offset, t);
    const std::array row{
        x * y, x * x - y * y, dot(offset, offset), x, y, dot(offset, element.normal)};
    for (std::size_t i = 0; i < terms; ++i) {
      for (std::size_t j = i; j <= terms; ++j) system[i][j] += row[i] * row[j];
    }
  };
  for (const int w : neighbours[v]) {
    add(w);
    if (neighbours[w].size() > max_valence) continue;
    for (const int beyond : neighbours[w]) add(beyond);
  }

  // A ridge keeps the normal as it was where the points cannot tell, as across a narrow strip.
  for (std::size_t i = 0; i < terms; ++i) system[i][i] *= splat<L>(i < 3 ? 1 + 1e-5 : 1 + 1e-4);
  for (std::size_t i = 0; i + 1 < terms; ++i) {
    for (std::size_t k = i + 1; k < terms; ++k) {
      const L factor = system[i][k] / system[i][i];
      for (std::size_t j = k; j <= terms; ++j) system[k][j] -= factor * system[i][j];
    }
  }
  const L slope_t = system[4][5] / system[4][4];
  const L slope_s = (system[3][5] - system[3][4] * slope_t) / system[3][3];
  const auto plausible = slope_s * slope_s + slope_t * slope_t < L(1);
  const Vec3<L> normal = element.normal - simd::select(plausible, slope_s, L(0)) * s -
                         simd::select(plausible, slope_t, L(0)) * t;
  return L(1) / simd::sqrt(dot(normal, normal)) * normal;
}

/// The faces at a boundary vertex lie to one side, so their errors do not cancel as in a full ring.
/// This gives such a vertex a normal of its own.
template <Lane L>
void refine_rim_normals(const std::vector<Vec3<L>>& positions, const Stencil& stencil,
                        std::vector<SurfaceElement<L>>& elements, std::vector<Vec3<L>>& sites) {
  for (Index v = 0; v < std::ssize(stencil.status); ++v) {
    if (stencil.status[v] != VertexStatus::boundary) continue;
    elements[v].normal = quadric_normal(positions, *stencil.neighbours, v, elements[v]);
    sites[v] = positions[v];
  }
}

}  // namespace dynsurf::detail
