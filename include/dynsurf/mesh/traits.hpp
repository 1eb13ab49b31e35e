#pragma once
/// @file
/// How a mesh type of your own enters the library.

#include <dynsurf/core/error.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <limits>
#include <type_traits>
#include <utility>

namespace dynsurf {

/// Specialise this with two static functions of a `const M&`:
///
/// - `vertices` returns a `VertexMatrix`. A reference or an `Eigen::Map`, with any strides, is
///   read in place; any other expression is evaluated once a call.
/// - `faces` returns a `FaceMatrix`. It is read once, when the `Topology` is built.
template <class M>
struct MeshTraits;

/// Any struct with the matrices `vertices` and `faces`, such as `Mesh`.
template <class M>
  requires VertexMatrix<decltype(M::vertices)> && FaceMatrix<decltype(M::faces)>
struct MeshTraits<M> {
  /// The member `vertices`.
  static const decltype(M::vertices)& vertices(const M& mesh) { return mesh.vertices; }
  /// The member `faces`.
  static const decltype(M::faces)& faces(const M& mesh) { return mesh.faces; }
};

/// A type with `MeshTraits`.
template <class M>
concept TriangleMesh = requires(const M& mesh) {
  requires VertexMatrix<std::remove_cvref_t<decltype(MeshTraits<M>::vertices(mesh))>>;
  requires FaceMatrix<std::remove_cvref_t<decltype(MeshTraits<M>::faces(mesh))>>;
};

/// The #V × 3 positions of `mesh`, for any function that takes a `VertexMatrix`.
template <TriangleMesh M>
[[nodiscard]] decltype(auto) vertices_of(const M& mesh) {
  return MeshTraits<M>::vertices(mesh);
}

/// The #F × 3 vertex numbers of `mesh`, for any function that takes a `FaceMatrix`.
template <TriangleMesh M>
[[nodiscard]] decltype(auto) faces_of(const M& mesh) {
  return MeshTraits<M>::faces(mesh);
}

/// The scalar of a mesh's positions.
template <TriangleMesh M>
using MeshScalar =
    typename std::remove_cvref_t<decltype(vertices_of(std::declval<const M&>()))>::Scalar;

/// The most vertices, and the most faces, that a mesh may have.
inline constexpr Index max_mesh_size = std::numeric_limits<int>::max() / 8;

namespace detail {

/// `faces` as `Faces`. @throws InvalidInput unless they are triangles of existing vertices.
template <FaceMatrix F>
[[nodiscard]] Faces checked_faces(const F& faces, Index vertex_count) {
  require(vertex_count >= 0 && vertex_count <= max_mesh_size && faces.rows() <= max_mesh_size,
          "a mesh of ", vertex_count, " vertices and ", faces.rows(), " faces is outside 0 to ",
          max_mesh_size);
  if (faces.rows() == 0) return {};
  require(faces.cols() == 3, "faces need 3 columns, not ", faces.cols());
  const auto& values = faces.eval();
  const auto exists = [&](auto v) {
    return std::cmp_greater_equal(v, 0) && std::cmp_less(v, vertex_count);
  };
  if (!exists(values.minCoeff()) || !exists(values.maxCoeff())) {
    for (Index i = 0; i < values.size(); ++i) {
      const auto v = +values(i / 3, i % 3);
      require(exists(v), "face ", i / 3, " refers to vertex ", v, ", but the mesh has ",
              vertex_count, " vertices, numbered from 0");
    }
  }
  return values.template cast<int>();
}

}  // namespace detail
}  // namespace dynsurf
