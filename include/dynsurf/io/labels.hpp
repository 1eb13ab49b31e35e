#pragma once
/// @file
/// A class for each vertex, from a CSV table or a painted PLY file.

#include <dynsurf/io/detail/label_table.hpp>
#include <dynsurf/io/detail/painted_labels.hpp>
#include <dynsurf/io/output.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf {

/// What a labels file says of each vertex.
struct VertexLabels {
  std::vector<std::string> class_names{};   ///< As read, they are sorted.
  std::vector<int> classes{};               ///< #V places in `class_names`; -1 is unlabelled.
  std::vector<std::string> region_names{};  ///< Likewise; may be empty.
  std::vector<int> regions{};               ///< #V places in `region_names`, or -1.

  bool operator==(const VertexLabels&) const = default;  ///< Member by member.
};

namespace detail {

/// Reads the labels of `vertex_count` vertices. A painted file is matched to `mesh`, if there is
/// one.
template <class = void>
[[nodiscard]] VertexLabels parse_labels(std::string bytes, const Path& name, Index vertex_count,
                                        const Mesh<double>* mesh, const Path& mesh_name) {
  require(vertex_count >= 0, "the vertex count ", vertex_count, " is negative");
  std::array<NamedVertices, 2> columns{{{}, {{}, std::vector(vertex_count, -1)}}};
  auto& [classes, regions] = columns;
  if (extension_of(name) == ".ply") {
    classes = colour_classes(mesh == nullptr ? parse_ply_colours(bytes, name)
                                             : colours_on(*mesh, mesh_name, bytes, name),
                             name);
    if (std::ssize(classes.places) != vertex_count) {
      fail_in(name, "has ", classes.places.size(), " vertices but the mesh has ", vertex_count,
              ": the labels are for another mesh");
    }
  } else if (is_mesh_name(name)) {
    fail_in(name, "a painted mesh must be saved as PLY, with vertex colours");
  } else {
    columns = table_labels(std::move(bytes), name, vertex_count);
  }
  if (classes.names.empty()) fail_in(name, "no vertex has a label");
  return {classes.names, classes.places, regions.names, regions.places};
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template VertexLabels parse_labels(std::string, const Path&, Index, const Mesh<double>*,
                                          const Path&);
#endif

}  // namespace detail

/// Reads the labels of `mesh`, which messages call `mesh_name`.
///
/// A table has the columns `vertex` (from 0), `label` and optionally `region`; a vertex with an
/// empty label, or without a row, is unlabelled. In a PLY file each vertex colour is a class,
/// named as in "#ff0000"; beside two or more other colours, white and light grey are unlabelled.
/// That painted copy may have been renumbered, split or joined at seams, turned, rescaled or moved.
/// @throws FileError if the file is malformed, labels nothing, or is for another mesh.
template <Real Scalar>
[[nodiscard]] VertexLabels read_labels(const Path& file, const Mesh<Scalar>& mesh,
                                       const Path& mesh_name = "the mesh") {
  const Mesh<double> wide{mesh.vertices.template cast<double>(), mesh.faces};
  return detail::parse_labels(read_file(file), file, mesh.vertices.rows(), &wide, mesh_name);
}

/// As `read_labels` of a vertex count, from a file's `bytes`. `name` tells the format.
template <class Void = void>
[[nodiscard]] VertexLabels parse_labels(std::string bytes, const Path& name, Index vertex_count) {
  return detail::parse_labels<Void>(std::move(bytes), name, vertex_count, nullptr, {});
}

/// Reads the labels of `vertex_count` vertices. Without their mesh, a painted file can only be
/// taken to have kept its numbering.
/// @throws FileError as above.
template <class Void = void>
[[nodiscard]] VertexLabels read_labels(const Path& file, Index vertex_count) {
  return parse_labels<Void>(read_file(file), file, vertex_count);
}

/// Gives all the `labels` the same `class_names`: those that any has, sorted. Returns them.
/// @throws InvalidInput if two differ only in case, punctuation or zeros.
inline std::vector<std::string> share_classes(std::vector<VertexLabels>& labels) {
  std::set<std::string> all;
  for (const VertexLabels& each : labels)
    all.insert(each.class_names.begin(), each.class_names.end());
  const std::vector<std::string> names(all.begin(), all.end());
  detail::DistinctNames distinct;
  for (const std::string& name : names) {
    const std::string clash = distinct.clash(name);
    require(clash.empty(), "the label ", clash);
  }
  for (VertexLabels& each : labels) {
    for (int& label : each.classes) {
      if (label < 0) continue;
      const auto place = std::lower_bound(names.begin(), names.end(), each.class_names[label]);
      label = static_cast<int>(place - names.begin());
    }
    each.class_names = names;
  }
  return names;
}

/// Writes the table `vertex,label`, with `region` if there are regions, whole or not at all.
/// @throws InvalidInput if a class or region has no name.
inline void write_labels(const Path& file, const VertexLabels& labels) {
  const auto region = [&](std::string& text, std::size_t v) {
    require(v < labels.regions.size() && labels.regions[v] < std::ssize(labels.region_names),
            "vertex ", v, " has none of the ", labels.region_names.size(), " regions");
    if (labels.regions[v] >= 0) text += detail::csv_cell(labels.region_names[labels.regions[v]]);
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
