#include "labelled_output.hpp"

#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/render/colour_map.hpp>

#include <iomanip>

namespace dynsurf::cli {

std::string percent(double share) {
  return concat(std::fixed, std::setprecision(1), 100 * share, '%');
}

void write_labelling(const Path& folder, const Mesh<float>& mesh,
                     const std::vector<std::string>& classes, const Labelling& vertices) {
  const Index count = mesh.vertices.rows();
  VertexAttributes attributes{
      VertexColours(count, 3),
      {{"label", Vector<float>(count)}, {"confidence", Vector<float>(count)}}};
  for (Index v = 0; v < count; ++v) {
    std::ranges::copy(categorical_colour(vertices.classes[v]), &attributes.colours(v, 0));
    attributes.values[0].values[v] = static_cast<float>(vertices.classes[v]);
    attributes.values[1].values[v] = static_cast<float>(vertices.confidence[v]);
  }
  write_labels(folder / "labels.csv", classes, vertices.classes, vertices.confidence);
  write_mesh(folder / "labels.ply", mesh, attributes);
}

void tally(const std::vector<std::string>& classes, const Labelling& vertices, Json& document,
           std::string& text) {
  std::vector<Index> counts(classes.size());
  std::vector<double> sums(classes.size());
  for (std::size_t v = 0; v < vertices.classes.size(); ++v) {
    if (vertices.classes[v] < 0) continue;
    ++counts[vertices.classes[v]];
    sums[vertices.classes[v]] += vertices.confidence[v];
  }
  for (std::size_t k = 0; k < classes.size(); ++k) {
    const double confidence = sums[k] / static_cast<double>(counts[k]);
    document["classes"].push_back(
        {{"name", classes[k]}, {"vertices", counts[k]}, {"confidence", confidence}});
    text += concat(std::left, std::setw(15), classes[k], std::right, std::setw(8), counts[k],
                   " vertices", counts[k] > 0 ? ", confidence " + percent(confidence) : "", '\n');
  }
}

std::string doubt(const Classification& result) {
  if (!result.unfamiliar()) return "";
  std::string reason = concat("it deforms ", std::setprecision(2), result.motion, " times as much");
  if (result.motion >= 0.1 && result.motion <= 10)
    reason =
        "no mixture of the classes accounts for " + percent(result.mismatch) + " of its motion";
  if (result.still_share > 0.9) reason = "it shows no deformation beyond noise";
  return "is unlike anything that the model was trained on: " + reason;
}

}  // namespace dynsurf::cli
