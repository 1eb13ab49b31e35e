#pragma once
/// @file
/// Frames from one array of positions.

#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/read_mesh.hpp>

#include <cmath>
#include <string>
#include <utility>

namespace dynsurf::detail {

/// A .npy, PC2 or MDD file of frames × vertices × 3, read a frame at a time. Thread-safe.
template <Real Scalar>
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
  }

  [[nodiscard]] Index size() const { return layout_.shape[0]; }
  [[nodiscard]] Index vertex_count() const { return layout_.shape[1]; }

  [[nodiscard]] Vertices<Scalar> vertices(Index t) const {
    const NumberType& type = layout_.type;
    const auto count = static_cast<std::size_t>(vertex_count());
    const std::size_t length = 3 * count * type.size;
    const std::string own =
        whole_.empty() ? read_part(file_, layout_.offset + t * length, length) : "";
    Vertices<Scalar> frame(vertex_count(), 3);
    if (whole_.empty()) {
      type.decode(own, 3 * count, type.size, frame.data());
    } else {
      const std::size_t stride = size() * type.size;
      for (std::size_t k = 0; k < 3; ++k) {
        type.decode(std::string_view(whole_).substr(t * type.size + k * count * stride), count,
                    stride, frame.data() + k, 3);
      }
    }
    require_finite<Scalar>({frame.data(), 3 * count}, file_, "frame " + std::to_string(t) + ", ");
    return frame;
  }

  /// The triangles in `source`: a mesh of as many vertices, or a .npy array of faces × corners.
  [[nodiscard]] Faces read_faces(const Path& source, const ReadMeshOptions& options) const {
    if (extension_of(source) != ".npy") {
      Mesh<Scalar> mesh = read_mesh<Scalar>(source, options);
      if (mesh.vertices.rows() != vertex_count()) {
        fail_in(file_, "holds ", vertex_count(), " points a frame, but ", source.string(), " has ",
                mesh.vertices.rows(), " vertices");
      }
      return std::move(mesh.faces);
    }
    const NpyArray<double> array = read_npy(source);
    if (array.shape.size() != 2 || array.shape[0] == 0 || array.shape[1] < 3) {
      fail_in(source, "no faces: the shape ", shape_text(array.shape), " is not faces x corners");
    }
    Polygons polygons;
    for (const double index : array.values) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count())) ||
          index != std::floor(index)) {
        fail_in(source, "face ", polygons.size(), ": ", out_of_range(index, vertex_count()));
      }
      polygons.corners.push_back(static_cast<int>(index));
      if (std::ssize(polygons.corners) % array.shape[1] == 0) polygons.close();
    }
    const Vertices<Scalar> first = vertices(0);
    return triangulate(polygons, std::vector(first.data(), first.data() + first.size()), source);
  }

 private:
  Path file_;
  ArrayLayout layout_;
  std::string whole_;
};

}  // namespace dynsurf::detail
