#pragma once
/// @file
/// The curvature kernel, on one frame or a `FrameBlock`. `curvature.hpp` has the plain functions.

#include <dynsurf/geometry/detail/rim_normals.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>
#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/geometry/shape_index.hpp>

#include <array>
#include <utility>
#include <vector>

namespace dynsurf {

/// The curvature at one vertex, in each lane. Convex is positive; NaN where it is undefined.
template <Lane L>
struct LocalCurvature {
  L mean;        ///< (κ₁ + κ₂) / 2.
  L deviation;   ///< (κ₁ − κ₂) / 2, never negative.
  L flat_below;  ///< The curvedness that counts as none, given the mesh's size and its rounding.

  /// The larger principal curvature, by signed value.
  [[nodiscard]] L k1() const { return mean + deviation; }
  /// The smaller principal curvature.
  [[nodiscard]] L k2() const { return mean - deviation; }
  /// κ₁κ₂.
  [[nodiscard]] L gaussian() const { return k1() * k2(); }
  /// √((κ₁² + κ₂²) / 2).
  [[nodiscard]] L curvedness() const { return dynsurf::curvedness(k1(), k2()); }
  /// The same, with a further `curvedness` that counts as none.
  [[nodiscard]] LocalCurvature or_below(const L& curvedness) const {
    return {mean, deviation, flat_below + curvedness};
  }
  /// The lanes in which the surface is flat.
  [[nodiscard]] auto is_flat() const {
    return mean * mean + deviation * deviation <= flat_below * flat_below;
  }
  /// From -1 to 1; NaN where the surface is flat, too.
  [[nodiscard]] L shape_index() const {
    return simd::select(is_flat(), detail::undefined<L>(), dynsurf::shape_index(k1(), k2()));
  }
};

/// A surface is flat where its radius is over a thousand times the square root of its `area`.
template <Lane L>
[[nodiscard]] L gentlest_curvature(const L& area) {
  return detail::splat<L>(1e-3) / simd::sqrt(area);
}

/// The curvature tensors of one frame in each lane. Reuse an object to reuse its memory.
///
/// At each vertex the shape operator is the least-squares map from the offsets of its neighbours'
/// sites to the changes of the normal: the fit of Rusinkiewicz (2004), over a ring instead of a
/// face. The mean curvature and the traceless rest are kept apart, the latter in world coordinates,
/// so that smoothing needs no common tangent frame and does not flatten a sphere.
template <Lane L>
class CurvatureField {
 public:
  /// Fits the `positions` of a `Topology` or a `Tile`, which must last while the field is read.
  /// @throws InvalidInput if they differ in size.
  void fit(const std::vector<Vec3<L>>& positions, const Stencil& stencil) {
    stencil_ = stencil;
    surface_elements(positions, stencil, elements_, &sites_);
    detail::refine_rim_normals(positions, stencil, elements_, sites_);
    tensors_.resize(stencil.own);
    area_ = L(0);
    for (Index v = 0; v < stencil.own; ++v) {
      fit_ring(v);
      area_ += simd::select(elements_[v].area > L(0), elements_[v].area, L(0));
    }
    gentlest_ = gentlest_curvature(area_);
  }

  /// Smooths the tensors of a whole mesh, on top of any smoothing before. Undefined ones do not
  /// spread.
  void smooth(const Smoothing& smoothing) { smoothing.apply(stencil_, tensors_, scratch_); }

  /// The area of the surface, or of a tile's own part of it.
  [[nodiscard]] const L& area() const { return area_; }
  /// The normal and the area at vertex `v`.
  [[nodiscard]] const SurfaceElement<L>& element(Index v) const { return elements_[v]; }

  /// The curvature at vertex `v`.
  [[nodiscard]] LocalCurvature<L> operator[](Index v) const {
    return within_tile(v).or_below(gentlest_);
  }

  /// The same where the whole surface's area is not yet known: only rounding counts as flat.
  [[nodiscard]] LocalCurvature<L> within_tile(Index v) const {
    using detail::splat;
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensors_[v];
    const Vec3<L>& n = elements_[v].normal;
    const L zero(0);
    // The traceless part within the tangent plane, from its norms alone.
    const Vec3<L> tilt = deviator_times(v, n);
    const L rise = dot(n, tilt);
    const L squared = xx * xx + yy * yy + xx * yy + xy * xy + xz * xz + yz * yz - dot(tilt, tilt) +
                      splat<L>(0.25) * rise * rise;
    const L scale = unweighting(v);
    const Vec3<L>& p = sites_[v];
    const L rounding =
        splat<L>(2 * detail::epsilon<L>) * (simd::abs(p.x) + simd::abs(p.y) + simd::abs(p.z));
    return {scale * mean, scale * simd::sqrt(simd::select(squared > zero, squared, zero)),
            scale * rounding};
  }

