// The templates of mesh/ that separate compilation builds once.

#include <dynsurf/mesh/detail/integrals.hpp>
#include <dynsurf/mesh/detail/lloyd.hpp>
#include <dynsurf/mesh/detail/shortest_paths.hpp>
#include <dynsurf/mesh/detail/tiling.hpp>
#include <dynsurf/mesh/detail/topology_builder.hpp>
#include <dynsurf/mesh/seams.hpp>

namespace dynsurf {

template Vector<double> detail::vertex_areas(const VertexView<double>&, const Faces&);
template Eigen::Vector4d detail::facing(const VertexView<double>&, const Faces&);
template EdgeGraph detail::edge_graph(const VertexView<double>&, const Topology&);
template ShortestPaths shortest_paths(const EdgeGraph&, const std::vector<int>&);
template Patches detail::make_patches(const VertexView<double>&, const Topology&,
                                      const PatchOptions&);
template Seamless detail::join_copies(const VertexView<double>&, Faces);
template std::vector<Tile> make_tiles(const Topology&, Index);
template void detail::build_topology(Topology&);
template Topology detail::reversed(Topology);

}  // namespace dynsurf
