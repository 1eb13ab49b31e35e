// The templates of io/ that read and write meshes, sequences and labels.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/write_mesh.hpp>

namespace dynsurf {

template Mesh<float> parse_mesh(std::string_view, const Path&, const ReadMeshOptions&);
template Mesh<double> parse_mesh(std::string_view, const Path&, const ReadMeshOptions&);
template class FileSequence<float>;
template class FileSequence<double>;
template std::vector<std::string> bad_frames(const Path&, const SequenceOptions&, const Progress&);
template VertexLabels detail::parse_labels(std::string, const Path&, Index, const Mesh<double>*,
                                           const Path&);
template void detail::write_mesh(const Path&, const Vertices<float>&, const Faces&,
                                 const VertexAttributes&);
template void detail::write_mesh(const Path&, const Vertices<double>&, const Faces&,
                                 const VertexAttributes&);

}  // namespace dynsurf
