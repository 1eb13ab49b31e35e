#pragma once
/// @file
/// Follows a template through frames that each have a mesh of their own.

#include <dynsurf/track/detail/search.hpp>
#include <dynsurf/track/detail/vertex_fit.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace dynsurf {

/// How observed points are given to patches.
enum class Assignment {
  soft,     ///< Shared among the patches and an outlier class, as in a Gaussian mixture.
  nearest,  ///< Each wholly to its nearest patch: plain ICP.
};

/// Options of `Tracker`. None depends on the unit of length or on the meshes' density.
struct TrackOptions {
  Index patches = 300;  ///< Rigid patches, 1 to 2000. A coarse template gets fewer.
  double rigidity = 1;  ///< A factor on the stiffness between patches, 0.01 to 100.
  Assignment assignment = Assignment::soft;  ///< EM, or plain ICP.
  int max_iterations = 100;                  ///< From one start, at least 1.
  bool fit_vertices = true;                  ///< After the patches, let each vertex meet the frame.
  /// Trained for this template, or null. With it, a frame's pose need not be near the last.
  std::shared_ptr<const Forest> forest{};
};

/// The template as fitted to one frame.
template <Real Scalar>
struct TrackedFrame {
  Vertices<Scalar> vertices;  ///< #V × 3, in the template's own order.
  int iterations = 0;         ///< Of EM, over all the starts that were tried.
  bool converged = false;     ///< Whether the patches came to rest.
  double residual = 0;        ///< RMS distance from the vertices to the frame, in the input's unit.
  double unexplained = 0;     ///< The share of the frame that is far from the fitted surface.
  double stray = 0;           ///< The share of the fitted surface that is far from the frame.
  double strain = 0;  ///< How far neighbouring patches disagree, on average, in patch widths.
  bool lost = false;  ///< One of those three is too large: `vertices` are not to be trusted.
};

/// A point of a frame, and the template's vertex that a forest takes it for.
struct Detection {
  Eigen::Vector3d point;  ///< In the frame's coordinates.
  ForestMatch match;      ///< The vertex.
};

/// A raw frame that `Tracker::observe` has made ready.
struct Observation {
  detail::tracking::Frame frame;  ///< Opaque.
};

/// A frame with the patches that `Tracker::place` has fitted to it.
struct Placement {
  detail::tracking::Registered patches;  ///< Opaque.
  detail::tracking::Frame frame;         ///< Likewise.
};

/// The patch tracker of Cagniart, Boyer and Ilic (2010), one frame at a time, in constant memory.
///
/// Seams and triangle soup are welded inside, and frames may be wound either way. Equal input
/// gives equal results at any thread count.
template <Real Scalar>
class Tracker {
 public:
  /// Takes the template, #V × 3 `vertices` and #F × 3 `faces`, whose pose is the first start.
  /// @throws InvalidInput if it is not finite, has no area, an option is out of range, or the
  ///   forest is for another template.
  template <VertexMatrix V, FaceMatrix F>
  Tracker(const V& vertices, const F& faces, const TrackOptions& options = {})
      : options_(checked(options)),
        subject_(View(vertices), detail::checked_faces(faces, vertices.rows()), options.patches),
        search_(subject_,
                {subject_.model, options.assignment == Assignment::nearest,
                 static_cast<float>(options.rigidity), options.max_iterations},
                options.forest),
        vertex_fit_(subject_) {}

  /// The same for a mesh of any type.
  template <TriangleMesh M>
  explicit Tracker(const M& mesh, const TrackOptions& options = {})
      : Tracker(vertices_of(mesh), faces_of(mesh), options) {}

  /// Makes the template in another pose, #V × 3 `vertices`, the start of the next frame.
  /// @throws InvalidInput if they are not finite or not as many as the template's.
  template <VertexMatrix V>
  void start_from(const V& vertices) {
    const Vertices<float> points = subject_.positions(View(vertices));
    search_.restart(subject_.model.fitted([&](int v) { return Vec3(points.row(v)); }));
    vertex_fit_.reset();
  }

  /// Makes a mesh ready for `track`. It may be called concurrently, also with `track`.
  /// @throws InvalidInput if a vertex is not finite or a face names a missing one.
  template <TriangleMesh M>
  [[nodiscard]] Observation observe(const M& mesh) const {
    const View vertices(vertices_of(mesh));
    return {Frame(subject_, vertices, detail::checked_faces(faces_of(mesh), vertices.size()))};
  }

