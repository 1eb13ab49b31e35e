#pragma once
/// @file
/// Divides a surface by its dynamics, with no labels.

#include <dynsurf/surface/detail/parts.hpp>
#include <dynsurf/surface/detail/patch_description.hpp>
#include <dynsurf/surface/method.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `segment`.
struct SegmentOptions {
  Index parts = 2;  ///< K: 1 to 1,024 or the number of patches. A part may have several pieces.
  double smoothness = 0.5;  ///< The price of a border, against a patch's usual misfit to its part.
  Index max_windows = 24;   ///< Past this, evenly spaced ones are used.
  std::uint64_t seed = 0;   ///< Draws the codebook and the starts of the clustering.
  Progress progress{};      ///< Hears of the windows fitted.
};

/// Parts numbered from the stillest to the liveliest.
///
/// Confidence is the chance of falling in the same part on other frames, judged by dividing the
/// surface on each half of the capture. If it shows only noise, all parts are as likely.
struct Segmentation {
  Labelling vertices;                ///< Interpolated between the patches.
  Labelling patches;                 ///< Those of `PatchSignals::layout`. No part is without one.
  Vector<double> amplitudes;         ///< Per part, the mean of `Activity::amplitudes`. Ascending.
  Codebook<Lds<double>> codebook;    ///< Learnt from this capture.
  RowMatrix<float> part_histograms;  ///< Parts × codewords.
};

namespace detail {

/// Numbers the parts of `chances` by their mean `amplitudes`, and fills in all but the codebook.
template <Real Scalar>
[[nodiscard]] Segmentation order_parts(const PatchLayout& layout, const Matrix<double>& chances,
                                       const RowMatrix<Scalar>& amplitudes,
                                       const RowMatrix<Scalar>& histograms) {
  const Index parts = chances.cols();
  const IndexLists members = group_by(best_classes(chances), parts);
  const Blend means = make_blend(parts, layout.size(), [&](int k, BlendRow& pairs) {
    for (const int p : members[k]) pairs.emplace_back(p, patch_weight(layout, p));
  });
  const RowMatrix<Scalar> levels = blended(means, amplitudes);
  std::vector<Index> order(parts);
  std::iota(order.begin(), order.end(), Index{0});
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(levels(a), a) < std::pair(levels(b), b); });
  RowMatrix<Scalar> ordered(layout.size(), parts);
  Vector<double> ascending(parts);
  for (Index k = 0; k < parts; ++k) {
    ascending[k] = levels(order[k]);
    for (Index p = 0; p < layout.size(); ++p)
      ordered(p, k) = static_cast<Scalar>(chances(p, order[k]));
  }
  return {likeliest(blended(layout.to_vertices, ordered)),
          likeliest(ordered),
          std::move(ascending),
          {},
          rows_of(blended(means, histograms), order)};
}

}  // namespace detail

