#pragma once
/// @file
/// Labelled captures, and the patches of them that a model learns from.

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/surface/detail/patch_description.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace dynsurf::detail {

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
  std::vector<Sample> samples;    // In the order of the parts.
  std::vector<int> labels;        // Per sample.
  std::vector<int> groups;        // Per sample: what is held out together.
  std::vector<int> class_counts;  // Per capture, the classes that it shows.

  /// Whether some capture has more than one class.
  [[nodiscard]] bool mixed() const { return std::ranges::max(class_counts) > 1; }

  [[nodiscard]] MotionLevel mean_motion() const {
    MotionLevel mean;
    for (const Part& part : parts) {
      mean.level += part.activity.whole.level / static_cast<double>(parts.size());
      mean.gesture += part.activity.whole.gesture / static_cast<double>(parts.size());
    }
    return mean;
  }
};

/// The areas of a surface that are held out in turn.
inline constexpr int area_count = 16;

/// For each patch, a group that keeps it with its neighbours, which would leak into validation.
template <Real Scalar = double>
[[nodiscard]] std::vector<int> surface_areas(const PatchLayout& layout) {
  const Matrix<Scalar> points = layout.centroids.cast<Scalar>();
  const auto areas =
      k_means(points, {.k = std::min<Index>(area_count, layout.size()), .restarts = 1}).labels;
  return {areas.begin(), areas.end()};
}

/// The same for each sample of `set`.
template <class = void>
[[nodiscard]] std::vector<int> area_groups(const TrainingSet& set) {
  std::vector<std::vector<int>> areas;
  areas.reserve(set.captures.size());
  for (const LabelledSignals& capture : set.captures)
    areas.push_back(surface_areas(capture.signals.layout));
  std::vector<int> groups;
  groups.reserve(set.samples.size());
  for (const auto& [part, patch] : set.samples) {
    const auto c = static_cast<int>(set.parts[part].capture);
    groups.push_back(area_count * c + areas[c][patch]);
  }
  return groups;
}

/// Keeps evenly spaced windows, about `most` in all and at least one of each capture. Where a
/// capture rests, its cloth is no sample of cloth, so those windows are left out.
template <class = void>
void choose_windows(TrainingSet& set, const MethodSettings& method, double fps, Index most) {
  constexpr double resting = 1.2;  // By how much its level is then below its highest: 3.3 times.
  for (Index c = 0; c < std::ssize(set.captures); ++c) {
    const PatchSignals& signals = set.captures[c].signals;
    const std::vector<Window> windows = cut_windows(signals, method.window, fps);
    std::vector<double> levels(windows.size());
    const auto activity = [&](const Window& window) {
      return measure_activity(signals, window.begin, window.end, method.activity);
    };
    parallel_tasks(windows.size() > 1 ? std::ssize(windows) : 0,
                   [&](Index i) { levels[i] = activity(windows[i]).whole.level; });
    const double least = std::ranges::max(levels) - resting;
    std::vector<Window> lively;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      if (!(levels[i] < least)) lively.push_back(windows[i]);
    }
    for (const Window& window : evenly_spaced(lively, most / std::ssize(set.captures))) {
      set.parts.push_back({c, window, activity(window)});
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
template <class = void>
void choose_samples(TrainingSet& set, const std::vector<std::string>& classes, bool per_region,
                    Index most, std::uint64_t seed) {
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
  set.class_counts.resize(set.captures.size());
  for (const std::set<Index>& own : sources) {
    for (const Index c : own) ++set.class_counts[c];
  }

  // Whole captures are held out if every class can spare one; otherwise areas of their surfaces.
  for (const auto& [part, patch] : set.samples) {
    set.labels.push_back(labels[set.parts[part].capture][patch]);
    set.groups.push_back(static_cast<int>(set.parts[part].capture));
  }
  if (std::ranges::any_of(sources, [](const auto& own) { return own.size() < 2; }))
    set.groups = area_groups(set);
}

/// Classes cannot be told by their motion where there is none.
inline void require_deformation(const TrainingSet& set) {
  std::vector<bool> deforms(set.captures.size());
  for (const TrainingSet::Part& part : set.parts) {
    if (part.activity.deforms()) deforms[part.capture] = true;
  }
  const bool any = std::find(deforms.begin(), deforms.end(), true) != deforms.end();
  for (std::size_t c = 0; c < deforms.size(); ++c) {
    // A still capture of one class is a fair sample of it.
    require(deforms[c] || (any && set.class_counts[c] < 2),
            deforms.size() == 1 ? "the surface"
                                : concat("the surface of capture ", c + 1, " of ", deforms.size()),
            " never deforms beyond noise, so its classes cannot be told by their motion");
  }
}

}  // namespace dynsurf::detail
