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

/// Reads frames and tells whether they have the first frame's connectivity. Thread-safe.
///
/// Polygons are compared, not triangles, since the cut of a quad may change as it moves.
template <Real Scalar>
class MeshFrames {
 public:
  struct Frame {
    ParsedMesh<Scalar> parsed;  ///< Its `face_bytes` are gone.
    bool tracked = false;
  };

  /// Parses `bytes`, the content of the first frame's `file`.
  MeshFrames(std::string bytes, Path file, const ReadMeshOptions& options)
      : bytes_(std::move(bytes)),
        file_(std::move(file)),
        options_(options),
        first_(parse_any_mesh<Scalar>(bytes_, file_, options_)) {
    // Separate triangles are numbered alike in any mesh of their size. What tells their
    // connectivity is which corners coincide.
    const std::vector<int>& corners = first_.polygons.corners;
    if (std::ssize(corners) == first_.vertex_count() && first_.unused_count() == 0) {
      soup_ = first_.position_numbers();
      unconnected_stl_ = extension_of(file_) == ".stl" && soup_.back() + 1 == std::ssize(soup_);
    }
  }

  [[nodiscard]] Mesh<Scalar> first() const {
    return {first_.vertices(), triangulate(first_.polygons, first_.coordinates, file_)};
  }

  /// Parses another frame.
  [[nodiscard]] Frame parse(std::string_view bytes, const Path& file) const {
    Frame frame{parse_any_mesh<Scalar>(bytes, file, options_, first_.face_bytes)};
    const ParsedMesh<Scalar>& mesh = frame.parsed;
    frame.parsed.face_bytes = {};
    frame.tracked = mesh.vertex_count() == first_.vertex_count() &&
                    (mesh.repeats || same_polygons(mesh.polygons));
    if (!frame.tracked) {
      require_whole({mesh, bytes, file}, {first_, bytes_, file_});
      require_whole({first_, bytes_, file_}, {mesh, bytes, file});
    } else if (!soup_.empty()) {
      frame.tracked = !unconnected_stl_ && mesh.position_numbers() == soup_;
    }
    return frame;
  }

 private:
  struct Source {
    const ParsedMesh<Scalar>& mesh;
    std::string_view bytes;
    const Path& file;

    [[nodiscard]] bool ends_in_newline() const {
      return bytes.back() == '\n' || bytes.back() == '\r';
    }
  };

  /// Throws if `frame` looks cut short beside `other`, a frame of another connectivity. A text
  /// file cut in its last number is well-formed, and so is an OBJ file cut after any face.
  static void require_whole(const Source& frame, const Source& other) {
    const std::vector<int>& own = frame.mesh.polygons.corners;
    const std::vector<int>& others = other.mesh.polygons.corners;
    const bool obj = extension_of(frame.file) == ".obj";
    const bool mid_line = !frame.ends_in_newline() && other.ends_in_newline();
    const bool same_start = frame.mesh.vertex_count() == other.mesh.vertex_count() &&
                            own.size() <= others.size() &&
                            std::equal(own.begin(), own.end() - (mid_line ? 1 : 0), others.begin());
    if (same_start && (own.size() < others.size() ? obj : mid_line && own != others)) {
      fail_in(frame.file, "the file is truncated: its faces stop at number ",
              frame.mesh.polygons.size(), " of the ", other.mesh.polygons.size(), " in ",
              other.file.filename().string());
    }
    if (!obj || own.size() >= others.size()) return;
    const Index unused = frame.mesh.unused_count();
    if (unused > (mid_line ? 0 : frame.mesh.vertex_count() / 10) &&
        other.mesh.unused_count() == 0) {
      fail_in(frame.file, "the file is truncated: its faces stop at number ",
              frame.mesh.polygons.size(), " and leave ", unused, " vertices unused, while ",
              other.file.filename().string(), " leaves none");
    }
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
  ParsedMesh<Scalar> first_;
  std::vector<int> soup_;
  bool unconnected_stl_ = false;
  mutable std::once_flag sorted_once_;
  mutable Polygons sorted_;
};

}  // namespace dynsurf::detail
