#pragma once
/// @file
/// Output files that appear whole or not at all.

#include <dynsurf/io/detail/file.hpp>

#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace dynsurf {
namespace detail {

/// How the names of unfinished outputs begin.
inline constexpr std::string_view partial_prefix = ".dynsurf-partial-";

/// A hidden file or folder in `parent`, removed with its owner unless it has been renamed.
class PartialPath {
 public:
  explicit PartialPath(const Path& parent) {
    std::random_device device;
    path_ = parent / concat(partial_prefix, device(), device());
  }
  PartialPath(const PartialPath&) = delete;
  PartialPath& operator=(const PartialPath&) = delete;
  ~PartialPath() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Throws, naming the place that `file` is bound for.
[[noreturn]] inline void fail_to_write(const Path& file, const std::string& reason) {
  Path shown;
  for (const Path& part : file) {
    if (!part.string().starts_with(partial_prefix)) shown /= part;
  }
  fail_in(shown, "cannot write: ", reason);
}

/// Throws if `output` is a folder, is write-protected or is, by any name, one of the `inputs`.
inline void require_replaceable(const Path& output, const std::vector<Path>& inputs) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return;
  if (std::filesystem::is_directory(output, error)) fail_to_write(output, "it is a folder");
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(output, input, error)) {
      fail_to_write(output, "it is an input, and would be replaced");
    }
  }
  // A rename would pass over the protection.
  if (access(output.c_str(), W_OK) != 0) fail_to_write(output, system_reason());
}

}  // namespace detail

/// A file written under a temporary name and renamed by `commit`.
///
/// Without `commit`, nothing is left and an earlier file of that name stays as it was.
class OutputFile {
 public:
  /// A symbolic link is followed. A device or a pipe is written to directly.
  /// @throws FileError if `file` is one of the `inputs` or cannot be written.
  explicit OutputFile(Path file, const std::vector<Path>& inputs = {}) : file_(std::move(file)) {
    namespace fs = std::filesystem;
    if (!file_.has_filename()) detail::fail_to_write(file_, "it is not a file's name");
    detail::require_replaceable(file_, inputs);
    std::error_code error;
    const fs::file_status earlier = fs::status(file_, error);
    if (!fs::is_other(earlier)) {
      target_ = fs::weakly_canonical(file_, error);
      check(error);
      partial_ = std::make_unique<detail::PartialPath>(target_.parent_path());
    }
    stream_.open(partial_ ? partial_->path() : file_, std::ios::binary);
    check_stream();
    if (fs::is_regular_file(earlier))
      fs::permissions(partial_->path(), earlier.permissions(), error);
  }

  /// Appends `bytes`.
  /// @throws FileError if the disk is full.
  void write(std::string_view bytes) {
    stream_ << bytes;
    check_stream();
  }

  /// Gives the file its name.
  /// @throws FileError if the disk is full.
  void commit() {
    stream_.close();
    check_stream();
    std::error_code error;
    if (partial_) std::filesystem::rename(partial_->path(), target_, error);
    check(error);
  }

 private:
  void check(const std::error_code& error) const {
    if (error) detail::fail_to_write(file_, error.message());
  }
  void check_stream() const {
    if (!stream_) detail::fail_to_write(file_, detail::system_reason());
  }

  Path file_;
  Path target_;
  std::unique_ptr<detail::PartialPath> partial_;
  std::ofstream stream_;
};

/// Finds out, before long work, whether `file` can be written. It leaves nothing behind.
/// @throws FileError if it cannot, or is one of the `inputs`.
inline void check_output(const Path& file, const std::vector<Path>& inputs = {}) {
  std::error_code error;
  // Opening and closing a pipe would end it.
  if (!std::filesystem::is_fifo(file, error)) const OutputFile trial(file, inputs);
}

/// Writes `bytes` as `file`, whole or not at all.
/// @throws FileError if it cannot be written.
inline void write_file(const Path& file, std::string_view bytes) {
  OutputFile output(file);
  output.write(bytes);
  output.commit();
}

}  // namespace dynsurf
