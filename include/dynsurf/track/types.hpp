#pragma once
/// @file
/// The tracker's options and results.

#include <dynsurf/mesh/mesh.hpp>

#include <memory>
#include <optional>
#include <string>

namespace dynsurf {

class Forest;

/// How observed points are given to patches.
enum class Assignment {
  soft,     ///< Shared among the patches and an outlier class, as in a Gaussian mixture.
  nearest,  ///< Each wholly to its nearest patch: plain ICP.
};

/// A plane. Of each frame, only the points x with `up` · x > `level` count.
struct Floor {
  Eigen::Vector3d up{0.0, 1.0, 0.0};  ///< Of unit length.
  double level = 0;                   ///< Just above the floor's own noise.
};

/// Options of `Tracker`. But for the floor, none depends on the unit of length or on the meshes'
/// density.
struct TrackOptions {
  Index patches = 300;  ///< Rigid patches to each subject, 1 to 2000. A coarse template gets fewer.
  double rigidity = 1;  ///< A factor on the stiffness between patches, 0.01 to 100.
  Assignment assignment = Assignment::soft;  ///< EM, or plain ICP.
  int max_iterations = 100;                  ///< From one start, at least 1.
  bool fit_vertices = true;                  ///< After the patches, let each vertex meet the frame.
  /// Trained for this template, or null. It recognises the subject's parts in any frame.
  std::shared_ptr<const Forest> forest{};
  std::optional<Floor> floor{};  ///< What to cut off each frame. `track_take` finds it by itself.
  bool curvature = false;        ///< Whether to fill in `TrackedFrame::curvature`.
};

/// The template as fitted to one frame.
template <Real Scalar>
struct TrackedFrame {
  Vertices<Scalar> vertices;  ///< #V × 3, in the template's own order.
  int iterations = 0;         ///< Of EM, over all the starts that were tried.
  bool converged = false;     ///< Whether the patches came to rest.
  double residual = 0;        ///< RMS distance from the vertices to the frame, in the input's unit.
  double unexplained = 0;     ///< The share of the frame's subject that is far from the fit.
  double stray = 0;           ///< The share of the fitted surface that is far from the frame.
  double strain = 0;     ///< How far neighbouring patches disagree, on average, in patch widths.
  bool lost = false;     ///< Whether `vertices` are not to be trusted.
  std::string reason{};  ///< If so, why.
  int left_out = 0;      ///< The frame's separate pieces that are not of the subject.
  Vector<float> distances{};  ///< #V: each vertex's from the frame. NaN if that is empty.
  /// #V × 6, if asked for: the frame's shape operator (xx, yy, zz, xy, xz, yz) at its nearest
  /// vertex that faces the same way, or NaN. A point cloud has none, so the fitted mesh's own
  /// stands in.
  Eigen::Matrix<float, Eigen::Dynamic, 6, Eigen::RowMajor> curvature{};
};

}  // namespace dynsurf
