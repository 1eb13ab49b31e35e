#pragma once
/// @file
/// Signs that a text mesh was cut short. OBJ states no counts, so a cut between two faces leaves a
/// well-formed file, and so does a cut in the last number of any format.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// A mesh with faces, and the file that it came from.
struct MeshText {
  const ParsedMesh& mesh;
  std::string_view bytes;
  const Path& file;

  [[nodiscard]] bool is_obj() const { return extension_of(file) == ".obj"; }
  [[nodiscard]] bool ends_in_newline() const {
    return bytes.back() == '\n' || bytes.back() == '\r';
  }
  /// Whether it is an OBJ file whose last line is a face.
  [[nodiscard]] bool ends_in_face() const {
    const std::string_view text = trimmed(bytes);
    return is_obj() && text.substr(text.find_last_of("\r\n") + 1).starts_with('f');
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_in(file, "the file is truncated: its faces stop at number ", mesh.polygons.size(),
            parts...);
  }
};

/// The count of something in an OBJ file's opening comments, as in "# Faces: 12", "# 12 faces" or
/// "# number of triangles: 12".
[[nodiscard]] inline std::optional<Index> stated_count(std::string_view bytes,
                                                       std::string_view noun) {
  constexpr std::size_t comment_bytes = 1024;
  constexpr std::string_view digits = "0123456789";
  const std::string start = lower_case(bytes.substr(0, comment_bytes));
  const std::string_view text = std::string_view(start).substr(0, start.find("\nv "));
  const std::size_t at = text.find(noun);
  if (at == std::string_view::npos) return std::nullopt;
  if (std::string_view after = text.substr(at + noun.size()); after.starts_with(':')) {
    after = trimmed(after, ": ");
    return to_number<Index>(after.substr(0, after.find_first_not_of(digits)));
  }
  const std::string_view before = trimmed(text.substr(0, at), " ");
  return to_number<Index>(before.substr(before.find_last_not_of(digits) + 1));
}

/// Whether the surface seems to go on where its faces stop: an unused vertex lies beside the last.
[[nodiscard]] inline bool stops_in_mid_surface(const ParsedMesh& mesh) {
  constexpr std::size_t least_faces = 64;  // Fewer are no surface to go by.
  constexpr std::size_t last_faces = 24;
  constexpr double reach = 2;  // Of the longest first side among those.
  const Polygons& faces = mesh.polygons;
  if (faces.size() < least_faces) return false;
  const std::vector<char> used = used_vertices(faces.corners, mesh.vertex_count());
  const auto squared_distance = [&x = mesh.coordinates](Index a, Index b) {
    double sum = 0;
    for (Index k = 0; k < 3; ++k)
      sum += (x[3 * a + k] - x[3 * b + k]) * (x[3 * a + k] - x[3 * b + k]);
    return sum;
  };
  double side = 0;
  double gap = std::numeric_limits<double>::infinity();
  for (std::size_t p = faces.size() - last_faces; p < faces.size(); ++p) {
    side = std::max(side, squared_distance(faces[p][0], faces[p][1]));
    for (Index v = 0; v < mesh.vertex_count(); ++v) {
      if (used[v] == 0) gap = std::min(gap, squared_distance(v, faces[p][0]));
    }
  }
  return gap < reach * reach * side;
}

/// Throws if an OBJ file looks cut short by itself. Signs that a part of a larger mesh shows too
/// count only for a file that stands `alone`.
inline void require_whole(const MeshText& text, bool alone) {
  const ParsedMesh& mesh = text.mesh;
  if (mesh.polygons.size() == 0 || !text.ends_in_face()) return;
  constexpr std::string_view remedy = " (if it is whole, end it with a comment line)";
  const Index triangles = std::ssize(mesh.polygons.corners) - 2 * std::ssize(mesh.polygons.ends);
  for (const std::string_view noun : {"faces", "triangles"}) {
    const Index stated = stated_count(text.bytes, noun).value_or(0);
    if (stated > triangles && stated_count(text.bytes, "vertices") == mesh.vertex_count()) {
      text.fail(" of the ", stated, " that its first lines announce", remedy);
    }
  }
  const Index stray = 16 + mesh.vertex_count() / 100;  // As many as whole files often have.
  const bool mid_line = !text.ends_in_newline();
  if (!mid_line && (!alone || triangles >= 2 * (mesh.vertex_count() - stray))) return;
  const Index unused = mesh.unused_count();
  if (unused <= stray) return;
  if (mid_line) {
    TextReader end(text.bytes, text.file);
    end.seek(text.bytes.data() + text.bytes.size());
    end.fail("the file is truncated: it stops within a face and leaves ", unused,
             " vertices unused", remedy);
  }
  if (stops_in_mid_surface(mesh)) text.fail(" and leave ", unused, " vertices unused", remedy);
}

/// Throws if `frame` looks cut short beside `other`, a frame of another connectivity.
inline void require_whole(const MeshText& frame, const MeshText& other) {
  const std::vector<int>& own = frame.mesh.polygons.corners;
  const std::vector<int>& others = other.mesh.polygons.corners;
  if (others.empty() || frame.mesh.vertex_count() == 0) return;
  if (own.empty()) frame.fail(", while ", other.file.filename().native(), " has faces");
  const bool mid_line = !frame.ends_in_newline() && other.ends_in_newline();
  const bool same_start = frame.mesh.vertex_count() == other.mesh.vertex_count() &&
                          own.size() <= others.size() &&
                          std::equal(own.begin(), own.end() - (mid_line ? 1 : 0), others.begin());
  if (same_start && (own.size() < others.size() ? frame.is_obj() : mid_line && own != others)) {
    frame.fail(" of the ", other.mesh.polygons.size(), " in ", other.file.filename().native());
  }
  const Index count = frame.mesh.vertex_count();
  if (!frame.ends_in_face() || (!mid_line && std::ssize(own) >= 6 * count - 12)) return;
  const Index unused = frame.mesh.unused_count();
  const bool fewer_faces = own.size() < others.size() && unused > (mid_line ? 0 : count / 10);
  // Some frame of a take with holes has one beside its last face by chance, but not the last vertex
  // in it.
  const bool broken_off =
      unused > 1 && std::ranges::count(own, count - 1) == 0 && stops_in_mid_surface(frame.mesh);
  if ((fewer_faces || broken_off) && other.mesh.unused_count() == 0) {
    frame.fail(" and leave ", unused, " vertices unused, while ", other.file.filename().native(),
               " leaves none");
  }
}

}  // namespace dynsurf::detail
