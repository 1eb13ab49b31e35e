#pragma once
/// @file
/// Brings each body of a scene to its own scale, in a first frame that is sound.

#include <dynsurf/surface/detail/bodies.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

/// The root of the area of a dressed adult, in metres.
inline constexpr double person_length = 1.45;

struct Scene {
  std::vector<int> body_of;  // Per piece; -1 for a fragment.
  double area = 1;           // Without the fragments,
  Index patches = 0;         // and so are these.
};

/// Passes over a first frame whose area is not that of the next two, which agree.
template <Real Scalar>
void skip_glitched_start(UnitSurface& surface, Vertices<Scalar>& first) {
  constexpr double tolerance = 0.05;  // Cloth and skin keep their area better from frame to frame.
  const std::vector<bool>& lost = surface.lost();
  const Index t = std::find(lost.begin(), lost.end(), false) - lost.begin();
  if (t + 2 >= surface.size() || lost[t + 1] || lost[t + 2]) return;
  const auto area = [&](const Vertices<Scalar>& frame) {
    require(frame.rows() == first.rows(), "a frame has ", frame.rows(), " vertices, not ",
            first.rows());
    return dynsurf::vertex_areas(frame, surface.seamless().topology).sum();
  };
  Vertices<Scalar> next = surface.vertices(t + 1);
  const double second = area(next);
  if (std::abs(second - 1) <= tolerance) return;
  if (!(std::abs(area(surface.vertices(t + 2)) / second - 1) <= tolerance / 2)) return;
  surface.lose_first();
  first = std::move(next);
}

/// Rescales `surface` and its `first` frame as `options` ask.
template <Real Scalar>
[[nodiscard]] Scene arrange_scene(UnitSurface& surface, Vertices<Scalar>& first,
                                  const SignalOptions& options) {
  constexpr double most_ratio = 100;  // To the size of a person, either way.
  const Topology& topology = surface.seamless().topology;
  const double size = options.unit * surface.unit() / person_length;
  require(options.unit == 0 || (size >= 1 / most_ratio && size <= most_ratio), "with a unit of ",
          options.unit, " metres the surface has ", size * size,
          " times the area of a person; the limit is ", most_ratio * most_ratio,
          " times, either way");
  require(options.patches > 0, "the patch count is ", options.patches, "; it must be at least 1");
  if (!options.as_given) skip_glitched_start(surface, first);
  const Vector<double> areas = dynsurf::vertex_areas(first, topology);
  const Bodies bodies = options.as_given ? Bodies{std::vector<int>(topology.component_count()),
                                                  std::vector<bool>(topology.component_count()),
                                                  {1},
                                                  {Eigen::AlignedBox3f(Eigen::Vector3f::Zero())}}
                                         : find_bodies(first, topology, areas);
  Vector<Scalar> scales = Vector<Scalar>::Ones(first.rows());
  Vertices<Scalar> shifts = Vertices<Scalar>::Zero(first.rows(), 3);
  std::vector<double> pieces(topology.component_count());
  for (Index v = 0; v < first.rows(); ++v) {
    if (topology.component(v) < 0) continue;
    const int body = bodies.body_of[topology.component(v)];
    scales[v] = static_cast<Scalar>(options.unit > 0 ? size : 1 / std::sqrt(bodies.areas[body]));
    shifts.row(v) = (1 - scales[v]) * bodies.boxes[body].center();
    pieces[topology.component(v)] += areas[v] * scales[v] * scales[v];
  }
  Scene scene{bodies.body_of, 1, options.patches};
  constexpr Scalar rounding = 1e-4F;
  if ((scales.array() - 1).abs().maxCoeff() > rounding) {
    // The copies of a vertex along a seam are in no piece, but must stay with it.
    for (Index v = 0; v < first.rows(); ++v) {
      scales[v] = scales[surface.seamless().welded_to[v]];
      shifts.row(v) = shifts.row(surface.seamless().welded_to[v]);
      first.row(v) = scales[v] * first.row(v) + shifts.row(v);
    }
    surface.rescale(scales, shifts);
  } else if (options.as_given || pieces.size() == 1) {
    return scene;
  }
  double patches = 0;
  scene.area = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (bodies.fragment[i]) {
      scene.body_of[i] = -1;
      continue;
    }
    scene.area += pieces[i];
    patches += std::max(1.0, static_cast<double>(options.patches) * pieces[i]);
  }
  scene.patches = std::min<Index>(
      std::lround(patches),
      std::max(max_patches - std::ranges::count(scene.body_of, -1), options.patches));
  return scene;
}

/// `vertices` with each fragment shrunk to a speck, so that it takes one patch and no more.
template <Real Scalar>
[[nodiscard]] Vertices<Scalar> without_fragments(Vertices<Scalar> vertices,
                                                 const Topology& topology, const Scene& scene) {
  constexpr Scalar speck = 1e-3F;
  std::vector<Index> anchors(scene.body_of.size(), -1);
  for (Index v = 0; v < vertices.rows(); ++v) {
    const int piece = topology.component(v);
    if (piece < 0 || scene.body_of[piece] >= 0) continue;
    if (anchors[piece] < 0) anchors[piece] = v;
    for (Index axis = 0; axis < 3; ++axis)
      vertices(v, axis) = std::lerp(vertices(anchors[piece], axis), vertices(v, axis), speck);
  }
  return vertices;
}

}  // namespace dynsurf::detail
