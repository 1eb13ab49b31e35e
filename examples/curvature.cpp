// The curvature of a mesh that is held as two matrices, as in libigl.

#include <dynsurf/geometry/curvature.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

int main() try {
  // A torus: a tube of radius 0.4 about the unit circle.
  constexpr int side = 64;
  constexpr double step = 2 * std::numbers::pi / side;
  const auto at = [](int i, int j) { return i % side * side + j % side; };
  Eigen::MatrixXd vertices(side * side, 3);
  Eigen::MatrixXi faces(2 * side * side, 3);
  for (int i = 0, f = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const double reach = 1 + 0.4 * std::cos(j * step);
      vertices.row(at(i, j)) << reach * std::cos(i * step), reach * std::sin(i * step),
          0.4 * std::sin(j * step);
      faces.row(f++) << at(i, j), at(i + 1, j), at(i + 1, j + 1);
      faces.row(f++) << at(i, j), at(i + 1, j + 1), at(i, j + 1);
    }
  }

  const dynsurf::Topology topology(faces, vertices.rows());
  const auto found = dynsurf::principal_curvatures(vertices, topology, {.scale = 0.02});

  for (const int v : {0, side / 4, side / 2}) {  // Outermost, on top, innermost.
    std::cout << "k1 " << found.k1[v] << ", k2 " << found.k2[v] << ": a "
              << name_of(dynsurf::shape_category(found.shape_index[v])) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
