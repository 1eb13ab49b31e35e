#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/io/write_sequence.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"

namespace file_sequence_test {
using namespace dynsurf;
using namespace samples;
using Sequence = FileSequence<double>;

static_assert(TrackedSequence<Sequence> && RawSequence<Sequence>);

/// A folder with the pyramid under each of the `names`.
struct Named : Workspace {
  explicit Named(const std::vector<std::string>& names) {
    for (const std::string& name : names) put(*this / name, obj);
  }

  /// The frames of the sequence `name`, parted by spaces.
  [[nodiscard]] std::string frames(const std::string& name = "",
                                   const SequenceOptions& options = {}) const {
    const Sequence sequence(*this / name, options);
    std::string names;
    for (Index t = 0; t < sequence.size(); ++t) {
      names += (t == 0 ? "" : " ") + sequence.path(t).lexically_relative(*this / "").string();
    }
    return names;
  }
};

/// Whether `second` is tracked as the frame after `first`.
bool follows(const std::string& extension, const std::string& first, const std::string& second,
             bool weld = false) {
  const Workspace folder;
  put(folder / ("0" + extension), first);
  const Path file = put(folder / ("1" + extension), second);
  const Sequence sequence(folder / "", {.weld_stl = weld});
  const bool tracked = !sequence.first_untracked();
  const Mesh<double> alone = read_mesh(file, {.weld_stl = weld});
  CHECK(sequence.looks_tracked() == tracked);
  CHECK(sequence.mesh(1).vertices == alone.vertices);
  if (tracked) {
    CHECK(sequence.vertices(1) == alone.vertices);
  } else {
    CHECK(sequence.mesh(1).faces == alone.faces);
    CHECK_THROWS_AS(sequence.vertices(1), NotTracked);
  }
  return tracked;
}

TEST_CASE("a folder's frames are its numbered meshes, in numeric order") {
  CHECK(Named({"10.obj", "9.OBJ", "11.obj", "9.mtl", "10.png", "._9.obj", "template.obj",
               "track.json", "channels.npy", "12.obj/1.obj"})
            .frames() == "9.OBJ 10.obj 11.obj");
  CHECK(Named({"p1_010_v2.obj", "p1_9_v2.obj"}).frames() == "p1_9_v2.obj p1_010_v2.obj");
  CHECK(Named({"f1_900.obj", "f2_860.obj"}).frames() == "f1_900.obj f2_860.obj");
  CHECK(Named({"1.obj", "2.obj", "10.obj"}).frames("", {.allow_gaps = true}) ==
        "1.obj 2.obj 10.obj");
  CHECK(Named({"only.obj"}).frames() == "only.obj");
}

TEST_CASE("an unclear numbering is refused") {
  CHECK_THROWS_WITH(Named({"1.obj", "2.obj", "10.obj"}).frames(),
                    says("frame 3 is missing between 2.obj and 10.obj"));
  CHECK_THROWS_WITH(Named({"a1.obj", "a2.obj", "b3.obj"}).frames(),
                    says("two numbered series, as in a1.obj and b3.obj"));
  for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
           {"1.obj", "2.obj", "1.ply", "2.ply"},
           {"take1_1.obj", "take1_2.obj", "take2_1.obj", "take2_2.obj"},
           {"take1_1.obj", "take1_2.obj", "take2_3.obj", "take2_4.obj"},
           {"1.obj", "01.obj"},
           {"1.obj", "01.obj", "2.obj"}}) {
    CHECK_THROWS_WITH(Named(names).frames("", {.allow_gaps = true}), says("two numbered series"));
  }
  CHECK_THROWS_WITH(Named({"a\n1.obj", "b2.obj"}).frames(), says("as in a?1.obj and"));
  CHECK_THROWS_WITH(Named({"a.obj", "b.obj"}).frames(), says("the meshes have no numbers"));
  CHECK_THROWS_WITH(Named({"a.mtl"}).frames(), says("holds no OBJ"));
}

