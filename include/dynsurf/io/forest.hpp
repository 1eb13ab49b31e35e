#pragma once
/// @file
/// The forest file.
///
/// All numbers are little-endian; u is unsigned, i signed and f IEEE 754, with the size in bits.
///
///     "dynsurf forest\r\n", u32 version (1), u32 CRC-32 of all that follows
///     u32 template vertices, f64 cell, 3 f64 up, u8 has torso, if so 9 f64 (centre, left, right)
///     u32 sites, each: u32 vertex, 8 f32 label
///     u32 trees, each: u32 branches, the branches, then one more leaves than branches
///     branch: 3 i8 and 3 i8 offsets, u8 axis, u8 local, u8 channel, f32 threshold, 2 i32 children
///     leaf:   twice u16 site, u8 share
///
/// A change to this layout, or to what a feature means, takes a new version.

#include <dynsurf/io/detail/forest_bytes.hpp>
#include <dynsurf/io/output.hpp>
#include <dynsurf/track/forest.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace dynsurf {

/// The version of the forest files that are written. All earlier ones are read.
inline constexpr std::uint32_t forest_file_version = 1;

/// The bytes of a forest's file.
template <class = void>
[[nodiscard]] std::string format_forest(const Forest& forest) {
  detail::ForestWriter body;
  detail::visit_forest(body, forest.data());
  std::string bytes(detail::forest_signature);
  detail::append_bytes(bytes, forest_file_version);
  detail::append_bytes(bytes, detail::forest_checksum(body.bytes));
  return bytes + body.bytes;
}

/// As `read_forest`, from a file's `bytes`. `name` appears in messages.
template <class = void>
[[nodiscard]] Forest parse_forest(std::string_view bytes, const Path& name) {
  if (!bytes.starts_with(detail::forest_signature)) fail_in(name, "not a forest file");
  detail::ForestReader file{bytes.substr(detail::forest_signature.size())};
  try {
    std::uint32_t version = 0, checksum = 0;
    file.number<std::uint32_t>(version);
    if (version < 1 || version > forest_file_version) {
      fail_in(name, "the forest's format is version ", version, "; this release reads 1 to ",
              forest_file_version);
    }
    file.number<std::uint32_t>(checksum);
    require(checksum == detail::forest_checksum(file.bytes), "it has been cut short or changed");
    ForestData data;
    detail::visit_forest(file, data);
    require(file.bytes.empty(), file.bytes.size(), " bytes follow the last tree");
    return Forest(std::move(data));
  } catch (const InvalidInput& error) {
    fail_in(name, "the forest is damaged: ", error.what());
  }
}

/// Reads a forest.
/// @throws FileError if the file is unreadable, damaged, not a forest, or of a later version.
template <class = void>
[[nodiscard]] Forest read_forest(const Path& file) {
  return parse_forest(read_file(file), file);
}

/// Writes a forest, whole or not at all.
/// @throws FileError if the file cannot be written.
template <class = void>
void write_forest(const Path& file, const Forest& forest) {
  write_file(file, format_forest(forest));
}

}  // namespace dynsurf
