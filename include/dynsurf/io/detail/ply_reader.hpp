#pragma once
/// @file
/// The body of a PLY file, in text or in either byte order.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/ply_header.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// Reads the elements of a PLY file one after another.
class PlyReader {
 public:
  /// Three single-valued properties of one element.
  using Triple = std::array<const PlyProperty*, 3>;

  /// In `free_layout` a text file's rows need not be its lines.
  PlyReader(std::string_view bytes, const Path& file, bool free_layout)
      : text_(bytes, file, TextReader::Extent::header),
        header_(parse_ply_header(text_)),
        by_lines_(!header_.binary && !free_layout) {
    text_.ignore_line_ends(free_layout);
  }

  /// The element 'vertex'.
  [[nodiscard]] const PlyElement& vertices() const {
    const PlyElement* const vertex = header_.find("vertex");
    if (vertex == nullptr) fail_in(text_.file(), "the header has no element 'vertex'");
    return *vertex;
  }

  [[nodiscard]] const PlyHeader& header() const { return header_; }
  [[nodiscard]] std::string_view rest() const { return text_.rest(); }

  /// The `wanted` properties of every row.
  std::vector<double> triples(const PlyElement& element, const Triple& wanted) {
    const auto count = static_cast<std::size_t>(element.count);
    std::vector<double> values(3 * count);
    const auto column = [&](const PlyProperty& p) {
      return std::ranges::find(wanted, &p) - wanted.begin();
    };
    const auto is_list = [](const PlyProperty& p) { return p.length_type.has_value(); };
    if (header_.binary && count > 0 && std::ranges::none_of(element.properties, is_list)) {
      const std::size_t stride = element.least_row_bytes();
      element_ = &element;
      row_ = static_cast<std::int64_t>(rest().size() / stride);  // Where it would be truncated.
      std::string_view bytes(take(count * stride), count * stride);
      const PlyProperty* const all = element.properties.data();
      if (element.properties.size() == 3 && wanted == Triple{all, all + 1, all + 2} &&
          all[0].type == all[1].type && all[0].type == all[2].type) {
        all->type.decode(bytes, 3 * count, all->type.size, values.data());
        return values;
      }
      for (const PlyProperty& p : element.properties) {
        if (column(p) < 3) p.type.decode(bytes, count, stride, &values[column(p)], 3);
        bytes.remove_prefix(p.type.size);
      }
      return values;
    }
    for_each_property(element, 0, [&](const PlyProperty& p) {
      const auto k = column(p);
      if (k == 3) return skip(p);
      values[3 * row_ + k] = header_.binary ? next_binary(p.type) : text_.real();
    });
    return values;
  }

  /// Adds the polygon in the property `list` of every row.
  void polygons(const PlyElement& element, const PlyProperty& list, Polygons& result) {
    const std::int64_t vertex_count = vertices().count;
    result.reserve_triangles(std::min<std::size_t>(element.count, rest().size() / 4));
    const std::int64_t done = element.properties.size() == 1 ? plain_triangles(element, result) : 0;
    for_each_property(element, done, [&](const PlyProperty& p) {
      if (&p != &list) return skip(p);
      for (std::int64_t left = length(p); left > 0; --left) {
        result.corners.push_back(corner(whole(p.type), vertex_count));
      }
      if (!result.close()) fail("a face has fewer than 3 corners");
    });
  }

  /// Likewise the triangles of strips. -1 ends a strip, and a repeated vertex turns it.
  void strips(const PlyElement& element, const PlyProperty& list, Polygons& result) {
    const std::int64_t vertex_count = vertices().count;
    for_each_property(element, 0, [&](const PlyProperty& p) {
      if (&p != &list) return skip(p);
      std::array<int, 2> edge{};
      for (std::int64_t left = length(p), place = 0; left > 0; --left) {
        const std::int64_t index = whole(p.type);
        if (index == -1) {
          place = 0;
          continue;
        }
        const int apex = corner(index, vertex_count);
        if (place >= 2 && apex != edge[0] && apex != edge[1] && edge[0] != edge[1]) {
          result.corners.insert(result.corners.end(), {edge[0], edge[1], apex});
        }
        edge[place++ % 2] = apex;  // So every other triangle is turned over.
      }
    });
    result.close_triangles();
  }