TEST_CASE("signs and decimal times in names sort by value") {
  const auto in_order = [](const std::vector<std::string>& stems) {
    std::vector<std::string> names;
    std::string expected;
    for (const std::string& stem : stems) {
      expected += (names.empty() ? "" : " ") + stem + ".obj";
      names.push_back(stem + ".obj");
    }
    CHECK(Named(names).frames() == expected);
  };
  in_order({"f_-3", "f_-2", "f_-1"});
  in_order({"-010", "-009", "-008"});
  in_order({"f-2", "f-1", "f0", "f1"});
  in_order({"f--1", "f-0", "f-1"});
  in_order({"f_-1", "f_+0", "f_+1"});
  in_order({"take-1", "take-2", "take-3"});
  in_order({"f_-0", "f_-1", "f_-2"});
  in_order({"t=0.125", "t=0.25", "t=0.375", "t=0.5"});
  in_order({"t=0.75", "t=0.875", "t=1.0"});
  in_order({"t=-0.3", "t=-0.2", "t=-0.1"});
  in_order({"t=-0.5", "t=0", "t=0.5", "t=1"});
  in_order({"0.93s", "0.97s", "1.00s", "1.03s"});
  in_order({"t0,08", "t0,1", "t0,12"});
  in_order({"t=5e-05", "t=0.0001", "t=0.00015"});
  in_order({"t0p125", "t0p25", "t0p375"});
  in_order({"v1.9", "v1.10", "v1.11"});
  CHECK_THROWS_WITH(Named({"0.25.obj", "0.5.obj", "0.75.obj", "1.25.obj"}).frames(),
                    says("frame 1 is missing between 0.75.obj and 1.25.obj"));
  CHECK_THROWS_AS(Named({"f_-2.obj", "f_0.obj"}).frames(), NumberingGap);
  CHECK(Sequence(Named({"5/m_v2.obj", "6/m_v2.obj"}) / "*/*").frame_number(1) == 6);
}

TEST_CASE("stray files beside the frames are passed over, but never a frame") {
  CHECK(Named({"f1.obj", "f2.obj", "f1 painted.ply", "scan_v2.obj", "body0.obj"}).frames() ==
        "f1.obj f2.obj");
  for (const char* frame : {"f3_fixed.obj", "f0.ply"}) {
    CHECK_THROWS_WITH(Named({"f1.obj", "f2.obj", frame}).frames(), says("two numbered series"));
  }
  const Named folder({"take1.obj"});
  put(folder / "take1.npy", caches()[2].bytes);
  put(folder / "visible.npy", npy("|b1", "(2,)", "\1\1"));
  put(folder / "notes.npy", "text");
  CHECK(folder.frames() == "take1.npy take1.npy");
  put(folder / "take1.npy", caches()[2].bytes.substr(0, 99));
  CHECK_THROWS_WITH(folder.frames(), says("take1.npy: the header claims"));
}

TEST_CASE("every bad frame is named once, and a broken link with its target") {
  const Named folder({"1.obj", "2.obj", "4.obj"});
  put(folder / "0.obj", "v 0 nan 0\n");
  std::filesystem::create_symlink("moved/3.obj", folder / "3.obj");
  const std::vector<std::string> problems = bad_frames(folder / "");
  REQUIRE(problems.size() == 2);
  CHECK_THAT(problems[0], says("0.obj: line 1"));
  CHECK_THAT(problems[1], says("3.obj: cannot read: it is a broken link to moved/3.obj"));
  put(folder / "0.obj", obj_vertices + "f 2 1 5\n");
  CHECK(bad_frames(folder / "", {.frames = {0, 3}}).size() == 1);
}

TEST_CASE("point clouds and empty frames are read only on request, and are not tracked") {
  const Workspace folder;
  put(folder / "0.obj", "");
  put(folder / "1.obj", "v 1e7 0 0\nvn 0 0 1\nv 1e7 1 0\nvn 0 1 0\n");
  CHECK_THROWS_WITH(Sequence(folder / ""), says("0.obj: the file is empty"));
  const FileSequence<float> clouds(folder / "", {.allow_points = true});
  CHECK(!clouds.looks_tracked());
  CHECK(clouds.mesh(0).vertices.rows() == 0);
  CHECK(clouds.mesh(1).vertices.rows() == 2);
  CHECK(clouds.offset().x() == 1e7);
  CHECK(clouds.normals(1)(1, 1) == 1);
  put(folder / "0.obj", obj);
  CHECK_THROWS_WITH(Sequence(folder / "", {.allow_points = true}).mesh(1), says("is truncated"));
}

