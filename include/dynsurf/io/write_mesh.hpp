#pragma once
/// @file
/// Writing a mesh as OBJ, PLY, OFF or STL.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/output.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf {

/// #V × 3 levels of red, green and blue.
using VertexColours = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// A number for each vertex.
struct VertexValues {
  std::string name;      ///< Letters, digits, '_' and '-'. MeshLab shows "quality".
  Vector<float> values;  ///< #V.
};

/// What a PLY file can hold beside the mesh.
struct VertexAttributes {
  VertexColours colours{};             ///< #V × 3, or empty.
  std::vector<VertexValues> values{};  ///< Any number of properties.
};

namespace detail {

template <Real Scalar>
using VerticesRef = Eigen::Ref<const Vertices<Scalar>>;
using FacesRef = Eigen::Ref<const Faces>;

/// Appends a line for each row: `start`, then three numbers with `offset` added.
template <class Rows>
void append_rows(std::string& text, std::string_view start, const Rows& rows, int offset = 0) {
  for (Index i = 0; i < rows.rows(); ++i) {
    text += start;
    for (Index k = 0; k < 3; ++k) {
      append_number(text, offset == 0 ? rows(i, k) : rows(i, k) + offset);
      text += k < 2 ? ' ' : '\n';
    }
  }
}

template <Real Scalar>
[[nodiscard]] std::string ply_header(Index vertices, Index faces, const VertexAttributes& extra) {
  std::string header =
      concat("ply\nformat binary_little_endian 1.0\nelement vertex ", vertices, '\n');
  std::set<std::string> names;
  const auto declare = [&](std::string_view type, const std::string& name, Index rows) {
    const bool plain = std::ranges::all_of(lower_case(name), [](char c) {
      return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_' || c == '-';
    });
    require(plain && !name.empty() && names.insert(name).second, "the PLY property name '", name,
            "' is taken, or is not made of letters, digits, '_' and '-'");
    require(rows == vertices, "'", name, "' has ", rows, " values for ", vertices, " vertices");
    header += concat("property ", type, ' ', name, '\n');
  };
  for (const char* axis : {"x", "y", "z"}) {
    declare(std::same_as<Scalar, float> ? "float" : "double", axis, vertices);
  }
  if (extra.colours.size() > 0) {
    for (const char* name : {"red", "green", "blue"}) declare("uchar", name, extra.colours.rows());
  }
  for (const VertexValues& each : extra.values) declare("float", each.name, each.values.size());
  return concat(header, "element face ", faces,
                "\nproperty list uchar int vertex_indices\nend_header\n");
}

template <Real Scalar>
[[nodiscard]] std::string ply_bytes(const VerticesRef<Scalar>& vertices, const FacesRef& faces,
                                    const VertexAttributes& extra) {
  std::string bytes = ply_header<Scalar>(vertices.rows(), faces.rows(), extra);
  for (Index v = 0; v < vertices.rows(); ++v) {
    for (Index k = 0; k < 3; ++k) append_bytes(bytes, vertices(v, k));
    for (Index k = 0; k < 3 && extra.colours.size() > 0; ++k) {
      bytes += static_cast<char>(extra.colours(v, k));
    }
    for (const VertexValues& each : extra.values) append_bytes(bytes, each.values(v));
  }
  for (Index f = 0; f < faces.rows(); ++f) {
    bytes += '\3';
    for (Index k = 0; k < 3; ++k) append_bytes(bytes, faces(f, k));
  }
  return bytes;
}

template <Real Scalar>
[[nodiscard]] std::string stl_bytes(const VerticesRef<Scalar>& vertices, const FacesRef& faces) {
  std::string bytes = "binary STL";
  bytes.resize(80, ' ');
  append_bytes(bytes, static_cast<std::uint32_t>(faces.rows()));
  for (Index f = 0; f < faces.rows(); ++f) {
    const auto corner = [&](Index k) -> Eigen::Vector3f {
      return vertices.row(faces(f, k)).template cast<float>();
    };
    const Eigen::Vector3f normal = (corner(1) - corner(0)).cross(corner(2) - corner(0));
    for (const Eigen::Vector3f& p : {normal.normalized(), corner(0), corner(1), corner(2)}) {
      for (Index k = 0; k < 3; ++k) append_bytes(bytes, p(k));
    }
    append_bytes(bytes, std::uint16_t{0});
  }
  return bytes;
}

/// The content of a mesh file called `name`.
template <Real Scalar>
[[nodiscard]] std::string mesh_bytes(const Path& name, const VerticesRef<Scalar>& vertices,
                                     const FacesRef& faces, const VertexAttributes& extra = {}) {
  require_mesh_name(name);
  const std::string extension = extension_of(name);
  require(extension == ".stl" ? vertices.template cast<float>().allFinite() : vertices.allFinite(),
          name.string(), ": a coordinate to be written is not finite");
  require(faces.size() == 0 || (faces.minCoeff() >= 0 && faces.maxCoeff() < vertices.rows()),
          name.string(), ": a face to be written names none of the ", vertices.rows(), " vertices");
  if (extension == ".ply") return ply_bytes<Scalar>(vertices, faces, extra);
  require(extra.colours.size() == 0 && extra.values.empty(), name.string(),
          ": only PLY holds colours and per-vertex values");
  if (extension == ".stl") return stl_bytes<Scalar>(vertices, faces);
  const bool obj = extension == ".obj";
  std::string text = obj ? "" : concat("OFF\n", vertices.rows(), ' ', faces.rows(), " 0\n");
  text.reserve(40 * vertices.rows() + 20 * faces.rows());
  append_rows(text, obj ? "v " : "", vertices);
  append_rows(text, obj ? "f " : "3 ", faces, obj ? 1 : 0);
  return text;
}

}  // namespace detail

/// Writes #V × 3 `vertices` and #F × 3 `faces`, whole or not at all, as the extension says.
///
/// OBJ and OFF get the shortest numbers that read back exactly, and PLY is binary in the same
/// precision. STL is binary, in floats, and keeps no vertex numbers.
/// @throws InvalidInput if the sizes disagree, a coordinate is not finite, an index is out of
/// range, or there are `attributes` and the format is not PLY.
/// @throws FileError if the file cannot be written.
template <VertexMatrix V, FaceMatrix F>
void write_mesh(const Path& file, const V& vertices, const F& faces,
                const VertexAttributes& attributes = {}) {
  require(vertices.cols() == 3 && faces.cols() == 3, "vertices and faces need 3 columns, ", "not ",
          vertices.cols(), " and ", faces.cols());
  write_file(file, detail::mesh_bytes<typename V::Scalar>(file, vertices,
                                                          faces.template cast<int>(), attributes));
}

/// Likewise for a `Mesh`.
template <Real Scalar>
void write_mesh(const Path& file, const Mesh<Scalar>& mesh,
                const VertexAttributes& attributes = {}) {
  write_mesh(file, mesh.vertices, mesh.faces, attributes);
}

}  // namespace dynsurf
