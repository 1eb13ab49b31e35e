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

  PlyReader(std::string_view bytes, const Path& file)
      : text_(bytes, file), header_(parse_ply_header(text_)) {}

  [[nodiscard]] const PlyHeader& header() const { return header_; }
  [[nodiscard]] std::string_view rest() const { return text_.rest(); }

  /// The `wanted` properties of every row.
  template <Real Scalar>
  std::vector<Scalar> triples(const PlyElement& element, const Triple& wanted) {
    const auto count = static_cast<std::size_t>(element.count);
    std::vector<Scalar> values(3 * count);
    const auto column = [&](const PlyProperty& p) {
      return std::ranges::find(wanted, &p) - wanted.begin();
    };
    const auto is_list = [](const PlyProperty& p) { return p.length_type.has_value(); };
    if (header_.binary && count > 0 && std::ranges::none_of(element.properties, is_list)) {
      const std::size_t stride = element.least_row_bytes();
      element_ = &element;
      row_ = static_cast<std::int64_t>(rest().size() / stride);  // Where it would be truncated.
      std::string_view bytes(take(count * stride), count * stride);
      for (const PlyProperty& p : element.properties) {
        if (column(p) < 3) p.type.decode(bytes, count, stride, &values[column(p)], 3);
        bytes.remove_prefix(p.type.size);
      }
      return values;
    }
    for_each_property(element, [&](const PlyProperty& p) {
      const auto k = column(p);
      if (k == 3) return skip(p);
      values[3 * row_ + k] =
          header_.binary ? static_cast<Scalar>(next_binary(p.type)) : text_.real<Scalar>();
    });
    return values;
  }

  /// The polygons in the property `list` of every row.
  Polygons polygons(const PlyElement& element, const PlyProperty& list, Index vertex_count) {
    Polygons result;
    result.reserve_triangles(std::min<std::size_t>(element.count, rest().size() / 4));
    for_each_property(element, [&](const PlyProperty& p) {
      if (&p != &list) return skip(p);
      for (std::int64_t left = length(p); left > 0; --left) {
        const std::int64_t index = whole(p.type);
        if (index < 0 || index >= vertex_count) fail(out_of_range(index, vertex_count));
        result.corners.push_back(static_cast<int>(index));
      }
      if (!result.close()) fail("a face has fewer than 3 corners");
    });
    return result;
  }

  void skip(const PlyElement& element) {
    for_each_property(element, [&](const PlyProperty& p) { skip(p); });
  }

  /// Throws if data follows the last element.
  void finish() {
    using std::string_view_literals::operator""sv;
    if (header_.binary ? trimmed(rest(), " \r\n\0"sv).empty() : !text_.find_word()) return;
    fail_in(text_.file(), rest().size(), " bytes follow the data that the header describes");
  }

 private:
  template <class Read>
  void for_each_property(const PlyElement& element, const Read& read) {
    if (element.properties.empty()) return;
    element_ = &element;
    for (row_ = 0; row_ < element.count; ++row_) {
      if (!header_.binary) text_.find_word();
      for (const PlyProperty& property : element.properties) read(property);
      if (!header_.binary) text_.next_line();
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    if (!header_.binary) text_.fail(cause);
    fail_in(text_.file(), "element ", excerpt(element_->name), ", row ", row_, ": ", cause);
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
    const double value = header_.binary ? next_binary(type) : text_.real<double>();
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
  const PlyElement* element_ = nullptr;
  std::int64_t row_ = 0;
};

template <Real Scalar>
[[nodiscard]] ParsedMesh<Scalar> parse_ply(std::string_view bytes, const Path& file,
                                           const FaceBytes& known = {}) {
  PlyReader reader(bytes, file);
  const PlyElement* const vertex = reader.header().find("vertex");
  const PlyElement* const face = reader.header().find("face");
  if (vertex == nullptr) fail_in(file, "the header has no element 'vertex'");
  const PlyReader::Triple position{vertex->find(false, "x", "X"), vertex->find(false, "y", "Y"),
                                   vertex->find(false, "z", "Z")};
  if (std::ranges::count(position, nullptr) > 0) {
    fail_in(file, "the header gives the vertices no x, y and z");
  }
  const PlyProperty* const corners =
      face == nullptr ? nullptr : face->find(true, "vertex_indices", "vertex_index");

  ParsedMesh<Scalar> mesh;
  for (const PlyElement& element : reader.header().elements) {
    if (&element == vertex) {
      mesh.coordinates = reader.triples<Scalar>(element, position);
      require_finite<Scalar>(mesh.coordinates, file);
    } else if (&element == face && corners != nullptr) {
      if (vertex < face && mesh.skips_faces(reader.header().layout, reader.rest(), known)) {
        return mesh;
      }
      mesh.polygons = reader.polygons(element, *corners, vertex->count);
    } else {
      reader.skip(element);
    }
  }
  reader.finish();
  return mesh;
}

/// Each vertex's colour as 0xRRGGBB. Floating-point channels run from 0 to 1.
[[nodiscard]] inline std::vector<std::uint32_t> parse_ply_colours(std::string_view bytes,
                                                                  const Path& file) {
  PlyReader reader(bytes, file);
  const PlyElement* const vertex = reader.header().find("vertex");
  if (vertex == nullptr) fail_in(file, "the header has no element 'vertex'");
  const PlyReader::Triple channels{vertex->find(false, "red", "diffuse_red"),
                                   vertex->find(false, "green", "diffuse_green"),
                                   vertex->find(false, "blue", "diffuse_blue")};
  if (std::ranges::count(channels, nullptr) > 0) fail_in(file, "the vertices have no colours");
  std::vector<float> values;
  for (const PlyElement& element : reader.header().elements) {
    if (&element == vertex) {
      values = reader.triples<float>(element, channels);
    } else {
      reader.skip(element);
    }
  }
  const NumberType type = channels[0]->type;
  const bool unit = type.kind == 'f' && std::ranges::all_of(values, [](float x) { return x <= 1; });
  const float scale = unit ? 255.0F : type.size == 2 ? 1.0F / 257 : 1.0F;
  std::vector<std::uint32_t> colours(values.size() / 3);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float level = std::round(values[i] * scale);
    if (!(level >= 0 && level <= 255)) {
      fail_in(file, "vertex ", i / 3, ": the colour value ", values[i], " is out of range");
    }
    colours[i / 3] = colours[i / 3] << 8U | static_cast<std::uint32_t>(level);
  }
  return colours;
}

}  // namespace dynsurf::detail