  void skip(const PlyElement& element) {
    for_each_property(element, 0, [&](const PlyProperty& p) { skip(p); });
  }

  /// Throws if data follows the last element.
  void finish() {
    if (header_.binary ? is_padding(rest()) : !text_.find_word()) return;
    fail_in(text_.file(), rest().size(), " bytes follow the data that the header describes");
  }

 private:
  /// Adds the leading rows that are triangles in the usual binary types, and returns their number.
  std::int64_t plain_triangles(const PlyElement& element, Polygons& result) {
    constexpr std::ptrdiff_t row_bytes = 13;
    const PlyProperty& list = element.properties[0];
    if (!header_.binary || !list.length_type || list.length_type->size != 1 ||
        list.type.kind == 'f' || list.type.size != 4) {
      return 0;
    }
    const std::int64_t most = std::min<std::int64_t>(element.count, std::ssize(rest()) / row_bytes);
    const std::int64_t vertex_count = vertices().count;
    const std::size_t before = result.corners.size();
    result.corners.resize(before + 3 * most);
    std::int64_t row = 0;
    for (const char* at = text_.position(); row < most && *at == 3; at += row_bytes, ++row) {
      bool valid = true;
      for (std::ptrdiff_t k = 0; k < 3; ++k) {
        const auto index = from_bytes<std::int32_t>(at + 1 + 4 * k, list.type.order);
        result.corners[before + 3 * row + k] = index;
        valid = valid && index >= 0 && index < vertex_count;
      }
      if (!valid) break;
    }
    result.corners.resize(before + 3 * row);
    result.close_triangles();
    take(row * row_bytes);
    return row;
  }

  template <class Read>
  void for_each_property(const PlyElement& element, std::int64_t first_row, const Read& read) {
    if (element.properties.empty()) return;
    element_ = &element;
    for (row_ = first_row; row_ < element.count; ++row_) {
      if (by_lines_) text_.find_word();
      for (const PlyProperty& property : element.properties) read(property);
      if (by_lines_) text_.next_line();
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    if (!header_.binary) text_.fail(cause);
    fail_in(text_.file(), "element ", excerpt(element_->name), ", row ", row_, ": ", cause);
  }

  [[nodiscard]] int corner(std::int64_t index, std::int64_t vertex_count) const {
    if (index < 0 || index >= vertex_count) fail(out_of_range(index, vertex_count));
    return static_cast<int>(index);
  }

  const char* take(std::size_t count) {
    if (count > rest().size()) fail("the file is truncated");
    const char* const bytes = text_.position();
    text_.seek(bytes + count);
    return bytes;
  }

  double next_binary(const NumberType& type) { return type.decode(take(type.size)); }

  std::int64_t whole(const NumberType& type) {
    if (!header_.binary && type.kind != 'f') return text_.integer();
    if (type.kind != 'f' && type.size < 8) return static_cast<std::int64_t>(next_binary(type));
    const double value = header_.binary ? next_binary(type) : text_.real();
    if (!(std::abs(value) < 0x1p62) || value != std::floor(value)) {
      fail(concat(value, " is neither a count nor an index"));
    }
    return static_cast<std::int64_t>(value);
  }

  /// How many values the property has in this row.
  std::int64_t length(const PlyProperty& property) {
    if (!property.length_type) return 1;
    const std::int64_t count = whole(*property.length_type);
    if (count < 0) fail(concat("a list has the length ", count));
    if (count > std::ssize(rest())) fail("the file is truncated");
    return count;
  }

  void skip(const PlyProperty& property) {
    const std::int64_t count = length(property);
    if (header_.binary) {
      take(count * property.type.size);
      return;
    }
    for (std::int64_t i = 0; i < count; ++i) {
      if (text_.word().empty()) text_.unexpected("", "a value of " + excerpt(property.name));
    }
  }

  TextReader text_;
  PlyHeader header_;
  bool by_lines_;
  const PlyElement* element_ = nullptr;
  std::int64_t row_ = 0;
};

}  // namespace dynsurf::detail
