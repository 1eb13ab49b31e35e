#pragma once
/// @file
/// A mesh seen as its edges, each with the triangles on either side.

#include <dynsurf/mesh/mesh.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// A position or a direction, in metres.
using Point = Eigen::Vector3f;

/// The edge `from` → `to`, in the triangles (from, to, left) and (to, from, right).
struct Hinge {
  int from;
  int to;
  int left;
  int right;  ///< -1 on the boundary.
  int left_face;
  int right_face;  ///< -1 on the boundary.
};

/// Every edge of a consistently oriented mesh, once.
inline std::vector<Hinge> find_hinges(const Faces& faces) {
  std::vector<Hinge> hinges;
  std::vector<std::vector<int>> leaving(faces.maxCoeff() + 1);
  for (int f = 0; f < faces.rows(); ++f) {
    for (int corner = 0; corner < 3; ++corner) {
      const int from = faces(f, corner);
      const int to = faces(f, (corner + 1) % 3);
      const int opposite = faces(f, (corner + 2) % 3);
      const auto twin =
          std::ranges::find_if(leaving[to], [&](int h) { return hinges[h].to == from; });
      if (twin == leaving[to].end()) {
        leaving[from].push_back(static_cast<int>(hinges.size()));
        hinges.push_back({from, to, opposite, -1, f, -1});
      } else {
        hinges[*twin].right = opposite;
        hinges[*twin].right_face = f;
      }
    }
  }
  return hinges;
}

/// For each vertex, those that share an edge with it.
using Neighbours = std::vector<std::vector<int>>;

/// The neighbours of every vertex.
inline Neighbours find_neighbours(const Faces& faces) {
  Neighbours neighbours(faces.maxCoeff() + 1);
  for (const Hinge& hinge : find_hinges(faces)) {
    neighbours[hinge.from].push_back(hinge.to);
    neighbours[hinge.to].push_back(hinge.from);
  }
  return neighbours;
}

/// `values` (a row per vertex), each row moved `share` of the way to the mean of its neighbours.
template <class Values>
Values diffuse(const Values& values, const Neighbours& neighbours, float share) {
  Values result = (1 - share) * values;
  for (Index v = 0; v < values.rows(); ++v) {
    const float weight = share / static_cast<float>(neighbours[v].size());
    for (const int other : neighbours[v]) result.row(v) += weight * values.row(other);
  }
  return result;
}

/// The normal of the triangle (a, b, c), as long as its area.
inline Point area_vector(const Vertices<float>& vertices, int a, int b, int c) {
  const Point corner = vertices.row(a);
  return (Point(vertices.row(b)) - corner).cross(Point(vertices.row(c)) - corner) / 2;
}

/// The cotangent of the angle at `corner` in its triangle with `a` and `b`.
inline float cotangent(const Vertices<float>& vertices, int corner, int a, int b) {
  return (vertices.row(a) - vertices.row(corner)).dot(vertices.row(b) - vertices.row(corner)) /
         (2 * area_vector(vertices, corner, a, b).norm());
}

/// Each vertex's distance along the edges from the nearest one for which `is_source` holds.
template <std::predicate<int> Source>
std::vector<float> distances_from(const Mesh<float>& mesh, const Source& is_source) {
  std::vector<float> distance(mesh.vertices.rows());
  for (int v = 0; v < mesh.vertices.rows(); ++v) {
    distance[v] = is_source(v) ? 0 : std::numeric_limits<float>::infinity();
  }
  const std::vector<Hinge> hinges = find_hinges(mesh.faces);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Hinge& hinge : hinges) {
      const float length = (mesh.vertices.row(hinge.from) - mesh.vertices.row(hinge.to)).norm();
      const auto [near, far] = std::minmax({hinge.from, hinge.to},
                                           [&](int a, int b) { return distance[a] < distance[b]; });
      if (distance[near] + length < distance[far]) {
        distance[far] = distance[near] + length;
        changed = true;
      }
    }
  }
  return distance;
}

}  // namespace dynsurf::cli
