#pragma once
/// @file
/// Labels as the vertex colours of a PLY file.

#include <dynsurf/io/detail/correspondence.hpp>
#include <dynsurf/io/detail/label_names.hpp>
#include <dynsurf/io/read_mesh.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <set>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// The most colours in a painted mesh. More are a texture, or the work of a soft brush.
inline constexpr std::size_t max_painted_classes = 32;
/// Beside the colours 0xRRGGBB.
inline constexpr int no_colour = -1;

/// Each vertex's colour. Floating-point channels run from 0 to 1.
[[nodiscard]] inline std::vector<int> parse_ply_colours(std::string_view bytes, const Path& file) {
  const auto [values, type] = parse_ply_triples(bytes, file, {"red", "green", "blue"},
                                                {"diffuse_red", "diffuse_green", "diffuse_blue"});
  if (values.empty()) fail_in(file, "the vertices have no colours");
  const bool unit =
      type.kind == 'f' && std::ranges::all_of(values, [](double x) { return x <= 1; });
  const double scale = unit ? 255.0 : type.size == 2 ? 1.0 / 257 : 1.0;
  std::vector<int> colours(values.size() / 3);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double level = std::round(values[i] * scale);
    if (!(level >= 0 && level <= 255)) {
      fail_in(file, "vertex ", i / 3, ": the colour value ", values[i], " is out of range");
    }
    colours[i / 3] = 256 * colours[i / 3] + static_cast<int>(level);
  }
  return colours;
}

/// The colour of each vertex of `mesh`, of which the file holds a painted copy. A vertex has none
/// where the copy lacks it, or has split it between two colours.
template <Real Scalar>
[[nodiscard]] std::vector<int> colours_on(const Mesh<Scalar>& mesh, const Path& mesh_name,
                                          std::string_view bytes, const Path& file) {
  const std::vector<int> painted = parse_ply_colours(bytes, file);
  const Correspondence match =
      match_vertices(parse_mesh<Scalar>(bytes, file, {.allow_points = true}), mesh);
  if (match.original_of.empty()) {
    fail_in(file, "cannot be matched to ", mesh_name.native(), ": ", match.failure(), " (",
            painted.size(), " vertices against ", mesh.vertices.rows(), ")");
  }
  constexpr int disputed = -2;
  std::vector<int> found(mesh.vertices.rows(), no_colour);
  for (std::size_t v = 0; v < painted.size(); ++v) {
    if (match.original_of[v] < 0) continue;
    int& colour = found[match.original_of[v]];
    colour = colour == no_colour || colour == painted[v] ? painted[v] : disputed;
  }
  std::vector<int> colours;
  colours.reserve(found.size());
  for (const int v : match.named_as) {
    colours.push_back(v < 0 ? no_colour : std::max(found[v], no_colour));
  }
  return colours;
}

/// A class for each colour, named as in "#ff0000".
[[nodiscard]] inline NamedVertices colour_classes(const std::vector<int>& colours,
                                                  const Path& file) {
  std::set<int> palette(colours.begin(), colours.end());
  palette.erase(no_colour);
  if (palette.size() > max_painted_classes) {
    fail_in(file, palette.size(), " vertex colours are more than the limit of ",
            max_painted_classes, " classes; paint with a hard brush at full opacity");
  }
  // What MeshLab leaves unpainted is white or light grey.
  std::set<int> painted = palette;
  for (const int blank : {0xffffff, 0xc0c0c0}) painted.erase(blank);
  if (painted.size() >= 2) palette = painted;

  NamedVertices classes;
  for (const int colour : palette) {
    classes.names.push_back(concat('#', std::setbase(16), std::setfill('0'), std::setw(6), colour));
  }
  for (const int colour : colours) {
    const auto found = palette.find(colour);
    classes.places.push_back(
        found == palette.end() ? -1 : static_cast<int>(std::distance(palette.begin(), found)));
  }
  return classes;
}

}  // namespace dynsurf::detail
