#pragma once
/// @file
/// The members of `FileSequence` that read files, which separate compilation builds once.

#include <dynsurf/io/file_sequence.hpp>

#include <atomic>
#include <utility>

namespace dynsurf {

template <Real Scalar>
FileSequence<Scalar>::FileSequence(const Path& name, const SequenceOptions& options) {
  const auto shared = std::make_shared<Shared>();
  shared->name = name;
  shared->reading = {options.weld_stl, options.allow_points};
  shared->source = detail::find_source(name);
  if (const std::string& gap = shared->source.meshes.gap; !gap.empty() && !options.allow_gaps) {
    fail_in<NumberingGap>(name, gap);
  }
  if (shared->source.cache.empty()) {
    open_meshes(*shared);
  } else {
    open_cache(*shared, options.faces);
  }
  shared_ = shared;
  choose(options.frames);
}

template <Real Scalar>
void FileSequence<Scalar>::open_meshes(Shared& shared) {
  const Path& file = shared.origin_path = shared.source.meshes.files[0];
  const detail::MeshText first =
      shared.meshes.emplace(read_file(file), file, shared.reading).first();
  if (shared.source_size() == 1) detail::require_whole(first, true);
  if (std::same_as<Scalar, float>) {
    const detail::ParsedMesh* shown = &first.mesh;
    detail::ParsedMesh later;
    for (const Path& each : shared.source.meshes.files) {
      if (shown->vertex_count() > 0) break;
      shown = &(later = detail::parse_any_mesh(read_file(each), each, shared.reading));
    }
    shared.offset = detail::Whereabouts(shown->coordinates, shown->polygons.corners).offset();
  }
  shared.origin = detail::triangle_mesh<Scalar>(first.mesh, file, shared.offset);
}

template <Real Scalar>
void FileSequence<Scalar>::open_cache(Shared& shared, const Path& faces) {
  const Path& file = shared.source.cache;
  const Vertices<double> first = shared.cache.emplace(file).template vertices<double>(0);
  shared.origin_path = faces.empty() ? detail::faces_beside(file) : faces;
  if (shared.origin_path.empty()) {
    const std::string stem = file.stem();
    fail_in<FacesNotFound>(file, "cannot tell which file holds its faces; put one mesh such as ",
                           stem, ".obj, or ", stem, ".faces.npy, beside it");
  }
  const Faces& triangles = shared.origin.faces =
      detail::read_cache_faces(shared.origin_path, first, file);
  if (std::same_as<Scalar, float>) {
    const std::span corners(triangles.data(), static_cast<std::size_t>(triangles.size()));
    shared.offset = detail::Whereabouts(detail::coordinates_of(first), corners).offset();
  }
  shared.origin.vertices = detail::narrowed<Scalar>(detail::coordinates_of(first), shared.offset);
}

template <Real Scalar>
void FileSequence<Scalar>::choose(const FrameRange& range) {
  const Index end = range.end.value_or(total_size());
  if (range.begin < 0 || range.begin >= end || end > total_size() || range.step < 1) {
    fail_in(name(), "the frames ", range.begin, ':', end,
            range.step == 1 ? "" : ':' + std::to_string(range.step),
            " are out of range or empty: the sequence has ", total_size(), ", 0:", total_size());
  }
  begin_ = range.begin;
  step_ = range.step;
  size_ = (end - begin_ - 1) / step_ + 1;
}

template <Real Scalar>
detail::ParsedFrame FileSequence<Scalar>::read(Index t) const {
  return shared_->meshes->parse(detail::read_mesh_file(path(t)), path(t));
}

template <Real Scalar>
Vertices<Scalar> FileSequence<Scalar>::vertices(Index t) const {
  if (position(t) == 0) return origin().vertices;
  if (is_point_cache())
    return shared_->cache->template vertices<Scalar>(position(t), shared_->offset);
  const detail::ParsedFrame frame = read(t);
  if (frame.is_empty()) fail_in(path(t), "the file is empty, or holds no vertices");
  if (!frame.tracked) {
    fail_in<NotTracked>(path(t), "its connectivity is not that of ",
                        origin_path().filename().native(), ", so the frames are not tracked");
  }
  return detail::narrowed<Scalar>(frame.mesh.coordinates, shared_->offset);
}

template <Real Scalar>
Mesh<Scalar> FileSequence<Scalar>::mesh(Index t) const {
  if (position(t) == 0 || is_point_cache()) return {vertices(t), faces()};
  const detail::ParsedFrame frame = read(t);
  if (!frame.tracked && !frame.mesh.repeats) {
    return detail::triangle_mesh<Scalar>(frame.mesh, path(t), shared_->offset);
  }
  return {detail::narrowed<Scalar>(frame.mesh.coordinates, shared_->offset), faces()};
}

template <Real Scalar>
Vertices<Scalar> FileSequence<Scalar>::normals(Index t) const {
  if (is_point_cache()) return {};
  return detail::narrowed<Scalar>(detail::parse_normals(read_file(path(t)), path(t)));
}

template <Real Scalar>
Mesh<Scalar> FileSequence<Scalar>::read_companion(const Path& file) const {
  const detail::ParsedMesh parsed = detail::parse_lone_mesh(
      read_file(file), file, ReadMeshOptions{.weld_stl = shared_->reading.weld_stl});
  if (std::same_as<Scalar, double>) return detail::triangle_mesh<Scalar>(parsed, file);
  const detail::Whereabouts surface(parsed.coordinates, parsed.polygons.corners);
  return detail::triangle_mesh<Scalar>(
      parsed, file, surface.is_far_from(shared_->offset) ? surface.offset() : shared_->offset);
}

template <Real Scalar>
bool FileSequence<Scalar>::looks_tracked() const {
  if (faces().rows() == 0) return false;
  if (is_point_cache()) return true;
  const std::array samples{size_ - 1, size_ / 2, Index{0}};
  std::atomic<bool> tracked = true;
  parallel_for(std::ssize(samples), [&](Index i) {
    if (position(samples[i]) == 0) return;
    const detail::ParsedFrame frame = read(samples[i]);
    if (!frame.tracked && !frame.is_empty()) tracked = false;
  });
  return tracked;
}

template <Real Scalar>
std::optional<Index> FileSequence<Scalar>::first_untracked(const Progress& progress) const {
  ProgressCounter counter(progress, "reading frames", size_);
  std::vector<char> flags(size_);
  parallel_for(size_, [&](Index t) {
    flags[t] = static_cast<char>(is_point_cache() || position(t) == 0
                                     ? vertices(t).size() > 0 && faces().rows() > 0
                                     : read(t).tracked);
    counter.advance();
  });
  const Index first = std::ranges::find(flags, 0) - flags.begin();
  return first < size_ ? std::optional(first) : std::nullopt;
}

template <Real Scalar>
std::vector<Path> FileSequence<Scalar>::inputs() const {
  std::vector<Path> files = shared_->source.meshes.files;
  if (is_point_cache()) files = {shared_->source.cache, origin_path()};
  const Path log = origin_path().parent_path() / "track.json";
  if (std::error_code ignored; std::filesystem::exists(log, ignored)) {
    files.insert(files.end(),
                 {log, log.parent_path() / "curvature.npy", log.parent_path() / "distances.npy"});
  }
  files.push_back(name());
  return files;
}

template <class Void>
std::vector<std::string> bad_frames(const Path& name, const SequenceOptions& options,
                                    const Progress& progress) {
  const detail::SequenceSource source = detail::find_source(name);
  const std::vector<Path>& files = source.meshes.files;
  const ReadMeshOptions reading{options.weld_stl, options.allow_points};
  const auto problem_of = [](const auto& read) {
    try {
      static_cast<void>(read());
      return std::string();
    } catch (const FileError& error) {
      return std::string(error.what());
    }
  };
  // The first frame that can be read stands in for frame 0.
  std::optional<detail::CacheFrames> cache;
  std::optional<detail::MeshFrames<Void>> meshes;
  if (files.empty()) cache.emplace(source.cache);
  std::vector<std::string> problems(cache ? cache->size() : files.size());
  for (std::size_t i = 0; i < files.size() && !meshes; ++i) {
    problems[i] = problem_of([&] { meshes.emplace(read_file(files[i]), files[i], reading); });
  }
  const FrameRange& range = options.frames;
  require(range.begin >= 0 && range.step > 0, "the range of frames starts or steps backward");
  const Index end = std::min(range.end.value_or(std::ssize(problems)), std::ssize(problems));
  const Index count = end > range.begin ? (end - range.begin - 1) / range.step + 1 : 0;
  ProgressCounter counter(progress, "reading frames", count);
  parallel_for(count, [&](Index t) {
    const Index i = range.begin + t * range.step;
    if (cache) {
      problems[i] = problem_of([&] { return cache->template vertices<double>(i); });
    } else if (problems[i].empty()) {
      problems[i] =
          problem_of([&] { return meshes->parse(detail::read_mesh_file(files[i]), files[i]); });
    }
    counter.advance();
  });
  // Every whole frame shows that the first is cut short, each in words of its own.
  const std::string of_first = meshes ? meshes->first().file.native() + ": " : "\n";
  bool named = false;
  std::erase_if(problems, [&](const std::string& problem) {
    return problem.empty() || (problem.starts_with(of_first) && std::exchange(named, true));
  });
  return problems;
}

}  // namespace dynsurf
