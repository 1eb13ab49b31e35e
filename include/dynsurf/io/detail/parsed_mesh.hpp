#pragma once
/// @file
/// What each mesh format's parser produces.

#include <dynsurf/core/random.hpp>
#include <dynsurf/io/detail/polygons.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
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

/// For each vertex, the number of its position among the distinct ones, by first appearance.
template <Real Scalar>
[[nodiscard]] std::vector<int> position_numbers(const std::vector<Scalar>& coordinates) {
  const std::size_t count = coordinates.size() / 3;
  std::vector<int> numbers(count);
  std::vector<int> table(std::bit_ceil(2 * count + 1), -1);  // Open addressing; holds vertices.
  int distinct = 0;
  for (std::size_t v = 0; v < count; ++v) {
    const Scalar* const point = &coordinates[3 * v];
    std::uint64_t slot = 0;
    // Adding zero makes the two zeros one.
    for (int k = 0; k < 3; ++k)
      slot = Random(slot, std::bit_cast<std::uint64_t>(point[k] + 0.0)).bits();
    for (;; ++slot) {
      int& first = table[slot & (table.size() - 1)];
      if (first < 0) {
        first = static_cast<int>(v);
        numbers[v] = distinct++;
      } else if (std::equal(point, point + 3, &coordinates[3 * static_cast<std::size_t>(first)])) {
        numbers[v] = numbers[first];
      } else {
        continue;
      }
      break;
    }
  }
  return numbers;
}

/// Joins the vertices that have equal positions.
template <Real Scalar>
void weld(ParsedMesh<Scalar>& mesh) {
  const std::vector<int> numbers = position_numbers(mesh.coordinates);
  std::vector<Scalar> kept;
  for (std::size_t v = 0; v < numbers.size(); ++v) {
    if (3 * Index{numbers[v]} < std::ssize(kept)) continue;
    for (std::size_t k = 0; k < 3; ++k) kept.push_back(mesh.coordinates[3 * v + k]);
  }
  mesh.coordinates = std::move(kept);
  for (int& corner : mesh.polygons.corners) corner = numbers[corner];
}

}  // namespace dynsurf::detail
