#pragma once
/// @file
/// Writes a mesh in many poses with all that its file says beyond positions: texture coordinates,
/// materials, groups and colours. Normals are left out, since they do not fit another pose.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/detail/text_reader.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace dynsurf::detail {

/// Which of a file's vertices and triangles are kept.
struct MeshPart {
  const Faces& faces;             ///< All the triangles, as `read_mesh` gives them.
  std::span<const int> vertices;  ///< Those kept, ascending.
  std::span<const int> triangles;

  /// The new number of vertex `v`, or -1.
  [[nodiscard]] int number(Index v) const {
    const auto at = std::lower_bound(vertices.begin(), vertices.end(), v);
    return at != vertices.end() && *at == v ? static_cast<int>(at - vertices.begin()) : -1;
  }

  /// Calls `write(vertex, corner of the polygon)` for the three corners, then `end()`, for each
  /// kept triangle of a polygon whose triangles start at `first`. Moves `first` past them.
  template <class Write, class End>
  void for_each_corner(const std::vector<Index>& polygon, Index& first, const Write& write,
                       const End& end) const {
    for (Index left = std::ssize(polygon) - 2; left > 0; --left, ++first) {
      if (!std::binary_search(triangles.begin(), triangles.end(), first)) continue;
      for (int k = 0; k < 3; ++k) {
        const auto at = std::find(polygon.begin(), polygon.end(), faces(first, k));
        write(number(faces(first, k)), at == polygon.end() ? 0 : at - polygon.begin());
      }
      end();
    }
  }
};

/// A mesh file with gaps for the positions.
struct MeshForm {
  enum class Numbers { text, floats, doubles };

  Numbers numbers = Numbers::text;
  std::string head{}, tail{};
  std::vector<std::string> after{};  ///< What follows each position.

  /// The file with these `vertices`, plus `offset`. Unless that is zero, text has doubles' digits.
  [[nodiscard]] std::string filled(const Vertices<float>& vertices,
                                   const Eigen::RowVector3d& offset) const {
    const bool far = offset[0] != 0 || offset[1] != 0 || offset[2] != 0;
    std::string bytes;
    bytes.reserve(head.size() + tail.size() + 40 * after.size());
    bytes += head;
    for (Index v = 0; v < vertices.rows(); ++v) {
      if (numbers == Numbers::text) bytes += 'v';
      for (int k = 0; k < 3; ++k) {
        const float x = vertices(v, k);
        if (numbers == Numbers::text) {
          bytes += ' ';
          far ? append_number(bytes, x + offset[k]) : append_number(bytes, x);
        } else {
          numbers == Numbers::doubles ? append_bytes(bytes, x + offset[k]) : append_bytes(bytes, x);
        }
      }
      bytes += after[v];
    }
    return bytes += tail;
  }
};

/// The material libraries and images that a mesh names. They are to lie beside its copies.
class MeshAssets {
 public:
  std::map<std::string, Path> images;            ///< By new name.
  std::map<std::string, std::string> libraries;  ///< By new name, their new text.
  std::vector<Path> inputs;                      ///< All that was found.
  std::vector<std::string> missing;              ///< The names of what was not.

  /// The new name of the image that a file in `folder` calls `name`.
  std::string add_image(const Path& folder, std::string_view name) {
    const Path file = find(folder, name);
    constexpr std::string_view kinds =
        ".png.jpg.jpeg.tga.bmp.tif.tiff.exr.hdr.dds.webp.gif.ppm.pgm.";
    const bool image =
        file.has_extension() && kinds.find(extension_of(file) + '.') != std::string_view::npos;
    if (!found(file, image)) return file.filename().string();
    return images.try_emplace(free_name(file), file).first->first;
  }

  /// Likewise for the libraries of an `mtllib` statement: one name with blanks, or several names.
  std::string add_libraries(const Path& folder, std::string_view names) {
    std::error_code ignored;
    const std::size_t blank = names.find(' ');
    if (blank != std::string_view::npos && !std::filesystem::exists(find(folder, names), ignored) &&
        lower_case(names.substr(0, blank)).ends_with(".mtl")) {
      return add_libraries(folder, names.substr(0, blank)) + ' ' +
             add_libraries(folder, trimmed(names.substr(blank)));
    }
    const Path file = find(folder, names);
    if (!found(file, extension_of(file) == ".mtl")) return file.filename().string();
    const std::string name = free_name(file), bytes = read_file(file);
    std::string& copy = libraries[name] = {};
    for (TextReader text(bytes, file); !text.rest().empty();) {
      copy += with_new_image(file.parent_path(), text.line()) + '\n';
    }
    return name;
  }

