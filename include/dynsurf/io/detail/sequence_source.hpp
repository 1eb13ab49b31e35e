#pragma once
/// @file
/// Finding the files that a sequence's name stands for.

#include <dynsurf/io/detail/array_layout.hpp>
#include <dynsurf/io/detail/series.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <glob.h>
#include <algorithm>
#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// Either a mesh file for each frame, or one array of positions.
struct SequenceSource {
  Series meshes{};
  Path cache{};
};

[[nodiscard]] inline bool is_faces_array(const Path& file) {
  return extension_of(file) == ".npy" && lower_case(file.stem().string()).ends_with("faces");
}

[[nodiscard]] inline bool is_cache_name(const Path& file) {
  const std::string extension = extension_of(file);
  return extension == ".pc2" || extension == ".mdd" || extension == ".npy";
}

template <class Keep>
[[nodiscard]] std::vector<Path> those(std::vector<Path> files, const Keep& keep) {
  std::erase_if(files, [&](const Path& file) { return !keep(file); });
  return files;
}

/// The file beside `cache` that is named after it, or else the only one that can hold faces.
/// Empty if that is unclear.
[[nodiscard]] inline Path faces_beside(const Path& cache) {
  const std::vector<Path> all = those(visible_files(cache.parent_path()), [&](const Path& file) {
    return is_mesh_name(file) || (is_faces_array(file) && file.filename() != cache.filename());
  });
  const std::string stem = cache.stem().string();
  std::vector<Path> found = those(all, [&](const Path& file) {
    const Path name = file.stem();
    return name == stem || name == stem + ".faces" || name == stem + "_faces";
  });
  if (found.empty()) found = those(all, [](const Path& file) { return file.stem() == "faces"; });
  if (found.empty() && all.size() == 1) found = all;
  return found.empty() ? Path() : found[0];
}

/// The meshes that a list names, one a line, relative to the list's folder.
[[nodiscard]] inline std::vector<Path> parse_list(std::string_view bytes, const Path& list) {
  TextReader text(bytes, list, TextReader::Extent::header);
  std::vector<Path> meshes;
  while (text.find_word()) {
    const char* const start = text.position();
    const std::string_view name = trimmed(text.line(), "\"");
    if (name.size() > 4096 || name.find('\0') != std::string_view::npos || !is_mesh_name(name)) {
      if (meshes.empty()) {
        fail_in(list, "neither a mesh (OBJ, PLY, OFF, STL), a point cache (PC2, MDD, .npy) nor ",
                "a list of meshes");
      }
      text.seek(start);
      text.unexpected(name, "the name of a mesh file");
    }
    if (meshes.empty()) text.require_text();
    meshes.push_back(list.parent_path() / name);
  }
  if (meshes.empty()) fail_in(list, "the list names no meshes");
  return meshes;
}

/// What the shell would expand `pattern` to.
[[nodiscard]] inline std::vector<Path> expand_glob(const Path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, globfree);
  if (glob(pattern.c_str(), GLOB_TILDE, nullptr, &found) != 0) fail_in(pattern, "no file matches");
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// The point caches among `files`. Other arrays are passed over; one whose header is damaged may
/// be the cache, so it is an error unless another is.
[[nodiscard]] inline std::vector<Path> caches_among(const std::vector<Path>& files) {
  std::exception_ptr damage;
  const std::vector<Path> caches = those(files, [&](const Path& file) {
    if (extension_of(file) != ".npy") return is_cache_name(file);
    if (is_faces_array(file)) return false;
    try {
      const std::vector<Index> shape = npy_shape(npy_header(read_array_start(file), file), file);
      return shape.size() == 3 && shape[2] == 3;
    } catch (const FileError&) {
      damage = std::current_exception();
      return false;
    }
  });
  if (caches.empty() && damage) std::rethrow_exception(damage);
  return caches;
}

/// The sequence among the files of a folder. What does not belong to it is passed over.
[[nodiscard]] inline SequenceSource folder_source(const Path& folder) {
  const std::vector<Path> files = visible_files(folder);
  const std::vector<Path> meshes = those(files, is_mesh_name);
  const std::vector<Path> numbered = those(files, is_numbered_mesh);
  if (numbered.size() > 1) return {.meshes = order_series(without_strays(numbered), folder)};
  const std::vector<Path> caches = caches_among(files);
  if (caches.size() > 1) {
    fail_in(folder, "holds both ", caches[0].filename().string(), " and ",
            caches[1].filename().string(), "; name the one to read");
  }
  if (caches.size() == 1) return {.cache = caches[0]};
  if (numbered.size() == 1) return {.meshes = {numbered}};
  if (meshes.empty()) fail_in(folder, "the folder holds no OBJ, PLY, OFF or STL files");
  if (meshes.size() > 1) fail_in(folder, "the meshes have no numbers; order them in a list file");
  return {.meshes = {meshes}};
}

/// The files of the sequence `name`.
[[nodiscard]] inline SequenceSource find_source(const Path& name) {
  std::error_code error;
  if (std::filesystem::is_directory(name, error)) return folder_source(name);
  if (!std::filesystem::exists(name, error) &&
      name.string().find_first_of("*?[") != std::string::npos) {
    const std::vector<Path> meshes = those(expand_glob(name), is_mesh_name);
    if (meshes.empty()) fail_in(name, "no OBJ, PLY, OFF or STL file matches");
    const std::vector<Path> numbered = those(meshes, is_numbered_mesh);
    return {.meshes = order_series(without_strays(numbered.size() > 1 ? numbered : meshes), name)};
  }
  if (is_mesh_name(name)) return {.meshes = {.files = {name}}};
  if (is_cache_name(name)) return {.cache = name};
  const std::vector<Path> listed = parse_list(read_file(name), name);
  return {.meshes = {listed, frame_numbers(listed).value_or(std::vector<double>())}};
}

}  // namespace dynsurf::detail
