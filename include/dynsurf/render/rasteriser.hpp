#pragma once
/// @file
/// Finds the pixels that a mesh's triangles cover.

#include <dynsurf/mesh/traits.hpp>
#include <dynsurf/render/camera.hpp>
#include <dynsurf/render/detail/spans.hpp>

namespace dynsurf {

/// Height × width pixels.
template <class Pixel>
using Image = Eigen::Array<Pixel, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// What a camera sees of a mesh.
struct Raster {
  Image<int> face;     ///< The nearest face at each pixel, or -1.
  Image<float> depth;  ///< Its w there, or infinity.
};

/// Renders both sides of #F × 3 `faces` over #V × 3 `vertices`, with a depth buffer.
/// @throws InvalidInput if the camera or the mesh is not sound.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Raster rasterise(const Camera& camera, const V& vertices, const F& faces) {
  detail::require_sound(camera);
  Raster raster{Image<int>::Constant(camera.height, camera.width, -1),
                Image<float>::Zero(camera.height, camera.width)};
  detail::for_each_span(
      camera, detail::VertexView<double>(vertices), detail::checked_faces(faces, vertices.rows()),
      [&](Index face, Index row, Index first, Index end, const Eigen::Vector3d& plane) {
        for (Index column = first; column < end; ++column) {
          const auto nearness = static_cast<float>(
              plane.dot(Eigen::Vector3d(static_cast<double>(column), static_cast<double>(row), 1)));
          if (nearness <= raster.depth(row, column)) continue;
          raster.depth(row, column) = nearness;
          raster.face(row, column) = static_cast<int>(face);
        }
      });
  raster.depth = raster.depth.inverse();
  return raster;
}

}  // namespace dynsurf
