#pragma once
/// @file
/// Labels as a table with a row for each vertex.

#include <dynsurf/io/detail/label_names.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf::detail {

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
  [[nodiscard]] NamedVertices finish() const {
    NamedVertices result{{}, ids_};
    std::vector<int> place(ids_by_name_.size());
    for (const auto& [name, id] : ids_by_name_) {
      place[id] = static_cast<int>(result.names.size());
      result.names.push_back(name);
    }
    for (int& id : result.places) id = id < 0 ? -1 : place[id];
    return result;
  }

 private:
  int identify(std::string_view cell, const CsvReader& row) {
    if (const auto known = ids_by_name_.find(cell); known != ids_by_name_.end())
      return known->second;
    const std::string name = whole_spelling(cell);
    if (!is_utf8(name)) row.fail("the ", column_, " is not UTF-8; save the file as CSV UTF-8");
    if (is_missing_value(name)) {
      row.fail("the ", column_, ' ', excerpt(name), " is how a program marks a missing value; ",
               "empty the cell, or choose another name");
    }
    if (const std::string clash = distinct_.clash(name); !clash.empty()) {
      row.fail("the ", column_, ' ', clash);
    }
    return ids_by_name_.emplace(name, static_cast<int>(ids_by_name_.size())).first->second;
  }

  std::string_view column_;
  std::vector<int> ids_;
  std::map<std::string, int, std::less<>> ids_by_name_;
  DistinctNames distinct_;
};

/// The classes and the regions.
[[nodiscard]] inline std::array<NamedVertices, 2> table_labels(std::string bytes, const Path& file,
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
  return {classes.finish(), regions.finish()};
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

}  // namespace dynsurf::detail
