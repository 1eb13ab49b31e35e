// dynsurf compare: a matrix of distances between captures.

#include <dynsurf/io/result_tables.hpp>
#include <dynsurf/surface/capture_distances.hpp>

#include "capture.hpp"
#include "command_line.hpp"

namespace dynsurf::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> names;
  SequenceArguments sequence;
  std::string out;
  SignalOptions signals;
};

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

}  // namespace

void add_compare(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "compare", "Measure how unlike each other some captures move",
                  "walk run jump --out distances.csv", run_compare);
  command.add_option("SEQ", arguments.names, "Two sequences or more")
      ->required()
      ->expected(2, -1)
      ->type_name("");
  command.add_option("--out", arguments.out, "The CSV file to write")
      ->required()
      ->type_name("FILE");
  add_sequence_options(command, arguments.sequence);
  add_fps_option(command, arguments.signals.fps, "25");
  add_unit_option(command, arguments.signals.unit);
  add_patch_options(command, arguments.signals);
}

}  // namespace dynsurf::cli
