#pragma once
/// @file
/// Mesh files read as frames, each compared with the first.

#include <dynsurf/io/read_mesh.hpp>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf::detail {

struct ParsedFrame {
  ParsedMesh mesh;  ///< Its `face_bytes` are gone.
  bool tracked = false;

  [[nodiscard]] bool is_empty() const { return mesh.vertex_count() == 0; }
};

/// Reads frames and tells whether they have the first frame's connectivity. Thread-safe.
///
/// Polygons are compared, not triangles, since the cut of a quad may change as it moves.
template <class = void>
class MeshFrames {
 public:
  /// Parses `bytes`, the content of the first frame's `file`.
  MeshFrames(std::string bytes, Path file, const ReadMeshOptions& options)
      : bytes_(std::move(bytes)),
        file_(std::move(file)),
        options_(options),
        first_(parse_any_mesh(bytes_, file_, options_)) {
    // Separate triangles are numbered alike in any mesh of their size. What tells their
    // connectivity is which corners coincide.
    const std::vector<int>& corners = first_.polygons.corners;
    if (!corners.empty() && std::ssize(corners) == first_.vertex_count() &&
        first_.unused_count() == 0) {
      const auto welded = welded_points(first_);
      for (const int place : welded.welded_of) first_copies_.push_back(welded.original_of[place]);
      unconnected_stl_ =
          extension_of(file_) == ".stl" && welded.original_of.size() == corners.size();
    }
  }

  [[nodiscard]] MeshText first() const { return {first_, bytes_, file_}; }

  /// Parses another frame.
  [[nodiscard]] ParsedFrame parse(std::string_view bytes, const Path& file) const {
    ParsedFrame frame{parse_any_mesh(bytes, file, options_, first_.face_bytes)};
    const ParsedMesh& mesh = frame.mesh;
    frame.mesh.face_bytes = {};
    frame.tracked = mesh.has_faces() && mesh.vertex_count() == first_.vertex_count() &&
                    (mesh.repeats || same_polygons(mesh.polygons));
    if (!frame.tracked) {
      require_whole({mesh, bytes, file}, first());
      require_whole(first(), {mesh, bytes, file});
    } else if (!first_copies_.empty()) {
      frame.tracked = !unconnected_stl_ && corners_coincide(mesh);
    }
    return frame;
  }

 private:
  [[nodiscard]] bool corners_coincide(const ParsedMesh& mesh) const {
    const double* point = mesh.coordinates.data();
    for (const Index first : first_copies_) {
      if (!std::equal(point, point + 3, &mesh.coordinates[3 * first])) return false;
      point += 3;
    }
    return true;
  }

  [[nodiscard]] bool same_polygons(const Polygons& polygons) const {
    if (polygons.corners.size() != first_.polygons.corners.size()) return false;
    if (polygons == first_.polygons) return true;
    std::call_once(sorted_once_, [&] { sorted_ = canonical(first_.polygons); });
    return canonical(polygons) == sorted_;
  }

  std::string bytes_;
  Path file_;
  ReadMeshOptions options_;
  ParsedMesh first_;
  std::vector<int> first_copies_;  // Of each corner, if the triangles are separate.
  bool unconnected_stl_ = false;
  mutable std::once_flag sorted_once_;
  mutable Polygons sorted_;
};

}  // namespace dynsurf::detail
