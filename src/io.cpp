// The templates of io/ that separate compilation builds once.

#include <dynsurf/io/capture.hpp>
#include <dynsurf/io/detail/folder_tracking.hpp>
#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/model_file.hpp>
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

template VertexLabels Capture::labels(const Path&) const;
template PatchSignals Capture::measure(const FrameRange&, const FeatureTag&, SignalOptions);
template void Capture::track();
template CaptureFrames Capture::frames(const FrameRange&) const;

template TrackLog track_to_folder(const FileSequence<float>&, OutputFolder&,
                                  const TrackFolderOptions&, const Progress&);
template TrackLog detail::parse_track_log(std::string_view, const Path&);

template std::string model_text(const Model<>&);
template Model<> parse_model<>(std::string_view, const Path&);

}  // namespace dynsurf
