// A mesh type of your own enters the library through MeshTraits, without a copy.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/mesh/patches.hpp>

#include <cstdint>
#include <iostream>
#include <vector>

/// Buffers as a renderer keeps them.
struct Scan {
  static constexpr int stride = 5;  // x, y, z, and texture coordinates
  std::vector<float> attributes;
  std::vector<std::uint16_t> indices;
};

template <>
struct dynsurf::MeshTraits<Scan> {
  static auto vertices(const Scan& scan) {
    using Positions = Eigen::Map<const Vertices<float>, 0, Eigen::OuterStride<Scan::stride>>;
    return Positions(scan.attributes.data(), std::ssize(scan.attributes) / Scan::stride, 3);
  }
  static auto faces(const Scan& scan) {
    using Triangles = Eigen::Map<const RowMatrix<std::uint16_t>>;
    return Triangles(scan.indices.data(), std::ssize(scan.indices) / 3, 3);
  }
};

int main() try {
  const Scan octahedron{
      {2, 0, 0, 0, 0, -2, 0, 0, 1, 0, 0, 2, 0, 0, 1, 0, -2, 0, 1, 1, 0, 0, 2, 0, 0, 0, 0, -2, 1, 1},
      {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5}};

  std::cout << "curvedness: " << dynsurf::principal_curvatures(octahedron).curvedness.transpose()
            << '\n';

  // To call several functions, or for many frames, build the topology once.
  const dynsurf::Topology topology(octahedron);
  const auto patches = make_patches(dynsurf::vertices_of(octahedron), topology, {.count = 2});
  std::cout << "areas of the patches: " << patches.areas.transpose() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
