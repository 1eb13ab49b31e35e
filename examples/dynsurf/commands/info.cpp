// dynsurf info: what a mesh or a sequence holds, and its defects.

#include <dynsurf/mesh/topology.hpp>
#include <dynsurf/mesh/weld.hpp>

#include "commands/meshes.hpp"

#include <Eigen/Geometry>

#include <algorithm>
#include <iomanip>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf::cli {
namespace {

Index count_faces_without_area(const Vertices<double>& vertices, const Faces& faces) {
  Index count = 0;
  for (Index f = 0; f < faces.rows(); ++f) {
    const auto corner = [&](Index k) -> Eigen::Vector3d { return vertices.row(faces(f, k)); };
    const Eigen::Vector3d a = corner(1) - corner(0);
    const Eigen::Vector3d b = corner(2) - corner(0);
    // Rounding leaves a little of the product of parallel sides.
    count += static_cast<Index>(a.cross(b).norm() <= 1e-12 * a.norm() * b.norm());
  }
  return count;
}

Json list_defects(const Mesh<double>& mesh, const Topology& topology) {
  const MeshDefects& found = topology.defects();
  return {{"boundary_edges", found.boundary_edges},
          {"non_manifold_edges", found.non_manifold_edges},
          {"non_manifold_vertices", found.non_manifold_vertices},
          {"unused_vertices", found.unused_vertices},
          {"duplicate_vertices", mesh.vertices.rows() - weld(mesh).mesh.vertices.rows()},
          {"degenerate_faces", found.degenerate_faces},
          {"zero_area_faces", count_faces_without_area(mesh.vertices, topology.faces())},
          {"duplicate_faces", found.duplicate_faces},
          {"flipped_faces", found.flipped_faces}};
}

/// As in "boundary edges: 4, unused vertices: 1".
std::string describe_defects(const Json& defects) {
  std::string text;
  for (const auto& defect : defects.items()) {
    if (defect.value() == 0) continue;
    text += (text.empty() ? "" : ", ") + defect.key() + ": " + defect.value().dump();
  }
  std::ranges::replace(text, '_', ' ');
  return text.empty() ? "none" : text;
}

void describe(const SequenceArguments& arguments, Console& console) {
  const FileSequence<double> sequence = arguments.open<double>(console);
  const std::optional<Index> untracked = sequence.first_untracked(console.progress());
  const Mesh<double> mesh = sequence.mesh(0);
  const Topology topology(mesh);
  const Eigen::RowVector3d extent =
      mesh.vertices.colwise().maxCoeff() - mesh.vertices.colwise().minCoeff();

  Json info{{"frames", sequence.size()},
            {"vertices", mesh.vertices.rows()},
            {"triangles", mesh.faces.rows()},
            {"tracked", !untracked},
            {"first_untracked_frame", untracked ? Json(sequence.position(*untracked)) : Json()},
            {"components", topology.component_count()},
            {"extent", {extent.x(), extent.y(), extent.z()}},
            {"defects", list_defects(mesh, topology)}};

  std::string text;
  const auto row = [&](const char* name, const auto&... parts) {
    text += concat(std::setiosflags(std::ios::left), std::setw(12), name, parts..., '\n');
  };
  for (const char* name : {"frames", "vertices", "triangles"}) row(name, info[name].dump());
  if (untracked) {
    row("tracked", "no: ", sequence.path(*untracked).filename().string(),
        " is not connected as frame 0 is");
  } else {
    row("tracked", "yes");
  }
  row("components", topology.component_count());
  row("extent", extent.x(), " x ", extent.y(), " x ", extent.z());
  row("defects", describe_defects(info["defects"]));
  console.result(info, text);
}

}  // namespace

void run_info(const SequenceArguments& arguments, Console& console) {
  try {
    describe(arguments, console);
  } catch (const FileError&) {
    const std::vector<std::string> problems =
        bad_frames(arguments.name, arguments.options, console.progress());
    if (problems.size() < 2) throw;
    for (const std::string& problem : problems) console.warn(problem);
    fail_in(arguments.name, problems.size(), " frames are bad");
  }
}

}  // namespace dynsurf::cli
