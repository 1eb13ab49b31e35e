#pragma once
/// @file
/// Polynomials fitted to the heights around a vertex, where its ring of normals is not enough.

#include <dynsurf/geometry/detail/surface_elements.hpp>

#include <array>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Linear least squares in `N` unknowns, in each lane, by the normal equations.
template <Lane L, std::size_t N>
struct HeightFit {
  /// The upper triangle of [A b]ᵀ[A b].
  std::array<std::array<L, N + 1>, N + 1> sums;

  HeightFit() {
    for (auto& row : sums) row.fill(L(0));
  }

  /// Adds a row of A, and then its entry of b.
  void add(const std::array<L, N + 1>& row) {
    for (std::size_t i = 0; i <= N; ++i) {
      for (std::size_t j = i; j <= N; ++j) sums[i][j] += row[i] * row[j];
    }
  }

  /// The last `count` unknowns. Afterwards `sums[N][N]` is the squared residual.
  [[nodiscard]] std::array<L, N> solve(std::size_t count) {
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t k = i + 1; k <= N; ++k) {
        const L factor = sums[i][k] / sums[i][i];
        for (std::size_t j = k; j <= N; ++j) sums[k][j] -= factor * sums[i][j];
      }
    }
    std::array<L, N> x{};
    for (std::size_t i = N; i-- > N - count;) {
      x[i] = sums[i][N];
      for (std::size_t j = i + 1; j < N; ++j) x[i] -= sums[i][j] * x[j];
      x[i] /= sums[i][i];
    }
    return x;
  }
};

/// Calls `visit` for the end of each walk of one or two edges from `v`.
template <class Visit>
void for_two_rings(const IndexLists& neighbours, Index v, const Visit& visit) {
  constexpr std::size_t max_valence = 32;  // The hub of a fan would make the work quadratic.
  for (const int w : neighbours[v]) {
    visit(w);
    if (neighbours[w].size() > max_valence) continue;
    for (const int beyond : neighbours[w]) visit(beyond);
  }
}

/// The normal at `v` of a quadric through `v`, fitted to the vertices up to two edges away.
template <Lane L>
[[nodiscard]] Vec3<L> quadric_normal(const std::vector<Vec3<L>>& positions,
                                     const IndexLists& neighbours, Index v,
                                     const SurfaceElement<L>& element) {
  const std::pair<Vec3<L>, Vec3<L>> frame = tangents(element.normal);
  const L unit = L(1) / simd::sqrt(element.area);
  HeightFit<L, 5> fit;
  for_two_rings(neighbours, v, [&](int w) {
    const Vec3<L> offset = unit * (positions[w] - positions[v]);
    const L x = dot(offset, frame.first);
    const L y = dot(offset, frame.second);
    fit.add({x * y, x * x - y * y, dot(offset, offset), x, y, dot(offset, element.normal)});
  });
  // A ridge keeps the normal as it was where the points cannot tell, as across a narrow strip.
  constexpr std::array ridges{1e-5, 1e-5, 1e-5, 1e-4, 1e-4};
  for (std::size_t i = 0; i < ridges.size(); ++i) fit.sums[i][i] *= splat<L>(1 + ridges[i]);
  const std::array<L, 5> terms = fit.solve(2);
  const auto plausible = terms[3] * terms[3] + terms[4] * terms[4] < L(1);
  const Vec3<L> normal = element.normal - simd::select(plausible, terms[3], L(0)) * frame.first -
                         simd::select(plausible, terms[4], L(0)) * frame.second;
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
