#pragma once
/// @file
/// The form of a PLY file: binary, with the other properties of its vertices and faces.

#include <dynsurf/io/detail/appearance.hpp>
#include <dynsurf/io/detail/ply_header.hpp>

#include <limits>
#include <string>
#include <vector>

namespace dynsurf::detail {

/// Copies the rows of a PLY file that `read_mesh` accepts.
class PlyFormReader {
 public:
  /// Positions are doubles if the file's are, or if they are `far` from the origin.
  PlyFormReader(std::string_view bytes, const Path& file, const MeshPart& part, MeshAssets& assets,
                bool far)
      : text_(bytes, file, TextReader::Extent::header),
        header_(parse_ply_header(text_)),
        part_(part) {
    const PlyElement* const vertex = header_.find("vertex");
    const PlyProperty* const x = vertex == nullptr ? nullptr : vertex->find(false, "x", "X");
    if (x == nullptr) fail_in(file, "the header gives the vertices no x, y and z");
    const bool doubles = far || x->type.size == 8;
    form_.numbers = doubles ? MeshForm::Numbers::doubles : MeshForm::Numbers::floats;
    form_.head = "ply\nformat binary_little_endian 1.0\n";
    for (TextReader lines(bytes.substr(0, text_.position() - bytes.data()), file,
                          TextReader::Extent::header);
         !lines.rest().empty();) {
      const bool texture = lines.word() == "comment" && lower_case(lines.word()) == "texturefile";
      const std::string_view name = lines.line();
      if (texture)
        form_.head += "comment TextureFile " + assets.add_image(file.parent_path(), name) + '\n';
    }
    for (const PlyElement& element : header_.elements) read(element, &element == vertex);

    form_.head += concat("element vertex ", part.vertices.size(), '\n');
    for (const char axis : {'x', 'y', 'z'})
      form_.head += concat("property ", doubles ? "double " : "float ", axis, '\n');
    // Strips have nothing of their own to keep.
    if (triangle_ != part.faces.rows()) {
      form_.tail = face_properties_ = {};
      for (const int f : part.triangles) {
        form_.tail += '\3';
        for (int k = 0; k < 3; ++k) append_bytes(form_.tail, part.number(part.faces(f, k)));
      }
    }
    form_.head +=
        concat(vertex_properties_, "element face ", part.triangles.size(),
               "\nproperty list uchar int vertex_indices\n", face_properties_, "end_header\n");
    if (form_.after.size() != part.vertices.size())
      fail_in(file, "the file has changed since it was read");
  }

  [[nodiscard]] MeshForm form() && { return std::move(form_); }

 private:
  double next(const NumberType& type) {
    if (!header_.binary) {
      if (!text_.find_word()) text_.unexpected("", "a value");
      return to_number<double>(text_.word()).value_or(0);
    }
    if (text_.rest().size() < type.size) fail_in(text_.file(), "the file is truncated");
    text_.seek(text_.position() + type.size);
    return type.decode(text_.position() - type.size);
  }

  static void append(std::string& bytes, const NumberType& type, double value) {
    type.visit([&]<class T>(T) {
      constexpr double highest = std::min(static_cast<double>(std::numeric_limits<T>::max()),
                                          std::integral<T> ? 0x1p62 : 1e308);
      const bool fits =
          value >= static_cast<double>(std::numeric_limits<T>::lowest()) && value <= highest;
      append_bytes(bytes, fits ? static_cast<T>(value) : T{});
    });
  }

  static std::string declaration(const PlyProperty& p) {
    constexpr std::array<std::string_view, 4> whole{"char", "short", "int", "int64"};
    const std::string_view name = p.type.kind != 'f' ? whole[std::countr_zero(p.type.size)]
                                  : p.type.size == 4 ? "float"
                                                     : "double";
    return concat("property ", p.type.kind == 'u' ? "u" : "", name, ' ', p.name, '\n');
  }

  /// Whether a property is copied as it is.
  static bool kept(const PlyProperty& p) {
    const std::string name = lower_case(p.name);
    const bool axis =
        name.find_first_of("xyz") == name.size() - 1 &&
        (name.size() == 1 || (name.size() == 2 && name[0] == 'n') || name.starts_with("normal"));
    return !p.length_type && !axis && !name.empty();
  }

  void read(const PlyElement& element, bool vertices) {
    const PlyProperty* const corners = element.name == "face" && triangle_ == 0
                                           ? element.find(true, "vertex_indices", "vertex_index")
                                           : nullptr;
    const PlyProperty* const texcoord = element.find(true, "texcoord", "texcoords");
    if (corners != nullptr)
      face_properties_ = texcoord == nullptr ? "" : "property list uchar float texcoord\n";
    for (const PlyProperty& p : element.properties) {
      if (kept(p) && (vertices || corners != nullptr))
        (vertices ? vertex_properties_ : face_properties_) += declaration(p);
    }
    std::vector<Index> polygon;
    std::vector<double> places;
    std::string others, face, mapped;
    for (Index row = 0; row < element.count && !element.properties.empty(); ++row) {
      polygon.clear();
      places.clear();
      others.clear();
      for (const PlyProperty& p : element.properties) {
        const bool copied = (vertices || corners != nullptr) && kept(p);
        for (double left = p.length_type ? next(*p.length_type) : 1; left > 0; --left) {
          const double value = next(p.type);
          if (copied) append(others, p.type, value);
          if (&p == corners)
            polygon.push_back(std::abs(value) < 0x1p31 ? static_cast<Index>(value) : 0);
          if (&p == texcoord) places.push_back(value);
        }
      }
      if (vertices && part_.number(row) >= 0) form_.after.push_back(others);
      places.resize(2 * polygon.size());
      part_.for_each_corner(
          polygon, triangle_,
          [&](int v, Index corner) {
            append_bytes(face, v);
            for (const Index k : {2 * corner, 2 * corner + 1}) append(mapped, {}, places[k]);
          },
          [&] {
            ((form_.tail += '\3') += std::exchange(face, {})) +=
                texcoord == nullptr ? "" : '\6' + mapped;
            form_.tail += others;
            mapped.clear();
          });
    }
  }

  TextReader text_;
  PlyHeader header_;
  const MeshPart& part_;
  MeshForm form_;
  std::string vertex_properties_, face_properties_;
  Index triangle_ = 0;
};

}  // namespace dynsurf::detail
