#pragma once
/// @file
/// Writing a mesh as OBJ, PLY, OFF or STL.

#include <dynsurf/io/detail/mesh_writer.hpp>
#include <dynsurf/io/output.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace dynsurf {

/// #V × 3 levels of red, green and blue.
using VertexColours = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// A number for each vertex.
struct VertexValues {
  std::string name;      ///< Letters, digits, '_' and '-'. MeshLab shows "quality".
  Vector<float> values;  ///< #V.
};

/// What is written beside the mesh. Only PLY holds colours and values.
struct VertexAttributes {
  VertexColours colours{};             ///< #V × 3, or empty.
  std::vector<VertexValues> values{};  ///< Any number of properties.
  /// Added to every position, which is then written in double: a `FileSequence::offset`.
  Eigen::RowVector3d offset = Eigen::RowVector3d::Zero();
};

namespace detail {

template <Real Scalar>
void write_mesh(const Path& file, const Vertices<Scalar>& vertices, const Faces& faces,
                const VertexAttributes& attributes) {
  const Eigen::RowVector3d& offset = attributes.offset;
  if (offset[0] == 0 && offset[1] == 0 && offset[2] == 0) {
    return write_file(file, mesh_bytes(file, vertices, faces, attributes));
  }
  Vertices<double> moved(vertices.rows(), 3);
  for (Index i = 0; i < moved.size(); ++i) moved.data()[i] = vertices.data()[i] + offset[i % 3];
  write_file(file, mesh_bytes(file, moved, faces, attributes));
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template void write_mesh(const Path&, const Vertices<float>&, const Faces&,
                                const VertexAttributes&);
extern template void write_mesh(const Path&, const Vertices<double>&, const Faces&,
                                const VertexAttributes&);
#endif

}  // namespace detail

/// Writes #V × 3 `vertices` and #F × 3 `faces`, whole or not at all, as the extension says.
///
/// OBJ and OFF get the shortest numbers that read back exactly, and PLY is binary in the same
/// precision. STL keeps no vertex numbers; it is binary, in floats, unless the mesh is too far from
/// the origin for those.
/// @throws InvalidInput if the sizes disagree, a coordinate is not finite, an index is out of
/// range, or there are colours or values and the format is not PLY.
/// @throws FileError if the file cannot be written.
template <VertexMatrix V, FaceMatrix F>
void write_mesh(const Path& file, const V& vertices, const F& faces,
                const VertexAttributes& attributes = {}) {
  require(vertices.cols() == 3 && faces.cols() == 3, "vertices and faces need 3 columns, ", "not ",
          vertices.cols(), " and ", faces.cols());
  detail::write_mesh<typename V::Scalar>(file, vertices, faces.template cast<int>(), attributes);
}

/// Likewise for a `Mesh`.
template <Real Scalar>
void write_mesh(const Path& file, const Mesh<Scalar>& mesh,
                const VertexAttributes& attributes = {}) {
  write_mesh(file, mesh.vertices, mesh.faces, attributes);
}

}  // namespace dynsurf
