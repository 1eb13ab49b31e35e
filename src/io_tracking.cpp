// Tracking into a folder, as separate compilation builds it once.

#include <dynsurf/io/detail/folder_tracking.hpp>

namespace dynsurf {

template TrackLog track_to_folder(const FileSequence<float>&, OutputFolder&,
                                  const TrackFolderOptions&, const Progress&);
template TrackLog detail::parse_track_log(std::string_view, const Path&);

}  // namespace dynsurf
