#pragma once
/// @file
/// A raw frame in the tracker's own coordinates, as pieces of oriented points.

#include <dynsurf/geometry/detail/curvature_tensor.hpp>
#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/mesh/weld.hpp>
#include <dynsurf/track/detail/point_cloud.hpp>
#include <dynsurf/track/types.hpp>

#include <array>
#include <optional>
#include <vector>

namespace dynsurf::detail::tracking {

/// Coordinates in which the template is centred, and each of its bodies has `body_area`.
struct Units {
  std::array<double, 3> origin{};
  double length = 1;

  /// The clamp keeps squares finite. Nothing that far away matches anything.
  template <class Rows>
  [[nodiscard]] Point to_own(const Rows& rows, Index v) const {
    const auto along = [&](int k) {
      return static_cast<float>(std::clamp((rows(v, k) - origin[k]) * (1 / length), -1e6, 1e6));
    };
    return {along(0), along(1), along(2)};
  }

  template <class Rows>
  void to_input(const Point& point, Rows& rows, Index v) const {
    for (int k = 0; k < 3; ++k) rows(v, k) = origin[k] + length * coordinate(point, k);
  }
};

/// The factor on the lengths of a template of `area` that gives it the `wanted` one. Holes, fused
/// limbs and a visual hull's swelling change an area too, so a small difference is none.
[[nodiscard]] inline double scale_between(double area, double wanted) {
  const double scale = std::sqrt(wanted / area);
  constexpr double slight = 0.15;
  return std::abs(scale - 1) < slight || !(scale > 0 && std::isfinite(scale)) ? 1 : scale;
}

/// What the tracker is given: a mesh, or a point cloud that may have normals.
struct RawSurface {
  VertexView<double> vertices;
  Faces faces{};
  VertexView<double> normals{};
};

/// A surface that refers to the matrices of `double` among these, and copies the others.
/// @throws InvalidInput if a vertex is not finite, a face names a missing one, or there are normals
///   but not for each.
template <VertexMatrix V, FaceMatrix F, VertexMatrix N>
[[nodiscard]] RawSurface raw_surface(const V& vertices, const F& faces, const N& normals) {
  RawSurface raw{VertexView<double>(vertices), checked_faces(faces, vertices.rows())};
  raw.vertices.require_finite();
  if (normals.rows() == 0) return raw;
  require(normals.rows() == vertices.rows(), "got ", normals.rows(), " normals for ",
          vertices.rows(), " points");
  raw.normals = VertexView<double>(normals);
  return raw;
}

/// Runs `work`, and names frame `t` in its complaint about the input.
template <class Work>
auto in_frame(Index t, const Work& work) {
  try {
    return work();
  } catch (const InvalidInput& error) {
    fail("frame ", t, ": ", error.what());
  }
}

/// The faces whose corners all have a number that is not negative, under those `numbers`.
[[nodiscard]] inline Faces renumbered(const Faces& faces, const std::vector<int>& numbers,
                                      bool reversed = false) {
  Faces result(faces.rows(), 3);
  Index count = 0;
  for (Index f = 0; f < faces.rows(); ++f) {
    for (int k = 0; k < 3; ++k) result(count, reversed ? 2 - k : k) = numbers[faces(f, k)];
    count += static_cast<Index>((result(count, 0) | result(count, 1) | result(count, 2)) >= 0);
  }
  return count == faces.rows() ? std::move(result) : Faces(Faces::Map(result.data(), count, 3));
}

/// Each vertex as a sample. One without a normal gets zero, which agrees with no other.
template <class Element>
[[nodiscard]] Samples vertex_samples(const std::vector<Point>& points, const Element& element) {
  Samples samples(points.size());
  for (int v = 0; v < std::ssize(points); ++v) {
    const auto& [normal, area] = element(v);
    samples[v] = {points[v], std::isfinite(normal.x) ? normal : Point{}, area, v};
  }
  return samples;
}

template <class = void>
[[nodiscard]] Samples vertex_samples(const std::vector<Point>& points, const Topology& topology) {
  std::vector<SurfaceElement<float>> elements;
  surface_elements(points, topology, elements);
  return vertex_samples(points, [&](int v) { return elements[v]; });
}

/// The shape operator at each vertex, and the samples that come with it.
template <class = void>
[[nodiscard]] std::pair<std::vector<std::array<float, 6>>, Samples> shape_operators(
    const std::vector<Point>& points, const Topology& topology) {
  CurvatureField<float> field;
  field.fit(points, topology);
  std::vector<std::array<float, 6>> operators(points.size());
  for (Index v = 0; v < std::ssize(points); ++v) operators[v] = field.shape_operator(v);
  return {std::move(operators), vertex_samples(points, [&](int v) { return field.element(v); })};
}

/// The pieces of a mesh with these `samples`.
template <class = void>
[[nodiscard]] std::vector<Piece> mesh_pieces(Samples samples, const Topology& topology) {
  std::erase_if(samples, [](const Sample& s) { return !(squared_norm(s.normal) > 0.5F); });
  return split_into_pieces(
      samples, topology.component_count(), [&](int v) { return topology.component(v); },
      [&](int v) { return topology.status(v) == VertexStatus::boundary; });
}

/// A raw frame: welded, cut off above the floor, and facing outward.
struct Scan {
  std::vector<Point> points;
  std::vector<int> welded_of;  ///< For each of the frame's vertices its point; -1 under the floor.
  Topology topology;           ///< Over the points. A point cloud has none.
  bool reversed = false;       ///< Whether the normals are opposite to the winding.
  std::vector<Piece> pieces;   ///< The largest first.
  std::vector<std::array<float, 6>> curvature;  ///< At each point, as wound, if it was asked for.

