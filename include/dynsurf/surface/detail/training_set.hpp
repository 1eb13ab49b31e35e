#pragma once
/// @file
/// Labelled captures, and the patches of them that a model learns from.

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/surface/classify.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace dynsurf {

/// A capture to learn from.
struct LabelledSignals {
  PatchSignals signals;        ///< From `patch_signals`.
  std::vector<int> classes;    ///< Per vertex, its class from 0, or -1.
  std::vector<int> regions{};  ///< Per vertex, its region from 0, or -1. It may be empty.
};

namespace detail {

/// The windows and patches that a model learns from. The captures must outlive it.
struct TrainingSet {
  struct Part {
    Index capture = 0;
    Window window;
    Activity activity;
  };
  struct Sample {
    Index part = 0;
    Index patch = 0;
    auto operator<=>(const Sample&) const = default;
  };

  std::span<const LabelledSignals> captures;
  std::vector<std::vector<int>> regions;  // Per capture and patch.
  std::vector<Part> parts;
  std::vector<Sample> samples;  // In the order of the parts.
  std::vector<int> labels;      // Per sample.
  std::vector<int> groups;      // Per sample: what is held out together.
  bool mixed = false;           // Whether some capture has more than one class.
};

/// For each patch, a group that keeps it with its neighbours, which would leak into validation.
[[nodiscard]] inline std::vector<int> surface_areas(const PatchLayout& layout) {
  const Matrix<double> points = layout.centroids.cast<double>();
  const auto areas =
      k_means(points, {.k = std::min<Index>(16, layout.size()), .restarts = 1}).labels;
  return {areas.begin(), areas.end()};
}

/// Keeps evenly spaced windows, about `most` in all and at least one of each capture.
inline void choose_windows(TrainingSet& set, Index length, double fps, Index most) {
  for (Index c = 0; c < std::ssize(set.captures); ++c) {
    const PatchSignals& signals = set.captures[c].signals;
    for (const Window& window :
         evenly_spaced(cut_windows(signals, length, fps), most / std::ssize(set.captures))) {
      set.parts.push_back({c, window, measure_activity(signals, window)});
    }
  }
}

/// Leaves a label on only the first patch of each region: the commonest there.
inline void label_regions(std::vector<int>& labels, const std::vector<int>& regions) {
  const IndexLists members = group_by(regions, std::ranges::max(regions) + 1);
  const std::vector<int> winners = majorities(members, labels);
  std::ranges::fill(labels, -1);
  for (Index r = 0; r < members.size(); ++r) {
    if (winners[r] >= 0) labels[members[r][0]] = winners[r];
  }
}

/// Keeps the labelled patches, or one of each region, up to an equal share of `most` per class.
inline void choose_samples(TrainingSet& set, const std::vector<std::string>& classes,
                           bool per_region, Index most, std::uint64_t seed) {
  const Index class_count = std::ssize(classes);
  std::vector<std::vector<int>> labels;
  for (const LabelledSignals& capture : set.captures) {
    labels.push_back(patch_majorities(capture.signals.layout, capture.classes));
    require(std::ranges::max(capture.classes) < class_count, "there is a class ",
            std::ranges::max(capture.classes), ", but only ", class_count, " have names");
    set.regions.push_back(capture.regions.empty()
                              ? std::vector<int>()
                              : patch_majorities(capture.signals.layout, capture.regions));
    require(!per_region || !capture.regions.empty(), "this method needs the region of each vertex");
    if (per_region) label_regions(labels.back(), set.regions.back());
  }

  std::vector<std::vector<TrainingSet::Sample>> members(class_count);
  std::vector<std::set<Index>> sources(class_count);
  for (Index i = 0; i < std::ssize(set.parts); ++i) {
    const Index c = set.parts[i].capture;
    for (Index p = 0; p < std::ssize(labels[c]); ++p) {
      const int label = labels[c][p];
      if (label < 0) continue;
      members[label].push_back({i, p});
      sources[label].insert(c);
    }
  }
  Random random(seed);
  for (Index k = 0; k < class_count; ++k) {
    require(!members[k].empty(), "the class '", classes[k],
            "' is too small: it is the commonest label of no patch");
    for (const Index pick :
         random.sample(std::ssize(members[k]), std::max<Index>(most / class_count, 8))) {
      set.samples.push_back(members[k][pick]);
    }
  }
  std::ranges::sort(set.samples);
  std::set<Index> seen;
  for (const std::set<Index>& own : sources) {
    for (const Index c : own) set.mixed |= !seen.insert(c).second;
  }

  // Whole captures are held out if every class can spare one; otherwise areas of their surfaces.
  const bool by_capture =
      std::ranges::all_of(sources, [](const auto& own) { return own.size() > 1; });
  std::vector<std::vector<int>> areas;
  for (const LabelledSignals& capture : set.captures) {
    if (!by_capture) areas.push_back(surface_areas(capture.signals.layout));
  }
  for (const auto& [part, patch] : set.samples) {
    const auto c = static_cast<int>(set.parts[part].capture);
    set.labels.push_back(labels[c][patch]);
    set.groups.push_back(by_capture ? c : 16 * c + areas[c][patch]);
  }
}

}  // namespace detail
}  // namespace dynsurf
