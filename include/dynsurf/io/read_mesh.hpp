#pragma once
/// @file
/// Reading a mesh from OBJ, PLY, OFF or STL, with its vertices in the file's order.

#include <dynsurf/io/detail/mesh_parser.hpp>
#include <dynsurf/io/file.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <string_view>

namespace dynsurf {

/// Options of `read_mesh`.
struct ReadMeshOptions {
  /// STL gives every triangle three vertices of its own. This joins those at equal positions,
  /// numbered by first appearance, so that triangles have neighbours. Other formats ignore it.
  bool weld_stl = false;
  /// A file without faces is a point cloud, perhaps of no points, and not an error.
  bool allow_points = false;
};

/// As `read_mesh`, from a file's `bytes`. `name` tells the format and appears in messages.
template <Real Scalar = double>
[[nodiscard]] Mesh<Scalar> parse_mesh(std::string_view bytes, const Path& name,
                                      const ReadMeshOptions& options = {}) {
  const detail::ParsedMesh parsed = detail::parse_lone_mesh(bytes, name, options);
  if constexpr (std::same_as<Scalar, float>) {
    detail::require_float_holds(parsed.coordinates, parsed.polygons.corners, name);
  }
  return detail::triangle_mesh<Scalar>(parsed, name);
}

/// Reads the mesh in `file`, whose extension, in either case, tells the format.
///
/// Vertices are never reordered, split or dropped. A polygon of n corners, convex or not,
/// becomes n - 2 consecutive triangles.
/// @throws FileError if the file is unreadable, malformed or truncated, or has no faces, an index
/// out of range or a coordinate that is not finite; or if `Scalar` is float, and the mesh lies so
/// far from the origin that floats would lose its shape.
template <Real Scalar = double>
[[nodiscard]] Mesh<Scalar> read_mesh(const Path& file, const ReadMeshOptions& options = {}) {
  return parse_mesh<Scalar>(detail::read_mesh_file(file), file, options);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Mesh<float> parse_mesh(std::string_view, const Path&, const ReadMeshOptions&);
extern template Mesh<double> parse_mesh(std::string_view, const Path&, const ReadMeshOptions&);
#endif

}  // namespace dynsurf
