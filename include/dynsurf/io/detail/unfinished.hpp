#pragma once
/// @file
/// Files and folders that must not outlive the work that makes them.

#include <dynsurf/io/file.hpp>

#include <unistd.h>
#include <cstdint>
#include <filesystem>
#include <list>
#include <mutex>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A path that is removed with its owner, or by `remove_all_for_good` when the process must end.
class Unfinished {
 public:
  enum class Removal : std::uint8_t { whole, if_empty, never };

  explicit Unfinished(Path path, Removal removal = Removal::whole) {
    const auto held = hold();
    entry_ = all().entries.insert(all().entries.begin(), {std::move(path), removal});
  }
  Unfinished(const Unfinished&) = delete;
  Unfinished& operator=(const Unfinished&) = delete;
  ~Unfinished() {
    const auto held = hold();
    entry_->remove();
    all().entries.erase(entry_);
  }

  [[nodiscard]] const Path& path() const { return entry_->path; }
  void keep() {
    const auto held = hold();
    entry_->removal = Removal::never;
  }

  /// Held while a path is created or published, so that `remove_all_for_good` comes before or
  /// after.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold() {
    return std::unique_lock(all().guard);
  }

  /// Removes every such path, the latest first. No other thread makes or publishes one again.
  static void remove_all_for_good() {
    all().guard.lock();
    for (const Entry& entry : all().entries) entry.remove();
  }

 private:
  struct Entry {
    Path path;
    Removal removal;

    void remove() const {
      std::error_code ignored;
      if (removal == Removal::whole) std::filesystem::remove_all(path, ignored);
      if (removal == Removal::if_empty) std::filesystem::remove(path, ignored);
    }
  };
  struct Registry {
    std::recursive_mutex guard;
    std::list<Entry> entries;
  };

  /// Never destroyed, since a signal may come while the process exits.
  static Registry& all() {
    static auto* const registry = new Registry;
    return *registry;
  }

  std::list<Entry>::iterator entry_;
};

/// How the names of unfinished outputs begin.
inline constexpr std::string_view partial_prefix = ".dynsurf-partial-";

/// A new hidden name in `folder`.
[[nodiscard]] inline Path partial_name(const Path& folder) {
  std::random_device device;
  return folder / concat(partial_prefix, device(), device());
}

/// Throws, naming the place that `file` is bound for.
[[noreturn]] inline void fail_to_write(const Path& file, const std::string& reason) {
  Path shown;
  for (const Path& part : file) {
    if (!part.native().starts_with(partial_prefix)) shown /= part;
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

}  // namespace dynsurf::detail
