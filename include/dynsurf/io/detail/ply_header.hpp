#pragma once
/// @file
/// The header of a PLY file (Turk 1994).

#include <dynsurf/core/types.hpp>
#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

struct PlyProperty {
  std::string_view name;
  NumberType type;
  std::optional<NumberType> length_type;  ///< Set for a list.
};

struct PlyElement {
  std::string_view name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;

  /// The list, or the single value, that has one of these names. Null if there is none.
  [[nodiscard]] const PlyProperty* find(bool list, std::string_view wanted,
                                        std::string_view synonym) const {
    const auto found = std::ranges::find_if(properties, [&](const PlyProperty& property) {
      return property.length_type.has_value() == list &&
             (property.name == wanted || property.name == synonym);
    });
    return found == properties.end() ? nullptr : &*found;
  }

  /// The bytes of a binary row whose lists are empty.
  [[nodiscard]] std::size_t least_row_bytes() const {
    std::size_t bytes = 0;
    for (const PlyProperty& p : properties) bytes += p.length_type.value_or(p.type).size;
    return bytes;
  }
};

struct PlyHeader {
  bool binary = false;
  std::vector<PlyElement> elements;
  std::string layout;  ///< The lines that are no comments.

  /// The first element of that name, or null.
  [[nodiscard]] const PlyElement* find(std::string_view name) const {
    const auto found = std::ranges::find(elements, name, &PlyElement::name);
    return found == elements.end() ? nullptr : &*found;
  }
};

[[nodiscard]] inline NumberType ply_type(std::string_view word, std::endian order,
                                         const TextReader& text) {
  struct Named {
    std::string_view name, sized_name;
    char kind;
    std::size_t size;
  };
  constexpr std::array<Named, 10> types{{{"char", "int8", 'i', 1},
                                         {"uchar", "uint8", 'u', 1},
                                         {"short", "int16", 'i', 2},
                                         {"ushort", "uint16", 'u', 2},
                                         {"int", "int32", 'i', 4},
                                         {"uint", "uint32", 'u', 4},
                                         {"int64", "int64", 'i', 8},
                                         {"uint64", "uint64", 'u', 8},
                                         {"float", "float32", 'f', 4},
                                         {"double", "float64", 'f', 8}}};
  for (const Named& type : types) {
    if (word == type.name || word == type.sized_name) return {type.kind, type.size, order};
  }
  text.unexpected(word, "a PLY number type");
}

/// Throws if the elements' rows, at their shortest, need more than `room` bytes.
inline void require_ply_fits(const PlyHeader& header, std::size_t room, const Path& file) {
  room += header.binary ? 0 : 1;  // The last newline may be missing.
  for (const PlyElement& element : header.elements) {
    const std::size_t row =
        header.binary ? element.least_row_bytes() : 2 * element.properties.size();
    if (row == 0) continue;
    const auto count = static_cast<std::uint64_t>(element.count);
    if (count > room / row) {
      fail_in(file, "the header claims ", count, " of the element ", excerpt(element.name),
              " but there is room for at most ", room / row, ": the file is truncated or damaged");
    }
    room -= count * row;
  }
}

/// Reads the header and leaves `text` at the first byte of data.
[[nodiscard]] inline PlyHeader parse_ply_header(TextReader& text) {
  if (const std::string_view magic = text.word(); lower_case(magic) != "ply") {
    text.unexpected(magic, "'ply'");
  }
  PlyHeader header;
  std::optional<std::endian> order;
  while (true) {
    text.next_line();
    if (!text.find_word()) text.unexpected("", "'end_header'");
    const char* const start = text.position();
    const std::string_view keyword = text.word();
    if (keyword == "end_header") break;
    if (keyword == "format" && !order) {
      const std::string_view format = text.word();
      header.binary = format == "binary_little_endian" || format == "binary_big_endian";
      if (!header.binary && format != "ascii") text.unexpected(format, "a PLY format");
      order = format == "binary_big_endian" ? std::endian::big : std::endian::little;
    } else if (keyword == "element") {
      PlyElement& element = header.elements.emplace_back();
      element.name = text.word();
      element.count = text.integer();
      if (element.count < 0) text.fail("the count ", element.count, " is negative");
    } else if (keyword == "property") {
      if (!order || header.elements.empty()) text.fail("a property before the format or element");
      PlyProperty& property = header.elements.back().properties.emplace_back();
      std::string_view type = text.word();
      if (type == "list") {
        property.length_type = ply_type(text.word(), *order, text);
        type = text.word();
      }
      property.type = ply_type(type, *order, text);
      property.name = text.word();
    } else {
      continue;  // A comment, with its keyword or, as old Blenders write it, without.
    }
    header.layout.append(start, text.position()).push_back('\n');
  }
  text.next_line();
  if (!header.binary) text.require_text();
  require_ply_fits(header, text.rest().size(), text.file());
  return header;
}

}  // namespace dynsurf::detail
