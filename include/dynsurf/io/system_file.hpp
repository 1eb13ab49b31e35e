#pragma once
/// @file
/// A system, a hybrid model or a codebook of systems as a versioned JSON file. Every digit is kept,
/// and every later release opens what this one writes.

#include <dynsurf/io/detail/system_formats.hpp>
#include <dynsurf/io/output.hpp>

#include <string>
#include <string_view>

namespace dynsurf {

/// `Lds`, `HybridLds` or `Codebook` of `Lds`, in `float` or `double`.
template <class T>
concept SystemFileContent = requires { detail::SystemFormat<T>::format; };

/// The text of its file.
/// @throws InvalidInput if it is malformed.
template <SystemFileContent T>
[[nodiscard]] std::string system_text(const T& value) {
  detail::SystemFormat<T>::check(value);
  return detail::stored_text(detail::SystemFormat<T>::format, value);
}

/// Writes it, whole or not at all.
/// @throws InvalidInput if it is malformed.
/// @throws FileError if the file cannot be written.
template <SystemFileContent T>
void write_system(const Path& file, const T& value) {
  write_file(file, system_text(value));
}

/// As `read_system`, from a file's `bytes`. `name` appears in messages.
template <SystemFileContent T = Lds<double>>
[[nodiscard]] T parse_system(std::string_view bytes, const Path& name) {
  using Format = detail::SystemFormat<T>;
  return detail::parse_stored(Format::format, bytes, name,
                              [](const detail::JsonReader& at, int /*version*/) {
                                T value;
                                detail::members(at, value);
                                Format::check(value);
                                return value;
                              });
}

/// Reads what `write_system` wrote, in either scalar.
/// @throws FileError if the file is unreadable, damaged, of a newer version or of another kind.
template <SystemFileContent T = Lds<double>>
[[nodiscard]] T read_system(const Path& file) {
  return parse_system<T>(read_file(file), file);
}

}  // namespace dynsurf
