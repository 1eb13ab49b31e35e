#pragma once
/// @file
/// The curvature at one vertex, and its fit to the ring around it.

#include <dynsurf/geometry/detail/surface_elements.hpp>
#include <dynsurf/geometry/shape_index.hpp>

#include <array>

namespace dynsurf::detail {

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
    return simd::select(is_flat(), undefined<L>(), dynsurf::shape_index(k1(), k2()));
  }
  /// Any of these.
  [[nodiscard]] L channel(CurvatureChannel which) const {
    switch (which) {
      case CurvatureChannel::curvedness:
        return curvedness();
      case CurvatureChannel::mean:
        return mean;
      case CurvatureChannel::gaussian:
        return gaussian();
      case CurvatureChannel::k1:
        return k1();
      case CurvatureChannel::k2:
        return k2();
      default:
        return shape_index();
    }
  }
};

/// A surface is flat where its radius is over a thousand times the square root of its `area`.
template <Lane L>
[[nodiscard]] L gentlest_curvature(const L& area) {
  return splat<L>(1e-3) / simd::sqrt(area);
}

/// A weight, and times it: the mean curvature and xx, xy, xz, yy, yz of the traceless rest. That
/// is in world coordinates, so that smoothing needs no common tangent frame and does not flatten a
/// sphere. It is all 0 at a vertex that has no curvature.
template <Lane L>
using CurvatureTensor = std::array<L, 7>;

/// That of the shape operator mean · I + [d b; b -d] over the tangents `s` and `t`, where `solved`.
template <Lane L, class Mask>
[[nodiscard, gnu::always_inline]] inline CurvatureTensor<L> curvature_tensor(
    const Mask& solved, const L& weight, const L& mean, const L& d, const L& b, const Vec3<L>& s,
    const Vec3<L>& t) {
  const Vec3<L> image_s = d * s + b * t;
  const Vec3<L> image_t = b * s - d * t;
  const auto kept = [&](const L& value) { return simd::select(solved, weight * value, L(0)); };
  return {kept(L(1)),
          kept(mean),
          kept(s.x * image_s.x + t.x * image_t.x),
          kept(s.x * image_s.y + t.x * image_t.y),
          kept(s.x * image_s.z + t.x * image_t.z),
          kept(s.y * image_s.y + t.y * image_t.y),
          kept(s.y * image_s.z + t.y * image_t.z)};
}

/// The least-squares map from the offsets of the neighbours' sites to the changes of the normal:
/// the fit of Rusinkiewicz (2004), over a ring instead of a face.
///
/// `for_each_neighbour(add)` calls `add(offset, normal)`. An offset of 0 counts for nothing.
template <Lane L, class ForEachNeighbour>
[[nodiscard, gnu::flatten]] CurvatureTensor<L> fit_ring(
    const Vec3<L>& normal, const L& weight, const ForEachNeighbour& for_each_neighbour) {
  const std::pair<Vec3<L>, Vec3<L>> frame = tangents(normal);
  const Vec3<L>& s = frame.first;
  const Vec3<L>& t = frame.second;
  // Moments of the edges (x, y) and the neighbours' normals (p, q) in the tangent plane.
  L xx(0), xy(0), yy(0), xp(0), yq(0), mixed(0);
  for_each_neighbour([&](const Vec3<L>& edge, const Vec3<L>& other) {
    const L x = dot(edge, s);
    const L y = dot(edge, t);
    const L p = dot(other, s);
    const L q = dot(other, t);
    xx += x * x;
    xy += x * y;
    yy += y * y;
    xp += x * p;
    yq += y * q;
    mixed += x * q + y * p;
  });

  // The normal equations MS + SM = B + Bᵀ, for S = mean · I + [d b; b -d] and trace M = 1.
  const L unit = L(1) / (xx + yy);
  const L stretch = (xx - yy) * unit;
  const L shear = (xy + xy) * unit;
  const L roundness = L(1) - stretch * stretch - shear * shear;
  const L mean = unit * (xp + yq - stretch * (xp - yq) - shear * mixed) / roundness;
  const L d = unit * (xp - yq) - mean * stretch;
  const L b = unit * mixed - mean * shear;

  const auto solved = roundness + nan_of(mean) > splat<L>(64 * epsilon<L>);
  return curvature_tensor(solved, weight, mean, d, b, s, t);
}

/// Reads the tensor of a vertex. Everything is NaN if it has no weight or no normal.
template <Lane L>
struct ShapeOperator {
  const CurvatureTensor<L>& tensor;
  const Vec3<L>& normal;
  const Vec3<L>& site;
  L manifold;  ///< 1, or NaN where sheets meet.

  /// The principal curvatures. Only rounding counts as flat, as the whole area is not known here.
  [[nodiscard]] LocalCurvature<L> principal() const {
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensor;
    const Vec3<L>& n = normal;
    const L zero(0);
    // The traceless part within the tangent plane, from its norms alone.
    const Vec3<L> tilt = deviator_times(n);
    const L rise = dot(n, tilt);
    const L squared = xx * xx + yy * yy + xx * yy + xy * xy + xz * xz + yz * yz - dot(tilt, tilt) +
                      splat<L>(0.25) * rise * rise;
    const L scale = unweighting();
    const L rounding =
        splat<L>(2 * epsilon<L>) * (simd::abs(site.x) + simd::abs(site.y) + simd::abs(site.z));
    return {scale * mean, scale * simd::sqrt(simd::select(squared > zero, squared, zero)),
            scale * rounding};
  }

  /// The matrix in world coordinates: xx, yy, zz, xy, xz, yz. Its eigenvalues
  /// are κ₁, κ₂ and, along the normal, 0. NaN where the curvature is undefined.
  [[nodiscard]] std::array<L, 6> entries() const {
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensor;
    const Vec3<L>& n = normal;
    const L half = splat<L>(0.5);
    // With P = I - nnᵀ, it is P(D + level · I)P = D + level · I - ngᵀ - gnᵀ.
    const Vec3<L> tilt = deviator_times(n);
    const L rise = dot(n, tilt);
    const L level = mean + half * rise;
    const Vec3<L> g = tilt + half * (level - rise) * n;
    const L scale = unweighting();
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

  /// The unit direction of κ₁, up to sign. At an umbilic it is some tangent.
  [[nodiscard]] Vec3<L> direction() const {
    const auto [s, t] = tangents(normal);
    const Vec3<L> image = deviator_times(s);
    const L d = splat<L>(0.5) * (dot(s, image) - dot(t, deviator_times(t)));
    const L b = dot(t, image);
    const L norm = simd::sqrt(d * d + b * b);
    const L zero(0);
    const L x = simd::select(d > zero, norm + d, b);
    const L y = simd::select(d > zero, b, norm - d);
    const L length = simd::sqrt(x * x + y * y);
    return simd::select(length > zero, x / length, L(1)) * s +
           simd::select(length > zero, y / length, zero) * t;
  }

  [[nodiscard]] L unweighting() const {
    return simd::select(tensor[0] + nan_of(normal.x) > L(0), manifold / tensor[0], undefined<L>());
  }

  [[nodiscard]] Vec3<L> deviator_times(const Vec3<L>& a) const {
    const auto& [weight, mean, xx, xy, xz, yy, yz] = tensor;
    return {dot({xx, xy, xz}, a), dot({xy, yy, yz}, a), dot({xz, yz, -xx - yy}, a)};
  }
};

}  // namespace dynsurf::detail
