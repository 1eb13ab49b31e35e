#pragma once
/// @file
/// What a learner is: anything that turns labelled rows of features into a classifier.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/learn/folds.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace dynsurf {

/// Samples × features.
using Features = RowMatrix<float>;

/// What every part of one training shares.
struct TrainingContext {
  std::uint64_t seed = 0;  ///< Draws whatever is random.
  Progress progress{};     ///< Hears of long work, and may cancel it.
};

namespace detail {

template <class C>
inline constexpr bool classifies = requires(const C& classifier, const Features& features) {
  { classifier.scores(features) } -> std::convertible_to<Matrix<double>>;
};
template <class... Cs>
inline constexpr bool classifies<std::variant<Cs...>> = (classifies<Cs> && ...);

}  // namespace detail

/// `scores(features)` gives samples × classes, in which higher is likelier. A `std::variant` of
/// classifiers is one too.
template <class C>
concept Classifier = detail::classifies<std::remove_cvref_t<C>>;

/// A classifier, and how its training samples fared when they were held out.
template <Classifier C>
struct Validated {
  C classifier;           ///< Learnt from all the samples.
  Matrix<double> scores;  ///< Samples × classes. The row of one that was never held out is NaN.
};

/// A learner that gets held-out scores as it learns, for less than training again on each fold.
template <class L>
concept SelfValidating = requires(const L& learner, const Features& features,
                                  std::span<const int> numbers, const TrainingContext& context) {
  { learner.fit_validated(features, numbers, numbers, context).classifier } -> Classifier;
};

namespace detail {

template <class L>
struct ClassifierOf {};
template <SelfValidating L>
struct ClassifierOf<L> {
  using Type = decltype(std::declval<const L&>().fit_validated(Features(), {}, {}, {}).classifier);
};
template <class L>
  requires(!SelfValidating<L>) &&
          requires(const L& learner, const Features& features, std::span<const int> labels) {
            learner.fit(features, labels);
          }
struct ClassifierOf<L> {
  using Type = decltype(std::declval<const L&>().fit(Features(), std::span<const int>()));
};
template <class... Ls>
struct ClassifierOf<std::variant<Ls...>> {
  using Type = std::variant<typename ClassifierOf<Ls>::Type...>;
};

template <class T>
inline constexpr bool is_variant = false;
template <class... Ts>
inline constexpr bool is_variant<std::variant<Ts...>> = true;

/// The `rows` of `features`.
[[nodiscard]] inline Features rows_of(const Features& features, std::span<const Index> rows) {
  Features some(std::ssize(rows), features.cols());
  for (Index i = 0; i < some.rows(); ++i) {
    std::copy_n(features.data() + rows[i] * some.cols(), some.cols(),
                some.data() + i * some.cols());
  }
  return some;
}

}  // namespace detail

/// What `L` learns.
template <class L>
using ClassifierOf = typename detail::ClassifierOf<L>::Type;

/// `fit(features, labels)` gives a `Classifier`, or else the learner is `SelfValidating`. A
/// `std::variant` of learners is one too. Models: `RidgeLearner`, `SvmLearner` and `KnnLearner`.
template <class L>
concept Learner = Classifier<ClassifierOf<L>>;

/// The scores that `classifier` gives to `features`: samples × classes.
/// @throws InvalidInput if it does not give a row for each sample.
template <Classifier C>
[[nodiscard]] Matrix<double> class_scores(const C& classifier, const Features& features) {
  if constexpr (detail::is_variant<C>) {
    return std::visit([&](const auto& own) { return class_scores(own, features); }, classifier);
  } else {
    Matrix<double> scores = classifier.scores(features);
    require(scores.rows() == features.rows(), "the classifier gave ", scores.rows(),
            " rows of scores for ", features.rows(), " samples");
    return scores;
  }
}

/// Each sample's scores from `fit(features, labels)` of the other `folds`: samples × classes.
template <std::invocable<const Features&, std::span<const int>> Fit>
[[nodiscard]] Matrix<double> cross_validate(const Fit& fit, const Features& features,
                                            std::span<const int> labels, const Folds& folds) {
  Matrix<double> scores(features.rows(), detail::class_count(labels, features.rows()));
  std::fill_n(scores.data(), scores.size(), -std::numeric_limits<double>::infinity());
  for (int fold = 0; fold < folds.count; ++fold) {
    std::vector<Index> learnt;
    std::vector<Index> held;
    std::vector<int> known;
    for (Index i = 0; i < features.rows(); ++i) {
      (folds.fold[i] == fold ? held : learnt).push_back(i);
      if (folds.fold[i] != fold) known.push_back(labels[i]);
    }
    const Matrix<double> found =
        class_scores(fit(detail::rows_of(features, learnt), std::span<const int>(known)),
                     detail::rows_of(features, held));
    for (Index k = 0; k < std::min(found.cols(), scores.cols()); ++k) {
      for (Index i = 0; i < found.rows(); ++i) scores(held[i], k) = found(i, k);
    }
  }
  return scores;
}

/// Trains `learner`, and scores the samples as if they were unseen.
///
/// `labels` has a class from 0 for each row. `groups` is as in `make_folds`, and may be empty.
/// @throws InvalidInput if the sizes differ, there are fewer than two classes, or the learner does.
template <Learner L>
[[nodiscard]] Validated<ClassifierOf<L>> learn(const L& learner, const Features& features,
                                               std::span<const int> labels,
                                               std::span<const int> groups = {},
                                               const TrainingContext& context = {}) {
  detail::require_two_classes(labels, features.rows());
  if constexpr (detail::is_variant<L>) {
    return std::visit(
        [&](const auto& own) -> Validated<ClassifierOf<L>> {
          auto [classifier, scores] = learn(own, features, labels, groups, context);
          return {std::move(classifier), std::move(scores)};
        },
        learner);
  } else if constexpr (SelfValidating<L>) {
    return learner.fit_validated(features, labels, groups, context);
  } else {
    const Folds folds = make_folds(labels, groups, default_folds);
    ProgressCounter counter(context.progress, "learning", folds.count + 1);
    const auto fit = [&](const Features& some, std::span<const int> known) {
      ClassifierOf<L> classifier = learner.fit(some, known);
      counter.advance();
      return classifier;
    };
    return {fit(features, labels), cross_validate(fit, features, labels, folds)};
  }
}

}  // namespace dynsurf