  /// Likewise for #P × 3 `points` and their `normals`. Points without a normal are left out.
  /// @throws InvalidInput if the sizes differ or a point is not finite.
  template <VertexMatrix P, VertexMatrix N>
  [[nodiscard]] Observation observe(const P& points, const N& normals) const {
    return {Frame(subject_, View(points), View(normals))};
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
    match_sides(observation.frame);
    return {search_.next(subject_, observation.frame), std::move(observation.frame)};
  }

  /// The second half: fits the vertices. Frames come in the order in which they were placed, and
  /// the next may be placed meanwhile.
  TrackedFrame<Scalar> finish(const Placement& placement) {
    using namespace detail::tracking;
    const auto& [best, frame] = placement;
    std::vector<Block> surface = subject_.model.posed(subject_.model.whole(), best.poses);
    if (best.misfit.lost()) {
      vertex_fit_.reset();
    } else if (options_.fit_vertices) {
      const auto sparser = std::min(subject_.samples.size(), frame.samples.size() + 1);
      const float spacing = std::sqrt(Units::area / static_cast<float>(sparser));
      vertex_fit_.fit(surface, best.poses, frame.fine, std::max(spacing, 0.5F), best.noise);
    }
    std::vector<Vec3> points(subject_.samples.size());
    for (const Block& block : surface) {
      for (int i = 0; i < block.size; ++i) points[block.vertex[i]] = block.point.row(i);
    }
    const float residual = std::sqrt(Departure(surface, frame.fine, -2).squared);
    TrackedFrame<Scalar> result{.vertices = Vertices<Scalar>(subject_.welded_of.size(), 3),
                                .iterations = best.iterations,
                                .converged = best.converged,
                                .residual = residual * subject_.units.length,
                                .unexplained = best.misfit.unexplained,
                                .stray = best.misfit.stray,
                                .strain = best.misfit.strain,
                                .lost = best.misfit.lost()};
    for (Index v = 0; v < result.vertices.rows(); ++v) {
      result.vertices.row(v) =
          subject_.units.to_input(points[subject_.welded_of[v]]).template cast<Scalar>();
    }
    return result;
  }

  /// The forest's matches in what would be the next frame. `track` finds them by itself.
  /// @throws InvalidInput if there is no forest.
  [[nodiscard]] std::vector<Detection> detect(const Observation& observation) const {
    std::vector<Detection> detections;
    for (const auto& anchor : search_.detect(subject_, observation.frame)) {
      detections.push_back(
          {subject_.units.to_input(anchor.target), {anchor.vertex, anchor.confidence}});
    }
    return detections;
  }

 private:
  using View = detail::VertexView<double>;
  using Vec3 = detail::tracking::Vec3;
  using Frame = detail::tracking::Frame;

  static TrackOptions checked(const TrackOptions& options) {
    require(options.patches >= 1 && options.patches <= 2000, "the patch count is ", options.patches,
            ", not 1 to 2000");
    require(options.rigidity >= 0.01 && options.rigidity <= 100, "the rigidity is ",
            options.rigidity, ", not 0.01 to 100");
    require(options.max_iterations >= 1, "the iteration limit is ", options.max_iterations,
            "; it must be at least 1");
    return options;
  }

  /// A sheet has no inside to tell its front by, so it takes the side that the template shows.
  void match_sides(Frame& frame) const {
    if (std::min(frame.bulk.facing.norm(), subject_.bulk.facing.norm()) < 0.4F) return;
    Vec3 facing = Vec3::Zero();
    for (const auto& sample : subject_.samples) {
      facing += search_.trusted()[subject_.patch_of[sample.vertex]].rotation * sample.normal *
                sample.area;
    }
    if (facing.dot(frame.bulk.facing) >= 0) return;
    frame.coarse.reverse();
    frame.fine.reverse();
  }

  TrackOptions options_;
  detail::tracking::Subject subject_;
  detail::tracking::PoseSearch search_;
  detail::tracking::VertexFit vertex_fit_;
};

/// The results have the scalar of the template.
template <VertexMatrix V, FaceMatrix F>
Tracker(const V&, const F&, const TrackOptions& = {}) -> Tracker<typename V::Scalar>;

/// Likewise.
template <TriangleMesh M>
Tracker(const M&, const TrackOptions& = {}) -> Tracker<MeshScalar<M>>;

}  // namespace dynsurf
