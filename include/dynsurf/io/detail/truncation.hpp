#pragma once
/// @file
/// Signs that a text mesh was cut short. OBJ states no counts, so a cut between two faces leaves a
/// well-formed file, and so does a cut in the last number of any format.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <algorithm>
#include <cmath>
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

/// Whether the surface seems to go on where its faces stop: its unused vertices are late ones, the
/// last among them, and one lies beside the last face.
[[nodiscard]] inline bool stops_in_mid_surface(const ParsedMesh& mesh) {
  constexpr double reach = 2;              // Of the last face's longest side.
  constexpr std::size_t least_faces = 64;  // Fewer are no surface to go by.
  if (mesh.polygons.size() < least_faces) return false;
  const std::vector<char> used = used_vertices(mesh.polygons.corners, mesh.vertex_count());
  const Index first_unused = std::ranges::find(used, 0) - used.begin();
  if (used.back() != 0 || 2 * first_unused < std::ranges::count(used, 1)) return false;
  const auto distance = [&x = mesh.coordinates](Index a, Index b) {
    return std::hypot(x[3 * a] - x[3 * b], x[3 * a + 1] - x[3 * b + 1],
                      x[3 * a + 2] - x[3 * b + 2]);
  };
  const std::span<const int> last = mesh.polygons[mesh.polygons.size() - 1];
  const double side = std::max(
      {distance(last[0], last[1]), distance(last[1], last[2]), distance(last[2], last[0])});
  for (Index v = first_unused; v < mesh.vertex_count(); ++v) {
    if (used[v] == 0 && distance(v, last[0]) < reach * side) return true;
  }
  return false;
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
  if ((fewer_faces || (unused > 1 && stops_in_mid_surface(frame.mesh))) &&
      other.mesh.unused_count() == 0) {
    frame.fail(" and leave ", unused, " vertices unused, while ", other.file.filename().native(),
               " leaves none");
  }
}

}  // namespace dynsurf::detail
