// Reading and writing files. Items are frames, and the files are in the page cache.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/io/write_sequence.hpp>
#include <dynsurf/surface/built_in_model.hpp>

#include "support/captures.hpp"
#include "support/command.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"

#include <benchmark/benchmark.h>

#ifdef DYNSURF_HAS_TINYOBJLOADER
#include <tiny_obj_loader.h>
#endif

#include <functional>
#include <string>

namespace io_benchmark {
using namespace dynsurf;

/// Gives the name of a sequence, which it may first write into the folder.
using Source = std::function<Path(const Workspace&)>;
/// Does the work once on a sequence, and returns the number of items.
using Work = std::function<Index(const FileSequence<float>&, const Workspace&)>;

/// Noisy tori of `side`² vertices, in the format of the `extension`.
Source tori(int side, int frames, const std::string& extension) {
  return [=](const Workspace& folder) {
    const shapes::Mesh torus = shapes::torus(0.4, side, side);
    MeshSequence<float> sequence(torus.faces);
    for (int t = 0; t < frames; ++t) {
      sequence.push_back(shapes::noisy(torus, 1e-3, t).vertices.cast<float>());
      if (t == 0 || extension != "pc2") {
        write_mesh(folder / concat(t, '.', extension == "pc2" ? "ply" : extension),
                   sequence.mesh(t));
      }
    }
    if (extension == "pc2") write_pc2(folder / "0.pc2", sequence);
    return folder / "";
  };
}

void add(const std::string& name, const Source& source, const Work& work, int threads = 1) {
  const auto run = [=](benchmark::State& state) {
    try {
      const Workspace folder;
      const FileSequence<float> sequence(source(folder));
      Index items = 0;
      for ([[maybe_unused]] auto iteration : state) {
        items += with_threads(threads, [&] { return work(sequence, folder); });
      }
      state.SetItemsProcessed(items);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  auto* const entry =
      benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond);
  if (threads > 1) entry->UseRealTime();
}

/// Opens the sequence anew and reads all of it.
Index read_all(const FileSequence<float>& opened, const Workspace& /*folder*/) {
  const FileSequence<float> sequence(opened.name());
  parallel_for(sequence.size(), [&](Index t) { benchmark::DoNotOptimize(sequence.mesh(t)); });
  return sequence.size();
}

/// Reads frame 0 alone, with its faces.
Index read_one(const FileSequence<float>& sequence, const Workspace& /*folder*/) {
  benchmark::DoNotOptimize(read_mesh<float>(sequence.path(0)));
  return 1;
}

#ifdef DYNSURF_HAS_TINYOBJLOADER
Index read_with_tinyobjloader(const FileSequence<float>& sequence, const Workspace& /*folder*/) {
  tinyobj::ObjReaderConfig config;
  config.triangulate = config.vertex_color = false;
  for (Index t = 0; t < sequence.size(); ++t) {
    tinyobj::ObjReader reader;
    require(reader.ParseFromFile(sequence.path(t), config), "tinyobjloader failed");
    if (t > 0) continue;
    const std::vector<float>& points = reader.GetAttrib().vertices;
    const Mesh<float>& ours = sequence.origin();
    require(std::ranges::equal(
                points, ours.vertices.reshaped<Eigen::RowMajor>(),
                [](float a, float b) { return std::abs(a - b) <= 1e-6F * std::abs(a); }) &&
                std::ranges::equal(reader.GetShapes()[0].mesh.indices,
                                   ours.faces.reshaped<Eigen::RowMajor>(), {},
                                   &tinyobj::index_t::vertex_index),
            "tinyobjloader read another mesh");
  }
  return sequence.size();
}
#endif

void add_obj(const std::string& name, const Source& source, bool threaded) {
  add(name + "/dynsurf", source, read_all);
  if (threaded) add(name + "/dynsurf_2_threads", source, read_all, 2);
#ifdef DYNSURF_HAS_TINYOBJLOADER
  add(name + "/tinyobjloader", source, read_with_tinyobjloader);
#endif
}

/// Opens the sequence anew, and labels its vertices with the built-in model.
Index label_all(const FileSequence<float>& opened, const Workspace& /*folder*/) {
  benchmark::DoNotOptimize(classify(built_in_model(), FileSequence<float>(opened.name())));
  return opened.size();
}

Index label_60_frames(const FileSequence<float>& opened, const Workspace& /*folder*/) {
  const FileSequence<float> some(opened.name(), {.frames = {0, 60}});
  benchmark::DoNotOptimize(classify(built_in_model(), some));
  return some.size();
}

Index label_round_trip(const FileSequence<float>& sequence, const Workspace& folder) {
  const Index count = sequence.origin().vertices.rows();
  write_labels(folder / "labels.csv", {"rigid"}, std::vector(count, 0), std::vector(count, 0.75));
  benchmark::DoNotOptimize(read_labels(folder / "labels.csv", count));
  return 1;
}

[[maybe_unused]] const bool registered = [] {
  for (const std::string name : {"samba", "crane-hulls"}) {
    add_obj("read_obj/" + name, [=](const Workspace&) { return capture(name); }, true);
    const Source first = [=](const Workspace&) {
      return FileSequence<float>(capture(name)).path(0);
    };
    add("read_mesh/" + name + "/dynsurf", first, read_one);
#ifdef DYNSURF_HAS_TINYOBJLOADER
    add("read_mesh/" + name + "/tinyobjloader", first, read_with_tinyobjloader);
#endif
  }
  const Source samba = [](const Workspace&) { return capture("samba"); };
  for (const int threads : {1, 2}) {
    const std::string who = threads == 1 ? "/dynsurf" : "/dynsurf_2_threads";
    add("files_to_labels/samba" + who, samba, label_all, threads);
    add("files_to_labels/samba_60_frames" + who, samba, label_60_frames, threads);
  }
#ifdef DYNSURF_HAS_TINYOBJLOADER
  add("files_to_labels/samba/tinyobjloader_reading", samba, read_with_tinyobjloader);
#endif
  for (const int side : {32, 316}) {
    const std::string size = "/v" + std::to_string(side * side);
    add_obj("read_obj" + size + "_one_frame", tori(side, 1, "obj"), false);
    add_obj("read_obj" + size, tori(side, 20, "obj"), true);
    add("read_ply" + size + "_one_frame/dynsurf", tori(side, 1, "ply"), read_all);
    for (const std::string format : {"ply", "off", "stl", "pc2"}) {
      add(concat("read_", format, size, "/dynsurf"), tori(side, 20, format), read_all);
    }
    for (const std::string format : {"obj", "ply"}) {
      add(concat("write_", format, size, "/dynsurf"), tori(side, 1, "ply"),
          [=](const FileSequence<float>& sequence, const Workspace& folder) {
            write_mesh(folder / ("out." + format), sequence.origin());
            return 1;
          });
    }
    add("write_and_read_labels" + size + "/dynsurf", tori(side, 1, "ply"), label_round_trip);
  }
  return true;
}();

}  // namespace io_benchmark
