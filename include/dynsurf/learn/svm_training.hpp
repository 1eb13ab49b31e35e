#pragma once
/// @file
/// Training of support vector machines. A program that calls this links libsvm.

#include <dynsurf/learn/detail/svm_search.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `train_svm`.
struct SvmOptions {
  /// The γ to try, ascending, as multiples of 1 / the median distance between samples.
  std::vector<double> gammas{0.25, 0.5, 1, 2, 4};
  std::vector<double> costs{0.25, 1, 4, 16};  ///< The C to try, ascending.
  int folds = default_folds;  ///< The most folds. 0 skips validation, given one γ and one C.
  bool balanced = true;       ///< Gives each class the same total weight.
  std::vector<double> class_weights{};  ///< If given, a further factor on each class's errors.
  /// The most samples that γ and C are chosen on. Past it, the largest classes are sampled.
  Index search_samples = 1200;
  /// The most samples that the machine learns from, likewise. It takes 28 bytes for each pair.
  Index max_samples = 4000;
  std::uint64_t seed = 0;  ///< Draws those samples.
  bool widen = true;  ///< Extends a list of several γ or C where the best seems to lie beyond it.
};

/// What cross-validation found.
struct SvmSearch {
  double gamma = 0;              ///< The chosen entry of `gammas`.
  double cost = 0;               ///< The chosen C.
  double balanced_accuracy = 0;  ///< Of `scores`.
  std::vector<double> gammas;    ///< Those that were tried, ascending.
  std::vector<double> costs;     ///< Likewise.
  Matrix<double> grid;           ///< The balanced accuracy of each γ (row) and C (column).
  /// Samples × classes: every sample's scores from a machine that did not learn from its fold.
  Matrix<double> scores;
  Folds folds;  ///< How the samples were divided.
};

/// A trained model, and how its γ and C were chosen.
template <class Model>
struct SvmTraining {
  Model model;       ///< Trained with the γ and C that validated best.
  SvmSearch search;  ///< Without folds, only its `gamma` and `cost` are set.
};

/// Trains an SVM on items under any distance, with the γ and C of the best balanced accuracy in
/// cross-validation. Ties go to the smaller γ, then to the smaller C.
///
/// `labels` has a class from 0 per item. `groups` is as in `make_folds`, and may be empty.
/// @throws InvalidInput if there are fewer than two classes, the sizes differ, an option is out of
/// range, or a distance is negative or NaN.
template <Items R, Distance<ItemOf<R>> D>
[[nodiscard]] SvmTraining<TrainedMachine> train_svm(const R& items, const D& distance,
                                                    std::span<const int> labels,
                                                    std::span<const int> groups,
                                                    const SvmOptions& options = {}) {
  using Some = detail::Selection<R>;
  using Positions = std::span<const Index>;
  detail::class_count(labels, std::ranges::ssize(items));
  auto [model, search] =
      detail::SvmTrainer<DistanceScalar<D, ItemOf<R>>, SvmOptions, SvmSearch>(labels, options)
          .run(
              groups,
              [&](Positions all) { return detail::square_distances(Some(items, all), distance); },
              [&](Positions rows, Positions cols) {
                return detail::cross_distances(Some(items, rows), Some(items, cols), distance);
              });
  return {std::move(model), std::move(search)};
}

/// The same on `histograms`, samples × bins. The model keeps copies of its support vectors.
/// @throws InvalidInput also if a bin is not valid for the kernel.
template <DenseMatrix M>
[[nodiscard]] SvmTraining<Svm<detail::RealOf<M>>> train_svm(const M& histograms,
                                                            HistogramKernel kernel,
                                                            std::span<const int> labels,
                                                            std::span<const int> groups,
                                                            const SvmOptions& options = {}) {
  using Scalar = detail::RealOf<M>;
  const detail::HistogramRows<Scalar> samples(histograms, kernel);
  auto [model, search] =
      train_svm(samples.rows(), detail::HistogramDistance<Scalar>{kernel}, labels, groups, options);
  RowMatrix<Scalar> vectors(std::ssize(model.support), samples.bins());
  for (Index i = 0; i < vectors.rows(); ++i) {
    std::ranges::copy(samples.rows()[model.support[i]], vectors.row(i).data());
  }
  return {{kernel, std::move(vectors), std::move(model.machine)}, std::move(search)};
}

/// The same on precomputed `distances` between the samples.
/// @throws InvalidInput also if they are not as `Dissimilarities` says.
template <Dissimilarities M>
[[nodiscard]] SvmTraining<TrainedMachine> train_svm(const M& distances, std::span<const int> labels,
                                                    std::span<const int> groups,
                                                    const SvmOptions& options = {}) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    const detail::DistanceTable<detail::RealOf<M>> table(view);
    return train_svm(
        std::views::iota(0, static_cast<int>(view.rows())),
        [&](int i, int j) { return table.column(j)[i]; }, labels, groups, options);
  });
}

/// The SVM as a `Learner`.
struct SvmLearner {
  /// The distance between rows of features. Without one, they are distances, as in `references_of`.
  std::optional<HistogramKernel> kernel = HistogramKernel::gaussian;
  SvmOptions options{};  ///< The search. It needs folds, and takes its seed from the training.

  /// See `learn`.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Validated<SvmClassifier> fit_validated(const RowMatrix<Scalar>& features,
                                                       std::span<const int> labels,
                                                       std::span<const int> groups,
                                                       const TrainingContext& context) const {
    using Positions = std::span<const Index>;
    require(options.folds >= 2, "training needs at least 2 folds, not ", options.folds);
    // C prices each sample's error, so a handful of samples needs more of it than many.
    constexpr double many = 200;
    SvmOptions search = options;
    search.seed = context.seed;
    for (double& cost : search.costs)
      cost *= std::max(1.0, many / static_cast<double>(labels.size()));

    ProgressCounter counter(context.progress, "learning", 1);
    const auto between = [&](Positions rows, Positions cols) -> Matrix<Scalar> {
      counter.advance(0);
      return reference_distances(references_of(features, kernel, rows),
                                 detail::rows_of(features, cols));
    };
    const auto within = [&](Positions all) {
      return kernel ? histogram_distances(detail::rows_of(features, all), *kernel)
                    : between(all, all);
    };
    auto [trained, found] = detail::SvmTrainer<Scalar, SvmOptions, SvmSearch>(labels, search)
                                .run(groups, within, between);
    counter.advance();
    return {{references_of(features, kernel, trained.support), std::move(trained.machine)},
            std::move(found.scores)};
  }
};

}  // namespace dynsurf
