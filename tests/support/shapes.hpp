#pragma once
// Surfaces whose geometry is known exactly. Those with an inside are wound outward.

#include <dynsurf/core/random.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <Eigen/Geometry>

#include <cmath>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

namespace shapes {

using dynsurf::Index;
using Mesh = dynsurf::Mesh<double>;
using Point = Eigen::RowVector3d;

inline constexpr double turn = 2 * std::numbers::pi;

/// `place(u, v)` over the unit square, on a grid that may close up along either axis.
inline Mesh grid(int columns, int rows, bool wrap_u, bool wrap_v,
                 const std::function<Point(double, double)>& place) {
  const int across = wrap_u ? columns : columns - 1;
  const int up = wrap_v ? rows : rows - 1;
  Mesh mesh{dynsurf::Vertices<double>(columns * rows, 3), dynsurf::Faces(2 * across * up, 3)};
  const auto at = [&](int i, int j) { return j % rows * columns + i % columns; };
  for (int j = 0, f = 0; j < rows; ++j) {
    for (int i = 0; i < columns; ++i) {
      mesh.vertices.row(at(i, j)) = place(1.0 * i / across, 1.0 * j / up);
      if (i == across || j == up) continue;
      mesh.faces.row(f++) << at(i, j), at(i + 1, j), at(i + 1, j + 1);
      mesh.faces.row(f++) << at(i, j), at(i + 1, j + 1), at(i, j + 1);
    }
  }
  return mesh;
}

/// z = height(x, y) over [-1, 1]².
inline Mesh graph(int side, const std::function<double(double, double)>& height) {
  return grid(side, side, false, false, [&](double u, double v) {
    return Point(2 * u - 1, 2 * v - 1, height(2 * u - 1, 2 * v - 1));
  });
}

inline Mesh plane(int side) {
  return graph(side, [](double, double) { return 0.0; });
}

/// An open tube about the z axis.
inline Mesh cylinder(double radius, double height, int around, int along) {
  return grid(around, along, true, false, [&](double u, double v) {
    return Point(radius * std::cos(turn * u), radius * std::sin(turn * u), height * v);
  });
}

inline Point torus_point(double tube, double u, double v) {
  const double reach = 1 + tube * std::cos(turn * v);
  return {reach * std::cos(turn * u), reach * std::sin(turn * u), tube * std::sin(turn * v)};
}

/// A tube of radius `tube` about the unit circle in the plane z = 0.
inline Mesh torus(double tube, int around, int across) {
  return grid(around, across, true, true,
              [&](double u, double v) { return torus_point(tube, u, v); });
}

/// The same with each vertex slid along it by nearly half an edge, which leaves faces of every
/// shape.
inline Mesh uneven_torus(double tube, int around, int across) {
  dynsurf::Random random(1);
  return grid(around, across, true, true, [&](double u, double v) {
    u += random.uniform(-0.45, 0.45) / around;
    v += random.uniform(-0.45, 0.45) / across;
    return torus_point(tube, u, v);
  });
}

/// The curvature of that torus along the big circle; across it, it is 1 / `tube`.
inline double torus_curvature(double tube, const Point& point) {
  const double reach = point.head<2>().norm();
  return (reach - 1) / (tube * reach);
}

/// A globe, with a fan of faces at each pole.
inline Mesh sphere(double radius, int around, int rings) {
  Mesh mesh = grid(around, rings, true, false, [&](double u, double v) {
    const double polar = turn / 2 * (1 + v * (rings - 1)) / (rings + 1);
    return Point(std::sin(polar) * std::cos(turn * u), std::sin(polar) * std::sin(turn * u),
                 -std::cos(polar));
  });
  const int south = around * rings;
  const int top = south - around;
  Index f = mesh.faces.rows();
  mesh.vertices.conservativeResize(south + 2, 3);
  mesh.vertices.bottomRows(2) << 0, 0, -1, 0, 0, 1;
  mesh.vertices *= radius;
  mesh.faces.conservativeResize(f + Index{2} * around, 3);
  for (int i = 0; i < around; ++i) {
    mesh.faces.row(f++) << south, (i + 1) % around, i;
    mesh.faces.row(f++) << south + 1, top + i, top + (i + 1) % around;
  }
  return mesh;
}

/// A one-sided band.
inline Mesh moebius(int around, int across) {
  Mesh mesh = grid(across, around, false, true, [](double u, double v) {
    const double reach = 1 + (u - 0.5) * std::cos(turn / 2 * v);
    return Point(reach * std::cos(turn * v), reach * std::sin(turn * v),
                 (u - 0.5) * std::sin(turn / 2 * v));
  });
  for (int& v : mesh.faces.bottomRows(2 * (across - 1)).reshaped()) {
    if (v < across) v = across - 1 - v;
  }
  return mesh;
}

/// With Gaussian noise on every coordinate.
inline Mesh noisy(Mesh mesh, double deviation, std::uint64_t seed = 0) {
  dynsurf::Random random(seed);
  for (Index i = 0; i < mesh.vertices.size(); ++i) {
    mesh.vertices.data()[i] += deviation * random.normal();
  }
  return mesh;
}

/// Turned about a skew axis, scaled and shifted.
inline Mesh moved(Mesh mesh, double angle, double scale = 1) {
  const Eigen::Matrix3d rotation(Eigen::AngleAxisd(angle, Eigen::Vector3d(2, 3, 6) / 7));
  for (auto point : mesh.vertices.rowwise()) point = scale * (point * rotation + Point(1, -2, 0.5));
  return mesh;
}

/// With every face wound the other way.
inline Mesh inverted(Mesh mesh) {
  mesh.faces.col(0).swap(mesh.faces.col(1));
  return mesh;
}

/// With vertex v renumbered `place[v]`, and the faces listed backwards.
inline Mesh renumbered(const Mesh& mesh, const std::vector<Index>& place) {
  Mesh result = mesh;
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    result.vertices.row(place[v]) = mesh.vertices.row(v);
  }
  result.faces =
      mesh.faces.colwise().reverse().unaryExpr([&](int v) { return static_cast<int>(place[v]); });
  return result;
}

