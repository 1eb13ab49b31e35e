#pragma once
/// @file
/// The body of `track_take`.

#include <dynsurf/track/detail/engine.hpp>
#include <dynsurf/track/detail/pipeline.hpp>
#include <dynsurf/track/detail/survey.hpp>
#include <dynsurf/track/take.hpp>

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf {
namespace detail::tracking {

template <class = void>
class TakeTracker {
 public:
  TakeTracker(const Take& take, const TakeOptions& options, const Progress& progress)
      : take_(take), options_(options), progress_(progress) {}

  void run(const OnPlan& on_plan, const OnTrackedFrame& on_frame) {
    require(take_.size > 0, "the take has no frames");
    if (options_.template_mesh) {
      adopt_template(*options_.template_mesh);
    } else {
      choose_template();
    }
    plan_.subjects = engine_->model().bodies;
    on_plan(plan_);

    struct Slot {
      PreparedFrame frame;
      PatchFit placed;
      TrackedFrame<double> tracked;
    };
    Pipeline pipeline;
    std::vector<Slot> slots(pipeline.depth());
    const auto slot = [&](Index t) -> Slot& { return slots[t % pipeline.depth()]; };
    ProgressCounter counter(progress_, "tracking", take_.size);
    pipeline.run(
        take_.size,
        {[&](Index t) { slot(t).frame = engine_->observe(read(t)); },
         [&](Index t) {
           const bool known = t < std::ssize(earlier_);
           if (known) engine_->match_sides(slot(t).frame, earlier_[t].fit.poses);
           slot(t).placed = known ? std::move(earlier_[t]) : engine_->place(slot(t).frame);
         },
         [&](Index t) { slot(t).tracked = engine_->finish(slot(t).frame, slot(t).placed); },
         [&](Index t) {
           on_frame(t, slot(t).tracked);
           counter.advance();
         }});
  }

 private:
  [[nodiscard]] RawSurface read(Index t) const {
    const TakeFrame frame = take_.frame(t);
    return in_frame(t, [&] { return raw_surface(frame.vertices, frame.faces, frame.normals); });
  }

  [[nodiscard]] Survey<> survey(bool has_floor) {
    Survey<> result(
        take_.size, [this](Index t) { return read(t); }, options_.tracking.floor, has_floor);
    plan_.floor = result.floor();
    return result;
  }

  void make_engine(Vertices<double> vertices, const Faces& faces) {
    TrackOptions options = options_.tracking;
    options.floor = plan_.floor;
    engine_.emplace(VertexView<double>(std::move(vertices)), faces, options);
  }

  /// Brings the template to the take's unit, and near it. The tracker finds its orientation.
  void adopt_template(const Mesh<double>& mesh) {
    const RawSurface raw = raw_surface(mesh.vertices, mesh.faces, Vertices<float>());
    require(raw.faces.rows() > 0, "the template has no faces");
    Survey<> own(
        1, [&](Index) { return RawSurface{VertexView<double>(mesh.vertices), raw.faces}; }, {},
        false);
    // A template that has a floor of its own is followed with it.
    Survey<> frames = survey(!find_floor(overview(own.scan(0))));
    const float area = frames.usual_area();
    const Subjects from = own.subjects(0), to = frames.subjects(frames.first_whole(area));
    const Units &a = own.units(), &b = frames.units();
    const double scale = plan_.template_scale =
        scale_between(own.usual_area() * a.length * a.length, area * b.length * b.length);
    Eigen::Matrix<double, 2, 3> centres;
    a.to_input(from.centre, centres, 0);
    b.to_input(to.centre, centres, 1);
    const double apart = std::hypot(centres(0, 0) - centres(1, 0), centres(0, 1) - centres(1, 1),
                                    centres(0, 2) - centres(1, 2));
    Vertices<double> vertices = mesh.vertices;
    if (scale != 1 || apart > std::sqrt(from.area) * a.length) {
      for (Index i = 0; i < vertices.size(); ++i) {
        vertices.data()[i] = centres(1, i % 3) + scale * (vertices.data()[i] - centres(0, i % 3));
      }
    }
    make_engine(std::move(vertices), raw.faces);
    if (options_.start.rows() > 0) engine_->start_from(VertexView<double>(options_.start));
    MeshSubset all{std::vector<int>(mesh.vertices.rows()), std::vector<int>(raw.faces.rows())};
    std::iota(all.vertices.begin(), all.vertices.end(), 0);
    std::iota(all.faces.begin(), all.faces.end(), 0);
    set_source(raw, std::move(all));
  }

  void choose_template() {
    Survey<> frames = survey(true);
    const float area = frames.usual_area();
    const Index first = frames.first_whole(area);
    plan_.source_frame = first;
    require(frames.scan(first).topology.faces().rows() > 0, "frame ", first,
            " is a point cloud, and those are tracked only with a template");
    // A forest and a start both belong to the first frame.
    const bool fixed = options_.tracking.forest || options_.start.rows() > 0;
    const Index best = fixed ? first : frames.best_template(first, area, progress_);
    if (best != first) {
      use_frame(frames, best);
      if (track_backward(best, first)) return;
    }
    use_frame(frames, first);
    if (options_.start.rows() == 0) return;
    require_vertex_count(options_.start.rows(), plan_.source_vertex_count);
    engine_->start_from(VertexView<double>(rows_of(VertexView<double>(options_.start))));
  }

  /// Makes the subjects of frame `t` the template.
  void use_frame(Survey<>& frames, Index t) {
    const RawSurface raw = read(t);
    const Subjects subjects = frames.subjects(t);
    require(subjects.count > 0, "frame ", t,
            " falls into small pieces, even with equal vertices joined");
    const Scan& scan = frames.scan(t);
    set_source(raw, selection_of(scan, raw.faces, points_of(scan, subjects.chosen)));
    make_engine(rows_of(raw.vertices), plan_.faces);
    engine_->rewind();
    plan_.template_frame = t;
  }

  /// Places the frames from `from` down to 0, and hands the patches the vertices of frame `first`.
  /// False if that one is lost.
  bool track_backward(Index from, Index first) {
    std::vector<PatchFit> placed(from + 1);
    Pipeline pipeline;
    std::vector<PreparedFrame> slots(pipeline.depth());
    ProgressCounter counter(progress_, "tracking backward", from + 1);
    pipeline.run(from + 1, {[&](Index i) {
                              slots[i % pipeline.depth()] = engine_->observe(read(from - i), false);
                            },
                            [&](Index i) {
                              placed[from - i] = engine_->place(slots[i % pipeline.depth()]);
                              counter.advance();
                            }});
    if (!placed[first].failure.empty()) return false;
    const RawSurface raw = read(first);
    set_source(raw, engine_->carry(engine_->observe(raw, false), raw.faces, placed[first]));
    engine_->rewind();
    earlier_ = std::move(placed);
    return true;
  }

  void set_source(const RawSurface& raw, MeshSubset selection) {
    plan_.faces = selected_faces(raw.faces, raw.vertices.size(), selection);
    plan_.source_vertices = std::move(selection.vertices);
    plan_.source_faces = std::move(selection.faces);
    plan_.source_vertex_count = raw.vertices.size();
  }

  /// The rows that the plan names.
  [[nodiscard]] Vertices<double> rows_of(const VertexView<double>& all) const {
    Vertices<double> rows(plan_.source_vertices.size(), 3);
    for (Index i = 0; i < rows.size(); ++i)
      rows.data()[i] = all(plan_.source_vertices[i / 3], i % 3);
    return rows;
  }

  const Take& take_;
  const TakeOptions& options_;
  const Progress& progress_;
  TakePlan plan_;
  std::optional<Engine<>> engine_;
  std::vector<PatchFit> earlier_;  // The frames up to the template's.
};

}  // namespace detail::tracking

template <class>
void track_take(const Take& take, const TakeOptions& options, const OnPlan& on_plan,
                const OnTrackedFrame& on_frame, const Progress& progress) {
  detail::tracking::TakeTracker<>(take, options, progress).run(on_plan, on_frame);
}

}  // namespace dynsurf
