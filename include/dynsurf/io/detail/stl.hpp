#pragma once
/// @file
/// STL (3D Systems, StereoLithography Interface Specification), in text and binary.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

inline constexpr std::size_t stl_header_bytes = 84;  ///< 80 of any kind, then the facet count.
inline constexpr std::size_t stl_facet_bytes = 50;   ///< A normal, three corners and two spare.

[[nodiscard]] inline std::vector<double> text_stl_corners(std::string_view bytes,
                                                          const Path& file) {
  TextReader text(bytes, file);
  const auto next_word = [&] {
    text.find_word();
    return lower_case(text.word());
  };
  const auto expect = [&](std::string_view wanted) {
    const std::string found = next_word();
    if (found != wanted) text.unexpected(found, excerpt(wanted));
  };
  std::vector<double> coordinates;
  do {
    expect("solid");
    text.next_line();
    for (std::string word = next_word(); word != "endsolid"; word = next_word()) {
      if (word == "color") {
        text.next_line();
        continue;
      }
      if (word != "facet") text.unexpected(word, "'facet' or 'endsolid'");
      // The normal is passed over: a facet without area often has NaN there.
      for (int skipped = 0; (word = next_word()) != "outer"; ++skipped) {
        if (skipped == 4) text.unexpected(word, "'outer loop'");
      }
      expect("loop");
      for (int corner = 0; corner < 3; ++corner) {
        expect("vertex");
        for (int k = 0; k < 3; ++k) coordinates.push_back(text.real());
      }
      expect("endloop");
      expect("endfacet");
    }
    text.next_line();
  } while (text.find_word());
  return coordinates;
}

[[nodiscard]] inline std::vector<double> binary_stl_corners(std::string_view bytes,
                                                            const Path& file) {
  if (bytes.size() < stl_header_bytes) fail_in(file, "the file is truncated in its header");
  const std::size_t facets = from_bytes<std::uint32_t>(&bytes[stl_header_bytes - 4]);
  const std::size_t held = (bytes.size() - stl_header_bytes) / stl_facet_bytes;
  const std::size_t end = stl_header_bytes + facets * stl_facet_bytes;
  if (facets > held || (facets < held && !is_padding(bytes.substr(end)))) {
    fail_in(file, "the header claims ", facets, " facets but the file holds ", held,
            ": it is truncated or damaged");
  }
  if (facets > 0 && bytes.find_first_not_of('\0', end - stl_facet_bytes) >= end) {
    fail_in(file, "the last of its ", facets, " facets is blank: the file runs into zeros");
  }
  std::vector<double> coordinates(9 * facets);
  for (std::size_t f = 0; f < facets; ++f) {
    const char* const corners = &bytes[stl_header_bytes + f * stl_facet_bytes + 12];
    for (std::size_t k = 0; k < 9; ++k) coordinates[9 * f + k] = from_bytes<float>(corners + 4 * k);
  }
  require_finite(coordinates, file);
  return coordinates;
}

/// Three vertices of its own for every facet.
[[nodiscard]] inline ParsedMesh parse_stl(std::string_view bytes, const Path& file) {
  // A binary header may begin with "solid" too, but its facet count ends in a control character.
  const bool binary = std::ranges::any_of(bytes.substr(0, stl_header_bytes),
                                          [](unsigned char c) { return c < '\t'; });
  ParsedMesh mesh;
  mesh.coordinates = binary ? binary_stl_corners(bytes, file) : text_stl_corners(bytes, file);
  mesh.polygons.corners.resize(mesh.vertex_count());
  std::iota(mesh.polygons.corners.begin(), mesh.polygons.corners.end(), 0);
  mesh.polygons.close_triangles();
  return mesh;
}

}  // namespace dynsurf::detail
