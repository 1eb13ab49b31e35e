#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/mesh/adaptors/cgal.hpp>
#include <dynsurf/mesh/adaptors/openmesh.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/mesh/weld.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

#include <CGAL/Cartesian.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/boost/graph/Euler_operations.h>

namespace adaptor_tests {

using namespace dynsurf;

struct ThroughOpenMesh {
  OpenMesh::TriMesh_ArrayKernelT<OpenMesh::DefaultTraitsDouble> mesh;

  void add_vertex(double x, double y, double z) { mesh.add_vertex({x, y, z}); }
  void add_face(int a, int b, int c) {
    mesh.add_face(mesh.vertex_handle(a), mesh.vertex_handle(b), mesh.vertex_handle(c));
  }
  void remove_face(int f) {
    mesh.request_vertex_status();
    mesh.request_edge_status();
    mesh.request_face_status();
    mesh.delete_face(mesh.face_handle(f));
  }
  const double* first_coordinate() const { return mesh.point(mesh.vertex_handle(0)).data(); }
};

template <class Kernel>
struct ThroughCgal {
  using Vertex = CGAL::SM_Vertex_index;
  CGAL::Surface_mesh<typename Kernel::Point_3> mesh;

  void add_vertex(double x, double y, double z) { mesh.add_vertex({x, y, z}); }
  void add_face(int a, int b, int c) { mesh.add_face(Vertex(a), Vertex(b), Vertex(c)); }
  void remove_face(int f) { CGAL::Euler::remove_face(mesh.halfedge(CGAL::SM_Face_index(f)), mesh); }
  const double* first_coordinate() const { return &mesh.point(Vertex(0)).x(); }
};

using PlainCgal = ThroughCgal<CGAL::Simple_cartesian<double>>;

template <class Library>
Library built(const shapes::Mesh& source) {
  Library library;
  for (const auto p : source.vertices.rowwise()) library.add_vertex(p[0], p[1], p[2]);
  for (const auto f : source.faces.rowwise()) library.add_face(f[0], f[1], f[2]);
  return library;
}

TEMPLATE_TEST_CASE("an adapted mesh gives what its matrices give", "", ThroughOpenMesh, PlainCgal) {
  const shapes::Mesh source = shapes::noisy(shapes::torus(0.4, 24, 12), 0.01);
  auto library = built<TestType>(source);
  const auto& mesh = library.mesh;

  CHECK(vertices_of(mesh).data() == library.first_coordinate());
  CHECK(weld(mesh).mesh.vertices == source.vertices);
  CHECK(vertex_normals(mesh).isApprox(vertex_normals(source)));
  CHECK(principal_curvatures(mesh).k1.isApprox(principal_curvatures(source).k1));
  CHECK(make_patches(mesh, {.count = 9}).patch_of == make_patches(source, {.count = 9}).patch_of);

  library.remove_face(5);
  CHECK(faces_of(mesh).rows() == source.faces.rows() - 1);
  CHECK(Topology(mesh).defects().boundary_edges == 3);

  CHECK(Topology(TestType().mesh).vertex_count() == 0);
}

TEST_CASE("CGAL points that are handles are read one by one") {
  const shapes::Mesh source = shapes::sphere(2, 8, 5);
  const auto library = built<ThroughCgal<CGAL::Cartesian<double>>>(source);
  CHECK(vertex_normals(library.mesh).isApprox(vertex_normals(source)));
}

TEST_CASE("a CGAL polygon is refused") {
  using Vertex = PlainCgal::Vertex;
  auto library = built<PlainCgal>({shapes::plane(2).vertices, {}});
  library.mesh.add_face(Vertex(0), Vertex(1), Vertex(3), Vertex(2));
  CHECK_THROWS_WITH(Topology(library.mesh), says("face 0 has 4 corners"));
}

}  // namespace adaptor_tests
