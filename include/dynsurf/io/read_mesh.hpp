#pragma once
/// @file
/// Reading a mesh from OBJ, PLY, OFF or STL, with its vertices in the file's order.

#include <dynsurf/io/detail/file.hpp>
#include <dynsurf/io/detail/obj.hpp>
#include <dynsurf/io/detail/off.hpp>
#include <dynsurf/io/detail/ply.hpp>
#include <dynsurf/io/detail/stl.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <string>
#include <string_view>

namespace dynsurf {

/// Options of `read_mesh`.
struct ReadMeshOptions {
  /// STL gives every triangle three vertices of its own. This joins those at equal positions,
  /// numbered by first appearance, so that triangles have neighbours. Other formats ignore it.
  bool weld_stl = false;
};

namespace detail {

/// Parses `bytes` in the format that `file` is named for.
template <Real Scalar>
[[nodiscard]] ParsedMesh<Scalar> parse_any_mesh(std::string_view bytes, const Path& file,
                                                const ReadMeshOptions& options,
                                                const FaceBytes& known = {}) {
  require_mesh_name(file);
  if (bytes.empty()) fail_in(file, "the file is empty");
  const std::string extension = extension_of(file);
  ParsedMesh<Scalar> mesh = extension == ".obj"   ? parse_obj<Scalar>(bytes, file, known)
                            : extension == ".ply" ? parse_ply<Scalar>(bytes, file, known)
                            : extension == ".off" ? parse_off<Scalar>(bytes, file, known)
                                                  : parse_stl<Scalar>(bytes, file);
  if (!mesh.repeats && mesh.polygons.size() == 0) {
    fail_in(file, "no faces after ", mesh.vertex_count(),
            " vertices: the file is truncated or is not a polygon mesh");
  }
  if (options.weld_stl && extension == ".stl") mesh.weld();
  return mesh;
}

}  // namespace detail

/// As `read_mesh`, from a file's `bytes`. `name` tells the format and appears in messages.
template <Real Scalar = double>
[[nodiscard]] Mesh<Scalar> parse_mesh(std::string_view bytes, const Path& name,
                                      const ReadMeshOptions& options = {}) {
  const auto parsed = detail::parse_any_mesh<Scalar>(bytes, name, options);
  return {parsed.vertices(), detail::triangulate(parsed.polygons, parsed.coordinates, name)};
}

/// Reads the mesh in `file`, whose extension, in either case, tells the format.
///
/// Vertices are never reordered, split or dropped. A polygon of n corners, convex or not,
/// becomes n - 2 consecutive triangles.
/// @throws FileError if the file is unreadable, malformed or truncated, or has no faces, an index
/// out of range or a coordinate that is not finite.
template <Real Scalar = double>
[[nodiscard]] Mesh<Scalar> read_mesh(const Path& file, const ReadMeshOptions& options = {}) {
  return parse_mesh<Scalar>(read_file(file), file, options);
}

}  // namespace dynsurf