TEST_CASE("frames far from the origin keep their shape in floats, and are written back") {
  const Workspace folder;
  Mesh<double> far = shapes::with_vertex(shapes::sphere(1, 12, 7), {-5e6, 4e6, -100});
  far.vertices.rowwise() += Eigen::RowVector3d(5e6, -4e6, 100);
  const Index used = far.vertices.rows() - 1;
  const auto error = [&](const Vertices<double>& found) {
    return (found - far.vertices).topRows(used).cwiseAbs().maxCoeff();
  };
  write_mesh(folder / "0.obj", far);
  write_mesh(folder / "1.obj", far);
  CHECK_THROWS_WITH(read_mesh<float>(folder / "0.obj"), says("loses its shape in floats"));
  const FileSequence<float> meshes(folder / "");
  CHECK_THROWS_WITH(write_pc2(folder / "a.pc2", meshes), says("loses its shape in floats"));
  write_npy_sequence(folder / "a.npy", meshes);
  for (const FileSequence<float>& sequence : {meshes, FileSequence<float>(folder / "a.npy")}) {
    CHECK(error(sequence.vertices(1).cast<double>().rowwise() + sequence.offset()) < 1e-6);
    for (const char* name : {"b.obj", "b.ply", "b.off"}) {
      write_mesh(folder / name, sequence.mesh(1), {.offset = sequence.offset()});
      CHECK(error(read_mesh(folder / name).vertices) < 1e-6);
    }
  }
  CHECK(meshes.read_companion(folder / "1.obj").vertices == meshes.vertices(1));
  write_mesh(folder / "b.stl", meshes.mesh(0), {.offset = meshes.offset()});
  CHECK((read_mesh(folder / "b.stl").vertices.row(1) - far.vertices.row(far.faces(0, 1))).norm() <
        1e-6);
  CHECK(FileSequence<float>(put(folder / "near.obj", obj)).offset().isZero(0));
}

TEST_CASE("a glob or a list picks the frames") {
  const Named folder(
      {"a9.obj", "a10.obj", "a.obj", "a9.mtl", "b 1.obj", "9/m.obj", "10/m.obj", "[x]/1.obj"});
  CHECK(folder.frames("a*") == "a9.obj a10.obj");
  CHECK(folder.frames("*/m.obj") == "9/m.obj 10/m.obj");
  CHECK(folder.frames("[x]") == "[x]/1.obj");
  CHECK_THROWS_WITH(folder.frames("c*.obj"), says("c*.obj: no file matches"));
  put(folder / "list.txt",
      "\xef\xbb\xbf# walk\r\na10.obj\r\n\r\n\"b 1.obj\"\r\n" + (folder / "9/m.obj").string());
  CHECK(folder.frames("list.txt") == "a10.obj b 1.obj 9/m.obj");
  put(folder / "list.txt", "a9.obj\na9.mtl\n");
  CHECK_THROWS_WITH(folder.frames("list.txt"),
                    says("list.txt: line 2: expected the name of a mesh"));
  CHECK_THROWS_WITH(folder.frames("a9.mtl"), says("neither a mesh"));
}

TEST_CASE("a range chooses frames, and frame 0 stays at hand") {
  const Named folder({"2.obj", "3.obj", "4.obj", "5.obj"});
  put(folder / "1.obj", replaced(obj, "-1.25", "7"));
  const auto frames = [&](const char* range) {
    return folder.frames("", {parse_frame_range(range)});
  };
  CHECK(frames("1:3") == "2.obj 3.obj");
  CHECK(frames("::2") == "1.obj 3.obj 5.obj");
  CHECK(frames("1:4:3") == "2.obj");
  CHECK(frames("3:") == "4.obj 5.obj");
  for (const char* range : {"0:6", "5:", "2:2", "3:1"}) {
    CHECK_THROWS_WITH(frames(range), says("out of range or empty: the sequence has 5"));
  }
  for (const char* range : {"", "3", "-1:2", "0:4:0", "a:b", "1:2:3:4", "1.5:2"}) {
    CHECK_THROWS_WITH(parse_frame_range(range), says("is not A:B"));
  }
  const Sequence late = Sequence(folder / "").with_frames({.begin = 3});
  CHECK(late.origin().vertices(4, 2) == 7);
  CHECK(late.vertices(0)(4, 2) == -1.25);
  CHECK(late.position(1) == 4);
  CHECK(late.inputs().front() == folder / "1.obj");
  CHECK_THROWS_WITH(late.require_frames(3), says("too few frames: 2, where at least 3"));
  CHECK_THROWS_AS(late.vertices(2), InvalidInput);
}

