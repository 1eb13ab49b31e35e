#pragma once
/// @file
/// A whole surface on the unit square, to see all of it in one picture.

#include <dynsurf/mesh/measures.hpp>

#include <vector>

namespace dynsurf {

/// How hard to work against distortion.
struct SquareMapOptions {
  int max_cuts = 6;  ///< The most cuts into limbs, for each piece, beyond those that make a disc.
  int rounds = 20;   ///< Rounds of evening out areas. At 0 the map is close to conformal.
};

/// A surface cut open and laid flat. One map serves every frame of a tracked sequence.
struct SquareMap {
  PlanePoints uv;              ///< #U × 2, within [0, 1]². A vertex on a cut has several rows.
  Faces faces;                 ///< The topology's faces as rows of `uv`, anticlockwise, by piece.
  std::vector<int> vertex_of;  ///< The mesh's vertex for each row of `uv`.
  Index collapsed = 0;         ///< Faces whose area was lost to rounding. Normally none.
};

namespace detail {
template <class = void>
[[nodiscard]] SquareMap square_map(const VertexView<double>& points, const Topology& topology,
                                   const SquareMapOptions& options);
}  // namespace detail

/// Cuts any surface to a disc and flattens it onto the unit square, with no face turned over and
/// with areas about in proportion. Separate pieces get a rectangle each. The time is linear.
/// @throws InvalidInput if `vertices` do not match `topology`, are not finite or span no area.
template <VertexMatrix V>
[[nodiscard]] SquareMap square_map(const V& vertices, const Topology& topology,
                                   const SquareMapOptions& options = {}) {
  return detail::square_map(detail::checked_points(vertices, topology), topology, options);
}

/// The same for a mesh of any type.
template <TriangleMesh M>
[[nodiscard]] SquareMap square_map(const M& mesh, const SquareMapOptions& options = {}) {
  return square_map(vertices_of(mesh), Topology(mesh), options);
}

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template SquareMap detail::square_map(const VertexView<double>&, const Topology&,
                                             const SquareMapOptions&);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/geometry/detail/flatten.hpp>
#endif
