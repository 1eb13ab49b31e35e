#pragma once
/// @file
/// Tracks a take as a studio delivers it: with a floor, litter and props, and with no template.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/track/types.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf {

/// One frame of a take. It may be empty.
struct TakeFrame {
  Vertices<float> vertices{};  ///< #V × 3.
  Faces faces{};               ///< #F × 3; none for a point cloud.
  Vertices<float> normals{};   ///< #V × 3 for a point cloud that has them; else none.
};

/// Frames that are read when they are needed, some of them more than once.
struct Take {
  Index size = 0;                           ///< The number of frames.
  std::function<TakeFrame(Index)> frame{};  ///< It is called concurrently.
};

/// Options of `track_take`.
struct TakeOptions {
  /// The mesh to follow, in any unit, place and orientation. Without one, a frame is chosen.
  std::optional<Mesh<double>> template_mesh{};
  /// The vertices of the template, or of frame 0, in a pose near the first frame's; or none.
  Vertices<double> start{};
  TrackOptions tracking{};  ///< Of the tracker.
};

/// What is tracked: the given template, or else the subjects of the take's first frame.
struct TakePlan {
  Faces faces{};                       ///< Of the tracked mesh.
  std::vector<int> source_vertices{};  ///< Its vertices' numbers in the template, or in that frame.
  std::vector<int> source_faces{};     ///< Its faces' likewise.
  Index source_vertex_count = 0;       ///< How many vertices there are in all.
  /// That frame, if no template was given. It is 0, unless frame 0 lacks the subject.
  std::optional<Index> source_frame{};
  /// The frame whose shape the patches were made from: one in which the limbs are apart.
  std::optional<Index> template_frame{};
  int subjects = 1;              ///< People, or other bodies that move on their own.
  std::optional<Floor> floor{};  ///< What is cut off each frame.
  double template_scale = 1;     ///< The factor that brought a given template to the take's unit.
};

/// Hears what will be tracked, before the first frame.
using OnPlan = std::function<void(const TakePlan&)>;
/// Hears of each frame in order: from any thread, but never from two at once.
using OnTrackedFrame = std::function<void(Index, const TrackedFrame<double>&)>;

/// Finds the subjects of `take`, and follows them through it. Memory does not grow with its length.
///
/// A still plane that the rest stands on is a floor. Subjects are the large pieces that move.
/// Without a template, the tracker starts from a frame in which their limbs are apart, and works
/// backward and forward from there; the first frame's vertices are carried along.
/// @throws InvalidInput if every frame is empty, one is malformed, the template is unfit, or the
///   frames are point clouds and there is none.
/// @throws Cancelled if `progress` returns false.
template <class = void>
void track_take(const Take& take, const TakeOptions& options, const OnPlan& on_plan,
                const OnTrackedFrame& on_frame, const Progress& progress = {});

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
extern template void dynsurf::track_take(const Take&, const TakeOptions&, const OnPlan&,
                                         const OnTrackedFrame&, const Progress&);
/// @endcond
#else
#include <dynsurf/track/detail/take_tracking.hpp>
#endif
