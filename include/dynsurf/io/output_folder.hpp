#pragma once
/// @file
/// A result of several files, which appear together or not at all.

#include <dynsurf/io/detail/claimed_folder.hpp>
#include <dynsurf/io/detail/series.hpp>
#include <dynsurf/io/output.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace dynsurf {

/// A new private folder in `TMPDIR`, removed with all that it holds.
class TemporaryFolder {
 public:
  /// @throws FileError if it cannot be created.
  TemporaryFolder() : folder_(create(detail::Unfinished::hold())) {}

  [[nodiscard]] const Path& path() const { return folder_.path(); }  ///< Where it is.

 private:
  static Path create(const std::unique_lock<std::recursive_mutex>& /*held*/) {
    std::error_code error;
    std::string name = std::filesystem::temp_directory_path(error) / "dynsurf-XXXXXX";
    if (error) fail_in("TMPDIR", "cannot write: ", error.message());
    if (mkdtemp(name.data()) == nullptr) detail::fail_to_write(name, detail::system_reason());
    return name;
  }

  detail::Unfinished folder_;
};

/// Files written into a hidden folder and moved to their place by `commit`.
///
/// Without `commit`, nothing is left. Other files in the folder are never touched, but for the
/// frames of an earlier result, which a hidden list there records. `file` and `frame` may be
/// called concurrently; call them before long work, to hear of a clash early.
class OutputFolder {
 public:
  /// Creates `folder` if need be. None of the `inputs` will be replaced or removed.
  /// @throws FileError if it cannot be written to, or another `OutputFolder` has it.
  explicit OutputFolder(Path folder, const std::vector<Path>& inputs = {})
      : folder_(std::move(folder)),
        claim_(folder_),
        partial_(detail::partial_name(folder_)),
        unresolved_inputs_(inputs) {
    std::error_code error;
    const auto held = detail::Unfinished::hold();
    std::filesystem::create_directory(partial_.path(), error);
    if (error) detail::fail_to_write(folder_, error.message());
  }

  /// Where to write the result's file `name`, which may lie in a subfolder.
  /// @throws FileError if it would replace an input.
  [[nodiscard]] Path file(const Path& name) {
    const std::scoped_lock lock(guard_);
    return stage(name);
  }

  /// Likewise for a numbered mesh. A result with frames replaces all the frames of an earlier one.
  /// @throws FileError if the folder holds numbered meshes that are not an earlier result.
  [[nodiscard]] Path frame(const Path& name) {
    const std::scoped_lock lock(guard_);
    if (!series_.contains(name.parent_path())) {
      series_.emplace(name.parent_path(), earlier_frames(folder_ / name.parent_path()));
    }
    frames_.insert(name);
    return stage(name);
  }

  /// Has `commit` remove the file `name` of an earlier result, if this one writes none.
  /// @throws FileError if that is an input.
  void retire(const Path& name) {
    const std::scoped_lock lock(guard_);
    static_cast<void>(stage(name));
    retired_.push_back(name);
  }

  /// Moves the files that have been written to their place.
  /// @throws FileError if that fails.
  void commit() {
    namespace fs = std::filesystem;
    const auto held = detail::Unfinished::hold();
    std::set<Path> names;
    for (const fs::directory_entry& staged : fs::recursive_directory_iterator(partial_.path())) {
      if (!staged.is_directory()) names.insert(staged.path().lexically_relative(partial_.path()));
    }
    for (const Path& name : names) require_replaceable(folder_ / name);
    std::map<Path, std::string> lists;
    for (const Path& name : frames_) {
      if (names.contains(name)) lists[name.parent_path()] += entry(partial_.path() / name) + '\n';
    }
    std::error_code error;
    for (const Path& name : names) fs::create_directories((folder_ / name).parent_path(), error);
    // While frames of both results are there, the list names both.
    for (const auto& [subfolder, list] : lists) {
      write_file(partial_.path() / subfolder / list_name, list);
      std::string both = list;
      for (const Path& earlier : series_[subfolder]) both += entry(earlier) + '\n';
      write_file(folder_ / subfolder / list_name, both);
    }
    for (const Path& name : retired_) {
      if (!names.contains(name)) fs::remove(folder_ / name, error);
    }
    for (const Path& name : names) publish(name);
    for (const auto& [subfolder, list] : lists) {
      for (const Path& earlier : series_[subfolder]) {
        if (names.contains(subfolder / earlier.filename())) continue;
        fs::remove(earlier, error);
        if (error) fail_in(earlier, "cannot remove this earlier frame: ", error.message());
      }
      publish(subfolder / list_name);
    }
    fs::remove_all(partial_.path(), error);
    claim_.keep();
    claim_.release();
  }

 private:
  static constexpr std::string_view list_name = ".dynsurf-frames";

  /// A frame's line in the list.
  static std::string entry(const Path& frame) {
    return std::to_string(detail::file_length(frame)) + ' ' + frame.filename().string();
  }

  void require_replaceable(const Path& output) {
    std::error_code error;
    if (!std::filesystem::exists(output, error)) return;
    for (const Path& input : std::exchange(unresolved_inputs_, {}))
      inputs_.insert(std::filesystem::weakly_canonical(input, error));
    const bool input = inputs_.contains(std::filesystem::weakly_canonical(output, error));
    detail::require_replaceable(output, input ? std::vector{output} : std::vector<Path>{});
  }

  Path stage(const Path& name) {
    require(name.is_relative() && std::ranges::count(name, "..") == 0, "the name '", name.string(),
            "' leads out of the output folder");
    require_replaceable(folder_ / name);
    const Path staged = partial_.path() / name;
    std::error_code error;
    const auto held = detail::Unfinished::hold();
    std::filesystem::create_directories(staged.parent_path(), error);
    if (error) detail::fail_to_write(staged, error.message());
    return staged;
  }

  [[nodiscard]] std::vector<Path> earlier_frames(const Path& folder) {
    if (!std::filesystem::is_directory(folder)) return {};
    std::set<std::string> listed;
    std::ifstream list(folder / list_name);
    for (std::string line; std::getline(list, line);) listed.insert(line);
    std::vector<Path> frames = detail::visible_files(folder);
    std::erase_if(frames, [&](const Path& frame) {
      return !detail::is_numbered_mesh(frame) && !listed.contains(entry(frame));
    });
    for (const Path& frame : frames) {
      require_replaceable(frame);
      if (listed.contains(entry(frame))) continue;
      fail_in(frame, "this mesh is no earlier result, and new frames would replace it or ",
              "mix with it; choose another output folder");
    }
    return frames;
  }

  void publish(const Path& name) const {
    std::error_code error;
    std::filesystem::rename(partial_.path() / name, folder_ / name, error);
    if (error) detail::fail_to_write(folder_ / name, error.message());
  }

  Path folder_;
  detail::ClaimedFolder claim_;
  detail::Unfinished partial_;
  std::vector<Path> unresolved_inputs_;  ///< They go to `inputs_` once some output exists.
  std::set<Path> inputs_;
  std::set<Path> frames_;
  std::vector<Path> retired_;
  std::map<Path, std::vector<Path>> series_;  ///< The earlier frames in each subfolder.
  std::mutex guard_;
};

}  // namespace dynsurf
