#pragma once
/// @file
/// Evening out and subdividing the triangles of a closed mesh.

#include "figure/hinges.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// Flips edges whose opposite angles add up to more than 180°, at most one per triangle.
inline void flip_long_edges(Mesh<float>& mesh) {
  const Topology topology = topology_of(mesh.faces);
  std::set<std::pair<int, int>> added;
  std::vector<bool> changed(mesh.faces.rows());
  for (const auto& [from, to, left, right, left_face, right_face] : find_hinges(mesh.faces)) {
    if (changed[left_face] || changed[right_face]) continue;
    if (std::ranges::count(topology.neighbours(left), right) != 0) continue;
    if (cotangent(mesh.vertices, left, from, to) + cotangent(mesh.vertices, right, from, to) >= 0) {
      continue;
    }
    if (!added.insert(std::minmax(left, right)).second) continue;
    mesh.faces.row(left_face) << from, right, left;
    mesh.faces.row(right_face) << to, left, right;
    changed[left_face] = changed[right_face] = true;
  }
}

/// Moves the vertices along the surface towards the middle of their neighbours.
inline void spread_vertices(Mesh<float>& mesh) {
  const Vertices<float> normals = unit_normals(mesh.vertices, mesh.faces);
  const Vertices<float> target = diffuse(mesh.vertices, topology_of(mesh.faces).neighbours(), 0.5F);
  for (Index v = 0; v < target.rows(); ++v) {
    const Point normal = normals.row(v);
    const Point step = target.row(v) - mesh.vertices.row(v);
    mesh.vertices.row(v) += step - step.dot(normal) * normal;
  }
}

/// Evens out the triangles, and rounds off creases with `rounds` of Taubin's smoothing.
inline void fair(Mesh<float>& mesh, int rounds) {
  for (int pass = 0; pass < 4; ++pass) {
    flip_long_edges(mesh);
    spread_vertices(mesh);
  }
  const IndexLists neighbours = topology_of(mesh.faces).neighbours();
  for (int round = 0; round < rounds; ++round) {
    mesh.vertices = diffuse(diffuse(mesh.vertices, neighbours, 0.6F), neighbours, -0.62F);
  }
  flip_long_edges(mesh);
}

/// One step of Loop's subdivision. Old vertices keep their numbers, and each edge adds one.
class Subdivision {
 public:
  explicit Subdivision(const Faces& faces)
      : hinges_(find_hinges(faces)), neighbours_(topology_of(faces).neighbours()) {
    Faces middles(faces.rows(), 3);  // The new vertex on the edge that leaves each corner.
    int vertex = static_cast<int>(neighbours_.size());
    for (const Hinge& hinge : hinges_) {
      for (int corner = 0; corner < 3; ++corner) {
        if (faces(hinge.left_face, corner) == hinge.from) middles(hinge.left_face, corner) = vertex;
        if (faces(hinge.right_face, corner) == hinge.to) middles(hinge.right_face, corner) = vertex;
      }
      ++vertex;
    }
    faces_.resize(4 * faces.rows(), 3);
    for (Index f = 0; f < faces.rows(); ++f) {
      for (int corner = 0; corner < 3; ++corner) {
        faces_.row(4 * f + corner) << faces(f, corner), middles(f, corner),
            middles(f, (corner + 2) % 3);
      }
      faces_.row(4 * f + 3) = middles.row(f);
    }
  }

  /// The finer mesh's triangles.
  [[nodiscard]] const Faces& faces() const { return faces_; }

  /// The finer mesh's positions.
  [[nodiscard]] Vertices<float> refine(const Vertices<float>& coarse) const {
    Vertices<float> fine(coarse.rows() + std::ssize(hinges_), 3);
    fine.topRows(coarse.rows()) = diffuse(coarse, neighbours_, 0.375F);
    Index vertex = coarse.rows();
    for (const Hinge& hinge : hinges_) {
      fine.row(vertex++) = 0.375F * (coarse.row(hinge.from) + coarse.row(hinge.to)) +
                           0.125F * (coarse.row(hinge.left) + coarse.row(hinge.right));
    }
    return fine;
  }

  /// Gives each new vertex the value of one end of its edge.
  template <class Value>
  void inherit(std::vector<Value>& values) const {
    for (const Hinge& hinge : hinges_) values.push_back(values[hinge.from]);
  }

 private:
  std::vector<Hinge> hinges_;
  IndexLists neighbours_;
  Faces faces_;
};

}  // namespace dynsurf::cli
