// dynsurf compare: a matrix of distances between captures.

#include <dynsurf/io/result_tables.hpp>
#include <dynsurf/surface/capture_distances.hpp>

#include "capture.hpp"
#include "commands/classifier.hpp"

namespace dynsurf::cli {

void run_compare(const CompareArguments& arguments, Console& console) {
  std::vector<Capture> captures;
  for (const std::string& name : arguments.names) {
    check_output(arguments.out,
                 captures.emplace_back(open_capture(arguments.sequence, name, console)).inputs());
  }
  std::vector<PatchSignals> signals;
  signals.reserve(captures.size());
  // Each capture goes once it is measured, and its tracked frames with it.
  for (Capture& capture : captures)
    signals.push_back(
        Capture(std::move(capture)).measure(tag_of(CurvatureFeature{}), arguments.signals));
  write_distance_table(
      arguments.out, arguments.names,
      capture_distances(signals, {.seed = arguments.signals.seed, .progress = console.progress()}));
  console.result(
      {{"out", arguments.out}, {"captures", arguments.names}},
      concat("Wrote the distances between ", signals.size(), " captures to ", arguments.out, '\n'));
}

}  // namespace dynsurf::cli
