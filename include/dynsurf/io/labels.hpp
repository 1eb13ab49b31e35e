#pragma once
/// @file
/// A class for each vertex, from a CSV table or a painted PLY file.

#include <dynsurf/io/detail/csv.hpp>
#include <dynsurf/io/detail/ply.hpp>
#include <dynsurf/io/output.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf {

/// The most colours in a painted mesh. More are a texture, or the work of a soft brush.
inline constexpr std::size_t max_painted_classes = 32;

/// What a labels file says of each vertex.
struct VertexLabels {
  std::vector<std::string> class_names{};   ///< As read, they are sorted.
  std::vector<int> classes{};               ///< #V places in `class_names`; -1 is unlabelled.
  std::vector<std::string> region_names{};  ///< Likewise; may be empty.
  std::vector<int> regions{};               ///< #V places in `region_names`, or -1.

  bool operator==(const VertexLabels&) const = default;  ///< Member by member.
};

namespace detail {

[[nodiscard]] inline bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

/// What R, pandas, databases and spreadsheets put where a value is missing or wrong.
[[nodiscard]] inline bool is_missing_value(std::string_view name) {
  if (name.starts_with('#') && (name.ends_with('!') || name.ends_with('?'))) return true;
  return std::ranges::any_of(std::array{"NA", "<NA>", "NaN", "nan", "NULL", "#N/A"},
                             [&](const char* mark) { return name == mark; });
}

/// What is left of a name that may be mistyped: "Non-rigid." is "nonrigid". Numbers stay whole.
[[nodiscard]] inline std::string bare_spelling(std::string_view name) {
  constexpr std::string_view marks = " .-_";
  std::string bare = lower_case(name);
  if (std::ranges::any_of(name, is_digit) || trimmed(name, marks).empty()) return bare;
  std::erase_if(bare, [&](char c) { return marks.find(c) != std::string_view::npos; });
  return bare;
}

/// One column of a table, as a name or none for each vertex.
class NameColumn {
 public:
  NameColumn(std::string_view column, Index vertices) : column_(column), ids_(vertices, -1) {}

  /// Takes the row's name for `vertex`, which may have been `listed` before.
  void read(const CsvReader& row, Index vertex, bool listed) {
    const std::string_view name = row.text(column_);
    const int id = name.empty() ? -1 : identify(name, row);
    if (listed && ids_[vertex] != id) {
      row.fail("vertex ", vertex, " is listed again with another ", column_);
    }
    ids_[vertex] = id;
  }

  /// Gives the sorted names, so that the order of rows does not matter, and each vertex's place.
  void finish(std::vector<std::string>& names, std::vector<int>& places) && {
    std::vector<int> place(ids_by_name_.size());
    for (const auto& [name, id] : ids_by_name_) {
      place[id] = static_cast<int>(names.size());
      names.push_back(name);
    }
    places = std::move(ids_);
    for (int& id : places) id = id < 0 ? -1 : place[id];
  }

 private:
  int identify(std::string_view name, const CsvReader& row) {
    if (const auto known = ids_by_name_.find(name); known != ids_by_name_.end())
      return known->second;
    if (!is_utf8(name)) row.fail("the ", column_, " is not UTF-8; save the file as CSV UTF-8");
    if (is_missing_value(name)) {
      row.fail("the ", column_, ' ', excerpt(name), " is how a program marks a missing value; ",
               "empty the cell, or choose another name");
    }
    const auto [twin, fresh] = spellings_.emplace(bare_spelling(name), name);
    if (!fresh) {
      row.fail("the ", column_, ' ', excerpt(name), " differs from ", excerpt(twin->second),
               " only in case or punctuation; spell them alike, or further apart");
    }
    return ids_by_name_.emplace(name, static_cast<int>(ids_by_name_.size())).first->second;
  }