/// Clusters the patches' bags of systems into spatially smooth parts.
///
/// The codebook is learnt from the capture itself, with the first variant of `method`.
/// @throws InvalidInput if the signals are too short, the surface never deforms, the method is not
///   a bag of patches' systems, or an option is out of range.
template <SystemDistance D = GainDistance>
[[nodiscard]] Segmentation segment(const PatchSignals& signals, const SegmentOptions& options = {},
                                   const Method<D>& method = default_method()) {
  constexpr double rounding_strain = 5e-4;  // What four or five digits in a file leave of rigidity.
  constexpr double least_scale = 0.01;      // Scores that foretell nothing still rank the parts.
  const PatchLayout& layout = signals.layout;
  require(options.parts >= 1 && options.parts <= std::min<Index>(layout.size(), max_classes),
          "there cannot be ", options.parts, " parts: the surface has ", layout.size(),
          " patches, and the limit is ", max_classes);
  require(options.smoothness >= 0 && std::isfinite(options.smoothness), "the smoothness is ",
          options.smoothness, "; it must be finite and not negative");
  method.validate();
  const Variant<D>& variant = method.variants[0];
  const auto* const description = std::get_if<BagOfSystems<>>(&variant.description);
  require(description != nullptr && !method.per_region, "the method '", method.name,
          "' has no bag of systems for each patch");
  const Blend pooling = neighbourhoods(layout, variant.pooling);

  // Alternate windows are the two halves. A lone one is followed by its own.
  std::vector<detail::Window> windows = detail::evenly_spaced(
      detail::cut_windows(signals, method.window, signals.fps), options.max_windows);
  const Index whole = std::ssize(windows);
  if (const auto [begin, end, step] = windows[0]; whole == 1) {
    windows.insert(windows.end(),
                   {{begin, (begin + end) / 2, step}, {(begin + end) / 2, end, step}});
  }
  ProgressCounter counter(options.progress, "fitting windows", std::ssize(windows));
  std::vector<Activity> activities(windows.size());
  std::vector<detail::PatchSystems> systems(windows.size());
  parallel_tasks(std::ssize(windows), [&](Index i) {
    activities[i] = measure_activity(signals, windows[i].begin, windows[i].end, method.activity);
    Vector<double> excess(method.adaptive ? layout.size() : 0);
    std::fill_n(excess.data(), excess.size(), activities[i].whole.level);
    systems[i] = detail::fit_patches(description->source, {signals, windows[i], excess, pooling});
    counter.advance();
  });
  activities.resize(whole);
  const bool deforms = std::ranges::any_of(activities, &Activity::deforms);
  require(deforms || std::ranges::max(activities, {}, &Activity::strain).strain > rounding_strain,
          "the surface never deforms, so it has no parts to tell by their motion");

  auto bags = description->fit_systems(std::span(std::as_const(systems)).first(whole),
                                       variant.distance, options.seed);
  std::vector<Features> each(windows.size());
  parallel_tasks(std::ssize(windows), [&](Index i) {
    each[i] = detail::pooled_bags(bags, std::exchange(systems[i], {}), pooling).rows;
  });
  const auto words = pairwise(bags.codebook.words, variant.distance);
  Matrix<double> between(words.rows(), words.cols());
  for (Index i = 0; i < words.size(); ++i)
    between(i) = std::min<double>(words(i), bags.codebook.max_distance);

  std::array<Features, 3> histograms;  // Of the whole, and of each half.
  std::array<Matrix<double>, 3> scores;
  parallel_tasks(3, [&](Index run) {
    const Index first = run == 0 ? 0 : (whole == 1 ? run : run - 1);
    const Index step = run == 0 ? 1 : 2;
    const Index count = run == 0 ? whole : chunk_count(std::ssize(windows) - first, step);
    for (Index i = 0; i < count; ++i)
      detail::add_share(histograms[run], 1 / static_cast<float>(count), each[first + i * step]);
    Matrix<double> columns(histograms[run].cols(), layout.size());
    std::copy_n(histograms[run].data(), columns.size(), columns.data());
    scores[run] =
        detail::part_scores(layout.patches.neighbours, columns, between, options.smoothness,
                            {.k = options.parts, .seed = options.seed});
  });
  const double scale = deforms ? std::sqrt(detail::repeatability(scores[1], scores[2]) *
                                           detail::repeatability(scores[2], scores[1]))
                               : 0;

  RowMatrix<float> amplitudes = RowMatrix<float>::Zero(layout.size(), 1);
  for (const Activity& activity : activities) {
    for (Index p = 0; p < layout.size(); ++p)
      amplitudes(p) += static_cast<float>(activity.amplitudes[p] / static_cast<double>(whole));
  }
  Segmentation result = detail::order_parts(
      layout, probabilities({std::max(scale, least_scale)}, scores[0]), amplitudes, histograms[0]);
  result.codebook = std::move(bags.codebook);
  return result;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Segmentation segment(const PatchSignals&, const SegmentOptions&, const Method<>&);
#endif

}  // namespace dynsurf
