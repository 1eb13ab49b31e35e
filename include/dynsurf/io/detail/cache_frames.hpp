#pragma once
/// @file
/// Frames from one array of positions, and the faces that go with them.

#include <dynsurf/io/detail/correspondence.hpp>
#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/read_mesh.hpp>

#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A .npy, PC2 or MDD file of frames × vertices × 3, read a frame at a time. Thread-safe.
class CacheFrames {
 public:
  explicit CacheFrames(Path file) : file_(std::move(file)), layout_(read_array_layout(file_)) {
    std::vector<Index>& shape = layout_.shape;
    if (shape.size() < 2 || shape.size() > 3 || shape.back() != 3 || layout_.size() == 0) {
      fail_in(file_, "the shape ", shape_text(shape), " is not that of frames x vertices x 3");
    }
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    // In this order every frame is spread over the whole file.
    if (layout_.fortran_order) {
      whole_ = read_part(file_, layout_.offset, layout_.size() * layout_.type.size);
    }
    zeros_at_first_ = trailing_zeros(decode<double>(0));
  }

  [[nodiscard]] Index size() const { return layout_.shape[0]; }
  [[nodiscard]] Index vertex_count() const { return layout_.shape[1]; }

  /// The positions in frame `t`, less `offset`.
  template <Real Scalar>
  [[nodiscard]] Vertices<Scalar> vertices(Index t, const std::array<double, 3>& offset = {}) const {
    if (offset == std::array<double, 3>{}) return checked<Scalar>(t);
    return narrowed<Scalar>(coordinates_of(checked<double>(t)), offset);
  }

 private:
  /// So many more points at the origin than in frame 0, at a frame's end, were never written.
  static constexpr Index blank_points = 16;

  template <Real Scalar>
  [[nodiscard]] Vertices<Scalar> decode(Index t) const {
    const NumberType& type = layout_.type;
    const auto count = static_cast<std::size_t>(vertex_count());
    Vertices<Scalar> frame(vertex_count(), 3);
    if (whole_.empty()) {
      const std::size_t length = 3 * count * type.size;
      type.decode(read_part(file_, layout_.offset + t * length, length), 3 * count, type.size,
                  frame.data());
      return frame;
    }
    const std::size_t stride = size() * type.size;
    for (std::size_t k = 0; k < 3; ++k) {
      type.decode(std::string_view(whole_).substr(t * type.size + k * count * stride), count,
                  stride, frame.data() + k, 3);
    }
    return frame;
  }

  template <Real Scalar>
  [[nodiscard]] Vertices<Scalar> checked(Index t) const {
    Vertices<Scalar> frame = decode<Scalar>(t);
    const std::string place = "frame " + std::to_string(t) + ", ";
    require_finite<Scalar>(coordinates_of(frame), file_, place);
    const Index zeros = trailing_zeros(frame);
    if (zeros == vertex_count() || zeros >= zeros_at_first_ + blank_points) {
      fail_in(file_, place, "vertex ", vertex_count() - zeros, ": the frame runs into zeros");
    }
    return frame;
  }

  /// How many of the last points lie at the origin.
  template <Real Scalar>
  [[nodiscard]] static Index trailing_zeros(const Vertices<Scalar>& frame) {
    Index kept = frame.size();
    while (kept > 0 && frame.data()[kept - 1] == 0) --kept;
    return (frame.size() - kept) / 3;
  }

  Path file_;
  ArrayLayout layout_;
  std::string whole_;
  Index zeros_at_first_ = 0;
};

/// The polygons in an array of faces × corners or corners × faces, counted from 0 or from 1.
[[nodiscard]] inline Polygons array_polygons(const NpyArray<double>& array, Index vertex_count,
                                             const Path& file) {
  const std::vector<double>& values = array.values;
  if (array.shape.size() != 2 || values.empty() || array.shape[1] < 3) {
    fail_in(file, "no faces: the shape ", shape_text(array.shape), " is not faces x corners");
  }
  const Index rows = array.shape[0], columns = array.shape[1];
  // Three rows of four are quads, unless a row names a vertex twice.
  const bool transposed = (rows == 3 || rows == 4) && columns > rows &&
                          (columns > 4 || std::set(&values[0], &values[4]).size() < 4);
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const int first = *least == 1 && *most == static_cast<double>(vertex_count) ? 1 : 0;
  Polygons polygons;
  for (Index f = 0; f < (transposed ? columns : rows); ++f) {
    for (Index k = 0; k < (transposed ? rows : columns); ++k) {
      const double index = values[transposed ? k * columns + f : f * columns + k] - first;
      if (!(index >= 0 && index < static_cast<double>(vertex_count)) ||
          index != std::floor(index)) {
        fail_in(file, "face ", f, ": ", out_of_range(index + first, vertex_count));
      }
      polygons.corners.push_back(static_cast<int>(index));
    }
    polygons.close();
  }
  return polygons;
}

/// The triangles in `source`, a mesh or a .npy array, over the `points` of frame 0 of `cache`.
template <Real Scalar>
[[nodiscard]] Faces read_cache_faces(const Path& source, const Vertices<Scalar>& points,
                                     const Path& cache) {
  const auto refuse = [&](const auto&... why) {
    fail_in(source, "its faces do not fit frame 0 of ", cache.native(), ": ", why...);
  };
  if (extension_of(source) == ".npy") {
    Faces faces = triangulate<Scalar>(array_polygons(read_npy(source), points.rows(), source),
                                      coordinates_of(points), source);
    if (!joins_neighbours(faces, points)) refuse("they join points that lie far apart");
    return faces;
  }
  const Mesh<Scalar> mesh = read_mesh<Scalar>(source);
  const Correspondence match = match_vertices(mesh, {points, {}});
  Faces faces = mesh.faces;
  for (int& corner : std::span(faces.data(), faces.size())) {
    corner = match.original_of.empty() ? -1 : match.original_of[corner];
    if (corner >= 0) continue;
    refuse(match.failure(), " (", mesh.vertices.rows(), " vertices against ", points.rows(), ")");
  }
  return faces;
}

}  // namespace dynsurf::detail
