#pragma once
/// @file
/// Lets CGAL's `Surface_mesh` into every mesh function.

#include <dynsurf/mesh/traits.hpp>

#include <CGAL/Surface_mesh.h>

#include <type_traits>

namespace dynsurf {

/// Row v of every result is the vertex of index v. Removed vertices count as unused.
template <class Point>
struct MeshTraits<CGAL::Surface_mesh<Point>> {
  /// The adapted type.
  using Adapted = CGAL::Surface_mesh<Point>;

  /// The points where they lie, if the kernel stores plain numbers, and else rounded to double.
  static auto vertices(const Adapted& mesh) {
    using Scalar = std::remove_cvref_t<decltype(std::declval<const Point&>().x())>;
    const auto count = static_cast<Index>(mesh.num_vertices());
    const auto point = [&mesh](Index v) -> const Point& {
      return mesh.point(
          typename Adapted::Vertex_index(static_cast<typename Adapted::size_type>(v)));
    };
    if constexpr (Real<Scalar> && sizeof(Point) == 3 * sizeof(Scalar)) {
      return Eigen::Map<const Vertices<Scalar>>(count > 0 ? &point(0).x() : nullptr, count, 3);
    } else {
      return Vertices<double>::NullaryExpr(count, 3, [point](Index v, Index axis) {
        return CGAL::to_double(point(v).cartesian(static_cast<int>(axis)));
      });
    }
  }

  /// The faces that are not removed. @throws InvalidInput if one is not a triangle.
  static Faces faces(const Adapted& mesh) {
    Faces result(mesh.number_of_faces(), 3);
    Index written = 0;
    for (const auto face : mesh.faces()) {
      require(mesh.degree(face) == 3, "face ", face.idx(), " has ", mesh.degree(face),
              " corners, not 3: triangulate the mesh first");
      for (const auto vertex : mesh.vertices_around_face(mesh.halfedge(face))) {
        result.data()[written++] = static_cast<int>(vertex.idx());
      }
    }
    return result;
  }
};

}  // namespace dynsurf
