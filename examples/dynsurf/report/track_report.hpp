#pragma once
// The report of a tracking run.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/track_log.hpp>

#include "report/report.hpp"

namespace dynsurf::cli {

/// The report on tracking `raw` into `folder`, whose files are read when it is written.
[[nodiscard]] Report track_report(const FileSequence<float>& raw, const Path& folder,
                                  const TrackLog& log);

}  // namespace dynsurf::cli
