#pragma once
/// @file
/// The mesh in a PLY file, and its vertices' other properties.

#include <dynsurf/io/detail/ply_reader.hpp>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

[[nodiscard]] inline ParsedMesh read_ply(PlyReader reader, const Path& file,
                                         const FaceBytes& known) {
  const PlyElement& vertex = reader.vertices();
  const PlyReader::Triple position{vertex.find(false, "x", "X"), vertex.find(false, "y", "Y"),
                                   vertex.find(false, "z", "Z")};
  if (std::ranges::count(position, nullptr) > 0) {
    fail_in(file, "the header gives the vertices no x, y and z");
  }
  ParsedMesh mesh;
  for (const PlyElement& element : reader.header().elements) {
    const PlyProperty* const corners = element.find(true, "vertex_indices", "vertex_index");
    const bool strips = element.name == "tristrips";
    if (&element == &vertex) {
      mesh.coordinates = reader.triples(element, position);
      require_finite(mesh.coordinates, file);
    } else if (corners == nullptr || element.count == 0 || (!strips && element.name != "face")) {
      reader.skip(element);
    } else if (&vertex < &element && mesh.polygons.size() == 0 &&
               mesh.skips_faces(reader.header().layout, reader.rest(), known)) {
      return mesh;
    } else if (strips) {
      reader.strips(element, *corners, mesh.polygons);
    } else {
      reader.polygons(element, *corners, mesh.polygons);
    }
  }
  reader.finish();
  return mesh;
}

[[nodiscard]] inline ParsedMesh parse_ply(std::string_view bytes, const Path& file,
                                          const FaceBytes& known) {
  return first_reading({false, true}, [&](bool free_layout) {
    return read_ply({bytes, file, free_layout}, file, known);
  });
}

/// Three more numbers of each vertex, such as its normal.
struct PlyTriples {
  std::vector<double> values;  ///< Empty if the file has none.
  NumberType type;
};

/// Reads the properties that have these `names`, or else these `synonyms`.
[[nodiscard]] inline PlyTriples parse_ply_triples(std::string_view bytes, const Path& file,
                                                  const std::array<std::string_view, 3>& names,
                                                  const std::array<std::string_view, 3>& synonyms) {
  return first_reading({false, true}, [&](bool free_layout) {
    PlyReader reader(bytes, file, free_layout);
    const PlyElement& vertex = reader.vertices();
    PlyReader::Triple wanted;
    for (int k = 0; k < 3; ++k) wanted[k] = vertex.find(false, names[k], synonyms[k]);
    PlyTriples triples;
    if (std::ranges::count(wanted, nullptr) > 0) return triples;
    for (const PlyElement& element : reader.header().elements) {
      if (&element == &vertex) {
        triples = {reader.triples(element, wanted), wanted[0]->type};
      } else {
        reader.skip(element);
      }
    }
    reader.finish();
    return triples;
  });
}

}  // namespace dynsurf::detail
