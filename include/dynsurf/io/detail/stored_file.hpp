#pragma once
/// @file
/// What all stored models share: a named, versioned JSON object of parts that list their members.

#include <dynsurf/core/parameters.hpp>
#include <dynsurf/io/detail/json_archive.hpp>
#include <dynsurf/io/file.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

namespace dynsurf::detail {

/// Specialised for each of the library's parts: `visit(archive, part)` passes each member to the
/// archive, which writes or reads it. A part that may stand in for others also has a `name`.
template <class T>
struct Members;

/// A distance, source or weighting with a name and numbers.
template <Storable T>
struct Members<T> {
  static constexpr std::string_view name = T::name;

  [[nodiscard]] static T read(const JsonReader& at) {
    Parameters parameters;
    at("parameters", parameters);
    return T::from_parameters(parameters);
  }

  static void visit(const JsonReader& at, T& part) { part = read(at); }
  static void visit(const JsonWriter& at, const T& part) { at("parameters", part.parameters()); }
};

/// A user's part that lists its own members.
template <class T>
  requires(!Storable<T>) && requires(const JsonWriter& at, const T& part) { T::members(at, part); }
struct Members<T> {
  static constexpr std::string_view name = T::name;
  static void visit(const auto& at, auto& part) { T::members(at, part); }
};

/// Writes or reads the members of `part`, in the archive's own object.
template <class Archive, class T>
void members(const Archive& at, T& part) {
  Members<std::remove_const_t<T>>::visit(at, part);
}

/// A part to read into.
template <class T>
[[nodiscard]] T blank(const JsonReader& at) {
  if constexpr (requires { Members<T>::blank(at); }) {
    return Members<T>::blank(at);
  } else {
    return T{};
  }
}

/// The member `key`, once its name is known to be that of a `T`.
template <class T>
[[nodiscard]] JsonReader named_section(const JsonReader& at, const char* key) {
  JsonReader section = at.section(key);
  std::string name;
  section("name", name);
  require(name == Members<T>::name, "its ", key, " is '", name, "', not '", Members<T>::name, "'");
  return section;
}

/// Writes or reads a part that could have been another, with its name, as the member `key`.
template <class T>
void named_part(const JsonWriter& at, const char* key, const T& part) {
  at.section(key)("name", std::string(Members<T>::name));
  members(at.section(key), part);
}
template <class T>
void named_part(const JsonReader& at, const char* key, T& part) {
  members(named_section<T>(at, key), part);
}
template <class... Ts>
void named_part(const JsonWriter& at, const char* key, const std::variant<Ts...>& part) {
  std::visit([&](const auto& own) { named_part(at, key, own); }, part);
}
template <class... Ts>
void named_part(const JsonReader& at, const char* key, std::variant<Ts...>& part) {
  const JsonReader section = at.section(key);
  std::string name;
  section("name", name);
  const bool known = ((name == Members<Ts>::name &&
                       (members(section, part.template emplace<Ts>(blank<Ts>(section))), true)) ||
                      ...);
  require(known, "its ", key, " is '", name, "', which is unknown");
}

/// A kind of file.
struct StoredFormat {
  std::string_view name;  // Its member "format".
  std::string_view noun;  // In messages.
  int version = 1;        // That which is written, and the newest that is read.
};

/// The text of a file that holds `value`.
template <class T>
[[nodiscard]] std::string stored_text(const StoredFormat& format, const T& value) {
  nlohmann::json document;
  const JsonWriter writer(document);
  writer("format", std::string(format.name));
  writer("version", format.version);
  members(writer, value);
  return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

/// Returns `read(archive, version)` of a file's `bytes`.
/// @throws FileError that names `file`, if it is of another format, too new, or damaged.
template <std::invocable<const JsonReader&, int> Read>
[[nodiscard]] auto parse_stored(const StoredFormat& format, std::string_view bytes,
                                const Path& file, const Read& read) {
  try {
    const nlohmann::json document = nlohmann::json::parse(bytes);
    const JsonReader reader(document);
    std::string name;
    if (reader.has("format") && document["format"].is_string()) reader("format", name);
    if (name != format.name) {
      fail_in(file, "not a dynsurf ", format.noun,
              name.starts_with("dynsurf-") ? ", but a " + name : "");
    }
    int version = 0;
    reader("version", version);
    require(version >= 1, "its version is ", version);
    if (version > format.version) {
      fail_in(file, "the ", format.noun, " is from a newer dynsurf: its format is version ",
              version, ", and this release reads up to ", format.version);
    }
    return read(reader, version);
  } catch (const nlohmann::json::parse_error& error) {
    fail_in(file, "the ", format.noun, " is damaged: its JSON breaks off or is wrong at byte ",
            error.byte);
  } catch (const nlohmann::json::exception& error) {
    fail_in(file, "the ", format.noun, " is damaged: ", error.what());
  } catch (const InvalidInput& error) {
    fail_in(file, "the ", format.noun, " is damaged or of other parts: ", error.what());
  }
}

}  // namespace dynsurf::detail
