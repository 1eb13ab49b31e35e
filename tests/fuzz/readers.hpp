#pragma once
// The mesh, array, label and list parsers, with the laws that their results obey.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>

#include "fuzz/target.hpp"
#include "support/sample_files.hpp"

namespace fuzz {

using namespace dynsurf;

/// A frame that is called tracked has the first frame's polygons, even if they were skipped.
inline void read_as_frames(std::string_view first, std::string_view second, const Path& name) {
  const detail::MeshFrames<> frames(std::string(first), name, {});
  if (!frames.parse(second, name).tracked) return;
  const auto polygons = [&](std::string_view bytes) {
    return detail::canonical(detail::parse_any_mesh(bytes, name, ReadMeshOptions{}).polygons);
  };
  expect(accepts([&] { expect(polygons(first) == polygons(second), "equal polygons"); }),
         "a tracked frame can be read alone");
}

inline void read_any_mesh(std::string_view bytes, const Path& name) {
  // An input that holds this mark is two frames.
  if (const std::size_t mark = bytes.find("<|>"); mark != std::string_view::npos) {
    return read_as_frames(bytes.substr(0, mark), bytes.substr(mark + 3), name);
  }
  const Mesh<double> mesh = parse_mesh(bytes, name, {.weld_stl = true});
  expect(mesh.vertices.allFinite(), "finite coordinates");
  expect(mesh.faces.minCoeff() >= 0 && mesh.faces.maxCoeff() < mesh.vertices.rows(), "valid faces");
  if (name.extension() == ".stl") return;
  const Mesh<double> again =
      parse_mesh(detail::mesh_bytes(name, mesh.vertices, mesh.faces, VertexAttributes{}), name);
  expect(again.vertices == mesh.vertices && again.faces == mesh.faces, "a round trip");
}

inline Target mesh_target(const std::string& format) {
  const auto run = [name = "frame." + format](std::string_view bytes) {
    if (name == "frame.ply") {
      static const Mesh<double> pyramid = parse_mesh(samples::obj, "a.obj");
      accepts([&] { (void)detail::parse_labels(std::string(bytes), name, 5, &pyramid, "a.obj"); });
    }
    read_any_mesh(bytes, name);
  };
  const auto seeds = [format] {
    std::vector<samples::File> files = samples::pyramids();
    files.push_back({"text.stl", samples::text_stl});
    files.push_back({"binary.stl", samples::binary_stl()});
    files.push_back({"painted.ply", samples::painted_ply({5, "255 0 0"})});
    files.push_back({"concave.obj", samples::obj_vertices + "v .5 .25 0\nf 1 2 3 6 4\n"});
    files.push_back(
        {"long.obj", samples::obj_vertices + samples::obj + samples::obj_faces + samples::obj});
    files.push_back({"strips.ply", samples::replaced(samples::text_ply, "face", "tristrips")});
    std::vector<std::string> inputs;
    for (const auto& [name, bytes] : files) {
      if (!name.ends_with(format)) continue;
      inputs.push_back(bytes);
      inputs.push_back(concat(bytes, "<|>", bytes));
    }
    return inputs;
  };
  return {format, run, seeds};
}

inline std::vector<std::string> bytes_of(const std::vector<samples::File>& files) {
  std::vector<std::string> inputs(files.size());
  std::ranges::transform(files, inputs.begin(), &samples::File::bytes);
  return inputs;
}

inline void read_arrays(std::string_view bytes) {
  for (const char* name : {"a.npy", "a.pc2", "a.mdd"}) {
    accepts([&] { expect(parse_npy(bytes, name).values.size() <= bytes.size(), "a held array"); });
  }
}

inline void read_table(std::string_view bytes) {
  const VertexLabels labels = parse_labels(std::string(bytes), "labels.csv", 5);
  const std::string written =
      detail::labels_table(labels.class_names, labels.classes, "", [](auto&, auto) {});
  VertexLabels again;
  expect(accepts([&] { again = parse_labels(written, "labels.csv", 5); }), "reads its own table");
  expect(again.classes == labels.classes && again.class_names == labels.class_names,
         "a round trip");
}

inline void read_names(std::string_view bytes) {
  if (bytes.find('\n') == std::string_view::npos) accepts([&] { (void)parse_frame_range(bytes); });
  const std::vector<Path> files = detail::parse_list(bytes, "list.txt");
  expect(!detail::without_strays(files).empty(), "some file is no stray");
  expect(std::ranges::is_permutation(detail::order_series(files, "list.txt").files, files),
         "every file is ordered");
}

inline std::vector<Target> reader_targets() {
  return {mesh_target("obj"),
          mesh_target("ply"),
          mesh_target("off"),
          mesh_target("stl"),
          {"arrays", read_arrays, [] { return bytes_of(samples::caches()); }},
          {"labels", read_table, [] { return bytes_of(samples::label_tables()); }},
          {"names", read_names, [] {
             return std::vector<std::string>{"# walk\na/1_9.obj\n\"a/1_10.OBJ\"\r\n", "3:20:2",
                                             "t=-0.5.obj\nt=1e-01.obj\nt=0,7.obj\nv2.ply"};
           }}};
}

}  // namespace fuzz
