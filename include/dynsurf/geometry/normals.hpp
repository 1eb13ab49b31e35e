#pragma once
/// @file
/// Vertex normals. `is_wound_inward`, which this brings, tells whether they point outward.

#include <dynsurf/geometry/vec3.hpp>
#include <dynsurf/mesh/measures.hpp>

#include <vector>

namespace dynsurf {

/// The surface at one vertex, in each lane.
template <Lane L>
struct SurfaceElement {
  Vec3<L> normal;  ///< Of unit length; NaN where the faces around have no area, or cancel.
  L area;          ///< A third of the area of the faces around.
};

/// The kernel of `vertex_normals`: fills `elements` from #V `positions`, and returns the area.
///
/// Faces are weighted as by Max (1999), which is exact on a sphere, except that an edge counts as
/// no shorter than a fifth of its face's others: a sliver's normal is mostly noise.
template <Lane L>
L surface_elements(const std::vector<Vec3<L>>& positions, const Topology& topology,
                   std::vector<SurfaceElement<L>>& elements) {
  using detail::splat;
  detail::require_vertex_count(std::ssize(positions), topology.vertex_count());
  const L zero(0);
  const L one(1);
  elements.assign(positions.size(), {{zero, zero, zero}, zero});
  for (const auto face : topology.faces().rowwise()) {
    const Vec3<L> ab = positions[face[1]] - positions[face[0]];
    const Vec3<L> ca = positions[face[0]] - positions[face[2]];
    const Vec3<L> bc = ab + ca;
    const Vec3<L> normal = cross(ca, ab);
    const L twice_area = simd::sqrt(dot(normal, normal));
    const L size = dot(ab, ab) + dot(bc, bc) + dot(ca, ca);
    const auto has_area = twice_area > splat<L>(4 * detail::epsilon<L>) * size;
    const auto inverse = [&](const Vec3<L>& edge) {
      return simd::select(has_area, one / simd::max(dot(edge, edge), splat<L>(0.02) * size), zero);
    };
    const auto add = [&](int v, const L& weight) {
      elements[v].normal += weight * normal;
      elements[v].area += splat<L>(1.0 / 6) * twice_area;
    };
    const L over_ab = inverse(ab);
    const L over_bc = inverse(bc);
    const L over_ca = inverse(ca);
    add(face[0], over_ca * over_ab);
    add(face[1], over_ab * over_bc);
    add(face[2], over_bc * over_ca);
  }

  L total = zero;
  for (auto& [normal, area] : elements) {
    // The sum scales as 1 / area, unless its terms cancel.
    const L length = simd::sqrt(dot(normal, normal));
    normal =
        simd::select(length * area > splat<L>(1e-4), one / length, detail::undefined<L>()) * normal;
    total += simd::select(area > zero, area, zero);
  }
  return total;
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
