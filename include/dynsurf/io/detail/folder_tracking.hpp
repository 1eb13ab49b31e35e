#pragma once
/// @file
/// The body of `track_to_folder`.

#include <dynsurf/io/detail/track_json.hpp>
#include <dynsurf/io/detail/tracked_meshes.hpp>
#include <dynsurf/io/npy.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/io/track_to_folder.hpp>
#include <dynsurf/track/take.hpp>

#include <iomanip>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf {
namespace detail {

template <class = void>
class FolderTracker {
 public:
  FolderTracker(const FileSequence<float>& raw, OutputFolder& out,
                const TrackFolderOptions& options)
      : raw_(raw), all_(raw.with_frames({})), out_(out), options_(options) {
    // Labels refer to frame 0, so without a template the tracker has to come from there.
    const Index step = raw.size() > 1 ? raw.position(1) - raw.position(0) : 1;
    const bool from_origin = options.template_file.empty() && options.start_file.empty();
    for (Index p = 0; from_origin && p < raw.position(0); p += step) positions_.push_back(p);
    lead_ = std::ssize(positions_);
    for (Index t = 0; t < raw.size(); ++t) positions_.push_back(raw.position(t));
  }

  TrackLog run(const Progress& progress) && {
    const Path log_file = out_.file(track_log_name);
    TakeOptions take{.tracking = options_.tracking};
    take.tracking.curvature = true;
    source_ = options_.template_file;
    if (source_.empty() && !options_.start_file.empty() && raw_.position(0) > 0)
      source_ = raw_.origin_path();
    if (!source_.empty()) take.template_mesh = read_local(source_);
    if (!options_.start_file.empty()) take.start = read_local(options_.start_file).vertices;
    try {
      track_take(
          {std::ssize(positions_), [&](Index t) { return frame(positions_[t]); }}, take,
          [&](const TakePlan& plan) { begin(plan, take); },
          [&](Index t, const TrackedFrame<double>& tracked) {
            if (t >= lead_) store(t - lead_, tracked);
          },
          progress);
    } catch (const InvalidInput& error) {
      fail_in(inputs(), error.what());
    }
    if (log_.lost_frames() == raw_.size()) {
      fail_in(inputs(), "no frame could be tracked; in the first, ", log_.frames[0].reason);
    }
    if (with_others_ > 0) {
      log_.notes.push_back(concat("left out litter, props or scenery: up to ", most_others_,
                                  most_others_ == 1 ? " separate piece" : " separate pieces",
                                  ", in ", with_others_, " of ", raw_.size(), " frames"));
    }
    meshes_->commit();
    curvature_->commit();
    distances_->commit();
    log_.json = format_track_log(log_);
    write_file(log_file, log_.json);
    return std::move(log_);
  }

 private:
  /// The names of the sequence and of the meshes that go with it, for a message.
  [[nodiscard]] std::string inputs() const {
    std::string names = raw_.name().string();
    if (!options_.template_file.empty()) names += " with " + options_.template_file.string();
    if (!options_.start_file.empty()) names += " from " + options_.start_file.string();
    return names;
  }

  /// In doubles, since a template may lie at the origin while the frames are far from it.
  [[nodiscard]] Mesh<double> read_local(const Path& file) const {
    Mesh<double> mesh = read_mesh<double>(file, {.weld_stl = true});
    const Eigen::RowVector3d offset = raw_.offset();
    for (Index i = 0; i < mesh.vertices.size(); ++i) mesh.vertices.data()[i] -= offset[i % 3];
    return mesh;
  }

  [[nodiscard]] TakeFrame frame(Index position) const {
    Mesh<float> mesh = all_.mesh(position);
    const bool cloud = mesh.faces.rows() == 0 && mesh.vertices.rows() > 0;
    return {std::move(mesh.vertices), std::move(mesh.faces),
            cloud ? all_.normals(position) : Vertices<float>()};
  }