TEST_CASE("frames are tracked when they have the same polygons") {
  CHECK(follows(".obj", obj, replaced(obj, "-1.25", "3")));
  CHECK(follows(".obj", obj, replaced(obj, "\n", "\r\n")));
  CHECK(follows(".obj", obj, obj.substr(0, obj.size() - 1)));
  CHECK(follows(".obj", obj, obj_vertices + "f 3 4 1 2\nf 5 1 4\nf 3 2 5\nf 2 1 5\nf 3 5 4\n"));
  // The quad becomes a dart, which alone would be cut along its other diagonal.
  CHECK(follows(".obj", obj, replaced(obj, "v 1 0 0", "v 0.4 0.6 0") + "\n"));
  CHECK(follows(".off", off, replaced(off, "-1.25", "3")));
  CHECK(follows(".ply", binary_ply, text_ply));
  CHECK(follows(".ply", binary_ply, replaced(binary_ply, "a pyramid", "frame 2")));
  CHECK(follows(".ply", crowded_ply(), crowded_ply()));

  CHECK(!follows(".obj", obj, replaced(obj, "f 4 3 5", "f 4 2 5")));
  CHECK(!follows(".obj", obj, replaced(obj, "f 1 2 3 4", "f 1 2 4 3")));
  CHECK(!follows(".obj", obj, "v 9 9 9\n" + obj));
  CHECK(!follows(".obj", obj, obj + "v 9 9 9\n"));
  CHECK(!follows(".off", off, replaced(off, "3 1 0 4", "3 1 0 3")));
  // The same bytes can be other faces.
  const std::string relative = obj_vertices + "f -1 -2 -3\n";
  CHECK(!follows(".obj", relative, "v 9 9 9\n" + relative));
  CHECK(follows(".obj", obj + "v 9 9 9\n", obj + "v 9 9 9\n"));
  CHECK_THROWS_WITH(follows(".ply", text_ply, replaced(text_ply, "face 5", "face 6")),
                    says("1.ply: line 21: the file is truncated"));
}

TEST_CASE("separate triangles are tracked only if the same corners coincide") {
  std::vector<double> moved = stl_corners;
  for (double& x : moved) x = 2 * x + 1;
  std::vector<double> swapped = stl_corners;
  std::rotate(swapped.begin(), swapped.begin() + 9, swapped.end());
  std::vector<double> apart(18);
  std::iota(apart.begin(), apart.end(), 0);
  for (const bool weld : {false, true}) {
    CHECK(follows(".stl", text_stl, binary_stl(moved), weld));
    CHECK(!follows(".stl", text_stl, binary_stl(swapped), weld));
    CHECK(!follows(".stl", binary_stl(apart), binary_stl(apart), weld));
  }
  const std::string soup = obj_vertices + "v 1 1 0\nf 1 2 3\nf 4 5 6\n";
  CHECK(follows(".obj", soup, replaced(soup, "1 1 0", "2 2 0")));
  CHECK(!follows(".obj", soup, replaced(soup, "v 1 1 0\nf", "v 1 0 0\nf")));
}

TEST_CASE("a truncated frame is an error, not another connectivity") {
  const Mesh<double> mesh = shapes::plane(4);
  for (const std::string extension : {".obj", ".off"}) {
    const std::string whole =
        detail::mesh_bytes("a" + extension, mesh.vertices, mesh.faces, VertexAttributes{});
    const detail::MeshFrames<> frames(whole, "0" + extension, {});
    for (std::size_t length = 0; length + 1 < whole.size(); ++length) {
      REQUIRE_THROWS_WITH(frames.parse(whole.substr(0, length), "1" + extension),
                          says("1" + extension + ": "));
    }
  }
  CHECK_THROWS_WITH(follows(".obj", obj_vertices + "f 2 1 5\n", obj),
                    says("0.obj: the file is truncated"));
  CHECK_THROWS_WITH(follows(".obj", obj, obj_vertices + obj_vertices + "f 1 2 3\n"),
                    says("1.obj: the file is truncated: its faces stop at number 1 and leave 7"));
}