/// With three vertices of its own for each face.
inline Mesh soup(const Mesh& mesh) {
  Mesh result{dynsurf::Vertices<double>(mesh.faces.size(), 3), mesh.faces};
  for (int i = 0; i < mesh.faces.size(); ++i) {
    result.vertices.row(i) = mesh.vertices.row(std::exchange(result.faces.data()[i], i));
  }
  return result;
}

/// Two meshes as one.
inline Mesh joined(Mesh mesh, const Mesh& other) {
  const auto offset = static_cast<int>(mesh.vertices.rows());
  mesh.vertices.conservativeResize(offset + other.vertices.rows(), 3);
  mesh.vertices.bottomRows(other.vertices.rows()) = other.vertices;
  mesh.faces.conservativeResize(mesh.faces.rows() + other.faces.rows(), 3);
  mesh.faces.bottomRows(other.faces.rows()) = other.faces.array() + offset;
  return mesh;
}

/// With one more vertex, in no face.
inline Mesh with_vertex(const Mesh& mesh, const Point& point) { return joined(mesh, {point, {}}); }

/// With one more face.
inline Mesh with_face(Mesh mesh, int a, int b, int c) {
  mesh.faces.conservativeResize(mesh.faces.rows() + 1, 3);
  mesh.faces.bottomRows(1) << a, b, c;
  return mesh;
}

/// Less face `f`, whose place the last face takes.
inline Mesh without_face(Mesh mesh, Index f) {
  mesh.faces.row(f) = mesh.faces.bottomRows(1).eval();
  mesh.faces.conservativeResize(mesh.faces.rows() - 1, 3);
  return mesh;
}

}  // namespace shapes
