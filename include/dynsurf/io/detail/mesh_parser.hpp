#pragma once
/// @file
/// From the bytes of a mesh file in any format to its vertices and faces.

#include <dynsurf/io/detail/obj.hpp>
#include <dynsurf/io/detail/off.hpp>
#include <dynsurf/io/detail/offset.hpp>
#include <dynsurf/io/detail/ply.hpp>
#include <dynsurf/io/detail/stl.hpp>
#include <dynsurf/io/detail/truncation.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// The bytes of a mesh file, in a block that is larger than all that parsing allocates. The spare
/// room is never touched. But glibc keeps twice its largest freed block (mallopt(3)), so the next
/// file finds its pages mapped, which is 1.5 times as fast.
[[nodiscard]] inline std::string read_mesh_file(const Path& file) {
  constexpr std::uint64_t largest_kept = 30'000'000;  // Bytes.
  const std::uint64_t length = file_length(file);
  return read_part(file, 0, length, std::min(4 * length, largest_kept));
}

/// The vertices, with those at equal positions joined.
template <Real Scalar = double>
[[nodiscard]] Welded<Scalar> welded_points(const ParsedMesh& mesh) {
  return dynsurf::weld(narrowed<Scalar>(mesh.coordinates), Faces());
}

/// Parses `bytes` in the format that `file` is named for. `Options` are `ReadMeshOptions`.
template <class Options>
[[nodiscard]] ParsedMesh parse_any_mesh(std::string_view bytes, const Path& file,
                                        const Options& options, const FaceBytes& known = {}) {
  require_mesh_name(file);
  if (bytes.empty() && options.allow_points) return {};
  if (bytes.empty()) fail_in(file, "the file is empty");
  const std::string extension = extension_of(file);
  ParsedMesh mesh = extension == ".obj"   ? parse_obj(bytes, file, known)
                    : extension == ".ply" ? parse_ply(bytes, file, known)
                    : extension == ".off" ? parse_off(bytes, file, known)
                                          : parse_stl(bytes, file);
  if (!mesh.has_faces() && !options.allow_points) {
    fail_in(file, "no faces after ", mesh.vertex_count(),
            " vertices: the file is truncated or is not a polygon mesh");
  }
  require_whole({mesh, bytes, file}, false);
  if (options.weld_stl && extension == ".stl") {
    const auto welded = welded_points(mesh);
    const auto& kept = welded.mesh.vertices;
    mesh.coordinates.assign(kept.data(), kept.data() + kept.size());
    for (int& corner : mesh.polygons.corners) corner = welded.welded_of[corner];
  }
  return mesh;
}

/// Likewise for a file that no other frame vouches for.
template <class Options>
[[nodiscard]] ParsedMesh parse_lone_mesh(std::string_view bytes, const Path& file,
                                         const Options& options) {
  ParsedMesh mesh = parse_any_mesh(bytes, file, options);
  require_whole({mesh, bytes, file}, true);
  return mesh;
}

/// The mesh in triangles, less `offset`.
template <Real Scalar>
[[nodiscard]] Mesh<Scalar> triangle_mesh(const ParsedMesh& mesh, const Path& file,
                                         const std::array<double, 3>& offset = {}) {
  return {narrowed<Scalar>(mesh.coordinates, offset),
          triangulate<double>(mesh.polygons, mesh.coordinates, file)};
}

/// x, y and z of the normals that a PLY or OBJ file lists; empty for other formats.
[[nodiscard]] inline std::vector<double> parse_normals(std::string_view bytes, const Path& file) {
  if (extension_of(file) == ".obj") return parse_obj_normals(bytes, file);
  if (extension_of(file) != ".ply") return {};
  return parse_ply_triples(bytes, file, {"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"})
      .values;
}

}  // namespace dynsurf::detail
