#pragma once
/// @file
/// The curvature of clean meshes that are full of slivers.

#include <dynsurf/geometry/detail/height_fit.hpp>
#include <dynsurf/geometry/detail/shape_operator.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::detail {

/// The curvature of a cubic height function (Cazals and Pouget 2005).
template <Lane L>
struct CubicFit {
  CurvatureTensor<L> tensor;  ///< Of weight 1, or all 0 if the points do not tell.
  L misfit;                   ///< The squared residual over the squared heights.
};

/// Fits the vertices up to two edges from `v`, over the plane with `normal`. `ring` is scratch.
template <Lane L>
[[nodiscard]] CubicFit<L> fit_cubic(const std::vector<Vec3<L>>& positions,
                                    const IndexLists& neighbours, Index v, const Vec3<L>& normal,
                                    std::vector<int>& ring) {
  constexpr std::size_t terms = 10;
  constexpr std::size_t cubic_terms = 4;
  constexpr double ridge = 1e-4;       // Of a cubic term: where the points cannot tell, it is 0.
  constexpr double noise_ridge = 200;  // More, times the misfit: noise leaves a quadric.
  ring.clear();
  for_two_rings(neighbours, v, [&](int w) {
    if (w != v) ring.push_back(w);
  });
  std::ranges::sort(ring);
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());

  // Axes along which the points have unit spread keep the equations well conditioned.
  const auto [s, t] = tangents(normal);
  L ss(0), st(0), tt(0);
  for (const int w : ring) {
    const L x = dot(positions[w] - positions[v], s);
    const L y = dot(positions[w] - positions[v], t);
    ss += x * x;
    st += x * y;
    tt += y * y;
  }
  const L xs = L(1) / simd::sqrt(ss);
  const L yt = L(1) / simd::sqrt(tt - st * st / ss);
  const L ys = -yt * st / ss;

  HeightFit<L, terms> fit;
  fit.sums[cubic_terms][cubic_terms] = L(1);  // The vertex itself.
  for (const int w : ring) {
    const Vec3<L> offset = positions[w] - positions[v];
    const L x = xs * dot(offset, s);
    const L y = ys * dot(offset, s) + yt * dot(offset, t);
    const L z = dot(offset, normal);
    // The depth of the parabola that osculates the circle to this point: a sphere fits exactly.
    const L depth = z * (z * z / dot(offset, offset) - L(1));
    fit.add({x * x * x, x * x * y, x * y * y, y * y * y, L(1), x, y, x * x, x * y, y * y, depth});
  }
  // The residual of a fit with few points to spare understates its error.
  const auto points = static_cast<double>(ring.size() + 1);
  const L spare = splat<L>(points - terms);
  const auto with_ridge = [&](const L& part) {
    HeightFit<L, terms> damped = fit;
    for (std::size_t i = 0; i < cubic_terms; ++i) damped.sums[i][i] *= L(1) + part;
    return damped;
  };
  const L misfit = simd::abs(with_ridge(splat<L>(ridge)).solve(0)[terms]) / fit.sums[terms][terms] *
                   splat<L>(points) / spare;
  const auto c = with_ridge(splat<L>(ridge) + splat<L>(noise_ridge) * misfit).solve(3);
  const L half_ss = c[7] * xs * xs + c[8] * xs * ys + c[9] * ys * ys;
  const L half_tt = c[9] * yt * yt;
  const L mixed = yt * (c[8] * xs + L(2) * c[9] * ys);
  const auto solved = spare + nan_of(misfit + half_ss) > L(1);
  return {curvature_tensor(solved, L(1), half_ss + half_tt, half_ss - half_tt, mixed, s, t),
          simd::select(solved, misfit, L(1))};
}

/// Replaces each tensor that differs from the cubic's by more than that fit's own bias.
template <Lane L, class NormalOf>
void refit_cubics(const std::vector<Vec3<L>>& positions, const IndexLists& neighbours,
                  std::vector<CurvatureTensor<L>>& tensors, const NormalOf& normal_of) {
  constexpr double crease = 0.25;  // A relative residual beyond which no cubic describes the place.
  constexpr double bias = 3e-3;    // The relative error of a cubic without any residual.
  parallel_chunks(neighbours.size(), tile_size, [&](Index begin, Index end) {
    std::vector<int> ring;
    for (Index v = begin; v < end; ++v) {
      const CubicFit<L> cubic = fit_cubic(positions, neighbours, v, normal_of(v), ring);
      CurvatureTensor<L>& tensor = tensors[v];
      const L weight = tensor[0];
      L size(0), change(0);
      for (std::size_t i = 1; i < tensor.size(); ++i) {
        const L difference = cubic.tensor[i] - tensor[i] / weight;
        size += cubic.tensor[i] * cubic.tensor[i];
        change += difference * difference;
      }
      const auto better =
          change > splat<L>(bias * bias) * size && cubic.misfit < splat<L>(crease * crease);
      for (std::size_t i = 1; i < tensor.size(); ++i)
        tensor[i] = simd::select(better, weight * cubic.tensor[i], tensor[i]);
    }
  });
}

/// Whether a sample of the mesh shows many slivers and no noise. The normals of such a mesh err
/// in a way that does not cancel, while its positions bear a fit of higher order.
template <Real Scalar>
[[nodiscard]] bool is_clean_with_slivers(const std::vector<Vec3<Scalar>>& positions,
                                         const Topology& topology) {
  constexpr int face_samples = 512;
  constexpr int fit_samples = 33;
  constexpr double sliver = 0.5;  // Area over an equilateral face's: angles of about 18° or less.
  constexpr double many = 0.08;   // Of the faces.
  constexpr double noise = 0.05;  // The median relative residual. Scans have more.
  const auto corners = static_cast<double>(topology.faces().size());
  if (corners == 0) return false;
  // Multiples of the golden ratio fall in step with no grid.
  const auto corner = [&](int i) {
    return static_cast<int>(std::fmod(i * std::numbers::phi, 1) * corners);
  };
  const auto face_at = [&](int h) {
    const Vec3<Scalar>& a = positions[topology.tail(h)];
    return FaceShare<Scalar>{positions[topology.head(h)] - a, positions[topology.apex(h)] - a};
  };
  int slivers = 0;
  for (int i = 0; i < face_samples; ++i) {
    const FaceShare<Scalar> face = face_at(corner(i));
    slivers += static_cast<int>(std::numbers::sqrt3 * face.twice_area < sliver * face.size);
  }
  if (slivers < many * face_samples) return false;

  int clean = 0;
  std::vector<int> ring;
  for (int i = 0; i < fit_samples; ++i) {
    const int v = topology.tail(corner(i));
    SurfaceElement<Scalar> element{};
    for (const int h : topology.outgoing(v)) face_at(h).add_to(element);
    finish_element(element);
    clean += static_cast<int>(
        fit_cubic(positions, topology.neighbours(), v, element.normal, ring).misfit <
        noise * noise);
  }
  return 2 * clean > fit_samples;
}

}  // namespace dynsurf::detail
