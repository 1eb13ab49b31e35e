#pragma once
/// @file
/// Silhouettes, and how well a mesh's agree with observed ones.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/render/rasteriser.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace dynsurf {

/// 1 at the subject's pixels, 0 at the others.
using Silhouette = Image<std::uint8_t>;

/// The pixels whose centres lie in a face of #F × 3 `faces` over #V × 3 `vertices`.
/// @throws InvalidInput if the camera or the mesh is not sound.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] Silhouette render_silhouette(const Camera& camera, const V& vertices,
                                           const F& faces) {
  detail::require_sound(camera);
  Silhouette image = Silhouette::Zero(camera.height, camera.width);
  detail::for_each_span(camera, detail::VertexView<double>(vertices),
                        detail::checked_faces(faces, vertices.rows()),
                        [&](Index, Index row, Index first, Index end, const Eigen::Vector3d&) {
                          std::fill_n(&image(row, 0) + first, end - first, 1);
                        });
  return image;
}

/// The number of pixels that are zero in one image and not in the other.
/// @throws InvalidInput if the sizes differ.
[[nodiscard]] inline Index overlap_error(const Silhouette& a, const Silhouette& b) {
  require(a.rows() == b.rows() && a.cols() == b.cols(), "a silhouette of ", a.cols(), " by ",
          a.rows(), " pixels cannot be compared with one of ", b.cols(), " by ", b.rows());
  const auto differs = [&](Index i) { return (a.data()[i] != 0) != (b.data()[i] != 0); };
  constexpr Index run = 128;  // A byte counts a run, whose fixed length lets it be vectorised.
  Index count = 0, i = 0;
  for (; i + run <= a.size(); i += run) {
    std::uint8_t part = 0;
    for (Index j = 0; j < run; ++j) part += static_cast<std::uint8_t>(differs(i + j));
    count += part;
  }
  for (; i < a.size(); ++i) count += static_cast<Index>(differs(i));
  return count;
}

/// A camera and what it saw.
struct CameraView {
  Camera camera;          ///< Of the silhouette's size.
  Silhouette silhouette;  ///< The subject.
};

/// The silhouette overlap error: pixels where the mesh and a view disagree, averaged over views.
///
/// It is blind to sliding along the surface.
/// @throws InvalidInput if there are no views, or one or the mesh is not sound.
template <VertexMatrix V, FaceMatrix F>
[[nodiscard]] double overlap_error(std::span<const CameraView> views, const V& vertices,
                                   const F& faces) {
  require(!views.empty(), "the overlap error needs at least one view");
  Vector<double> errors(std::ssize(views));
  parallel_for(errors.size(), [&](Index i) {
    errors[i] = static_cast<double>(
        overlap_error(render_silhouette(views[i].camera, vertices, faces), views[i].silhouette));
  });
  return errors.mean();
}

}  // namespace dynsurf
