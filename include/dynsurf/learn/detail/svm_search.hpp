#pragma once
/// @file
/// The choice of an SVM's γ and C by cross-validation.

#include <dynsurf/core/random.hpp>
#include <dynsurf/learn/detail/folds.hpp>
#include <dynsurf/learn/detail/libsvm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `train_svm`.
struct SvmOptions {
  /// The γ to try, ascending, as multiples of 1 / the mean distance between samples.
  std::vector<double> gammas{0.25, 0.5, 1, 2, 4};
  std::vector<double> costs{0.25, 1, 4, 16};  ///< The C to try, ascending.
  int folds = 5;         ///< The most folds. 0 skips validation, given one γ and one C.
  bool balanced = true;  ///< Gives each class the same total weight.
  std::vector<double> class_weights{};  ///< If given, a further factor on each class's errors.
  /// The most samples that γ and C are chosen on. Past it, the largest classes are sampled.
  Index search_samples = 1200;
  /// The most samples that the machine learns from, likewise. It takes 28 bytes for each pair.
  Index max_samples = 4000;
  std::uint64_t seed = 0;  ///< Draws those samples.
};

/// What cross-validation found.
struct SvmSearch {
  double gamma = 0;              ///< The chosen entry of `SvmOptions::gammas`.
  double cost = 0;               ///< The chosen C.
  double balanced_accuracy = 0;  ///< Of `scores`.
  Matrix<double> grid;           ///< The balanced accuracy of each γ (row) and C (column).
  /// Samples × classes: every sample's scores from a machine that did not learn from its fold.
  Matrix<double> scores;
  Folds folds;  ///< How the samples were divided.
};

namespace detail {

/// Chooses γ and C, then trains. Distances are asked for as they are needed.
template <Real Scalar>
class SvmTrainer {
 public:
  using Positions = std::span<const Index>;
  /// The distances within a set of samples, and between two sets.
  using Within = std::function<Matrix<Scalar>(Positions)>;
  using Between = std::function<Matrix<Scalar>(Positions, Positions)>;

  SvmTrainer(std::span<const int> labels, const SvmOptions& options)
      : labels_(labels), options_(options), members_(class_members(labels)) {
    for (const auto& own : members_) present_ += own.empty() ? 0 : 1;
    require(present_ >= 2, "an SVM needs samples of at least 2 classes, but there are ", present_);
    check_options();
  }

  [[nodiscard]] std::pair<TrainedMachine, SvmSearch> run(std::span<const int> groups,
                                                         const Within& within,
                                                         const Between& between) const {
    SvmSearch search;
    search.gamma = options_.gammas[0];
    search.cost = options_.costs[0];
    const Index search_size = std::min(options_.search_samples, options_.max_samples);
    std::vector<Index> samples = draw(options_.folds > 0 ? search_size : options_.max_samples);
    Matrix<Scalar> distances = within(samples);
    const double unit = 1 / mean_distance(distances);
    if (options_.folds > 0) {
      search.folds = make_folds(labels_, groups, options_.folds);
      score_all(validate(samples, distances, unit, search), between, search);
    }
    if (std::vector<Index> more = draw(options_.max_samples); more != samples) {
      samples = std::move(more);
      distances = within(samples);
    }
    KernelTable table(std::ssize(samples));
    table.fill(distances, search.gamma * unit);
    distances.resize(0, 0);
    TrainedMachine trained = fit(table, samples, search.cost, 1e-3, [](Index) { return true; });
    for (Index& vector : trained.support) vector = samples[vector];
    return {std::move(trained), std::move(search)};
  }

 private:
  [[nodiscard]] int classes() const { return static_cast<int>(members_.size()); }

  void check_options() const {
    const auto check_positive = [](const std::vector<double>& values, const char* name) {
      for (const double value : values) {
        require(value > 0 && std::isfinite(value), name, " holds ", value,
                ": its values must be positive and finite");
      }
    };
    for (const auto& [values, name] :
         {std::pair{&options_.gammas, "gammas"}, std::pair{&options_.costs, "costs"}}) {
      check_positive(*values, name);
      require(!values->empty() && std::ranges::is_sorted(*values), name,
              " must hold at least one value, in ascending order");
      require(options_.folds != 0 || values->size() == 1, "without folds, ", name,
              " must hold one value, not ", values->size());
    }
    check_positive(options_.class_weights, "class_weights");
    require(options_.class_weights.empty() || std::ssize(options_.class_weights) >= classes(),
            "there are ", options_.class_weights.size(), " class weights for ", classes(),
            " classes");
    require(options_.folds >= 0, "folds is ", options_.folds, ": it must be 0, or at least 2");
    require(std::min(options_.search_samples, options_.max_samples) >= present_,
            "search_samples is ", options_.search_samples, " and max_samples is ",
            options_.max_samples, ": both must be at least the number of classes, ", present_);
  }

  /// At most `limit` samples, ascending. Classes share the limit equally, as far as they can.
  [[nodiscard]] std::vector<Index> draw(Index limit) const {
    std::vector<Index> quotas(classes());
    limit = std::min(limit, std::ssize(labels_));
    for (int label = 0; limit > 0; label = (label + 1) % classes()) {
      if (quotas[label] == std::ssize(members_[label])) continue;
      ++quotas[label];
      --limit;
    }
    std::vector<Index> samples;
    for (int label = 0; label < classes(); ++label) {
      Random random(options_.seed, label);
      for (const Index pick : random.sample(std::ssize(members_[label]), quotas[label])) {
        samples.push_back(members_[label][pick]);
      }
    }
    std::sort(samples.begin(), samples.end());
    return samples;
  }

