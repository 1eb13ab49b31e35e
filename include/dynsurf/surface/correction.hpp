#pragma once
/// @file
/// Curvature correction (section 3.2 of the paper): tracking smooths wrinkles away, so curvature
/// is measured on each raw frame and carried to the tracked vertices.

#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/surface/feature.hpp>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf {

/// Carries the curvature of raw frames to the vertices of one template.
class CurvatureCorrection {
 public:
  /// Seams of the template and of the frames are welded, and inward faces turned.
  /// @throws InvalidInput if a vertex is not finite or a face names a missing one.
  template <class = void>
  explicit CurvatureCorrection(const Mesh<float>& template_mesh)
      : surface_(outward_seamless(template_mesh.vertices, template_mesh.faces)) {}

  /// For each of the #V × 3 `tracked` vertices, the tensor at the nearest vertex of `raw` whose
  /// normal agrees. NaN where there is none near. It may be called
  /// concurrently.
  /// @throws InvalidInput if `tracked` does not fit the template, or `raw` is malformed.
  template <class = void>
  [[nodiscard]] CurvatureTensors operator()(const Vertices<float>& tracked,
                                            const Mesh<float>& raw) const {
    const auto [topology, nearest] = overlay(tracked, surface_, raw);
    detail::CurvatureField<float> field;
    field.fit(detail::single_frame(detail::VertexView(raw.vertices)), topology);
    CurvatureTensors tensors =
        CurvatureTensors::Constant(tracked.rows(), 6, std::numeric_limits<float>::quiet_NaN());
    for (Index v = 0; v < tracked.rows(); ++v) {
      if (nearest[v] >= 0) std::ranges::copy(field.shape_operator(nearest[v]), &tensors(v, 0));
    }
    return tensors;
  }

 private:
  Seamless surface_;
};

/// A `CorrectedSequence` in memory. Fill it from `track_sequence`'s callback.
class CorrectedMeshSequence {
 public:
  /// An empty sequence over the template's vertices and faces.
  template <class = void>
  explicit CorrectedMeshSequence(const Mesh<float>& template_mesh)
      : correction_(template_mesh), meshes_(template_mesh.faces) {}

  /// Appends the template's `vertices` as fitted to `raw`, or as left when the tracker lost it.
  template <class = void>
  void push_back(Vertices<float> vertices, const Mesh<float>& raw, bool lost = false) {
    curvature_.push_back(correction_(vertices, raw));
    meshes_.push_back(std::move(vertices));
    lost_.push_back(lost);
  }

  [[nodiscard]] Index size() const { return meshes_.size(); }           ///< The number of frames.
  [[nodiscard]] const Faces& faces() const { return meshes_.faces(); }  ///< The template's.
  /// The positions in frame `t`.
  [[nodiscard]] const Vertices<float>& vertices(Index t) const { return meshes_.vertices(t); }
  /// The raw frame's curvature at them.
  [[nodiscard]] const CurvatureTensors& curvature(Index t) const { return curvature_[t]; }
  /// Whether the tracker lost frame `t`.
  [[nodiscard]] bool lost(Index t) const { return lost_[t]; }

 private:
  CurvatureCorrection correction_;
  MeshSequence<float> meshes_;
  std::vector<CurvatureTensors> curvature_;
  std::vector<bool> lost_;
};

}  // namespace dynsurf
