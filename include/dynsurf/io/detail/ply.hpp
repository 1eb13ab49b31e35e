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
      for (const PlyProperty& p : element.properties) {
        if (column(p) < 3) p.type.decode(bytes, count, stride, &values[column(p)], 3);
        bytes.remove_prefix(p.type.size);
      }
      return values;
    }
    for_each_property(element, [&](const PlyProperty& p) {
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
    for_each_property(element, [&](const PlyProperty& p) {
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
    for_each_property(element, [&](const PlyProperty& p) {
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
    for_each_property(element, [&](const PlyProperty& p) { skip(p); });
  }

  /// Throws if data follows the last element.
  void finish() {
    if (header_.binary ? is_padding(rest()) : !text_.find_word()) return;
    fail_in(text_.file(), rest().size(), " bytes follow the data that the header describes");
  }

 private:
  template <class Read>
  void for_each_property(const PlyElement& element, const Read& read) {
    if (element.properties.empty()) return;
    element_ = &element;
    for (row_ = 0; row_ < element.count; ++row_) {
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

[[nodiscard]] inline ParsedMesh read_ply(PlyReader reader, const Path& file,
                                         const FaceBytes& known) {
  const PlyElement& vertex = reader.vertices();
  const PlyReader::Triple position{vertex.find(false, "x", "X"), vertex.find(false, "y", "Y"),
                                   vertex.find(false, "z", "Z")};
  if (std::ranges::count(position, nullptr) > 0) {
    fail_in(file, "the header gives the vertices no x, y and z");
  }
  ParsedMesh mesh;
  for (const PlyElement& element : reader.header().elements) {
    const PlyProperty* const corners = element.find(true, "vertex_indices", "vertex_index");
    const bool strips = element.name == "tristrips";
    if (&element == &vertex) {
      mesh.coordinates = reader.triples(element, position);
      require_finite(mesh.coordinates, file);
    } else if (corners == nullptr || element.count == 0 || (!strips && element.name != "face")) {
      reader.skip(element);
    } else if (&vertex < &element && mesh.polygons.size() == 0 &&
               mesh.skips_faces(reader.header().layout, reader.rest(), known)) {
      return mesh;
    } else if (strips) {
      reader.strips(element, *corners, mesh.polygons);
    } else {
      reader.polygons(element, *corners, mesh.polygons);
    }
  }
  reader.finish();
  return mesh;
}

[[nodiscard]] inline ParsedMesh parse_ply(std::string_view bytes, const Path& file,
                                          const FaceBytes& known) {
  return first_reading({false, true}, [&](bool free_layout) {
    return read_ply({bytes, file, free_layout}, file, known);
  });
}

/// Three more numbers of each vertex, such as its normal.
struct PlyTriples {
  std::vector<double> values;  ///< Empty if the file has none.
  NumberType type;
};

/// Reads the properties that have these `names`, or else these `synonyms`.
[[nodiscard]] inline PlyTriples parse_ply_triples(std::string_view bytes, const Path& file,
                                                  const std::array<std::string_view, 3>& names,
                                                  const std::array<std::string_view, 3>& synonyms) {
  return first_reading({false, true}, [&](bool free_layout) {
    PlyReader reader(bytes, file, free_layout);
    const PlyElement& vertex = reader.vertices();
    PlyReader::Triple wanted;
    for (int k = 0; k < 3; ++k) wanted[k] = vertex.find(false, names[k], synonyms[k]);
    PlyTriples triples;
    if (std::ranges::count(wanted, nullptr) > 0) return triples;
    for (const PlyElement& element : reader.header().elements) {
      if (&element == &vertex) {
        triples = {reader.triples(element, wanted), wanted[0]->type};
      } else {
        reader.skip(element);
      }
    }
    reader.finish();
    return triples;
  });
}

}  // namespace dynsurf::detail
