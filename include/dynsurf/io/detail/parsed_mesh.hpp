#pragma once
/// @file
/// What each mesh format's parser produces.

#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/detail/polygons.hpp>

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

/// Which of `vertex_count` vertices are among the `corners`.
[[nodiscard]] inline std::vector<char> used_vertices(std::span<const int> corners,
                                                     Index vertex_count) {
  std::vector<char> used(vertex_count);
  for (const int v : corners) used[v] = 1;
  return used;
}

/// A mesh file's content.
struct ParsedMesh {
  std::vector<double> coordinates;  ///< x, y and z of each vertex.
  Polygons polygons;                ///< Empty if `repeats`.
  FaceBytes face_bytes;             ///< Empty if the format or the file has none.
  bool repeats = false;             ///< The faces were skipped, being the bytes already known.

  [[nodiscard]] Index vertex_count() const { return std::ssize(coordinates) / 3; }
  [[nodiscard]] bool has_faces() const { return repeats || polygons.size() > 0; }

  /// How many vertices are in no polygon.
  [[nodiscard]] Index unused_count() const {
    return std::ranges::count(used_vertices(polygons.corners, vertex_count()), 0);
  }

  /// Notes that the faces start at `rest`, and tells whether they are the `known` ones.
  bool skips_faces(const std::string& layout, std::string_view rest, const FaceBytes& known) {
    face_bytes = {std::to_string(vertex_count()) + ' ' + layout, rest};
    return repeats = face_bytes == known;
  }
};

/// Throws unless all `coordinates` are finite and within `max_coordinate`. `place` goes before the
/// vertex's number.
template <Real Scalar = double>
void require_finite(std::type_identity_t<std::span<const Scalar>> coordinates, const Path& file,
                    std::string_view place = "") {
  const Eigen::Map<const Vector<Scalar>> all(coordinates.data(), std::ssize(coordinates));
  if (all.cwiseAbs().sum() <= max_coordinate) return;
  const auto bad =
      std::ranges::find_if(coordinates, [](Scalar x) { return !(std::abs(x) <= max_coordinate); });
  if (bad == coordinates.end()) return;
  fail_in(file, place, "vertex ", (bad - coordinates.begin()) / 3, ": the coordinate ", *bad,
          std::isfinite(*bad) ? " is too large to be a measurement" : " is not a finite number");
}

/// Why `index` is no vertex number.
[[nodiscard]] inline std::string out_of_range(auto index, Index vertex_count) {
  return concat("vertex index ", index, " is out of range: there are ", vertex_count, " vertices");
}

}  // namespace dynsurf::detail
