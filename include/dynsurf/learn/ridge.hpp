#pragma once
/// @file
/// The ridge classifier: least squares on each class's indicator, for many features.

#include <dynsurf/core/random.hpp>
#include <dynsurf/learn/detail/ridge_regression.hpp>
#include <dynsurf/learn/learner.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Class k scores `bias[k]` + (x − `mean`) · `weights.col(k)`.
struct LinearClassifier {
  Vector<float> mean;         ///< Per feature.
  Matrix<float> weights;      ///< Features × classes.
  Vector<float> bias;         ///< Per class.
  std::vector<Index> counts;  ///< Per class, its training samples. One with none scores −∞.

  /// @throws InvalidInput if the members do not fit each other.
  void validate() const {
    require(weights.rows() == mean.size() && weights.cols() == bias.size() &&
                std::ssize(counts) == bias.size(),
            "the weights are ", weights.rows(), " by ", weights.cols(), ", for ", mean.size(),
            " features, ", bias.size(), " biases and ", counts.size(), " counts");
  }

  /// Samples × classes.
  /// @throws InvalidInput if the number of features is another.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Matrix<double> scores(const RowMatrix<Scalar>& features) const {
    validate();
    require(features.cols() == mean.size(), "there are ", features.cols(),
            " features, but the classifier learnt from ", mean.size());
    Matrix<double> all(features.rows(), bias.size());
    parallel_chunks(features.rows(), 12, [&](Index begin, Index end) {
      Matrix<Scalar> centred(mean.size(), end - begin);
      std::copy_n(features.data() + begin * mean.size(), centred.size(), centred.data());
      for (Index i = 0; i < centred.cols(); ++i)
        detail::add_scaled<Scalar>(centred.data() + i * mean.size(), -1, mean.data(), mean.size());
      const Matrix<Scalar> some = detail::inner_products<Scalar>(centred, weights);
      for (Index k = 0; k < all.cols(); ++k) {
        const double base = counts[k] > 0 ? bias[k] : -std::numeric_limits<double>::infinity();
        for (Index i = begin; i < end; ++i) all(i, k) = base + some(i - begin, k);
      }
    });
    return all;
  }
};

/// Ridge regression from standardised features to class indicators, as a `Learner`.
///
/// Up to `exact_samples`, the solution and its leave-one-out scores are exact. Beyond, conjugate
/// gradients take time in proportion to the samples, and hold out a tenth of them, up to as many.
struct RidgeLearner {
  /// To choose from by leave-one-out error, as multiples of a sample's mean squared length.
  std::vector<double> penalties{0.01, 0.1, 1, 10};
  Index exact_samples = 1024;  ///< The penalty is chosen on this many. Time grows with its cube.

  /// See `learn`. With `groups`, the held-out scores come from folds.
  /// @throws InvalidInput if a feature is not finite, or an option is out of range.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Validated<LinearClassifier> fit_validated(const RowMatrix<Scalar>& features,
                                                          std::span<const int> labels,
                                                          std::span<const int> groups,
                                                          const TrainingContext& context) const {
    require(!penalties.empty() && *std::ranges::min_element(penalties) > 0 &&
                std::isfinite(std::reduce(penalties.begin(), penalties.end())),
            "the ridge needs one penalty or more, all positive and finite");
    require(exact_samples >= 2, "exact_samples is ", exact_samples, ": it must be at least 2");
    Validated<LinearClassifier> result = solve(features, labels, context);
    if (groups.empty()) return result;
    result.scores = cross_validate(
        [&](const RowMatrix<Scalar>& some, std::span<const int> known) {
          return solve(some, known, context).classifier;
        },
        features, labels, make_folds(labels, groups, default_folds));
    return result;
  }

 private:
  template <Real Scalar>
  Validated<LinearClassifier> solve(const RowMatrix<Scalar>& features, std::span<const int> labels,
                                    const TrainingContext& context) const {
    using Samples = std::span<const Index>;
    const Index count = features.rows();
    const int classes = detail::class_count(labels, count);
    const auto indicators = [&](Samples samples) {
      Matrix<Scalar> targets = detail::zeros<Scalar>(std::ssize(samples), classes);
      for (Index i = 0; i < targets.rows(); ++i) targets(i, labels[samples[i]]) = 1;
      return targets;
    };
    const detail::Regressors<Scalar> regressors(features);
    const auto classifier_of = [&](const Matrix<Scalar>& weights) {
      LinearClassifier made{Vector<float>(features.cols()), Matrix<float>(features.cols(), classes),
                            Vector<float>(classes), std::vector<Index>(classes)};
      std::copy_n(regressors.mean().data(), features.cols(), made.mean.data());
      for (Index k = 0; k < classes; ++k) {
        for (Index f = 0; f < features.cols(); ++f)
          made.weights(f, k) = weights(f, k) * regressors.scale()[f];
        made.bias[k] = weights(features.cols(), k);
      }
      for (const int label : labels) ++made.counts[label];
      return made;
    };

    const std::vector<Index> all = Random(context.seed).sample(count, count);
    const Samples few = Samples(all).first(std::min(count, exact_samples));
    const Matrix<Scalar> gram = regressors.gram(few);
    std::vector<detail::DualSolution<Scalar>> tried(penalties.size());
    parallel_for(std::ssize(tried),
                 [&](Index i) { tried[i] = {gram, indicators(few), penalties[i]}; });
    const auto best = std::ranges::min_element(tried, {}, &detail::DualSolution<Scalar>::error);
    Matrix<Scalar> weights = regressors.combine(few, best->coefficients);
    Samples held = few;
    Matrix<double> held_scores = std::move(best->left_out);

    if (count > exact_samples) {
      using Solver = detail::PrimalSolver<Scalar>;
      const Solver solver(regressors, few, gram, penalties[best - tried.begin()], best->floor);
      ProgressCounter counter(context.progress, "learning", Index{2} * Solver::max_passes);
      held = Samples(all).last(std::min(chunk_count(count, 10), exact_samples));
      const Samples rest = Samples(all).first(all.size() - held.size());
      if (rest.size() < few.size())
        weights = detail::zeros<Scalar>(weights.rows(),
                                        classes);  // Those weights have seen some of `held`.
      solver.solve(rest, indicators(rest), weights, counter);
      held_scores = classifier_of(weights).scores(detail::rows_of(features, held));
      solver.solve(all, indicators(all), weights, counter);
    }

    Validated<LinearClassifier> result{classifier_of(weights), Matrix<double>(count, classes)};
    std::fill_n(result.scores.data(), result.scores.size(),
                std::numeric_limits<double>::quiet_NaN());
    for (Index k = 0; k < classes; ++k) {
      for (Index i = 0; i < std::ssize(held); ++i) {
        result.scores(held[i], k) = result.classifier.counts[k] > 0
                                        ? held_scores(i, k)
                                        : -std::numeric_limits<double>::infinity();
      }
    }
    return result;
  }
};

}  // namespace dynsurf
