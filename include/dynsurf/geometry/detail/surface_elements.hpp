#pragma once
/// @file
/// The normal and the area at each vertex.

#include <dynsurf/geometry/detail/vec3.hpp>
#include <dynsurf/mesh/tiles.hpp>

#include <vector>

namespace dynsurf::detail {

/// The surface at one vertex, in each lane.
template <Lane L>
struct SurfaceElement {
  Vec3<L> normal;  ///< Of unit length; NaN where the faces around have no area, or cancel.
  L area;          ///< A third of the area of the faces around.
};

/// What the face with edges `ab` and `ac` adds to the sums at its corner a.
///
/// A face counts by its area over its diameter, so slivers and specks, whose normals are mostly
/// noise, count little.
template <Lane L>
struct FaceShare {
  Vec3<L> ab;
  Vec3<L> ac;
  Vec3<L> product = cross(ab, ac);
  L twice_area = simd::sqrt(dot(product, product));
  L size = dot(ab, ab) + dot(ac, ac) - dot(ab, ac);
  L unit = simd::select(twice_area > splat<L>(8 * epsilon<L>) * size,
                        L(1) / (twice_area * simd::sqrt(size)), L(0));
  L scale = unit * twice_area;

  [[gnu::always_inline]] void add_to(SurfaceElement<L>& element) const {
    element.normal += share().normal;
    element.area += share().area;
  }

  [[nodiscard, gnu::always_inline]] SurfaceElement<L> share() const {
    return {scale * product, splat<L>(1.0 / 6) * twice_area};
  }

  [[nodiscard]] L weight() const { return scale * twice_area; }

  /// From a to the circumcentre, times the weight. It stays finite as the face flattens.
  [[nodiscard, gnu::always_inline]] Vec3<L> to_centre() const {
    return cross(splat<L>(0.5) * unit * product, dot(ac, ac) * ab - dot(ab, ab) * ac);
  }
};

/// Turns the sum of the faces' shares into a unit normal, and returns the factor.
template <Lane L>
inline L finish_element(SurfaceElement<L>& element) {
  // The sum is about the root of the area, unless its terms cancel.
  constexpr double cancelled = 1e-7;
  const L squared = dot(element.normal, element.normal);
  const L scale = simd::select(squared > splat<L>(cancelled) * element.area,
                               L(1) / simd::sqrt(squared), undefined<L>());
  element.normal = scale * element.normal;
  return scale;
}

/// The same, and turns the sum of `to_centre` into the site of the vertex at `position`: the point
/// beside it at which the surface has that normal. On a sphere a face's normal belongs to its
/// circumcentre, so this is the mean of those.
template <Lane L>
inline void finish_element(SurfaceElement<L>& element, Vec3<L>& site, const Vec3<L>& position) {
  const L scale = finish_element(element);
  site = position + scale * (site - dot(site, element.normal) * element.normal);
}

/// Fills `elements`, and `sites` if given, from #V `positions`. Those with a status in `stencil`
/// are valid.
template <Lane L>
void surface_elements(const std::vector<Vec3<L>>& positions, const Stencil& stencil,
                      std::vector<SurfaceElement<L>>& elements,
                      std::vector<Vec3<L>>* sites = nullptr) {
  require_vertex_count(std::ssize(positions), stencil.size);
  const L zero(0);
  elements.assign(positions.size(), {{zero, zero, zero}, zero});
  if (sites) sites->assign(positions.size(), {zero, zero, zero});
  const Faces& faces = *stencil.faces;
  for (Index f = 0; f < faces.rows(); ++f) {
    const int a = faces(f, 0);
    const int b = faces(f, 1);
    const int c = faces(f, 2);
    const FaceShare<L> face{positions[b] - positions[a], positions[c] - positions[a]};
    face.add_to(elements[a]);
    face.add_to(elements[b]);
    face.add_to(elements[c]);
    if (!sites) continue;
    const Vec3<L> to_centre = face.to_centre();
    (*sites)[a] += to_centre;
    (*sites)[b] += to_centre - face.weight() * face.ab;
    (*sites)[c] += to_centre - face.weight() * face.ac;
  }
  for (std::size_t v = 0; v < stencil.status.size(); ++v) {
    if (sites) {
      finish_element(elements[v], (*sites)[v], positions[v]);
    } else {
      finish_element(elements[v]);
    }
  }
}

}  // namespace dynsurf::detail
