#pragma once
/// @file
/// Vertex normals. `is_wound_inward`, which this brings, tells whether they point outward.

#include <dynsurf/geometry/detail/vec3.hpp>
#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/tiles.hpp>

#include <vector>

namespace dynsurf {

/// The surface at one vertex, in each lane.
template <Lane L>
struct SurfaceElement {
  Vec3<L> normal;  ///< Of unit length; NaN where the faces around have no area, or cancel.
  L area;          ///< A third of the area of the faces around.
};

/// The kernel of `vertex_normals`: fills `elements` from #V `positions`.
///
/// A face counts by its area over its diameter, so slivers and specks, whose normals are mostly
/// noise, count little.
/// @param positions #V.
/// @param stencil Their connectivity: a `Topology` or a `Tile`.
/// @param elements Gets #V, of which those with a status in `stencil` are valid.
/// @param sites If given, gets the point beside each vertex at which the surface has that normal.
///   On a sphere a face's normal belongs to its circumcentre, so this is the mean of those.
template <Lane L>
void surface_elements(const std::vector<Vec3<L>>& positions, const Stencil& stencil,
                      std::vector<SurfaceElement<L>>& elements,
                      std::vector<Vec3<L>>* sites = nullptr) {
  using detail::splat;
  detail::require_vertex_count(std::ssize(positions), stencil.size);
  const L zero(0);
  const L one(1);
  elements.assign(positions.size(), {{zero, zero, zero}, zero});
  if (sites) sites->assign(positions.size(), {zero, zero, zero});
  const Faces& faces = *stencil.faces;
  for (Index f = 0; f < faces.rows(); ++f) {
    const int a = faces(f, 0);
    const int b = faces(f, 1);
    const int c = faces(f, 2);
    const Vec3<L> ab = positions[b] - positions[a];
    const Vec3<L> ac = positions[c] - positions[a];
    const Vec3<L> product = cross(ab, ac);
    const L twice_area = simd::sqrt(dot(product, product));
    const L size = dot(ab, ab) + dot(ac, ac) - dot(ab, ac);
    const auto has_area = twice_area > splat<L>(8 * detail::epsilon<L>) * size;
    const L unit = simd::select(has_area, one / (twice_area * simd::sqrt(size)), zero);
    const L scale = unit * twice_area;
    const auto add = [&](SurfaceElement<L>& element) {
      element.normal += scale * product;
      element.area += splat<L>(1.0 / 6) * twice_area;
    };
    add(elements[a]);
    add(elements[b]);
    add(elements[c]);
    if (!sites) continue;
    // From a to the circumcentre, times the weight. It stays finite as the face flattens.
    const Vec3<L> to_centre =
        cross(splat<L>(0.5) * unit * product, dot(ac, ac) * ab - dot(ab, ab) * ac);
    const L weight = scale * twice_area;
    (*sites)[a] += to_centre;
    (*sites)[b] += to_centre - weight * ab;
    (*sites)[c] += to_centre - weight * ac;
  }

  for (std::size_t v = 0; v < stencil.status.size(); ++v) {
    auto& [normal, area] = elements[v];
    // The sum is about the root of the area, unless its terms cancel.
    const L squared = dot(normal, normal);
    const L scale = simd::select(squared > splat<L>(1e-7) * area, one / simd::sqrt(squared),
                                 detail::undefined<L>());
    normal = scale * normal;
    if (sites) {
      Vec3<L>& site = (*sites)[v];
      site = positions[v] + scale * (site - dot(site, normal) * normal);
    }
  }
}

namespace detail {

/// One frame in the layout of the kernels.
template <Real Scalar>
[[nodiscard]] std::vector<Vec3<Scalar>> single_frame(const VertexView<Scalar>& points) {
  std::vector<Vec3<Scalar>> positions(points.size());
  for (Index v = 0; v < points.size(); ++v) {
    positions[v] = {points(v, 0), points(v, 1), points(v, 2)};
  }
  return positions;
}

template <Real Scalar>
[[nodiscard]] Eigen::Matrix<Scalar, 1, 3> as_row(const Vec3<Scalar>& a) {
  return {a.x, a.y, a.z};
}

}  // namespace detail

/// #V × 3 unit normals, on the side from which the faces run anticlockwise.
///
/// A row is NaN where there is no normal: at an unused vertex, or among faces without area.
/// @throws InvalidInput if `vertices` do not match `topology`.
template <VertexMatrix V>
[[nodiscard]] Vertices<typename V::Scalar> vertex_normals(const V& vertices,
                                                          const Topology& topology) {
  using Scalar = typename V::Scalar;
  std::vector<SurfaceElement<Scalar>> elements;
  surface_elements(detail::single_frame(detail::VertexView(vertices)), topology, elements);
  Vertices<Scalar> normals(vertices.rows(), 3);
  for (Index v = 0; v < normals.rows(); ++v) normals.row(v) = detail::as_row(elements[v].normal);
  return normals;
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] Vertices<MeshScalar<M>> vertex_normals(const M& mesh) {
  return vertex_normals(vertices_of(mesh), Topology(mesh));
}

}  // namespace dynsurf
