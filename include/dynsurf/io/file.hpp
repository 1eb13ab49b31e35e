#pragma once
/// @file
/// Reading a file, and errors that name it.

#include <dynsurf/core/error.hpp>

#include <cerrno>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

namespace dynsurf {

/// The name of a file or folder.
using Path = std::filesystem::path;

/// The most that is read at once: a mesh, a table, or one frame of an array. 2 GiB.
inline constexpr std::uint64_t max_file_bytes = std::uint64_t{1} << 31U;

namespace detail {

/// `message` with a '?' for each control character, such as a name or a file may bring.
[[nodiscard]] inline std::string one_line(std::string message) {
  for (char& c : message) c = static_cast<unsigned char>(c) < ' ' || c == 0x7f ? '?' : c;
  return message;
}

/// What `errno` says.
[[nodiscard]] inline std::string system_reason() { return std::generic_category().message(errno); }

/// `text` with A to Z in lower case, whatever the locale.
[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

template <class Failure>
[[noreturn, gnu::cold, gnu::noinline]] void throw_in(const Path& file,
                                                     std::initializer_list<Part> parts) {
  throw Failure(one_line(file.native() + ": " + join(parts)));
}

}  // namespace detail

/// Throws a `Failure` whose message is the one line "FILE: parts".
template <class Failure = FileError, class... Parts>
[[noreturn, gnu::cold]] void fail_in(const Path& file, const Parts&... parts) {
  detail::throw_in<Failure>(file, {detail::Part(static_cast<detail::Decayed<Parts>>(parts))...});
}

/// Returns `work()`, which uses what `file` holds.
/// @throws FileError that names the file, in place of an `InvalidInput`.
template <std::invocable Work>
auto blame(const Path& file, const Work& work) {
  try {
    return work();
  } catch (const InvalidInput& error) {
    fail_in(file, error.what());
  }
}

/// The extension in lower case, with its dot.
[[nodiscard]] inline std::string extension_of(const Path& file) {
  return detail::lower_case(file.extension().native());
}

/// Whether the name is that of a mesh in a format that is read and written.
[[nodiscard]] inline bool is_mesh_name(const Path& file) {
  const std::string extension = extension_of(file);
  return extension == ".obj" || extension == ".ply" || extension == ".off" || extension == ".stl";
}

/// The name of a file or folder without the folders above it: what a result may show to others.
[[nodiscard]] inline std::string display_name(const Path& path) {
  std::error_code ignored;
  const Path whole = std::filesystem::absolute(path, ignored).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

namespace detail {

inline void require_mesh_name(const Path& file) {
  if (!is_mesh_name(file)) fail_in(file, "a mesh's name must end in .obj, .ply, .off or .stl");
}

/// The length of a regular file.
[[nodiscard]] inline std::uint64_t file_length(const Path& file) {
  std::error_code error;
  const std::uint64_t length = std::filesystem::file_size(file, error);
  if (!error) return length;
  if (error == std::errc::not_supported) fail_in(file, "cannot read: not a regular file");
  std::error_code no_link;
  const Path target = std::filesystem::read_symlink(file, no_link);
  if (!no_link && error == std::errc::no_such_file_or_directory) {
    fail_in(file, "cannot read: it is a broken link to ", target.native());
  }
  fail_in(file, "cannot read: ", error.message());
}

/// `count` bytes from `offset` on, in a string with room for `capacity`.
[[nodiscard]] inline std::string read_part(const Path& file, std::uint64_t offset,
                                           std::uint64_t count, std::uint64_t capacity = 0) {
  if (count > max_file_bytes) {
    fail_in(file, count, " bytes are more than the limit of ", max_file_bytes, " for one read");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_in(file, "cannot read: ", system_reason());
  std::string bytes;
  bytes.reserve(capacity);
  bytes.resize(count);
  if (offset > 0) stream.seekg(static_cast<std::streamoff>(offset));
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(count))) {
    fail_in(file, "cannot read: ", stream.eof() ? "the file has been cut short" : system_reason());
  }
  return bytes;
}

}  // namespace detail

/// All the bytes of a file.
/// @throws FileError if it cannot be read or is longer than `max_file_bytes`.
[[nodiscard]] inline std::string read_file(const Path& file) {
  return detail::read_part(file, 0, detail::file_length(file));
}

}  // namespace dynsurf
