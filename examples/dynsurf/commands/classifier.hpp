#pragma once
// The classifier's subcommands and their arguments, which options/classifier.hpp parses.

#include <dynsurf/surface/segment.hpp>

#include "sequence_arguments.hpp"

#include <optional>
#include <string>
#include <vector>

namespace dynsurf::cli {

struct DemoArguments {
  std::string out = "dynsurf-demo";
};

struct TrainArguments {
  std::vector<std::string> pairs;
  SequenceArguments sequence;
  std::string model;
  std::string method = "default";
  SignalOptions signals{.fps = 25};
  Index modes = 0;
  Index order = 0;
  Index codewords = 0;
  bool per_region = false;
  bool absolute = false;
};

struct LabellingArguments {
  SequenceArguments sequence;
  std::string out;
  bool no_report = false;
  bool tables = false;
  SignalOptions signals;
  std::optional<std::string> model;  // classify
  std::string regions;               // classify
  SegmentOptions segment;
};

struct CompareArguments {
  std::vector<std::string> names;
  SequenceArguments sequence;
  std::string out;
  SignalOptions signals;
};

struct EvaluateArguments {
  std::vector<std::string> pairs;
  SequenceArguments sequence;
  std::vector<FrameRange> training;
  std::vector<FrameRange> tests;
  std::vector<std::string> methods{method_names.begin(), method_names.end()};
  SignalOptions signals{.fps = 25};
  int seeds = 3;
  std::string out;
};

void run_demo(const DemoArguments& arguments, Console& console);
void run_train(const TrainArguments& arguments, Console& console);
void run_classify(const LabellingArguments& arguments, Console& console);
void run_segment(const LabellingArguments& arguments, Console& console);
void run_compare(const CompareArguments& arguments, Console& console);
void run_evaluate(const EvaluateArguments& arguments, Console& console);

}  // namespace dynsurf::cli
