#pragma once
/// @file
/// The tracker's work on concrete types, so that it is compiled once for all of them.

#include <dynsurf/track/detail/carried_mesh.hpp>
#include <dynsurf/track/detail/pose_search.hpp>
#include <dynsurf/track/detail/vertex_fit.hpp>

#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::detail::tracking {

/// A frame, ready to be matched.
struct PreparedFrame {
  Scan scan;
  std::vector<PiecePackets> pieces;
};

/// `observe`, `place` and `finish` share nothing that changes, so they may run at once.
template <class = void>
class Engine {
 public:
  Engine(const VertexView<double>& vertices, const Faces& faces, const TrackOptions& options);

  [[nodiscard]] const TemplateModel& model() const { return model_; }

  void start_from(const VertexView<double>& vertices);
  /// Starts again from the template's own pose.
  void rewind();

  /// A sheet has no inside to tell its front by, so it takes the side that the template shows.
  void match_sides(PreparedFrame& frame, const Poses& poses) const {
    if (frame.scan.pieces.empty()) return;
    const Point seen = frame.scan.pieces[0].totals.mean_normal;
    if (std::min(norm(seen), norm(model_.totals.mean_normal)) < open_surface) return;
    if (dot(SurfaceTotals(model_.patches.centres(poses)).mean_normal, seen) >= 0) return;
    frame.scan.reverse();
    frame.pieces = {frame.scan.pieces.begin(), frame.scan.pieces.end()};
  }

  /// Unless it is to be `finished`, no curvature is measured.
  [[nodiscard]] PreparedFrame observe(const RawSurface& raw, bool finished = true) const;
  [[nodiscard]] PatchFit place(PreparedFrame& frame);
  [[nodiscard]] TrackedFrame<double> finish(const PreparedFrame& frame, const PatchFit& placed);
  [[nodiscard]] Anchors detect(const PreparedFrame& frame) const;

  /// From now on `finish` gives the vertices of this frame, whose `faces` are given, instead of the
  /// template's. Returns which of them.
  MeshSubset carry(const PreparedFrame& frame, const Faces& faces, const PatchFit& placed);

 private:
  static TrackOptions checked(const TrackOptions& options) {
    require(options.patches >= 1 && options.patches <= 2000, "the patch count is ", options.patches,
            ", not 1 to 2000");
    require(options.rigidity >= 0.01 && options.rigidity <= 100, "the rigidity is ",
            options.rigidity, ", not 0.01 to 100");
    require(options.max_iterations >= 1, "the iteration limit is ", options.max_iterations,
            "; it must be at least 1");
    return options;
  }

  void add_curvature(const Scan& scan, const FittedVertices& fitted,
                     TrackedFrame<double>& result) const {
    std::vector<std::array<float, 6>> own;
    if (scan.curvature.empty() && !scan.pieces.empty())
      own = shape_operators(fitted.points, mesh_.topology).first;
    const auto scale =
        static_cast<float>((own.empty() && scan.reversed ? -1 : 1) / model_.units.length);
    result.curvature.resize(result.vertices.rows(), 6);
    for (float* to = result.curvature.data(); const int sample : mesh_.welded_of) {
      const int nearest = fitted.nearest[sample];
      for (int k = 0; k < 6; ++k) {
        *to++ = nearest < 0 ? std::numeric_limits<float>::quiet_NaN()
                            : scale * (own.empty() ? scan.curvature[nearest][k] : own[sample][k]);
      }
    }
  }

  TrackOptions options_;
  TemplateModel model_;
  PoseSearch<> search_;
  SkinnedMesh mesh_;  // What `finish` gives.
  VertexFit vertex_fit_;
};

// A forest knows its template as one body.
template <class Void>
Engine<Void>::Engine(const VertexView<double>& vertices, const Faces& faces,
                     const TrackOptions& options)
    : options_(checked(options)),
      model_(TemplateBuilder<>(vertices, faces, options.patches, !options.forest).model()),
      search_(model_, options),
      mesh_(model_.mesh),
      vertex_fit_(model_.patches, mesh_) {}

template <class Void>
void Engine<Void>::start_from(const VertexView<double>& vertices) {
  search_.restart(model_.patches.fitted(model_.positions(vertices)));
  vertex_fit_.reset();
}

template <class Void>
void Engine<Void>::rewind() {
  search_.restart(model_.patches.rest());
}

template <class Void>
PreparedFrame Engine<Void>::observe(const RawSurface& raw, bool finished) const {
  PreparedFrame frame{make_scan(raw, model_.units, options_.floor, finished && options_.curvature),
                      {}};
  frame.pieces = {frame.scan.pieces.begin(), frame.scan.pieces.end()};
  return frame;
}

template <class Void>
PatchFit Engine<Void>::place(PreparedFrame& frame) {
  match_sides(frame, search_.trusted());
  return search_.next(model_, frame.scan, frame.pieces);
}

template <class Void>
TrackedFrame<double> Engine<Void>::finish(const PreparedFrame& frame, const PatchFit& placed) {
  const auto& [fit, chosen, failure] = placed;
  const bool lost = !failure.empty();
  if (lost) vertex_fit_.reset();
  // Distances are to the subject or, if none was found, to anything.
  const bool found = std::ranges::count(chosen, true) > 0;
  const PointIndex seen = index_of(frame.scan, found ? chosen : std::vector(chosen.size(), true));
  const float spacing = std::sqrt(model_.patches.area() /
                                  static_cast<float>(seen.packets().size() * packet_size + 1));
  const FittedVertices fitted =
      vertex_fit_.run(model_.patches, fit.poses, seen, std::min(spacing, reach), fit.noise,
                      options_.fit_vertices && !lost);

  const double length = model_.units.length;
  const Index count = std::ssize(mesh_.welded_of);
  TrackedFrame<double> result{.vertices = Vertices<double>(count, 3),
                              .iterations = fit.iterations,
                              .converged = fit.converged,
                              .residual = fitted.residual * length,
                              .unexplained = std::min(fit.misfit.unexplained, 1.F),
                              .stray = std::min(fit.misfit.stray, 1.F),
                              .strain = fit.misfit.strain,
                              .lost = lost,
                              .reason = failure,
                              .left_out = static_cast<int>(std::ranges::count(chosen, false)),
                              .distances = Vector<float>(count)};
  for (Index v = 0; v < count; ++v) {
    model_.units.to_input(fitted.points[mesh_.welded_of[v]], result.vertices, v);
    result.distances[v] = static_cast<float>(length * fitted.distances[mesh_.welded_of[v]]);
  }
  if (options_.curvature) add_curvature(frame.scan, fitted, result);
  return result;
}

template <class Void>
Anchors Engine<Void>::detect(const PreparedFrame& frame) const {
  return search_.detect(model_, frame.scan, frame.pieces);
}

template <class Void>
MeshSubset Engine<Void>::carry(const PreparedFrame& frame, const Faces& faces,
                               const PatchFit& placed) {
  CarriedMesh carried = carried_mesh(model_, placed.fit.poses, frame.scan, faces, placed.chosen);
  mesh_ = std::move(carried.mesh);
  vertex_fit_ = VertexFit(model_.patches, mesh_);
  return std::move(carried.selection);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template class Engine<>;
#endif

}  // namespace dynsurf::detail::tracking
