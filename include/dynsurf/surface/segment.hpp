#pragma once
/// @file
/// Divides a surface by its dynamics, with no labels.

#include <dynsurf/surface/detail/describe.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `segment`.
struct SegmentOptions {
  Index parts = 2;          ///< K: 1 to the number of patches. A part may have several pieces.
  double smoothness = 0.5;  ///< The price of a border, against a patch's usual misfit to its part.
  Index max_windows = 24;   ///< Past this, evenly spaced ones are used.
  std::uint64_t seed = 0;   ///< Draws the codebook and the starts of the clustering.
  Progress progress{};      ///< Hears of the windows fitted.
};

/// Parts numbered from the stillest to the liveliest.
struct Segmentation {
  Labelling vertices;                ///< The confidence tells how clearly the nearest part wins.
  Labelling patches;                 ///< Those of `PatchSignals::layout`. No part is without one.
  Vector<double> amplitudes;         ///< Per part, the mean of `Activity::amplitudes`. Ascending.
  Codebook<Lds<double>> codebook;    ///< Learnt from this capture.
  RowMatrix<float> part_histograms;  ///< Parts × codewords.
};

namespace detail {

/// The energy distance between rows of `histograms`, given the distances between their words.
/// Unlike χ², it knows which words are alike.
[[nodiscard]] inline Matrix<double> energy_distances(const Matrix<double>& histograms,
                                                     const Matrix<double>& between_words) {
  const Matrix<double> rows = histograms.transpose();
  const Matrix<double> pulls = between_words.lazyProduct(rows);
  std::vector<Index> patches(histograms.rows());
  std::iota(patches.begin(), patches.end(), Index{0});
  return pairwise(patches, [&](Index p, Index q) {
    return std::max(0.0, (rows.col(p) - rows.col(q)).dot(pulls.col(q) - pulls.col(p)));
  });
}

/// Iterated conditional modes under a Potts prior: adds to `costs` (patches × parts) the price of
/// each patch's borders, with the labels settled. Medoids stay, so that no part vanishes.
inline void smooth_parts(const Patches& patches, const std::vector<Index>& medoids, double price,
                         Matrix<double>& costs) {
  const Matrix<double> misfit = costs;
  std::vector<Index> labels(patches.size());
  const auto choose = [&](Index p) {
    const Index own = std::ranges::find(medoids, p) - medoids.begin();
    if (own < costs.cols()) costs(p, own) = std::min(costs(p, own), costs.row(p).minCoeff() - 1e-3);
    const Index before = labels[p];
    costs.row(p).minCoeff(&labels[p]);
    return labels[p] != before;
  };
  for (Index p = 0; p < patches.size(); ++p) choose(p);
  for (int round = 0, changes = 1; round < 50 && changes > 0; ++round) {
    changes = 0;
    for (Index p = 0; p < patches.size(); ++p) {
      costs.row(p) = misfit.row(p);
      for (const int q : patches.neighbours[p]) costs(p, labels[q]) -= price;
      changes += choose(p) ? 1 : 0;
    }
  }
}

}  // namespace detail

/// Clusters the patches' bags of systems into spatially smooth parts.
///
/// The codebook is learnt from the capture itself, with the first variant of `method`.
/// @throws InvalidInput if the signals are too short, the method is not a bag of patches' systems,
///   or an option is out of range.
template <SystemDistance D = GainDistance>
[[nodiscard]] Segmentation segment(const PatchSignals& signals, const SegmentOptions& options = {},
                                   const Method<D>& method = default_method()) {
  const PatchLayout& layout = signals.layout;
  require(options.parts >= 1 && options.parts <= layout.size(), "there cannot be ", options.parts,
          " parts: the surface has ", layout.size(), " patches");
  require(options.smoothness >= 0, "the smoothness is ", options.smoothness,
          "; it cannot be negative");
  require(method.descriptor == Descriptor::bag && !method.per_region, "the method '", method.name,
          "' has no bag of systems for each patch");
  method.validate();
  Model<D> model;
  model.method = method;
  model.method.codebook.seed = options.seed;
  const Blend pooling = neighbourhoods(layout, model.variant().pooling);
  const std::vector<Window> windows =
      detail::evenly_spaced(cut_windows(signals, method.window, signals.fps), options.max_windows);
  const auto share = 1 / static_cast<double>(windows.size());

  ProgressCounter counter(options.progress, "fitting windows", std::ssize(windows));
  std::vector<detail::FittedWindow> fitted(windows.size());
  Matrix<double> amplitudes(layout.size(), std::ssize(windows));
  parallel_tasks(std::ssize(windows), [&](Index i) {
    const Activity activity = measure_activity(signals, windows[i]);
    amplitudes.col(i) = activity.amplitudes;
    fitted[i] =
        detail::fit_window(method, signals, windows[i],
                           Vector<double>::Constant(layout.size(), activity.whole.level), pooling);
    counter.advance();
  });
  model.codebook = detail::learn_codebook(fitted, model.variant().distance, model.method.codebook);
  std::vector<RowMatrix<float>> bags(windows.size());
  parallel_tasks(std::ssize(windows), [&](Index i) {
    bags[i] = detail::describe(model, std::exchange(fitted[i], {}), pooling).rows;
  });
  Matrix<double> histograms = Matrix<double>::Zero(layout.size(), std::ssize(model.codebook.words));
  for (const RowMatrix<float>& bag : bags) histograms += share * bag.cast<double>();

  const Matrix<double> distances =
      detail::energy_distances(histograms, pairwise(model.codebook.words, model.variant().distance)
                                               .template cast<double>()
                                               .cwiseMin(model.codebook.max_distance));
  const Clustering clusters = k_medoids(distances, {.k = options.parts, .seed = options.seed});
  const double usual = std::max(clusters.cost / static_cast<double>(layout.size()), 1e-12);
  Matrix<double> costs = distances(Eigen::indexing::all, clusters.medoids) / usual;
  detail::smooth_parts(layout.patches, clusters.medoids, options.smoothness, costs);

  // Each part's means by area, and then the parts in order of amplitude.
  const RowMatrix<float> chances = probabilities({0.5}, -costs).cast<float>();
  const IndexLists members = group_by(likeliest(chances).classes, options.parts);
  const Blend means = detail::make_blend(options.parts, layout.size(), [&](int k, auto& pairs) {
    for (const int p : members[k]) pairs.emplace_back(p, detail::patch_weight(layout, p));
  });
  const Vector<float> levels = means * Vector<float>(amplitudes.rowwise().mean().cast<float>());
  std::vector<Index> order(options.parts);
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::stable_sort(order, {}, [&](Index k) { return levels[k]; });
  const RowMatrix<float> ordered = chances(Eigen::indexing::all, order);
  const RowMatrix<float> part_histograms = means * RowMatrix<float>(histograms.cast<float>());
  return {likeliest(layout.to_vertices * ordered), likeliest(ordered), levels(order).cast<double>(),
          std::move(model.codebook), part_histograms(order, Eigen::indexing::all)};
}

}  // namespace dynsurf