  /// The mean of the finite distances between different samples, or 1 if that is 0.
  static double mean_distance(const Matrix<Scalar>& distances) {
    double sum = 0;
    double count = 0;
    for (Index j = 1; j < distances.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        if (std::isinf(distances(i, j))) continue;
        sum += distances(i, j);
        ++count;
      }
    }
    return sum > 0 ? sum / count : 1;
  }

  /// Trains on the `samples` that `use` accepts, weighted so that classes keep their due shares.
  template <class Use>
  [[nodiscard]] TrainedMachine fit(const KernelTable& table, Positions samples, double cost,
                                   double tolerance, const Use& use) const {
    std::vector<std::vector<Index>> used(classes());
    double total = 0;
    for (Index i = 0; i < std::ssize(samples); ++i) {
      if (!use(samples[i])) continue;
      used[labels_[samples[i]]].push_back(i);
      ++total;
    }
    std::vector<double> costs(classes());
    for (int label = 0; label < classes(); ++label) {
      if (used[label].empty()) continue;
      const double share = options_.balanced
                               ? 1.0 / present_
                               : double(members_[label].size()) / double(labels_.size());
      const double weight = options_.class_weights.empty() ? 1 : options_.class_weights[label];
      costs[label] = cost * weight * share * total / double(used[label].size());
    }
    return table.train(used, costs, tolerance);
  }

  /// One point of the grid: a machine per fold, and the scores of the samples that each held out.
  struct Trial {
    std::vector<TrainedMachine> machines;
    Matrix<double> scores;
  };

  /// Fills the grid, and the winner's scores of `samples`. Returns the winner's machines, and the
  /// other samples of each fold.
  [[nodiscard]] std::vector<std::pair<TrainedMachine, std::vector<Index>>> validate(
      const std::vector<Index>& samples, const Matrix<Scalar>& distances, double unit,
      SvmSearch& search) const {
    const Index count = std::ssize(samples);
    const Index costs = std::ssize(options_.costs);
    const Folds& folds = search.folds;
    std::vector<int> truth(count);
    for (Index i = 0; i < count; ++i) truth[i] = labels_[samples[i]];
    const auto fold_of = [&](Index sample) { return folds.fold[sample]; };
    require(
        std::ranges::any_of(samples, [&](Index i) { return fold_of(i) != fold_of(samples[0]); }),
        "all ", count, " search samples lie in one fold: raise search_samples");

    search.grid.resize(std::ssize(options_.gammas), costs);
    KernelTable table(count);
    Trial best;
    double best_accuracy = -1;
    for (Index g = 0; g < search.grid.rows(); ++g) {
      table.fill(distances, options_.gammas[g] * unit);
      std::vector<Trial> trials(
          costs, {std::vector<TrainedMachine>(folds.count), Matrix<double>(count, classes())});
      parallel_for(costs * folds.count, [&](Index task) {
        const Index c = costs - 1 - task / folds.count;  // The slowest first.
        const Index fold = task % folds.count;
        TrainedMachine& trained = trials[c].machines[fold];
        trained = fit(table, samples, options_.costs[c], 0.02,
                      [&](Index sample) { return fold_of(sample) != fold; });
        for (Index i = 0; i < count; ++i) {
          if (fold_of(samples[i]) != fold) continue;
          score_query(trained.machine, table.values(i, trained.support), i, trials[c].scores);
        }
      });
      for (Index c = 0; c < costs; ++c) {
        search.grid(g, c) =
            confusion(truth, best_classes(trials[c].scores), classes()).balanced_accuracy();
        if (search.grid(g, c) <= best_accuracy + 1e-12) continue;  // Ties go to the smoother.
        best_accuracy = search.grid(g, c);
        best = std::move(trials[c]);
        search.gamma = options_.gammas[g];
        search.cost = options_.costs[c];
      }
    }

    std::vector<std::pair<TrainedMachine, std::vector<Index>>> unscored;
    for (TrainedMachine& trained : best.machines) {
      for (Index& vector : trained.support) vector = samples[vector];
      unscored.emplace_back(std::move(trained), std::vector<Index>());
    }
    search.scores.resize(std::ssize(labels_), classes());
    for (Index sample = 0, i = 0; sample < std::ssize(labels_); ++sample) {
      if (i < count && samples[i] == sample) {
        search.scores.row(sample) = best.scores.row(i++);
      } else {
        unscored[fold_of(sample)].second.push_back(sample);
      }
    }
    return unscored;
  }

  /// Scores the samples that the search left out, each by its fold's machine.
  void score_all(const std::vector<std::pair<TrainedMachine, std::vector<Index>>>& unscored,
                 const Between& between, SvmSearch& search) const {
    constexpr Index block = 2048;
    for (const auto& [trained, all] : unscored) {
      for (Index first = 0; first < std::ssize(all); first += block) {
        const Positions queries(&all[first], std::min(block, std::ssize(all) - first));
        const Matrix<double> scores =
            svm_scores(trained.machine, between(trained.support, queries));
        for (Index i = 0; i < scores.rows(); ++i) search.scores.row(queries[i]) = scores.row(i);
      }
    }
    search.balanced_accuracy =
        confusion(labels_, best_classes(search.scores), classes()).balanced_accuracy();
  }

  std::span<const int> labels_;
  const SvmOptions& options_;
  std::vector<std::vector<Index>> members_;
  int present_ = 0;
};

}  // namespace detail
}  // namespace dynsurf
