#pragma once
/// @file
/// Follows a template through frames that each have a mesh of their own.

#include <dynsurf/track/detail/engine.hpp>
#include <dynsurf/track/forest.hpp>
#include <dynsurf/track/types.hpp>

#include <utility>
#include <vector>

namespace dynsurf {

/// A point of a frame, and the template's vertex that a forest takes it for.
struct Detection {
  Eigen::Vector3d point;  ///< In the frame's coordinates.
  ForestMatch match;      ///< The vertex.
};

/// A raw frame that `Tracker::observe` has made ready.
struct Observation {
  detail::tracking::PreparedFrame frame;  ///< Opaque.
};

/// A frame with the patches that `Tracker::place` has fitted to it.
struct Placement {
  detail::tracking::PatchFit patches;     ///< Opaque.
  detail::tracking::PreparedFrame frame;  ///< Likewise.
};

/// The patch tracker of Cagniart, Boyer and Ilic (2010), one frame at a time, in constant memory.
///
/// Seams and triangle soup are welded inside, and frames may be wound either way. Separate pieces
/// of a frame that are not of the subject are ignored. Equal input gives equal results at any
/// thread count.
template <Real Scalar>
class Tracker {
 public:
  /// Takes the template, #V × 3 `vertices` and #F × 3 `faces`, whose pose is the first start.
  /// @throws InvalidInput if it is not finite, has no area, an option is out of range, or the
  ///   forest is for another template.
  template <VertexMatrix V, FaceMatrix F>
  Tracker(const V& vertices, const F& faces, const TrackOptions& options = {})
      : engine_(View(vertices), detail::checked_faces(faces, vertices.rows()), options) {}

  /// The same for a mesh of any type.
  template <TriangleMesh M>
  explicit Tracker(const M& mesh, const TrackOptions& options = {})
      : Tracker(vertices_of(mesh), faces_of(mesh), options) {}

  /// Makes the template in another pose, #V × 3 `vertices`, the start of the next frame.
  /// @throws InvalidInput if they are not finite or not as many as the template's.
  template <VertexMatrix V>
  void start_from(const V& vertices) {
    engine_.start_from(View(vertices));
  }

  /// Makes a mesh ready for `track`; one without faces is a point cloud, whose normals are
  /// estimated. It may be called concurrently, also with `track`.
  /// @throws InvalidInput if a vertex is not finite or a face names a missing one.
  template <TriangleMesh M>
  [[nodiscard]] Observation observe(const M& mesh) const {
    const auto& vertices = vertices_of(mesh);
    return {engine_.observe(
        detail::tracking::raw_surface(vertices, faces_of(mesh), Vertices<float>()))};
  }

  /// Likewise for #P × 3 `points` and their `normals`. Points without a normal are left out.
  /// @throws InvalidInput if the sizes differ or a point is not finite.
  template <VertexMatrix P, VertexMatrix N>
  [[nodiscard]] Observation observe(const P& points, const N& normals) const {
    return {engine_.observe(detail::tracking::raw_surface(points, Faces(), normals))};
  }

  /// Fits the template to the next frame.
  template <TriangleMesh M>
  TrackedFrame<Scalar> track(const M& mesh) {
    return track(observe(mesh));
  }

  /// Likewise for what this tracker has observed.
  TrackedFrame<Scalar> track(Observation observation) {
    return finish(place(std::move(observation)));
  }

  /// The first half of `track`: fits the patches.
  [[nodiscard]] Placement place(Observation observation) {
    return {engine_.place(observation.frame), std::move(observation.frame)};
  }

  /// The second half: fits the vertices. Frames come in the order in which they were placed, and
  /// the next may be placed meanwhile.
  TrackedFrame<Scalar> finish(const Placement& placement) {
    TrackedFrame<double> fit = engine_.finish(placement.frame, placement.patches);
    return {fit.vertices.template cast<Scalar>(),
            fit.iterations,
            fit.converged,
            fit.residual,
            fit.unexplained,
            fit.stray,
            fit.strain,
            fit.lost,
            std::move(fit.reason),
            fit.left_out,
            std::move(fit.distances),
            std::move(fit.curvature)};
  }

  /// The forest's matches in what would be the next frame. `track` finds them by itself.
  /// @throws InvalidInput if there is no forest.
  [[nodiscard]] std::vector<Detection> detect(const Observation& observation) const {
    std::vector<Detection> detections;
    for (const auto& anchor : engine_.detect(observation.frame)) {
      Eigen::RowVector3d point;
      engine_.model().units.to_input(anchor.target, point, 0);
      detections.push_back({{point[0], point[1], point[2]}, {anchor.vertex, anchor.confidence}});
    }
    return detections;
  }

 private:
  using View = detail::VertexView<double>;

  // As a dependent type, it is compiled only with a tracker.
  detail::tracking::Engine<std::enable_if_t<Real<Scalar>>> engine_;
};

/// The results have the scalar of the template.
template <VertexMatrix V, FaceMatrix F>
Tracker(const V&, const F&, const TrackOptions& = {}) -> Tracker<typename V::Scalar>;

/// Likewise.
template <TriangleMesh M>
Tracker(const M&, const TrackOptions& = {}) -> Tracker<MeshScalar<M>>;

}  // namespace dynsurf
