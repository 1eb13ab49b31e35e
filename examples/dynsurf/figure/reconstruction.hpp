#pragma once
/// @file
/// A new mesh for one frame, as a studio's cameras would reconstruct it.

#include "figure/hinges.hpp"

#include <dynsurf/render/rasteriser.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace dynsurf::cli {

/// A ring of cameras, and the grid on which their views are fused.
struct Rig {
  int cameras = 8;
  double cell = 0.012;  ///< In metres.
  bool depth = true;    ///< Whether they measure depth. Silhouettes alone give a visual hull.
};

/// How far inside a shape each node of a grid lies, from 0 to 1.
struct Occupancy {
  Point corner;
  float cell;
  Eigen::Array3i size;
  std::vector<float> values;

  /// The steps in `values` along x, y and z.
  [[nodiscard]] Eigen::Array3i strides() const { return {1, size[0], size[0] * size[1]}; }

  /// Calls `visit(position in values, node)` for the nodes that are not on the grid's sides.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    for (int z = 1; z + 1 < size[2]; ++z) {
      for (int y = 1; y + 1 < size[1]; ++y) {
        for (int x = 1; x + 1 < size[0]; ++x) {
          visit(x + size[0] * (y + size[1] * z),
                Eigen::Array3i(x, y, z).cast<float>().matrix().eval());
        }
      }
    }
  }
};

/// Empties the space that `camera` sees in front of `mesh`, or without `depth`, beside it.
inline void carve(Occupancy& grid, const Mesh<float>& mesh, const Camera& camera, bool depth) {
  const Image<float> seen = rasterise(camera, mesh.vertices, mesh.faces).depth;
  const Eigen::Matrix<float, 3, 4> projection = camera.projection.cast<float>();
  const Eigen::Matrix3f along = grid.cell * projection.leftCols<3>();
  const Point start = projection.leftCols<3>() * grid.corner + projection.col(3);
  grid.for_each_node([&](int i, const Point& node) {
    if (grid.values[i] == 0) return;
    const Point image = start + along * node;
    const float u = std::clamp(image.x() / image.z(), 0.0F, static_cast<float>(seen.cols() - 2));
    const float v = std::clamp(image.y() / image.z(), 0.0F, static_cast<float>(seen.rows() - 2));
    const auto inside = [&](Index down, Index right) {
      const float surface = seen(static_cast<Index>(v) + down, static_cast<Index>(u) + right);
      if (!depth) return std::isfinite(surface) ? 1.0F : 0.0F;
      return std::clamp(0.5F + (image.z() - surface) / grid.cell, 0.0F, 1.0F);
    };
    const auto row = [&](Index down) {
      return std::lerp(inside(down, 0), inside(down, 1), u - std::floor(u));
    };
    grid.values[i] = std::min(grid.values[i], std::lerp(row(0), row(1), v - std::floor(v)));
  });
}

/// The level of one half, by surface nets (Gibson 1998): a vertex in each cell that it crosses.
inline Mesh<float> level_surface(const Occupancy& grid) {
  const Eigen::Array3i strides = grid.strides();
  std::vector<int> vertex_of(grid.values.size(), -1);
  std::vector<Eigen::Vector4f> sums;  // Of the crossings of a cell's edges, and their number.
  std::vector<int> corners;
  grid.for_each_node([&](int i, const Point& node) {
    for (int axis = 0; axis < 3; ++axis) {
      const float here = grid.values[i] - 0.5F;
      const float there = grid.values[i + strides[axis]] - 0.5F;
      if ((here > 0) == (there > 0)) continue;
      const Point crossing = node + here / (here - there) * Point::Unit(axis);
      const int first = strides[(axis + 1) % 3];
      const int second = strides[(axis + 2) % 3];
      std::array quad = {i, i - first, i - first - second, i - second};
      for (int& cell : quad) {
        if (vertex_of[cell] < 0) {
          vertex_of[cell] = static_cast<int>(sums.size());
          sums.emplace_back(Eigen::Vector4f::Zero());
        }
        cell = vertex_of[cell];
        sums[cell] += crossing.homogeneous();
      }
      if (there > 0) std::ranges::reverse(quad);
      corners.insert(corners.end(), {quad[0], quad[1], quad[2], quad[0], quad[2], quad[3]});
    }
  });
  Mesh<float> mesh{Vertices<float>(sums.size(), 3),
                   Faces::Map(corners.data(), std::ssize(corners) / 3, 3)};
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    mesh.vertices.row(v) = grid.corner + grid.cell * sums[v].hnormalized();
  }
  return mesh;
}

/// What `rig` makes of `mesh`, in metres with y up. Parts that touch are fused, and hollows that no
/// camera sees into are filled.
inline Mesh<float> reconstruct(const Mesh<float>& mesh, const Rig& rig) {
  constexpr double distance = 4;  // Of the cameras, in metres.
  constexpr double view = 2.6;    // The side of their square images at that distance.
  constexpr float margin = 4;     // Empty cells around the mesh.
  const auto cell = static_cast<float>(rig.cell);
  const Eigen::Array3f low = (mesh.vertices.colwise().minCoeff().array() / cell).floor() - margin;
  const Eigen::Array3f high = (mesh.vertices.colwise().maxCoeff().array() / cell).ceil() + margin;
  Occupancy grid{cell * low, cell, (high - low + 1).cast<int>(), {}};
  grid.values.resize(grid.size.prod());
  grid.for_each_node([&](int i, const Point& node) {
    const bool in_margin = node.minCoeff() < 3 || (high - low - node.array()).minCoeff() < 3;
    grid.values[i] = in_margin ? 0 : 1;
  });
  const Eigen::Vector3d target(0, 0.9, 0);
  const Index pixels = std::lround(1.5 * view / rig.cell);
  for (int k = 0; k < rig.cameras; ++k) {
    // Off the even spacing, since opposite cameras would see one silhouette.
    const double angle = 2 * std::numbers::pi * k / (rig.cameras + 0.7);
    const Eigen::Vector3d towards(std::cos(angle), k % 2 == 0 ? 0.35 : -0.1, std::sin(angle));
    carve(grid, mesh,
          look_at(target + distance * towards.normalized(), target, Eigen::Vector3d::UnitY(),
                  2 * std::atan(view / 2 / distance), pixels, pixels),
          rig.depth);
  }
  for (const Index stride : grid.strides()) {
    const Index inner = std::ssize(grid.values) - 2 * stride;
    Eigen::Map<Eigen::ArrayXf> all(grid.values.data(), std::ssize(grid.values));
    all.segment(stride, inner) =
        (0.6F * all.segment(stride, inner) + 0.2F * (all.head(inner) + all.tail(inner))).eval();
  }
  return level_surface(grid);
}

}  // namespace dynsurf::cli
