#pragma once
/// @file
/// What each mesh format's parser produces.

#include <dynsurf/io/detail/polygons.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// The end of a file from its first face on, when no vertex follows. Another file that ends
/// alike has the same faces, so a sequence parses them once.
struct FaceBytes {
  std::string layout;      ///< All else that their meaning depends on, such as the header.
  std::string_view bytes;  ///< A view into the file.

  bool operator==(const FaceBytes&) const = default;
};

/// A mesh file's content.
template <Real Scalar>
struct ParsedMesh {
  std::vector<Scalar> coordinates;  ///< x, y and z of each vertex.
  Polygons polygons;                ///< Empty if `repeats`.
  FaceBytes face_bytes;             ///< Empty if the format or the file has none.
  bool repeats = false;             ///< The faces were skipped, being the bytes already known.

  [[nodiscard]] Index vertex_count() const { return std::ssize(coordinates) / 3; }
  [[nodiscard]] Vertices<Scalar> vertices() const {
    return Eigen::Map<const Vertices<Scalar>>(coordinates.data(), vertex_count(), 3);
  }

  /// How many vertices are in no polygon.
  [[nodiscard]] Index unused_count() const {
    std::vector<char> used(vertex_count());
    for (const int v : polygons.corners) used[v] = 1;
    return std::ranges::count(used, 0);
  }

  /// For each vertex, the number of its position among the distinct ones.
  [[nodiscard]] std::vector<int> position_numbers() const {
    return dynsurf::weld(vertices(), Faces()).welded_of;
  }

  /// Joins the vertices that have equal positions.
  void weld() {
    const Welded<Scalar> welded = dynsurf::weld(vertices(), Faces());
    const Vertices<Scalar>& kept = welded.mesh.vertices;
    coordinates.assign(kept.data(), kept.data() + kept.size());
    for (int& corner : polygons.corners) corner = welded.welded_of[corner];
  }

  /// Notes that the faces start at `rest`, and tells whether they are the `known` ones.
  bool skips_faces(const std::string& layout, std::string_view rest, const FaceBytes& known) {
    face_bytes = {std::to_string(vertex_count()) + ' ' + layout, rest};
    return repeats = face_bytes == known;
  }
};

/// Throws unless all `coordinates` are finite. `place` goes before the vertex's number.
template <Real Scalar>
void require_finite(std::span<const Scalar> coordinates, const Path& file,
                    std::string_view place = "") {
  const Eigen::Map<const Vector<Scalar>> all(coordinates.data(), std::ssize(coordinates));
  if ((all * 0).sum() == 0) return;
  const auto bad = std::ranges::find_if(coordinates, [](Scalar x) { return !std::isfinite(x); });
  fail_in(file, place, "vertex ", (bad - coordinates.begin()) / 3, ": the coordinate ", *bad,
          " is not a finite number");
}

/// Why `index` is no vertex number.
[[nodiscard]] inline std::string out_of_range(auto index, Index vertex_count) {
  return concat("vertex index ", index, " is out of range: there are ", vertex_count, " vertices");
}

}  // namespace dynsurf::detail