 private:
  /// Paths from another computer are looked for beside the file that names them.
  static Path find(const Path& folder, std::string_view name) {
    std::string path(name);
    std::ranges::replace(path, '\\', '/');
    std::error_code ignored;
    return std::filesystem::is_regular_file(folder / path, ignored)
               ? folder / path
               : folder / Path(path).filename();
  }

  bool found(const Path& file, bool of_its_kind) {
    std::error_code ignored;
    const bool there = of_its_kind && std::filesystem::is_regular_file(file, ignored);
    there ? inputs.push_back(file) : missing.push_back(file.filename().string());
    return there;
  }

  std::string free_name(const Path& file) {
    std::string name = file.filename().string();
    while (named_.try_emplace(name, file).first->second != file) name.insert(0, "_");
    return name;
  }

  /// In a statement that names an image, options and their values come before the name.
  std::string with_new_image(const Path& folder, std::string_view line) {
    const auto word = [&](std::size_t at) {
      return line.substr(at, line.find_first_of(" \t", at) - at);
    };
    const auto next = [&](std::size_t at) {
      return line.find_first_not_of(" \t", at + word(at).size());
    };
    const std::string keyword = lower_case(word(0));
    std::size_t at = next(0);
    if (at == std::string_view::npos ||
        !(keyword.starts_with("map_") || keyword == "bump" || keyword == "disp" ||
          keyword == "decal" || keyword == "refl" || keyword == "norm")) {
      return std::string(line);
    }
    for (bool is_value = false; next(at) != std::string_view::npos; at = next(at)) {
      const bool number = to_number<double>(word(at)).has_value(),
                 option = line[at] == '-' && !number;
      if (!option && !is_value && !(number && at != next(0))) break;
      is_value = option;
    }
    return std::string(line.substr(0, at)) + add_image(folder, line.substr(at));
  }

  std::map<std::string, Path> named_;
};

/// The form of an OBJ file that `read_mesh` accepts.
[[nodiscard]] inline MeshForm obj_form(std::string_view bytes, const Path& file,
                                       const MeshPart& part, MeshAssets& assets) {
  MeshForm form;
  std::string coordinates, faces, face;
  std::vector<Index> polygon, textures;
  Index vertex_count = 0, texture_count = 0, triangle = 0;
  for (TextReader text(bytes, file); text.find_word(); text.next_line()) {
    const std::string_view keyword = text.word();
    const auto rest = [&] {
      std::string words;
      while (text.more_on_line()) (words += ' ') += text.word();
      return words += '\n';
    };
    const auto name = [&] {
      return trimmed(text.rest().substr(0, text.rest().find(text.newline())));
    };
    if (keyword == "v" && part.number(vertex_count++) >= 0) {
      for (int k = 0; k < 3; ++k) text.word();
      form.after.push_back(rest());
    } else if (keyword == "vt") {
      coordinates += "vt" + rest();
      ++texture_count;
    } else if (keyword == "mtllib" && !name().empty()) {
      form.head += "mtllib " + assets.add_libraries(file.parent_path(), name()) + '\n';
    } else if (keyword == "usemtl" || keyword == "g" || keyword == "o" || keyword == "s") {
      faces += concat(keyword, ' ', name(), '\n');
    } else if (keyword == "f") {
      polygon.clear();
      textures.clear();
      while (text.more_on_line()) {
        std::string_view corner = text.word();
        // Counted from 1, or back from the last so far; 0 if there is none.
        const auto index = [&](Index count) {
          const std::size_t slash = std::min(corner.find('/'), corner.size());
          const Index value =
              slash == 0 ? 0 : to_number<Index>(corner.substr(0, slash)).value_or(0);
          corner.remove_prefix(std::min(slash + 1, corner.size()));
          return value < 0 ? count + value + 1 : value;
        };
        polygon.push_back(index(vertex_count) - 1);
        textures.push_back(index(texture_count));
      }
      part.for_each_corner(
          polygon, triangle,
          [&](int v, Index corner) {
            append_number(face += ' ', v + 1);
            if (textures[corner] > 0) append_number(face += '/', textures[corner]);
          },
          [&] { faces += 'f' + std::exchange(face, {}) + '\n'; });
    }
  }
  if (form.after.size() != part.vertices.size() || triangle != part.faces.rows()) {
    fail_in(file, "the file has changed since it was read");
  }
  form.tail = coordinates + faces;
  return form;
}

}  // namespace dynsurf::detail
