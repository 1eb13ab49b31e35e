#pragma once
/// @file
/// A folder that one run at a time writes into.

#include <dynsurf/io/detail/unfinished.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <cerrno>
#include <filesystem>
#include <list>
#include <system_error>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Creates and locks a folder. The system lifts the lock when the process ends, however it does.
/// What had to be created is removed again, if it is empty and has not been kept.
class ClaimedFolder {
 public:
  /// @throws FileError if it cannot be created, or another run has it.
  explicit ClaimedFolder(const Path& folder) {
    namespace fs = std::filesystem;
    require(!folder.empty(), "the output folder's name is empty");
    const auto held = Unfinished::hold();
    std::error_code error;
    std::vector<Path> missing;
    for (Path path = folder;
         !path.empty() && fs::symlink_status(path, error).type() == fs::file_type::not_found;
         path = path.parent_path()) {
      missing.insert(missing.begin(), path);
    }
    for (const Path& path : missing) created_.emplace_front(path, Unfinished::Removal::if_empty);
    fs::create_directories(folder, error);
    // A file in its place is named by `open`, in the same words with every standard library.
    if (error && error != std::errc::file_exists) fail_to_write(folder, error.message());
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0) fail_to_write(folder, system_reason());
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
      remove_abandoned(folder);
    } else if (errno == EWOULDBLOCK) {  // Any other error is a file system without locks.
      close(descriptor_);
      keep();
      fail_to_write(folder, "another run is writing into this folder");
    }
  }
  ClaimedFolder(const ClaimedFolder&) = delete;
  ClaimedFolder& operator=(const ClaimedFolder&) = delete;
  ~ClaimedFolder() {
    while (!created_.empty()) created_.pop_front();
    release();
  }

  void keep() {
    for (Unfinished& folder : created_) folder.keep();
  }
  /// Lets another run have it.
  void release() {
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  }

 private:
  /// Removes the unfinished results that killed runs have left. A single file may be another run's.
  static void remove_abandoned(const Path& folder) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (entry.path().filename().native().starts_with(partial_prefix) &&
          entry.is_directory(ignored)) {
        std::filesystem::remove_all(entry, ignored);
      }
    }
  }

  std::list<Unfinished> created_;  // The innermost first.
  int descriptor_ = -1;
};

}  // namespace dynsurf::detail
