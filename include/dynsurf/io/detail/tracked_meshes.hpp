#pragma once
/// @file
/// Writes tracked positions, as a mesh for each frame or as one mesh and a point cache.

#include <dynsurf/io/detail/ply_appearance.hpp>
#include <dynsurf/io/track_to_folder.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/io/write_sequence.hpp>

#include <iomanip>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf::detail {

template <class = void>
class TrackedMeshes {
 public:
  /// Stages the files of `raw`'s frames. They look like the `part` of the mesh in `source`, whose
  /// triangles are `faces`.
  TrackedMeshes(OutputFolder& out, const FileSequence<float>& raw, TrackedFormat format,
                const Path& source, const MeshPart& part, Faces faces)
      : faces_(std::move(faces)), offset_(raw.offset()) {
    const std::string extension = is_mesh_name(source) ? extension_of(source) : ".ply";
    const bool far = offset_[0] != 0 || offset_[1] != 0 || offset_[2] != 0;
    if (extension_of(source) == ".obj") form_ = obj_form(read_file(source), source, part, assets_);
    if (extension_of(source) == ".ply")
      form_ = PlyFormReader(read_file(source), source, part, assets_, far).form();

    const Index count = std::ssize(part.vertices);
    if (format == TrackedFormat::meshes) {
      for (const std::string& stem : stems(raw)) files_.push_back(out.frame(stem + extension));
    } else {
      // STL has no vertex numbers for a cache to go by.
      mesh_ = out.frame(concat(track_cache_stem, extension == ".stl" ? ".ply" : extension));
      files_.assign(raw.size(), out.frame(concat(track_cache_stem,
                                                 format == TrackedFormat::pc2 ? ".pc2" : ".npy")));
    }
    if (format == TrackedFormat::pc2) {
      pc2_.emplace(files_[0]).write(pc2_header(count, raw.size()));
    } else if (format == TrackedFormat::npy) {
      const std::vector<Index> shape{raw.size(), count, 3};
      far ? void(doubles_.emplace(files_[0], shape)) : void(floats_.emplace(files_[0], shape));
    }
    copy_assets(out);
  }

  [[nodiscard]] std::string name(Index t) const { return files_[t].filename().string(); }
  [[nodiscard]] const Faces& faces() const { return faces_; }
  /// The materials and images that the source names, but that were not found.
  [[nodiscard]] const std::vector<std::string>& missing() const { return assets_.missing; }

  /// Frames come in order, less the sequence's offset.
  void write(Index t, const Vertices<float>& vertices) {
    if (mesh_.empty() || t == 0) {
      const Path& file = mesh_.empty() ? files_[t] : mesh_;
      form_ ? write_file(file, form_->filled(vertices, offset_))
            : dynsurf::write_mesh(file, vertices, faces_, {.offset = offset_});
    }
    if (floats_) floats_->append(vertices);
    if (!doubles_ && !pc2_) return;
    Vertices<double> placed(vertices.rows(), 3);
    for (Index i = 0; i < placed.size(); ++i)
      placed.data()[i] = vertices.data()[i] + offset_[i % 3];
    if (doubles_) return doubles_->append(placed);
    require_float_holds(coordinates_of(placed), {}, name(t));
    pc2_->write(row_major_bytes<float>(placed));
  }

  void commit() {
    if (pc2_) pc2_->commit();
    if (floats_) floats_->commit();
    if (doubles_) doubles_->commit();
  }

 private:
  /// The inputs' own if those are a folder's series without gaps, or else a new series.
  static std::vector<std::string> stems(const FileSequence<float>& raw) {
    bool keep = !raw.is_point_cache() && std::filesystem::is_directory(raw.name());
    for (Index t = 1; keep && t < raw.size(); ++t) {
      keep = raw.frame_number(t).value_or(0) == raw.frame_number(t - 1).value_or(0) + 1;
    }
    std::vector<std::string> names;
    names.reserve(raw.size());
    for (Index t = 0; t < raw.size(); ++t) {
      names.push_back(keep ? raw.path(t).stem().string()
                           : concat("frame_", std::setfill('0'), std::setw(4), t));
    }
    return names;
  }

  /// One that is in its place already, as when the source lies in the folder, stays as it is.
  void copy_assets(OutputFolder& out) const {
    const auto copy = [&](const std::string& name, const auto& bytes) {
      const Path staged = out.file(name), place = staged.parent_path().parent_path() / name;
      std::error_code ignored;
      const auto is_it = [&](const Path& input) {
        return std::filesystem::equivalent(input, place, ignored);
      };
      if (std::ranges::none_of(assets_.inputs, is_it)) write_file(staged, bytes);
    };
    for (const auto& [name, text] : assets_.libraries) copy(name, text);
    for (const auto& [name, file] : assets_.images) copy(name, read_file(file));
  }

  Faces faces_;
  Eigen::RowVector3d offset_;
  MeshAssets assets_;
  std::optional<MeshForm> form_;
  std::vector<Path> files_;
  Path mesh_;  // Beside a cache.
  std::optional<OutputFile> pc2_;
  std::optional<NpyWriter<float>> floats_;
  std::optional<NpyWriter<double>> doubles_;
};

}  // namespace dynsurf::detail
