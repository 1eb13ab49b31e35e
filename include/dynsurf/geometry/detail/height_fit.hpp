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

  /// The last `count` unknowns. After them comes the squared residual.
  [[nodiscard]] std::array<L, N + 1> solve(std::size_t count) {
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t k = i + 1; k <= N; ++k) {
        const L factor = sums[i][k] / sums[i][i];
        for (std::size_t j = k; j <= N; ++j) sums[k][j] -= factor * sums[i][j];
      }
    }
    std::array<L, N + 1> x{};
    x[N] = sums[N][N];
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

/// The faces at a boundary vertex lie to one side, so their errors do not cancel as in a full ring.
/// This gives it the normal of a quadric through it, fitted to the vertices up to two edges away.
template <Lane L>
void refine_rim(const std::vector<Vec3<L>>& positions, const IndexLists& neighbours, Index v,
                SurfaceElement<L>& element, Vec3<L>& site) {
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
  const auto terms = fit.solve(2);
  const auto plausible = terms[3] * terms[3] + terms[4] * terms[4] < L(1);
  const Vec3<L> normal = element.normal - simd::select(plausible, terms[3], L(0)) * frame.first -
                         simd::select(plausible, terms[4], L(0)) * frame.second;
  element.normal = L(1) / simd::sqrt(dot(normal, normal)) * normal;
  site = positions[v];
}

}  // namespace dynsurf::detail
