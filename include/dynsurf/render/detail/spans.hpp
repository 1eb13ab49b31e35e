#pragma once
/// @file
/// The runs of pixels that triangles cover.

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/render/camera.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

template <class = void>
void require_sound(const Camera& camera) {
  require(std::min(camera.width, camera.height) >= 1 &&
              std::max(camera.width, camera.height) <= max_image_side,
          "an image of ", camera.width, " by ", camera.height, " pixels is not 1 to ",
          max_image_side, " a side");
  require(camera.projection.allFinite(), "the camera's matrix is not finite");
}

/// Calls `span(face, row, first column, end column, plane)` for each run of covered pixel centres.
/// There, 1 / w is `plane` · (column, row, 1).
///
/// The edges are lines in homogeneous coordinates (Olano and Greer 1997), so a triangle that
/// reaches behind the camera needs no clipping.
template <class Span>
void for_each_span(const Camera& camera, const VertexView<double>& vertices, const Faces& faces,
                   const Span& span) {
  vertices.require_finite();
  std::vector<Eigen::Vector3d> points(vertices.size());
  std::vector<double> rows(vertices.size());
  for (Index v = 0; v < vertices.size(); ++v) {
    points[v] = camera.project(vertices[v]);
    rows[v] = points[v].y() / points[v].z();
  }
  const auto width = static_cast<double>(camera.width), height = static_cast<double>(camera.height);
  for (Index f = 0; f < faces.rows(); ++f) {
    const int i = faces(f, 0), j = faces(f, 1), k = faces(f, 2);
    const auto [nearest, farthest] = std::minmax({points[i].z(), points[j].z(), points[k].z()});
    auto [top, bottom] = std::minmax({rows[i], rows[j], rows[k]});
    top = nearest > 0 ? std::max(std::ceil(top), 0.0) : 0;
    bottom = nearest > 0 ? std::min(bottom, height - 1) : height - 1;
    if (farthest <= 0 || !(top <= bottom)) continue;

    // Both faces at an edge compute it from its lower vertex, so no pixel falls between them.
    const auto edge = [&](int a, int b) -> Eigen::Vector3d {
      return (a < b ? 1.0 : -1.0) * points[std::min(a, b)].cross(points[std::max(a, b)]);
    };
    const std::array edges{edge(j, k), edge(k, i), edge(i, j)};
    const double volume = edges[0].dot(points[i]);
    if (!std::isnormal(volume)) continue;
    const Eigen::Vector3d plane = (edges[0] + edges[1] + edges[2]) / volume;
    for (auto row = static_cast<Index>(top); row <= static_cast<Index>(bottom); ++row) {
      double left = 0, right = width - 1;
      for (const Eigen::Vector3d& line : edges) {
        const double offset = line.y() * static_cast<double>(row) + line.z();
        const double crossing = -offset / line.x();
        const double inward = line.x() * volume;
        left = inward > 0 ? std::max(left, crossing) : left;
        right = inward < 0 ? std::min(right, crossing) : right;
        if (inward == 0 && offset * volume < 0) right = -1;
      }
      if (left <= right) {
        span(f, row, static_cast<Index>(std::ceil(left)), static_cast<Index>(right) + 1, plane);
      }
    }
  }
}

}  // namespace dynsurf::detail
