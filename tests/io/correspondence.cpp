// Painted copies and the faces of point caches are matched by geometry, or refused.

#include <dynsurf/core/random.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/shapes.hpp"

namespace correspondence_test {
using namespace dynsurf;

/// A mesh, and for each vertex the one of the original that it is.
struct Copy {
  Mesh<double> mesh;
  std::vector<int> source;

  explicit Copy(const Mesh<double>& original) : mesh(original), source(original.vertices.rows()) {
    std::iota(source.begin(), source.end(), 0);
  }

  /// Vertex i becomes the present vertex `picks[i]`.
  void take(const std::vector<int>& picks) {
    const Copy before = *this;
    mesh.vertices.resize(std::ssize(picks), 3);
    source.resize(picks.size());
    for (Index i = 0; i < std::ssize(picks); ++i) {
      mesh.vertices.row(i) = before.mesh.vertices.row(picks[i]);
      source[i] = before.source[picks[i]];
    }
  }
  void renumber() {
    std::vector<int> picks(source.size());
    std::iota(picks.begin(), picks.end(), 0);
    Random random(7);
    for (Index i = 1; i < std::ssize(picks); ++i) std::swap(picks[i], picks[random.below(i + 1)]);
    take(picks);
    std::vector<int> place(picks.size());
    for (int i = 0; const int v : picks) place[v] = i++;
    for (Index i = 0; i < mesh.faces.size(); ++i)
      mesh.faces.data()[i] = place[mesh.faces.data()[i]];
  }
  void split() {
    take({mesh.faces.data(), mesh.faces.data() + mesh.faces.size()});
    std::iota(mesh.faces.data(), mesh.faces.data() + mesh.faces.size(), 0);
  }
  void map(const Eigen::Matrix3d& linear, double shift = 0) {
    for (Index v = 0; v < mesh.vertices.rows(); ++v) {
      const Eigen::Vector3d point = mesh.vertices.row(v);
      mesh.vertices.row(v) = linear.lazyProduct(point).array() + shift;
    }
  }
};

Eigen::Matrix3d turn(double angle, const Eigen::Vector3d& axis) {
  return Eigen::AngleAxisd(angle, axis.normalized()).toRotationMatrix();
}
const Eigen::Matrix3d z_up = turn(std::acos(0.0), {1, 0, 0});

/// A square that only its ripples keep from being symmetric.
Mesh<double> sheet(double phase = 0) {
  Mesh<double> mesh = shapes::plane(20);
  for (auto point : mesh.vertices.rowwise()) {
    point.z() = 0.02 * std::sin(9 * point.x() + 4 * point.y() + 1 + phase);
  }
  return mesh;
}

int class_of(int vertex) { return vertex * vertex / 7 % 3; }

/// The classes that `original` gets from `copy`, painted by `class_of` and saved in floats.
std::vector<int> painted_classes(const Copy& copy, const Mesh<double>& original) {
  const Workspace folder;
  VertexColours colours = VertexColours::Zero(std::ssize(copy.source), 3);
  for (Index v = 0; v < colours.rows(); ++v) colours(v, 0) = class_of(copy.source[v]);
  write_mesh(folder / "painted.ply", Vertices<float>(copy.mesh.vertices.cast<float>()),
             copy.mesh.faces, {colours});
  return read_labels(folder / "painted.ply", original, "frame0.obj").classes;
}

Index wrong_labels(const Copy& copy, const Mesh<double>& original) {
  Index wrong = 0;
  for (int v = 0; const int found : painted_classes(copy, original))
    wrong += found == class_of(v++) ? 0 : 1;
  return wrong;
}

TEST_CASE("a painted copy labels its original after any mix of an editor's changes") {
  const Mesh<double> original = sheet();
  for (int changes = 0; changes < 64; ++changes) {
    CAPTURE(changes);
    Copy copy(original);
    if ((changes & 1) != 0) copy.split();
    if ((changes & 2) != 0) copy.renumber();
    if ((changes & 4) != 0) copy.map(z_up);
    if ((changes & 8) != 0) copy.map(100 * Eigen::Matrix3d::Identity(), 30);
    if ((changes & 16) != 0) copy.map(turn(1, {1, 2, 3}));
    if ((changes & 32) != 0) copy.map(Eigen::Vector3d(-1, 1, 1).asDiagonal());
    CHECK(wrong_labels(copy, original) == 0);
  }
}

TEST_CASE("a symmetric shape is taken to be unturned, or turned to z-up") {
  const Mesh<double> flat = shapes::plane(12);
  Copy copy(flat);
  copy.renumber();
  CHECK(wrong_labels(copy, flat) == 0);
  copy.map(z_up);
  CHECK(wrong_labels(copy, flat) == 0);
  copy.map(turn(1, {1, 2, 3}));
  CHECK_THROWS_WITH(painted_classes(copy, flat), says("the shape is symmetric"));
}

TEST_CASE(
    "a copy may be welded, be a part, or be in another pose or rounded with its numbers kept") {
  const Mesh<double> original = sheet();
  Copy soup(original);
  soup.split();
  const std::vector<int> classes = painted_classes(Copy(original), soup.mesh);
  CHECK(std::ranges::equal(classes, soup.source, {}, {}, class_of));

  Copy part(original);
  part.mesh.faces = original.faces.topRows(200).eval();
  part.split();
  const auto left_out = std::ranges::count(painted_classes(part, original), -1);
  CHECK(left_out > 100);
  CHECK(wrong_labels(part, original) == left_out);

  CHECK(wrong_labels(Copy(sheet(2)), original) == 0);
  Copy far(original);
  far.map(Eigen::Matrix3d::Identity(), 5e6);
  CHECK(wrong_labels(far, far.mesh) == 0);
}

TEST_CASE("a vertex whose copies differ in colour has no label") {
  Copy copy(sheet());
  copy.split();
  const int vertex = copy.source[300];
  while (class_of(copy.source[300]) == class_of(vertex)) ++copy.source[300];
  CHECK(painted_classes(copy, sheet())[vertex] == -1);
  CHECK(wrong_labels(copy, sheet()) == 1);
}

TEST_CASE("another pose is refused if even two of its vertices have changed numbers") {
  Copy copy(sheet(2));
  copy.mesh.vertices.row(25).swap(copy.mesh.vertices.row(375));
  for (int& v : copy.mesh.faces.reshaped()) v = v == 25 || v == 375 ? 400 - v : v;
  CHECK_THROWS_WITH(painted_classes(copy, sheet()), says("cannot be matched"));
}

TEST_CASE("a painted mesh of another shape is refused, with both files named") {
  Copy later(sheet(2));
  later.renumber();
  const Index side = std::lround(std::sqrt(static_cast<double>(later.source.size())));
  for (const Copy& other :
       {later, Copy(shapes::torus(0.4, static_cast<int>(side), static_cast<int>(side)))}) {
    CHECK_THROWS_WITH(painted_classes(other, sheet()),
                      says("painted.ply: cannot be matched to frame0.obj"));
  }
}

TEST_CASE("a cache gets its own faces from any copy of its mesh, and refuses others") {
  const Workspace folder;
  const Mesh<double> mesh = sheet();
  write_npy(folder / "take.npy", mesh.vertices);
  const auto faces_from = [&](const char* name) {
    return FileSequence<double>(folder / "take.npy", {.faces = folder / name}).faces();
  };
  Copy copy(mesh);
  copy.renumber();
  copy.map(z_up);
  write_mesh(folder / "copy.obj", copy.mesh);
  write_mesh(folder / "copy.stl", copy.mesh);
  write_mesh(folder / "rest.obj", shapes::plane(20));
  write_npy(folder / "columns.npy", Faces(mesh.faces).transpose());
  write_npy(folder / "matlab.npy", Faces(mesh.faces.array() + 1));
  for (const char* name : {"copy.obj", "copy.stl", "rest.obj", "columns.npy", "matlab.npy"}) {
    CAPTURE(name);
    CHECK((faces_from(name) == mesh.faces));
  }
  write_npy(folder / "shuffled.npy", copy.mesh.faces);
  Copy later(sheet(2));
  later.renumber();
  write_mesh(folder / "later.obj", later.mesh);
  for (const char* name : {"shuffled.npy", "later.obj"}) {
    CHECK_THROWS_WITH(faces_from(name), says(concat(name, ": its faces do not fit frame 0 of")));
  }
}

}  // namespace correspondence_test
