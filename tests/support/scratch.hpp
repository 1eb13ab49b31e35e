#pragma once
// Files for the tests of reading and writing.

#include "support/command.hpp"

#include <sys/resource.h>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

/// Writes `bytes` as `file`, making its folder, and returns `file`.
inline std::filesystem::path put(const std::filesystem::path& file, const std::string& bytes) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

/// The names in a folder, hidden ones too, in order and parted by spaces.
inline std::string listing(const std::filesystem::path& folder) {
  const std::set<std::filesystem::path> entries(std::filesystem::directory_iterator(folder), {});
  std::string names;
  for (const auto& entry : entries) names += (names.empty() ? "" : " ") + entry.filename().string();
  return names;
}

/// While it lives, writing fails past 100 bytes a file, as on a full disk.
class FullDisk {
 public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{100, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};