TEST_CASE("a frame that the guess misses is caught when it is read") {
  const Named folder({"0.obj", "2.obj", "3.obj", "4.obj"});
  put(folder / "1.obj", "v 9 9 9\n" + obj);
  const Sequence sequence(folder / "");
  CHECK(sequence.looks_tracked());
  CHECK_THROWS_WITH(sequence.vertices(1), says("1.obj: its connectivity is not that of 0.obj"));
  CHECK(with_threads(2, [&] { return sequence.first_untracked(); }) == 1);
  put(folder / "3.obj", "");
  CHECK_THROWS_WITH(sequence.first_untracked(), says("3.obj: the file is empty"));
}

TEST_CASE("a point cache takes its faces from the file beside it") {
  const Mesh<double> pyramid = parse_mesh(obj, "a.obj");
  const std::vector<double> corners(pyramid_triangles.begin(), pyramid_triangles.end());
  const std::string faces = npy("<i8", "(6, 3)", packed<std::int64_t>(corners));
  for (const File& cache : caches()) {
    for (const File& beside : std::vector<File>{{"body.obj", obj}, {"faces.npy", faces}}) {
      const Workspace folder;
      put(folder / beside.name, beside.bytes);
      for (const Path& name : {put(folder / cache.name, cache.bytes), folder / ""}) {
        const Sequence sequence(name);
        REQUIRE(sequence.size() == 2);
        CHECK((sequence.faces() == pyramid.faces && sequence.vertices(1) == 2 * pyramid.vertices));
        CHECK(!sequence.first_untracked());
      }
    }
  }
}

TEST_CASE("a point cache must fit its faces") {
  const Named folder({"a.obj", "b.obj"});
  const Path cache = put(folder / "walk.pc2", caches()[0].bytes);
  CHECK_THROWS_WITH(Sequence(cache), says("cannot tell which file holds its faces"));
  CHECK(Sequence(cache, {.faces = folder / "b.obj"}).origin_path() == folder / "b.obj");
  put(folder / "walk.obj", "v 9 9 9\n" + obj);
  CHECK_THROWS_WITH(Sequence(cache), says("walk.obj: its faces do not fit frame 0 of"));
  const Path wrong = put(folder / "f.npy", npy("<u2", "(1, 3)", packed<std::uint16_t>({0, 1, 5})));
  CHECK_THROWS_WITH(Sequence(cache, {.faces = wrong}),
                    says("f.npy: face 0: vertex index 5 is out"));
  std::vector<double> values = two_frames();
  values[22] = std::nan("");
  put(folder / "a.npy", npy("<f4", "(2, 5, 3)", packed<float>(values)));
  CHECK_THROWS_WITH(Sequence(folder / "a.npy").first_untracked(),
                    says("a.npy: frame 1, vertex 2: "));
  std::fill(values.begin() + 15, values.end(), 0);
  put(folder / "a.npy", npy("<f4", "(2, 5, 3)", packed<float>(values)));
  CHECK_THROWS_WITH(Sequence(folder / "a.npy").vertices(1), says("the frame runs into zeros"));
  put(folder / "a.npy", npy("<f4", "(2, 3, 5)", packed<float>(values)));
  CHECK_THROWS_WITH(Sequence(folder / "a.npy"), says("(2, 3, 5) is not that of frames x"));
}

TEST_CASE("a sequence is written as PC2 or as NumPy arrays") {
  const Workspace folder;
  const Mesh<double> pyramid = parse_mesh(obj, "a.obj");
  MeshSequence<double> walk(pyramid.faces, {pyramid.vertices, 2 * pyramid.vertices});
  write_pc2(folder / "a.pc2", walk);
  CHECK(contents(folder / "a.pc2") == caches()[0].bytes);
  write_npy_sequence(folder / "b.npy", walk);
  const Sequence again(folder / "b.npy");
  CHECK((again.faces() == walk.faces() && again.vertices(1) == walk.vertices(1)));
  walk.push_back(Vertices<double>::Zero(4, 3));
  CHECK_THROWS_WITH(write_npy_sequence(folder / "c.npy", walk),
                    says("frame 2 is 4 x 3, not 5 x 3"));
  CHECK(listing(folder / "") == "a.pc2 b.faces.npy b.npy");
}

}  // namespace file_sequence_test
