#pragma once
/// @file
/// Trains a correspondence forest on a tracked sequence.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/track/forest.hpp>

#include <functional>
#include <optional>

namespace dynsurf {

/// Options of `train_forest`.
struct ForestOptions {
  int trees = 8;   ///< 1 to 64.
  int depth = 24;  ///< The most branches from root to leaf, 1 to 40.
  int pairs = 40;  ///< Offset pairs tried at each branch, each in all eight channels; 1 to 20,000.
  Index poses = 600;   ///< Training poses, 1 to 10,000. Each takes about 1 MB.
  Index voxels = 400;  ///< Drawn from each pose for each tree, 1 to 10,000.
  int bends = 8;    ///< The most random bends of limbs in a pose; with 0, poses stay as recorded.
  double cell = 1;  ///< The voxels' edge, in 1/80 of the root of the template's area; 0.25 to 16.
  bool local_frames = false;  ///< Whether half of the pairs tried are local.
  /// Away from the floor, on the template. If unset, it is the axis that the frames stand along.
  std::optional<Eigen::Vector3d> up{};
  std::optional<Torso> torso{};  ///< The template's joints, in its coordinates.
  std::uint64_t seed = 0;        ///< Of the poses and the trees.
};

namespace detail::tracking {

/// `frame(t)` gives the template's vertices in each of `frames` frames.
template <class = void>
[[nodiscard]] Forest grow_forest(const VertexView<double>& vertices, const Faces& faces,
                                 Index frames, const std::function<Vertices<double>(Index)>& frame,
                                 const ForestOptions& options, const Progress& progress);

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Forest grow_forest(const VertexView<double>&, const Faces&, Index,
                                   const std::function<Vertices<double>(Index)>&,
                                   const ForestOptions&, const Progress&);
#endif

}  // namespace detail::tracking

/// Trains a forest to find the points of `template_mesh` in frames of the same subject.
///
/// `sequence` shows the template's vertices in other poses. The forest is meant for motions that it
/// has not seen, so each training pose is a frame with its limbs bent at random. Equal input and
/// seed give an equal forest at any thread count.
/// @throws InvalidInput if an option is out of range, the sequence is empty or has other vertices
///   than the template, or the joints are collinear.
/// @throws Cancelled if `progress` returns false.
template <TrackedSequence S, TriangleMesh M>
[[nodiscard]] Forest train_forest(const S& sequence, const M& template_mesh,
                                  const ForestOptions& options = {},
                                  const Progress& progress = {}) {
  const detail::VertexView<double> vertices(vertices_of(template_mesh));
  const Faces faces = detail::checked_faces(faces_of(template_mesh), vertices.size());
  const auto frame = [&](Index t) -> Vertices<double> {
    return sequence.vertices(t).template cast<double>();
  };
  return detail::tracking::grow_forest(vertices, faces, sequence.size(), frame, options, progress);
}

}  // namespace dynsurf

#ifndef DYNSURF_SEPARATE_COMPILATION
#include <dynsurf/track/detail/forest_trainer.hpp>
#endif