  /// The shape operator at vertex `v` in world coordinates: xx, yy, zz, xy, xz, yz. Its eigenvalues
  /// are κ₁, κ₂ and, along the normal, 0. NaN where the curvature is undefined.
  [[nodiscard]] std::array<L, 6> shape_operator(Index v) const {
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensors_[v];
    const Vec3<L>& n = elements_[v].normal;
    const L half = detail::splat<L>(0.5);
    // With P = I - nnᵀ, it is P(D + level · I)P = D + level · I - ngᵀ - gnᵀ.
    const Vec3<L> tilt = deviator_times(v, n);
    const L rise = dot(n, tilt);
    const L level = mean + half * rise;
    const Vec3<L> g = tilt + half * (level - rise) * n;
    const L scale = unweighting(v);
    const auto entry = [&](const L& value, const L& a, const L& b) {
      return scale * (value - a - b);
    };
    return {entry(level + xx, n.x * g.x, n.x * g.x),
            entry(level + yy, n.y * g.y, n.y * g.y),
            entry(level - xx - yy, n.z * g.z, n.z * g.z),
            entry(xy, n.x * g.y, n.y * g.x),
            entry(xz, n.x * g.z, n.z * g.x),
            entry(yz, n.y * g.z, n.z * g.y)};
  }

  /// The unit direction of κ₁ at vertex `v`, up to sign. At an umbilic it is some tangent.
  [[nodiscard]] Vec3<L> direction(Index v) const {
    const auto [s, t] = detail::tangents(elements_[v].normal);
    const Vec3<L> image = deviator_times(v, s);
    const L d = detail::splat<L>(0.5) * (dot(s, image) - dot(t, deviator_times(v, t)));
    const L b = dot(t, image);
    const L norm = simd::sqrt(d * d + b * b);
    const L zero(0);
    const L x = simd::select(d > zero, norm + d, b);
    const L y = simd::select(d > zero, b, norm - d);
    const L length = simd::sqrt(x * x + y * y);
    return simd::select(length > zero, x / length, L(1)) * s +
           simd::select(length > zero, y / length, zero) * t;
  }

 private:
  /// A weight, and times it: the mean curvature and xx, xy, xz, yy, yz of the traceless rest.
  using Tensor = std::array<L, 7>;

  /// 1 / weight, or NaN at a vertex that has no curvature.
  [[nodiscard]] L unweighting(Index v) const {
    if (stencil_.status[v] == VertexStatus::non_manifold) return detail::undefined<L>();
    const L& weight = tensors_[v][0];
    return simd::select(weight + detail::nan_of(elements_[v].normal.x) > L(0), L(1) / weight,
                        detail::undefined<L>());
  }

  [[nodiscard]] Vec3<L> deviator_times(Index v, const Vec3<L>& a) const {
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensors_[v];
    return {dot({xx, xy, xz}, a), dot({xy, yy, yz}, a), dot({xz, yz, -xx - yy}, a)};
  }

  void fit_ring(Index v) {
    const auto [s, t] = detail::tangents(elements_[v].normal);
    const L zero(0);
    // Moments of the edges (x, y) and the neighbours' normals (p, q) in the tangent plane.
    L xx = zero;
    L xy = zero;
    L yy = zero;
    L xp = zero;
    L yq = zero;
    L mixed = zero;
    for (const int w : (*stencil_.neighbours)[v]) {
      const Vec3<L> edge = sites_[w] - sites_[v];
      const L x = dot(edge, s);
      const L y = dot(edge, t);
      const L p = dot(elements_[w].normal, s);
      const L q = dot(elements_[w].normal, t);
      xx += x * x;
      xy += x * y;
      yy += y * y;
      xp += x * p;
      yq += y * q;
      mixed += x * q + y * p;
    }

    // The normal equations MS + SM = B + Bᵀ, for S = mean · I + [d b; b -d] and trace M = 1.
    const L unit = L(1) / (xx + yy);
    const L stretch = (xx - yy) * unit;
    const L shear = (xy + xy) * unit;
    const L roundness = L(1) - stretch * stretch - shear * shear;
    const L mean = unit * (xp + yq - stretch * (xp - yq) - shear * mixed) / roundness;
    const L d = unit * (xp - yq) - mean * stretch;
    const L b = unit * mixed - mean * shear;

    const auto solved =
        roundness + detail::nan_of(mean) > detail::splat<L>(64 * detail::epsilon<L>);
    const L weight = stencil_.status[v] == VertexStatus::non_manifold ? zero : elements_[v].area;
    const Vec3<L> image_s = d * s + b * t;
    const Vec3<L> image_t = b * s - d * t;
    const auto kept = [&](const L& value) { return simd::select(solved, weight * value, zero); };
    tensors_[v] = {kept(L(1)),
                   kept(mean),
                   kept(s.x * image_s.x + t.x * image_t.x),
                   kept(s.x * image_s.y + t.x * image_t.y),
                   kept(s.x * image_s.z + t.x * image_t.z),
                   kept(s.y * image_s.y + t.y * image_t.y),
                   kept(s.y * image_s.z + t.y * image_t.z)};
  }

  Stencil stencil_;
  std::vector<SurfaceElement<L>> elements_;
  std::vector<Vec3<L>> sites_;
  std::vector<Tensor> tensors_;
  std::vector<Tensor> scratch_;
  L area_ = L(0);
  L gentlest_ = L(0);
};

}  // namespace dynsurf