  void reverse() {
    reversed = !reversed;
    for (Piece& piece : pieces) {
      for (Sample& sample : piece.samples) sample.normal = -1.F * sample.normal;
      piece.totals.mean_normal = -1.F * piece.totals.mean_normal;
      piece.totals.volume = -piece.totals.volume;
    }
  }
};

template <class = void>
[[nodiscard]] Scan make_scan(const RawSurface& raw, const Units& units,
                             const std::optional<Floor>& floor, bool with_curvature = false) {
  const VertexView<double>& vertices = raw.vertices;
  // Some programs write zeros where they have no normals.
  bool oriented = false;
  for (Index v = 0; v < raw.normals.size() && !oriented; ++v)
    oriented = norm(row_of(raw.normals, v)) > 0;
  Scan scan;
  scan.welded_of.resize(vertices.size());
  Vertices<float> own(vertices.size(), 3);
  int count = 0;
  for (Index v = 0; v < vertices.size(); ++v) {
    double height = floor ? -floor->level : 1;
    for (int k = 0; floor && k < 3; ++k) height += floor->up[k] * vertices(v, k);
    scan.welded_of[v] = height > 0 ? count : -1;
    if (height > 0) set_row(own, count++, units.to_own(vertices, v));
  }
  std::vector<int> point_of =
      first_copies(VertexView<float>(Vertices<float>::Map(own.data(), count, 3)));
  scan.points.reserve(count);
  for (int v = 0; v < count; ++v) {
    const int first = point_of[v];
    point_of[v] = first == v ? static_cast<int>(scan.points.size()) : point_of[first];
    if (first == v) scan.points.push_back(row_of(own, v));
  }
  for (int& point : scan.welded_of) point = point < 0 ? -1 : point_of[point];

  if (raw.faces.rows() > 0) {
    scan.topology = Topology(renumbered(raw.faces, scan.welded_of), std::ssize(scan.points));
    Samples samples;
    if (with_curvature) {
      std::tie(scan.curvature, samples) = shape_operators(scan.points, scan.topology);
    } else {
      samples = vertex_samples(scan.points, scan.topology);
    }
    scan.pieces = mesh_pieces(std::move(samples), scan.topology);
  } else {
    Samples samples(scan.points.size());
    for (Index v = 0; v < vertices.size(); ++v) {
      const int point = scan.welded_of[v];
      if (point < 0) continue;
      samples[point] = {scan.points[point], oriented ? normalised(row_of(raw.normals, v)) : Point{},
                        0, point};
    }
    scan.pieces =
        PointCloudSurface<>(std::move(samples), std::ssize(scan.points), oriented).pieces();
  }
  if (!scan.pieces.empty() && scan.pieces[0].totals.volume < 0) scan.reverse();
  return scan;
}

}  // namespace dynsurf::detail::tracking
