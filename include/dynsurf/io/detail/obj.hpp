#pragma once
/// @file
/// Wavefront OBJ (Advanced Visualizer manual, appendix B1): the `v` and `f` statements.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <cstdint>
#include <string_view>

namespace dynsurf::detail {

template <Real Scalar>
[[nodiscard]] ParsedMesh<Scalar> parse_obj(std::string_view bytes, const Path& file,
                                           const FaceBytes& known = {}) {
  TextReader text(bytes, file);
  ParsedMesh<Scalar> mesh;
  mesh.coordinates.reserve((bytes.size() - std::min(bytes.size(), known.bytes.size())) / 8);
  // A face may name a vertex that comes later, so the highest such index is checked at the end.
  std::int64_t highest = 0;
  const char* highest_at = nullptr;
  bool ends_in_face = false;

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
    ends_in_face = text.rest().empty();
    if (mesh.polygons.close()) return;
    if (ends_in_face) text.unexpected("", "a face's third corner");
    text.fail("a face has fewer than 3 corners");
  };

  for (; text.find_word(); text.next_line()) {
    if (text.skip_letter('v')) {
      // A weight or a colour may follow.
      for (int k = 0; k < 3; ++k) mesh.coordinates.push_back(text.real<Scalar>());
      mesh.face_bytes.bytes = {};
    } else if (text.skip_letter('f')) {
      if (mesh.polygons.size() == 0) {
        if (mesh.skips_faces("obj", text.rest(), known)) return mesh;
        // A closed surface has twice as many triangles as vertices.
        mesh.polygons.reserve_triangles(
            std::min(2 * mesh.vertex_count(), std::ssize(text.rest()) / 8));
      }
      read_face();
    } else if (const unsigned char c = *text.position(); c < ' ' && c != '\x1a') {
      text.fail("found binary data where an OBJ statement should be");
    }
  }
  if (highest > mesh.vertex_count()) {
    text.seek(highest_at);
    text.fail(out_of_range(highest, mesh.vertex_count()));
  }
  // Nothing in the format says how long it is, but a few stray vertices are all that is usual.
  if (ends_in_face && mesh.unused_count() > 16 + mesh.vertex_count() / 100) {
    text.fail("the file is truncated: it stops within a face and leaves ", mesh.unused_count(),
              " vertices unused (if it is whole, end it with a newline)");
  }
  if (mesh.face_bytes.bytes.empty()) mesh.face_bytes = {};
  return mesh;
}

}  // namespace dynsurf::detail
