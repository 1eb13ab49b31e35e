#pragma once
/// @file
/// The choice of an SVM's γ and C by cross-validation.

#include <dynsurf/core/random.hpp>
#include <dynsurf/learn/detail/libsvm.hpp>
#include <dynsurf/learn/detail/svm_grid.hpp>
#include <dynsurf/learn/folds.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Chooses γ and C, then trains. Distances are asked for as they are needed.
template <Real Scalar, class Options, class Search>
class SvmTrainer {
 public:
  using Positions = std::span<const Index>;
  /// The distances within a set of samples, and between two sets.
  using Within = std::function<Matrix<Scalar>(Positions)>;
  using Between = std::function<Matrix<Scalar>(Positions, Positions)>;

  SvmTrainer(std::span<const int> labels, const Options& options)
      : labels_(labels), options_(options), members_(class_members(labels)) {
    for (const auto& own : members_) present_ += own.empty() ? 0 : 1;
    require(present_ >= 2, "an SVM needs samples of at least 2 classes, but there are ", present_);
    check_options();
  }

  [[nodiscard]] std::pair<TrainedMachine, Search> run(std::span<const int> groups,
                                                      const Within& within,
                                                      const Between& between) const {
    Search search;
    search.gamma = options_.gammas[0];
    search.cost = options_.costs[0];
    const Index search_size = std::min(options_.search_samples, options_.max_samples);
    std::vector<Index> samples = draw(options_.folds > 0 ? search_size : options_.max_samples);
    Matrix<Scalar> distances = within(samples);
    const double unit = 1 / median_distance(distances);
    if (options_.folds > 0) {
      search.folds = make_folds(labels_, groups, options_.folds);
      score_all(validate(samples, distances, unit, search), between, search);
    }
    if (std::vector<Index> more = draw(options_.max_samples); more != samples) {
      samples = std::move(more);
      distances = within(samples);
    }
    KernelTable<Scalar> table(std::ssize(samples));
    table.fill(distances, search.gamma * unit);
    distances.resize(0, 0);
    TrainedMachine trained = fit(table, samples, search.cost, 1e-3, [](Index) { return true; });
    const std::vector<Index> by_class = trained.support;
    std::ranges::sort(trained.support);
    for (const Index vector : by_class) {
      trained.machine.rows.push_back(std::ranges::lower_bound(trained.support, vector) -
                                     trained.support.begin());
    }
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

  /// Trains on the `samples` that `use` accepts, weighted so that classes keep their due shares.
  template <class Use>
  [[nodiscard]] TrainedMachine fit(const KernelTable<Scalar>& table, Positions samples, double cost,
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
    double accuracy = 0;
  };

  [[nodiscard]] std::vector<Trial> try_costs(const KernelTable<Scalar>& table, Positions samples,
                                             std::span<const int> truth, const Folds& folds,
                                             std::span<const double> costs) const {
    constexpr double tolerance = 0.02;  // Of libsvm's: coarse, as only the ranking matters.
    const Index count = std::ssize(samples);
    std::vector<Trial> trials(
        costs.size(), {std::vector<TrainedMachine>(folds.count), Matrix<double>(count, classes())});
    parallel_for(std::ssize(costs) * folds.count, [&](Index task) {
      const Index c = std::ssize(costs) - 1 - task / folds.count;  // The slowest first.
      const Index fold = task % folds.count;
      TrainedMachine& trained = trials[c].machines[fold];
      trained = fit(table, samples, costs[c], tolerance,
                    [&](Index sample) { return folds.fold[sample] != fold; });
      for (Index i = 0; i < count; ++i) {
        if (folds.fold[samples[i]] != fold) continue;
        score_query(trained.machine, table.values(i, trained.support), i, trials[c].scores);
      }
    });
    for (Trial& trial : trials) {
      trial.accuracy = confusion(truth, best_classes(trial.scores), classes()).balanced_accuracy();
    }
    return trials;
  }

  /// Fills the grid, and the winner's scores of `samples`. Returns the winner's machines, and the
  /// other samples of each fold.
  [[nodiscard]] std::vector<std::pair<TrainedMachine, std::vector<Index>>> validate(
      const std::vector<Index>& samples, const Matrix<Scalar>& distances, double unit,
      Search& search) const {
    const Index count = std::ssize(samples);
    const Folds& folds = search.folds;
    std::vector<int> truth(count);
    for (Index i = 0; i < count; ++i) truth[i] = labels_[samples[i]];
    const auto fold_of = [&](Index sample) { return folds.fold[sample]; };
    require(
        std::ranges::any_of(samples, [&](Index i) { return fold_of(i) != fold_of(samples[0]); }),
        "all ", count, " search samples lie in one fold: raise search_samples");

    KernelTable<Scalar> table(count);
    SvmGrid<Trial> grid([&](double gamma, std::span<const double> costs) {
      table.fill(distances, gamma * unit);
      return try_costs(table, samples, truth, folds, costs);
    });
    grid.search(options_.gammas, options_.costs);
    if (options_.widen) {
      const auto [reach, predicted] =
          nearest_in_other_folds(distances, truth, [&](Index i) { return fold_of(samples[i]); });
      grid.widen(count, confusion(truth, predicted, classes()).balanced_accuracy(),
                 1 / (reach * unit));
    }
    Trial best = grid.finish(search);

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
                 const Between& between, Search& search) const {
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
  const Options& options_;
  std::vector<std::vector<Index>> members_;
  int present_ = 0;
};

}  // namespace dynsurf::detail
