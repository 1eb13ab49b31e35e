#pragma once
/// @file
/// The connectivity of a triangle mesh. One serves every frame of a tracked sequence.

#include <dynsurf/mesh/traits.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace dynsurf {

/// What the surface is like at a vertex. Where several hold, the last listed is given.
enum class VertexStatus : std::uint8_t {
  regular,       ///< Inside a disc of faces.
  boundary,      ///< On the rim of an open surface.
  flat,          ///< Given by curvature only: too little of it to have a shape.
  degenerate,    ///< Given by curvature only: the faces around have no area or no common side.
  non_manifold,  ///< Where sheets meet, or on the seam of a one-sided surface.
  unused,        ///< In no face.
};

/// How a mesh departs from a closed, consistently wound surface.
struct MeshDefects {
  Index boundary_edges = 0;         ///< Edges with one face.
  Index non_manifold_edges = 0;     ///< Edges with over two faces, or two that cannot agree.
  Index non_manifold_vertices = 0;  ///< Vertices on such an edge, or where fans of faces touch.
  Index unused_vertices = 0;        ///< Vertices in no face.
  Index degenerate_faces = 0;       ///< Faces that name a vertex twice. They are left out.
  Index duplicate_faces = 0;        ///< Repeats of a face, in either winding. They are left out.
  Index flipped_faces = 0;          ///< Faces wound against their sheet. They are turned over.
};

/// #E × 2 vertex numbers.
using Edges = Eigen::Matrix<int, Eigen::Dynamic, 2, Eigen::RowMajor>;

class Topology;

namespace detail {
template <class = void>
class TopologyBuilder;
template <class = void>
void build_topology(Topology& topology);
template <class = void>
[[nodiscard]] Topology reversed(Topology topology);
}  // namespace detail

/// Who touches whom in a triangle mesh, found in linear time. Vertex numbers are never changed.
///
/// Half-edge 3f + i runs from corner i of `faces()` row f to the next corner.
class Topology {
 public:
  /// The `twin` of a half-edge on a boundary or a non-manifold edge.
  static constexpr int no_twin = -1;

  Topology() = default;

  /// From #F × 3 `faces` over `vertex_count` vertices.
  /// @throws InvalidInput if a face names a vertex that does not exist.
  template <FaceMatrix F>
  Topology(const F& faces, Index vertex_count)
      : faces_(detail::checked_faces(faces, vertex_count)), status_(vertex_count) {
    detail::build_topology(*this);
  }

  /// From a mesh of any type.
  template <TriangleMesh M>
  explicit Topology(const M& mesh) : Topology(faces_of(mesh), vertices_of(mesh).rows()) {}

  /// #V, unused vertices included.
  [[nodiscard]] Index vertex_count() const { return std::ssize(status_); }
  /// The faces in their order, less degenerate and duplicate ones, each sheet wound as most of
  /// its faces were.
  [[nodiscard]] const Faces& faces() const { return faces_; }
  /// Every edge once, lower vertex first. Listed anew by each call.
  [[nodiscard]] Edges edges() const {
    Edges result(std::ssize(neighbours_.items) / 2, 2);
    for (int v = 0, e = 0; v < vertex_count(); ++v) {
      for (const int w : neighbours_[v]) {
        if (w < v) continue;
        result(e, 0) = v;
        result(e++, 1) = w;
      }
    }
    return result;
  }
  /// For each vertex, those that share an edge with it.
  [[nodiscard]] const IndexLists& neighbours() const { return neighbours_; }
  /// The vertices that share an edge with `v`, in no particular order.
  [[nodiscard]] std::span<const int> neighbours(Index v) const { return neighbours_[v]; }
  /// `regular`, `boundary`, `non_manifold` or `unused`.
  [[nodiscard]] VertexStatus status(Index v) const { return status_[v]; }
  /// That of every vertex.
  [[nodiscard]] std::span<const VertexStatus> statuses() const { return status_; }
  /// The number of connected pieces. Unused vertices are not counted.
  [[nodiscard]] Index component_count() const { return component_count_; }
  /// The piece that holds `v`, or -1 if it is unused.
  [[nodiscard]] int component(Index v) const { return component_[v]; }
  /// What was found and mended.
  [[nodiscard]] const MeshDefects& defects() const { return defects_; }

  /// For each vertex, the half-edges that start there.
  [[nodiscard]] const IndexLists& outgoing() const { return outgoing_; }
  /// The half-edges that start at `v`: one in each of its faces.
  [[nodiscard]] std::span<const int> outgoing(Index v) const { return outgoing_[v]; }
  /// The vertex where half-edge `h` starts.
  [[nodiscard]] int tail(int h) const { return faces_.data()[h]; }
  /// The vertex where half-edge `h` ends.
  [[nodiscard]] int head(int h) const { return tail(next(h)); }
  /// The third corner of the face of half-edge `h`.
  [[nodiscard]] int apex(int h) const { return tail(previous(h)); }
  /// The half-edge along `h` in the face across it, or `no_twin`.
  [[nodiscard]] int twin(int h) const { return twin_[h]; }
  /// The half-edge after `h` in its face.
  [[nodiscard]] static int next(int h) { return h + 1 - 3 * (corner(h) >> 1); }
  /// The half-edge before `h` in its face.
  [[nodiscard]] static int previous(int h) { return h - 1 + 3 * ((2 - corner(h)) >> 1); }

  /// The same surface seen from its other side.
  template <class = void>
  [[nodiscard]] Topology reversed() const {
    return detail::reversed(*this);
  }

 private:
  template <class>
  friend class detail::TopologyBuilder;

  /// 0, 1 or 2. A comparison with it would compile to a branch that is often mispredicted.
  static int corner(int h) { return static_cast<int>(static_cast<unsigned>(h) % 3); }

  Faces faces_;
  std::vector<VertexStatus> status_;
  IndexLists outgoing_;
  IndexLists neighbours_;
  std::vector<int> twin_;
  std::vector<int> component_;
  Index component_count_ = 0;
  MeshDefects defects_;
};

}  // namespace dynsurf

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template void detail::build_topology(Topology&);
extern template Topology detail::reversed(Topology);
}  // namespace dynsurf
/// @endcond
#else
#include <dynsurf/mesh/detail/topology_builder.hpp>
#endif
