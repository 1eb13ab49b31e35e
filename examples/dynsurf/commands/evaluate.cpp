// dynsurf evaluate: methods side by side, on labelled sequences.

#include <dynsurf/surface/evaluate.hpp>

#include "capture.hpp"
#include "commands/classifier.hpp"
#include "evaluation_table.hpp"

#include <map>
#include <optional>

namespace dynsurf::cli {
namespace {

/// The training frames, then the test windows. By default they are the paper's, as far as the
/// sequence goes; one too short for that is halved.
std::vector<FrameRange> evaluation_ranges(const EvaluateArguments& arguments, Index frames) {
  const Index split = frames >= 59 + min_frames ? 59 : frames / 2;
  std::vector<FrameRange> ranges{arguments.training.empty() ? FrameRange{0, split}
                                                            : arguments.training[0]};
  ranges.insert(ranges.end(), arguments.tests.begin(), arguments.tests.end());
  if (!arguments.tests.empty()) return ranges;
  const Index start = ranges[0].end.value_or(frames);
  const Index stop = std::min(frames, start + 115);
  for (Index begin = start; begin == start || begin + min_frames <= stop; begin += 40) {
    ranges.push_back({begin, std::min(begin + 40, stop)});
  }
  return ranges;
}

std::vector<Subject> measure_subjects(LabelledCaptures& opened, const EvaluateArguments& arguments,
                                      const FeatureTag& feature, const SignalOptions& options) {
  std::vector<Subject> subjects;
  for (auto& [capture, labels] : opened.items) {
    const std::vector<FrameRange> ranges = evaluation_ranges(arguments, capture.source().size());
    Subject& subject = subjects.emplace_back();
    subject.training = {capture.measure(ranges[0], feature, options), labels.classes,
                        labels.regions};
    for (const FrameRange& range : std::span(ranges).subspan(1)) {
      subject.tests.push_back(capture.measure(range, feature, options));
    }
  }
  return subjects;
}

/// The methods asked for. With regions, each of the paper's also comes with a descriptor for each.
std::vector<NamedMethod> methods_to_evaluate(const std::vector<std::string>& names, bool regions) {
  std::vector<NamedMethod> methods;
  for (const std::string& name : names) {
    methods.push_back(named_method(name));
    if (!regions || methods.back().feature.name != ShapeIndexFeature::name) continue;
    Method<>& method = methods.emplace_back(named_method(name)).method;
    method.name += " per region";
    method.per_region = true;
  }
  return methods;
}

}  // namespace

void run_evaluate(const EvaluateArguments& arguments, Console& console) {
  LabelledCaptures opened = open_labelled(arguments.pairs, arguments.sequence, console);
  std::optional<OutputFolder> out;
  if (!arguments.out.empty())
    static_cast<void>(out.emplace(arguments.out, opened.inputs).file("report.html"));
  const bool regions = std::ranges::none_of(
      opened.items, [](const LabelledCapture& item) { return item.labels.region_names.empty(); });
  const std::vector<NamedMethod> methods = methods_to_evaluate(arguments.methods, regions);

  EvaluationTable table{.classes = opened.classes};
  for (const auto& [capture, labels] : opened.items) {
    const auto labelled =
        std::ranges::count_if(labels.classes, [](int label) { return label >= 0; });
    table.sequences.push_back(
        {capture.source().name().string(),
         static_cast<double>(labelled) / static_cast<double>(labels.classes.size())});
  }
  for (const NamedMethod& named : methods) table.rows.push_back({named.method.name, {}});
  ProgressCounter counter(console.progress(), "evaluating", arguments.seeds * std::ssize(methods));
  for (int run = 0; run < arguments.seeds; ++run) {
    SignalOptions options = arguments.signals;
    options.seed += run;
    std::map<std::string, std::vector<Subject>> by_feature;
    for (std::size_t i = 0; const auto& [method, feature] : methods) {
      std::vector<Subject>& subjects = by_feature[feature.name];
      if (subjects.empty()) subjects = measure_subjects(opened, arguments, feature, options);
      for (const Protocol protocol : {Protocol::same_sequence, Protocol::unseen_subject}) {
        const std::vector<Trial> trials =
            evaluate(subjects, opened.classes, method, protocol, {.seed = options.seed});
        std::vector<Trial>& all = table.rows[i].trials[protocol];
        all.insert(all.end(), trials.begin(), trials.end());
      }
      ++i;
      counter.advance();
    }
  }
  if (table.protocols().empty()) {
    fail("nothing can be evaluated: neither protocol gives a sequence two classes to learn from");
  }
  for (const std::string& warning : table.warnings()) console.warn(warning);
  if (out) {
    save_report(out->file("report.html"), table.report());
    out->commit();
  }
  console.result(table.json(), table.text());
}

}  // namespace dynsurf::cli
