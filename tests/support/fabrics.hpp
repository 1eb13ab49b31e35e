#pragma once
// Simulated sheets of three fabrics, whole and patch by patch.

#include <dynsurf/series/classifier.hpp>

#include "figure/sheet.hpp"
#include "support/figures.hpp"

namespace figures {

/// Run i is of fabric i % 3, which is its class, and is shaken by the seed of `options` plus i.
inline std::vector<LabelledSignals> fabric_runs(Index count, const cli::SheetOptions& options,
                                                const SignalOptions& measuring = {}) {
  std::vector<LabelledSignals> runs(count);
  parallel_for(count, [&](Index i) {
    cli::SheetOptions own = options;
    own.material = cli::fabrics[i % 3];
    own.seed += i;
    const cli::Sheet sheet = cli::simulate_sheet(own);
    runs[i] = {patch_signals(sheet.sequence, CurvatureFeature{}, measuring),
               cli::numbered_labels(sheet).classes};
    std::ranges::replace(runs[i].classes, 0, static_cast<int>(i % 3));
  });
  return runs;
}

/// With the frames of each run in a random order, which keeps every amplitude and loses the
/// dynamics.
inline std::vector<LabelledSignals> with_frames_shuffled(std::vector<LabelledSignals> runs) {
  Random random(9);
  for (LabelledSignals& run : runs) {
    PatchSignals& signals = run.signals;
    const Index frames = signals.frames();
    const std::vector<Index> order = random.sample(frames, frames);
    for (RowMatrix<float>* all :
         {&signals.values, &signals.spans, &signals.areas, &signals.positions}) {
      const RowMatrix<float> before = *all;
      for (Index i = 0; i < all->size(); ++i)
        (*all)(i) = before(i - i % frames + order[i % frames]);
    }
  }
  return runs;
}

/// The series of all labelled patches.
struct LabelledPatches {
  std::vector<Matrix<float>> series;
  std::vector<int> labels;

  explicit LabelledPatches(std::span<const LabelledSignals> runs) {
    for (const LabelledSignals& run : runs) {
      const std::vector<int> classes = patch_majorities(run.signals.layout, run.classes);
      for (Index p = 0; Matrix<float> & one : patch_series(run.signals)) {
        if (const int label = classes[p++]; label >= 0) {
          series.push_back(std::move(one));
          labels.push_back(label);
        }
      }
    }
  }
};

/// Learns from the first half of `runs`, and scores on the second.
template <class Options = SeriesOptions<>>
double single_patch_accuracy(std::span<const LabelledSignals> runs, const Options& options = {}) {
  const LabelledPatches known(runs.first(runs.size() / 2));
  const LabelledPatches unseen(runs.last(runs.size() / 2));
  return accuracy(unseen.labels,
                  classify(train(known.series, known.labels, options), unseen.series), 3);
}

}  // namespace figures
