#pragma once
/// @file
/// Training of support vector machines. A program that calls this links libsvm.

#include <dynsurf/learn/detail/svm_search.hpp>

#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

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
      detail::SvmTrainer<DistanceScalar<D, ItemOf<R>>>(labels, options)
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

}  // namespace dynsurf
