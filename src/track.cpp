// The tracker, as separate compilation builds it once.

#include <dynsurf/io/track_to_folder.hpp>

namespace dynsurf {

template TrackLog track_to_folder<>(const FileSequence<float>&, OutputFolder&,
                                    const TrackFolderOptions&, const Progress&);

}  // namespace dynsurf
