#include "labelled_output.hpp"

#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/render/colour_map.hpp>

#include <filesystem>
#include <iomanip>

namespace dynsurf::cli {

std::string percent(double share) {
  return concat(std::fixed, std::setprecision(1), 100 * share, '%');
}

void write_labelling(OutputFolder& out, const Mesh<float>& mesh, const Eigen::RowVector3d& offset,
                     const std::vector<std::string>& classes, const Labelling& vertices) {
  const Index count = mesh.vertices.rows();
  VertexAttributes attributes{
      VertexColours(count, 3),
      {{"label", Vector<float>(count)}, {"confidence", Vector<float>(count)}},
      offset};
  for (Index v = 0; v < count; ++v) {
    std::ranges::copy(categorical_colour(vertices.classes[v]), &attributes.colours(v, 0));
    attributes.values[0].values[v] = static_cast<float>(vertices.classes[v]);
    attributes.values[1].values[v] = static_cast<float>(vertices.confidence[v]);
  }
  write_labels(out.file("labels.csv"), classes, vertices.classes, vertices.confidence);
  write_mesh(out.file("labels.ply"), mesh, attributes);
}

void spare_own_labels(const Path& folder) {
  for (const auto& [name, mark] : {std::pair{"labels.csv", "vertex,label,confidence"},
                                   {"labels.ply", "property float confidence"}}) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(folder / name, ignored)) continue;
    const std::string text = read_file(folder / name);
    if (text.find(mark) == std::string::npos && std::ranges::count(text, '\n') > 1) {
      fail_in(folder / name,
              "cannot write: these labels are no earlier result; choose another folder");
    }
  }
}

void retire_tables(OutputFolder& out, const Path& folder, bool wanted) {
  for (const auto& [name, header] : {std::pair{"vertex_patches.csv", "vertex,patch\n"},
                                     {"patches.csv", "patch,area_share,label,confidence,"},
                                     {"windows.csv", "first_frame,last_frame,patch,"}}) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(folder / name, ignored)) continue;
    if (read_file(folder / name).starts_with(header)) {
      out.retire(name);
    } else if (wanted) {
      fail_in(folder / name,
              "cannot write: this table is no earlier result; choose another folder");
    }
  }
}

void tally(const Mesh<float>& mesh, const std::vector<std::string>& classes,
           const Labelling& vertices, Json& document, std::string& text) {
  struct Total {
    Index vertices = 0;
    double area = 0;
    double confidence = 0;
  };
  const Vector<double> areas =
      vertex_areas(mesh.vertices, Topology(mesh.faces, mesh.vertices.rows()));
  std::vector<Total> totals(classes.size());
  double labelled = 0;
  for (Index v = 0; v < areas.size(); ++v) {
    if (vertices.classes[v] < 0) continue;
    Total& total = totals[vertices.classes[v]];
    ++total.vertices;
    total.area += areas[v];
    total.confidence += areas[v] * vertices.confidence[v];
    labelled += areas[v];
  }
  for (std::size_t k = 0; k < classes.size(); ++k) {
    const auto [count, area, sum] = totals[k];
    document["classes"].push_back({{"name", classes[k]},
                                   {"area_share", area / labelled},
                                   {"vertices", count},
                                   {"confidence", sum / area}});
    text += concat(std::left, std::setw(15), classes[k], std::right, std::setw(7),
                   percent(area / labelled), " of the area, ", count, " vertices",
                   area > 0 ? ", confidence " + percent(sum / area) : "", '\n');
  }
}

std::string doubt(const Classification& result) {
  if (!result.unfamiliar()) return "";
  std::string reason = concat("it deforms ", std::setprecision(2), result.motion, " times as much");
  if (!result.unfamiliar_motion())
    reason =
        "no mixture of the classes accounts for " + percent(result.mismatch) + " of its motion";
  if (result.still_share > 0.9) reason = "it shows no deformation beyond noise";
  return "is unlike anything that the model was trained on: " + reason;
}

}  // namespace dynsurf::cli
