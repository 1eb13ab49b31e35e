#pragma once
/// @file
/// Output files that appear whole or not at all.

#include <dynsurf/io/detail/unfinished.hpp>

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace dynsurf {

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
      partial_ = std::make_unique<detail::Unfinished>(detail::partial_name(target_.parent_path()));
    }
    auto held = detail::Unfinished::hold();
    if (!partial_) held.unlock();  // A pipe opens only when it has a reader.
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
    const auto held = detail::Unfinished::hold();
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
  std::unique_ptr<detail::Unfinished> partial_;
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

/// Commits the `outputs` so that `abandon_outputs` leaves all of them or none.
template <class... Outputs>
void commit_together(Outputs&... outputs) {
  const auto held = detail::Unfinished::hold();
  (outputs.commit(), ...);
}

/// For a process that is about to end, as on Ctrl-C: waits for any commit that has begun, and
/// removes every unfinished output and `TemporaryFolder`. Other threads that write block for good.
/// Call it from a thread, and not from a signal handler.
inline void abandon_outputs() { detail::Unfinished::remove_all_for_good(); }

}  // namespace dynsurf