  std::string_view column_;
  std::vector<int> ids_;
  std::map<std::string, int, std::less<>> ids_by_name_;
  std::map<std::string, std::string> spellings_;
};

[[nodiscard]] inline VertexLabels table_labels(std::string bytes, const Path& file,
                                               Index vertices) {
  CsvReader table(std::move(bytes), file, {"vertex", "label"});
  NameColumn classes("label", vertices);
  NameColumn regions("region", vertices);
  std::vector<bool> listed(vertices);
  while (table.next()) {
    const Index vertex = table.index("vertex");
    if (vertex >= vertices) {
      table.fail("vertex ", vertex, " is out of range: the mesh has ", vertices, " vertices, so ",
                 vertex == vertices && vertex > 0 && !listed[0]
                     ? "the labels count from 1 instead of 0, or are for another mesh"
                     : "the labels are for another mesh");
    }
    classes.read(table, vertex, listed[vertex]);
    regions.read(table, vertex, listed[vertex]);
    listed[vertex] = true;
  }
  // A table may list only some vertices; but all up to some number is all of a smaller mesh.
  const auto gap = std::find(listed.begin(), listed.end(), false);
  if (gap != listed.begin() && gap != listed.end() &&
      std::find(gap, listed.end(), true) == listed.end()) {
    fail_in(file, "lists ", gap - listed.begin(), " vertices but the mesh has ", vertices,
            ": the labels are for another mesh, or truncated (if not, add a row for vertex ",
            vertices - 1, ")");
  }
  VertexLabels labels;
  std::move(classes).finish(labels.class_names, labels.classes);
  std::move(regions).finish(labels.region_names, labels.regions);
  if (labels.class_names.empty()) fail_in(file, "no vertex has a label");
  return labels;
}

[[nodiscard]] inline VertexLabels painted_labels(std::string_view bytes, const Path& file,
                                                 Index vertices) {
  const std::vector<std::uint32_t> colours = parse_ply_colours(bytes, file);
  if (std::ssize(colours) != vertices) {
    fail_in(file, "has ", colours.size(), " vertices but the mesh has ", vertices,
            ": the labels are for another mesh");
  }
  std::set<std::uint32_t> palette(colours.begin(), colours.end());
  if (palette.size() > max_painted_classes) {
    fail_in(file, palette.size(), " vertex colours are more than the limit of ",
            max_painted_classes, " classes; paint with a hard brush at full opacity");
  }
  // What MeshLab leaves unpainted is white or light grey.
  std::set<std::uint32_t> painted = palette;
  for (const std::uint32_t blank : {0xffffffU, 0xc0c0c0U}) painted.erase(blank);
  if (painted.size() >= 2) palette = painted;

  VertexLabels labels{.regions = std::vector(colours.size(), -1)};
  for (const std::uint32_t colour : palette) {
    labels.class_names.push_back(
        concat('#', std::setbase(16), std::setfill('0'), std::setw(6), colour));
  }
  for (const std::uint32_t colour : colours) {
    const auto found = palette.find(colour);
    labels.classes.push_back(
        found == palette.end() ? -1 : static_cast<int>(std::distance(palette.begin(), found)));
  }
  return labels;
}

/// A table whose third column, if it has a `name`, is filled by `append(text, vertex)`.
template <class Append>
[[nodiscard]] std::string labels_table(const std::vector<std::string>& class_names,
                                       const std::vector<int>& classes, std::string_view name,
                                       const Append& append) {
  std::vector<std::string> cells{""};
  for (const std::string& each : class_names) cells.push_back(csv_cell(each));
  std::string text = concat("vertex,label", name.empty() ? "" : ",", name, '\n');
  for (std::size_t v = 0; v < classes.size(); ++v) {
    require(classes[v] >= -1 && classes[v] < std::ssize(class_names), "vertex ", v, " has class ",
            classes[v], " of ", class_names.size());
    append_number(text, v);
    text.append(1, ',').append(cells[classes[v] + 1]);
    if (!name.empty()) append(text += ',', v);
    text += '\n';
  }
  return text;
}

}  // namespace detail

/// As `read_labels`, from a file's `bytes`. `name` tells the format and appears in messages.
[[nodiscard]] inline VertexLabels parse_labels(std::string bytes, const Path& name,
                                               Index vertex_count) {
  require(vertex_count >= 0, "the vertex count ", vertex_count, " is negative");
  return detail::extension_of(name) == ".ply"
             ? detail::painted_labels(bytes, name, vertex_count)
             : detail::table_labels(std::move(bytes), name, vertex_count);
}

/// Reads the labels of a mesh of `vertex_count` vertices.
///
/// A table has the columns `vertex` (from 0), `label` and optionally `region`; a vertex with an
/// empty label, or without a row, is unlabelled. In a PLY file each vertex colour is a class,
/// named as in "#ff0000"; beside two or more other colours, white and light grey are unlabelled.
/// @throws FileError if the file is malformed, labels nothing, or is for another mesh.
[[nodiscard]] inline VertexLabels read_labels(const Path& file, Index vertex_count) {
  return parse_labels(read_file(file), file, vertex_count);
}

/// Writes the table `vertex,label`, with `region` if there are regions, whole or not at all.
/// @throws InvalidInput if a class or region has no name.
inline void write_labels(const Path& file, const VertexLabels& labels) {
  const auto region = [&](std::string& text, std::size_t v) {
    require(v < labels.regions.size() && labels.regions[v] < std::ssize(labels.region_names),
            "vertex ", v, " has none of the ", labels.region_names.size(), " regions");
    if (labels.regions[v] >= 0) text += csv_cell(labels.region_names[labels.regions[v]]);
  };
  write_file(file, detail::labels_table(labels.class_names, labels.classes,
                                        labels.region_names.empty() ? "" : "region", region));
}

/// Writes the table `vertex,label,confidence`, whole or not at all.
///
/// `classes` (-1 for none) and `confidence` have an entry for each vertex. Confidence is rounded
/// to four decimals, and left empty if it is NaN.
/// @throws InvalidInput if the sizes differ or a class has no name.
inline void write_labels(const Path& file, const std::vector<std::string>& class_names,
                         const std::vector<int>& classes, const std::vector<double>& confidence) {
  require(confidence.size() == classes.size(), "there are ", confidence.size(), " confidences for ",
          classes.size(), " vertices");
  const auto rounded = [&](std::string& text, std::size_t v) {
    if (!std::isnan(confidence[v]))
      detail::append_number(text, std::round(confidence[v] * 1e4) / 1e4);
  };
  write_file(file, detail::labels_table(class_names, classes, "confidence", rounded));
}

}  // namespace dynsurf
