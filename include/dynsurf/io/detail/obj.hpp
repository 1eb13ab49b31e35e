#pragma once
/// @file
/// Wavefront OBJ (Advanced Visualizer manual, appendix B1): the `v`, `vn` and `f` statements.

#include <dynsurf/io/detail/obj_lines.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

[[nodiscard]] inline ParsedMesh parse_obj(std::string_view bytes, const Path& file,
                                          const FaceBytes& known) {
  TextReader text(bytes, file);
  ParsedMesh mesh;
  mesh.coordinates.reserve((bytes.size() - std::min(bytes.size(), known.bytes.size())) /
                           (known.bytes.empty() ? 16 : 8));
  // A face may name a vertex that comes later, so the highest such index is checked at the end.
  std::int64_t highest = 0;
  const char* highest_at = nullptr;

  const auto read_face = [&] {
    const Index count = mesh.vertex_count();
    do {
      const std::int64_t index = text.integer('/');
      text.skip_word();  // The texture coordinate and the normal.
      if (index <= 0 || index > count) [[unlikely]] {
        if (index == 0) text.fail("vertex index 0 is out of range: OBJ counts from 1");
        if (index < -count) text.fail(out_of_range(index, count), " so far");
        if (index > highest) highest_at = text.position();
        highest = std::max(highest, index);
      }
      mesh.polygons.corners.push_back(static_cast<int>(index > 0 ? index - 1 : count + index));
    } while (text.more_on_line());
    if (mesh.polygons.close()) return;
    if (text.rest().empty()) text.unexpected("", "a face's third corner");
    text.fail("a face has fewer than 3 corners");
  };

  // A plain line is likely to be followed by more.
  while (text.find_word()) {
    if (text.skip_letter('v')) {
      for (int k = 0; k < 3; ++k) mesh.coordinates.push_back(text.real());
      mesh.face_bytes.bytes = {};
      const bool plain = !text.more_on_line();  // A weight or a colour may follow.
      text.next_line();
      if (plain) read_plain_vertices(text, mesh.coordinates);
    } else if (text.skip_letter('f')) {
      if (mesh.polygons.size() == 0) {
        if (mesh.skips_faces("obj", text.rest(), known)) return mesh;
        // A closed surface has twice as many triangles as vertices.
        mesh.polygons.reserve_triangles(
            std::min<Index>(2 * mesh.vertex_count() + 256, std::ssize(text.rest()) / 8));
      }
      read_face();
      text.next_line();
      if (mesh.polygons[mesh.polygons.size() - 1].size() == 3) {
        read_plain_triangles(text, mesh.vertex_count(), mesh.polygons);
      }
    } else if (const unsigned char c = *text.position(); c < ' ' && c != '\x1a') {
      text.fail("found binary data where an OBJ statement should be");
    } else {
      text.next_line();
    }
  }
  if (highest > mesh.vertex_count()) {
    text.seek(highest_at);
    text.fail(out_of_range(highest, mesh.vertex_count()));
  }
  if (mesh.face_bytes.bytes.empty()) mesh.face_bytes = {};
  return mesh;
}

/// The three numbers of each `vn` statement.
[[nodiscard]] inline std::vector<double> parse_obj_normals(std::string_view bytes,
                                                           const Path& file) {
  std::vector<double> normals;
  for (TextReader text(bytes, file); text.find_word(); text.next_line()) {
    if (text.word() != "vn") continue;
    for (int k = 0; k < 3; ++k) normals.push_back(text.real());
  }
  return normals;
}

}  // namespace dynsurf::detail
