#pragma once
/// @file
/// Measures a method on labelled captures.

#include <dynsurf/surface/score.hpp>
#include <dynsurf/surface/train.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf {

/// One labelled capture, cut into frames to learn from and windows to test on.
struct Subject {
  LabelledSignals training;         ///< Its labels serve the tests too.
  std::vector<PatchSignals> tests;  ///< Later frames.
};

/// What a model learns from, when a subject is tested.
enum class Protocol : std::uint8_t {
  same_sequence,   ///< That subject's own training frames: the paper's Figure 5.
  unseen_subject,  ///< Those of all the other subjects: what a user meets.
};

/// One test window, classified by one model.
struct Trial {
  Index subject = 0;       ///< Whose it is.
  std::uint64_t seed = 0;  ///< That of the training.
  Score score;             ///< How it went.
  /// The subject's classes that the model could not learn, for want of a patch. They are not
  /// scored.
  std::vector<int> unlearnt{};
};

/// Trains a model for each subject and tests it on that subject's windows.
///
/// A subject is left out if the protocol gives it fewer than two classes to learn from.
/// @throws InvalidInput as `train` and `classify` do.
template <SystemDistance D, Learner L>
[[nodiscard]] std::vector<Trial> evaluate(std::span<const Subject> subjects,
                                          const std::vector<std::string>& classes,
                                          const Method<D, L>& method, Protocol protocol,
                                          const TrainOptions& options = {}) {
  std::vector<Trial> trials;
  for (Index s = 0; s < std::ssize(subjects); ++s) {
    // The model numbers only the classes that it is shown.
    std::vector<LabelledSignals> captures;
    std::vector<int> shown;
    for (Index other = 0; other < std::ssize(subjects); ++other) {
      if ((other == s) != (protocol == Protocol::same_sequence)) continue;
      const LabelledSignals& capture = captures.emplace_back(subjects[other].training);
      for (const int label : patch_majorities(capture.signals.layout, capture.classes)) {
        if (label < 0) continue;
        require(label < std::ssize(classes), "the class ", label, " has no name");
        if (std::ranges::find(shown, label) == shown.end()) shown.push_back(label);
      }
    }
    if (shown.size() < 2) continue;
    std::ranges::sort(shown);
    std::vector<std::string> names;
    names.reserve(shown.size());
    for (const int label : shown) names.push_back(classes[label]);
    for (LabelledSignals& capture : captures) {
      for (int& label : capture.classes) {
        const auto place = std::ranges::find(shown, label);
        label = place == shown.end() ? -1 : static_cast<int>(place - shown.begin());
      }
    }
    const auto model = train(captures, names, method, options);

    const LabelledSignals& truth = subjects[s].training;
    std::vector<int> known = truth.classes;
    std::set<int> unlearnt;
    for (int& label : known) {
      if (label >= 0 && !std::ranges::binary_search(shown, label))
        unlearnt.insert(std::exchange(label, -1));
    }
    for (const PatchSignals& test : subjects[s].tests) {
      Classification result = classify(model, test, {.regions = truth.regions});
      for (Labelling* labelling : {&result.vertices, &result.patches}) {
        for (int& label : labelling->classes) label = label < 0 ? label : shown[label];
      }
      trials.push_back({s,
                        options.seed,
                        score(result.vertices, result.patches, test.layout, known, truth.regions,
                              static_cast<int>(classes.size())),
                        {unlearnt.begin(), unlearnt.end()}});
    }
  }
  return trials;
}

/// A balanced accuracy, averaged over windows and subjects, and its spread over seeds.
struct Accuracy {
  double mean = 0;       ///< Over the seeds. NaN if nothing was scored.
  double deviation = 0;  ///< Their standard deviation.
};

/// Many trials in a few numbers.
struct TrialSummary {
  Accuracy vertices;  ///< Over labelled vertices.
  Accuracy patches;   ///< Over patches with a labelled vertex.
  Accuracy regions;   ///< Over labelled regions, each by its majority.
  Score total;        ///< The counts of all trials together.
};

/// Summarises trials: all of a method's, or those of one subject. Each subject counts equally.
[[nodiscard]] inline TrialSummary summarise(std::span<const Trial> trials) {
  const auto mean_of = [](const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  };
  const auto accuracy = [&](Confusion Score::* level) -> Accuracy {
    std::map<std::uint64_t, std::map<Index, std::vector<double>>> by_seed;
    for (const Trial& trial : trials) {
      const double value = (trial.score.*level).balanced_accuracy();
      if (!std::isnan(value)) by_seed[trial.seed][trial.subject].push_back(value);
    }
    if (by_seed.empty()) return {std::numeric_limits<double>::quiet_NaN(), 0};
    std::vector<double> seeds;
    for (const auto& [seed, subjects] : by_seed) {
      double& mean = seeds.emplace_back();
      for (const auto& [subject, windows] : subjects)
        mean += mean_of(windows) / static_cast<double>(subjects.size());
    }
    const double mean = mean_of(seeds);
    double squares = 0;
    for (const double value : seeds) squares += (value - mean) * (value - mean);
    return {mean,
            std::sqrt(squares / static_cast<double>(std::max<std::size_t>(seeds.size() - 1, 1)))};
  };
  TrialSummary summary{
      accuracy(&Score::vertices), accuracy(&Score::patches), accuracy(&Score::regions), {}};
  for (const Trial& trial : trials) summary.total += trial.score;
  return summary;
}

}  // namespace dynsurf
