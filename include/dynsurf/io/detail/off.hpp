#pragma once
/// @file
/// The Object File Format of Geomview, in text: OFF with any of the prefixes ST, C and N.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace dynsurf::detail {

/// Moves past the keyword, which may be absent or run into the first count.
inline void skip_off_keyword(TextReader& text) {
  text.find_word();
  const char* const start = text.position();
  const std::string_view keyword = text.word();
  if (std::ranges::all_of(keyword, is_digit)) return text.seek(start);
  std::string_view rest = keyword;
  for (const std::string_view prefix : {"ST", "C", "N"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  if (!rest.starts_with("OFF")) text.unexpected(keyword, "the keyword of a 3D OFF file");
  text.seek(rest.data() + 3);
  if (text.find_word() && text.rest().starts_with("BINARY")) {
    text.fail("binary OFF is not supported; save it as text");
  }
}

template <Real Scalar>
[[nodiscard]] ParsedMesh<Scalar> parse_off(std::string_view bytes, const Path& file,
                                           const FaceBytes& known = {}) {
  TextReader text(bytes, file);
  skip_off_keyword(text);
  const std::int64_t vertices = text.integer();
  const std::int64_t faces = text.integer();
  const std::int64_t room = std::ssize(text.rest()) / 6;  // No line is shorter than "0 0 0\n".
  if (vertices < 0 || faces < 0 || vertices > room || faces > room - vertices) {
    text.fail("the header claims ", vertices, " vertices and ", faces, " faces, which ",
              bytes.size(), " bytes cannot hold: the file is truncated or damaged");
  }
  // Whatever follows a vertex or a face on its line is a normal, a colour or the like.
  const auto next_row = [&] {
    text.next_line();
    return text.find_word();
  };

  ParsedMesh<Scalar> mesh;
  mesh.coordinates.resize(3 * vertices);
  for (std::int64_t v = 0; v < vertices; ++v) {
    next_row();
    for (int k = 0; k < 3; ++k) mesh.coordinates[3 * v + k] = text.real<Scalar>();
  }
  if (mesh.skips_faces("off " + std::to_string(faces), text.rest(), known)) return mesh;
  mesh.polygons.reserve_triangles(faces);
  for (std::int64_t f = 0; f < faces; ++f) {
    next_row();
    const std::int64_t corners = text.integer();
    if (corners < 3) text.fail("a face has fewer than 3 corners");
    for (std::int64_t c = 0; c < corners; ++c) {
      const std::int64_t index = text.integer();
      if (index < 0 || index >= vertices) text.fail(out_of_range(index, vertices));
      mesh.polygons.corners.push_back(static_cast<int>(index));
    }
    mesh.polygons.close();
  }
  // Some programs list the edges too, two numbers a line.
  if (faces > 0 && next_row() && !text.word().empty() && !text.word().empty() &&
      !text.word().empty() && text.more_on_line()) {
    text.fail("there are more faces than the header's ", faces);
  }
  return mesh;
}

}  // namespace dynsurf::detail
