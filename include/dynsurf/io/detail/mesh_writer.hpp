#pragma once
/// @file
/// The bytes of a mesh in each format. `Attributes` are `VertexAttributes`.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/offset.hpp>
#include <dynsurf/io/detail/parsed_mesh.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace dynsurf::detail {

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

template <Real Scalar, class Attributes>
[[nodiscard]] std::string ply_header(Index vertices, Index faces, const Attributes& extra) {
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
  for (const auto& each : extra.values) declare("float", each.name, each.values.size());
  return concat(header, "element face ", faces,
                "\nproperty list uchar int vertex_indices\nend_header\n");
}

template <Real Scalar, class Attributes>
[[nodiscard]] std::string ply_bytes(const Vertices<Scalar>& vertices, const Faces& faces,
                                    const Attributes& extra) {
  std::string bytes = ply_header<Scalar>(vertices.rows(), faces.rows(), extra);
  for (Index v = 0; v < vertices.rows(); ++v) {
    for (Index k = 0; k < 3; ++k) append_bytes(bytes, vertices(v, k));
    for (Index k = 0; k < 3 && extra.colours.size() > 0; ++k) {
      bytes += static_cast<char>(extra.colours(v, k));
    }
    for (const auto& each : extra.values) append_bytes(bytes, each.values(v));
  }
  for (Index f = 0; f < faces.rows(); ++f) {
    bytes += '\3';
    for (Index k = 0; k < 3; ++k) append_bytes(bytes, faces(f, k));
  }
  return bytes;
}

/// The normal and the three corners of face `f`.
template <Real Scalar>
[[nodiscard]] std::array<Eigen::RowVector3<Scalar>, 4> stl_facet(const Vertices<Scalar>& vertices,
                                                                 const Faces& faces, Index f) {
  using Row = Eigen::RowVector3<Scalar>;
  const Row a = vertices.row(faces(f, 0)), b = vertices.row(faces(f, 1)),
            c = vertices.row(faces(f, 2));
  return {Row(Row(b - a).cross(Row(c - a))).normalized(), a, b, c};
}

template <Real Scalar>
[[nodiscard]] std::string stl_text(const Vertices<Scalar>& vertices, const Faces& faces) {
  std::string text = "solid mesh\n";
  for (Index f = 0; f < faces.rows(); ++f) {
    const auto facet = stl_facet<Scalar>(vertices, faces, f);
    append_rows(text, "facet normal ", facet[0]);
    for (int k = 1; k <= 3; ++k)
      append_rows(text, k == 1 ? "outer loop\nvertex " : "vertex ", facet[k]);
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid mesh\n";
}

template <Real Scalar>
[[nodiscard]] std::string stl_bytes(const Vertices<Scalar>& vertices, const Faces& faces) {
  std::string bytes = "binary STL";
  bytes.resize(80, ' ');
  append_bytes(bytes, static_cast<std::uint32_t>(faces.rows()));
  for (Index f = 0; f < faces.rows(); ++f) {
    for (const auto& row : stl_facet<Scalar>(vertices, faces, f)) {
      for (Index k = 0; k < 3; ++k) append_bytes(bytes, static_cast<float>(row(k)));
    }
    append_bytes(bytes, std::uint16_t{0});
  }
  return bytes;
}

/// The content of a mesh file called `name`.
template <Real Scalar, class Attributes>
[[nodiscard]] std::string mesh_bytes(const Path& name, const Vertices<Scalar>& points,
                                     const Faces& faces, const Attributes& extra) {
  require_mesh_name(name);
  const std::span corners(faces.data(), static_cast<std::size_t>(faces.size()));
  require(std::ranges::all_of(corners, [&](int v) { return v >= 0 && v < points.rows(); }),
          name.native(), ": a face to be written names none of the ", points.rows(), " vertices");
  require(std::ranges::all_of(coordinates_of(points),
                              [](Scalar x) { return std::abs(x) <= max_coordinate; }),
          name.native(), ": a coordinate to be written is not finite, or is past ", max_coordinate);
  const std::string extension = extension_of(name);
  if (extension == ".ply") return ply_bytes<Scalar>(points, faces, extra);
  require(extra.colours.size() == 0 && extra.values.empty(), name.native(),
          ": only PLY holds colours and per-vertex values");
  if (extension == ".stl") {
    if constexpr (std::same_as<Scalar, double>) {
      if (Whereabouts(coordinates_of(points), corners).is_far_from({}))
        return stl_text<Scalar>(points, faces);
    }
    return stl_bytes<Scalar>(points, faces);
  }
  const bool obj = extension == ".obj";
  std::string text = obj ? "" : concat("OFF\n", points.rows(), ' ', faces.rows(), " 0\n");
  text.reserve(40 * points.rows() + 20 * faces.rows());
  append_rows(text, obj ? "v " : "", points);
  append_rows(text, obj ? "f " : "3 ", faces, obj ? 1 : 0);
  // Unused vertices would make it look cut short.
  if (obj && std::ranges::count(used_vertices(corners, points.rows()), 0) > 0) text += "# end\n";
  return text;
}

}  // namespace dynsurf::detail