  void begin(const TakePlan& plan, const TakeOptions& take) {
    const Index position = positions_[plan.source_frame.value_or(0)];
    if (plan.source_frame)
      source_ = all_.is_point_cache() ? all_.origin_path() : all_.path(position);
    const Faces faces = take.template_mesh ? take.template_mesh->faces : all_.mesh(position).faces;
    // A cache's mesh may be numbered in its own way, and then lends only its format.
    if (!take.template_mesh && all_.is_point_cache() && is_mesh_name(source_)) {
      const Mesh<double> own = read_mesh<double>(source_, {.weld_stl = true});
      if (own.vertices.rows() != plan.source_vertex_count || own.faces.size() != faces.size() ||
          !std::equal(faces.data(), faces.data() + faces.size(), own.faces.data())) {
        source_ = all_.path(0);
      }
    }
    meshes_.emplace(out_, raw_, options_.format, source_,
                    MeshPart{faces, plan.source_vertices, plan.source_faces}, plan.faces);
    const Index count = std::ssize(plan.source_vertices);
    curvature_.emplace(out_.file(track_curvature_name), std::vector<Index>{raw_.size(), count, 6});
    distances_.emplace(out_.file(track_distances_name), std::vector<Index>{raw_.size(), count});

    log_.source_vertices = plan.source_vertices;
    log_.source_vertex_count = plan.source_vertex_count;
    log_.subjects = plan.subjects;
    log_.template_name =
        display_name(plan.template_frame ? all_.path(positions_[*plan.template_frame]) : source_);
    describe(plan, position);
  }

  void describe(const TakePlan& plan, Index position) {
    const auto note = [&](const auto&... parts) {
      log_.notes.push_back(concat(std::setprecision(4), parts...));
    };
    if (const auto& floor = plan.floor) {
      const auto rounded = [&](int k) { return std::round(100 * floor->up[k]) / 100 + 0.0; };
      note("left out the floor, which faces (", rounded(0), ", ", rounded(1), ", ", rounded(2),
           ")");
    }
    if (plan.subjects > 1) note("tracked ", plan.subjects, " subjects, together in each mesh");
    if (plan.template_scale != 1)
      note("scaled the template by ", plan.template_scale, " to fit the frames");
    if (plan.source_frame && position > 0) {
      note("frame 0 does not hold the subject, so the vertices are those of frame ", position);
    }
    if (plan.template_frame != plan.source_frame) {
      note("tracked both ways from frame ", positions_[plan.template_frame.value_or(0)],
           ", where the limbs are apart");
    }
    if (std::ssize(plan.source_vertices) < plan.source_vertex_count) {
      note(plan.source_vertices.size(), " of the ", plan.source_vertex_count, " vertices of frame ",
           position, " are of the subject");
    }
    for (const std::string& name : meshes_->missing())
      note("the template names ", one_line(name), ", which was not found");
  }

  void store(Index t, const TrackedFrame<double>& frame) {
    Vertices<float> vertices(frame.vertices.rows(), 3);
    for (Index i = 0; i < vertices.size(); ++i)
      vertices.data()[i] = static_cast<float>(frame.vertices.data()[i]);
    meshes_->write(t, vertices);
    curvature_->append(frame.curvature);
    distances_->append(frame.distances);
    LoggedFrame& entry = log_.frames.emplace_back(
        LoggedFrame{meshes_->name(t), raw_.path(t).filename().string(), raw_.position(t),
                    frame.iterations, frame.converged, frame.residual, frame.unexplained,
                    frame.stray, frame.strain, frame.lost, frame.reason});
    entry.fingerprints = {Fingerprint(entries_of(vertices), raw_.offset()).value,
                          Fingerprint(entries_of(frame.curvature)).value};
    if (options_.pixel_error)
      entry.pixel_error = options_.pixel_error(t, vertices, meshes_->faces());
    if (frame.lost) return;
    with_others_ += static_cast<Index>(frame.left_out > 0);
    most_others_ = std::max(most_others_, frame.left_out);
  }

  const FileSequence<float>& raw_;
  FileSequence<float> all_;
  OutputFolder& out_;
  const TrackFolderOptions& options_;
  std::vector<Index> positions_;  // In `all_`, of the frames that are tracked.
  Index lead_ = 0;                // How many of those come before the frames that are written.
  Path source_;                   // The mesh that the written ones look like.
  TrackLog log_;
  std::optional<TrackedMeshes<>> meshes_;
  std::optional<NpyWriter<float>> curvature_, distances_;
  Index with_others_ = 0;
  int most_others_ = 0;
};

}  // namespace detail

template <class>
TrackLog track_to_folder(const FileSequence<float>& raw, OutputFolder& out,
                         const TrackFolderOptions& options, const Progress& progress) {
  return detail::FolderTracker<>(raw, out, options).run(progress);
}

}  // namespace dynsurf
