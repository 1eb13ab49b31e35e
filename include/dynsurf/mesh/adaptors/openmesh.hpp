#pragma once
/// @file
/// Lets OpenMesh's triangle meshes into every mesh function. Link OpenMesh yourself.

#include <dynsurf/mesh/traits.hpp>

#include <OpenMesh/Core/Mesh/TriMesh_ArrayKernelT.hh>

#include <concepts>

namespace dynsurf {

/// Row v of every result is the vertex whose handle has `idx()` v. Deleted vertices count as
/// unused.
template <std::derived_from<OpenMesh::TriConnectivity> M>
struct MeshTraits<M> {
  /// The points, where they lie.
  static auto vertices(const M& mesh) {
    using Scalar = typename M::Scalar;
    static_assert(sizeof(typename M::Point) == 3 * sizeof(Scalar), "points must be 3 numbers");
    const auto count = static_cast<Index>(mesh.n_vertices());
    return Eigen::Map<const Vertices<Scalar>>(count > 0 ? mesh.points()->data() : nullptr, count,
                                              3);
  }

  /// The faces that are not deleted.
  static Faces faces(const M& mesh) {
    Faces result(mesh.n_faces(), 3);
    Index written = 0;
    for (const auto face : mesh.faces()) {
      for (const auto vertex : mesh.fv_range(face)) result.data()[written++] = vertex.idx();
    }
    return result.topRows(written / 3);
  }
};

}  // namespace dynsurf
