#include <dynsurf/learn/svm_training.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/threads.hpp"

#include <atomic>
#include <limits>

namespace svm_test {
using namespace dynsurf;

constexpr auto gaussian = HistogramKernel::gaussian;

Confusion tested(const Svm<double>& svm, const RowMatrix<double>& samples,
                 const std::vector<int>& labels) {
  const Matrix<double> scores = svm_scores(svm, samples);
  return confusion(labels, best_classes(scores), static_cast<int>(scores.cols()));
}

TEST_CASE("a trained SVM meets the optimality conditions") {
  const Blobs blobs(150, 2, 1.5, 1);
  const auto distances = histogram_distances(blobs.points, gaussian);
  const auto [machine, support] =
      train_svm(distances, blobs.labels, {}, {.gammas = {1}, .costs = {3}, .folds = 0}).model;
  CHECK((distances.array() < 1 / machine.gamma).count() - 150 == Approx(150 * 149 / 2.0).margin(3));
  const Matrix<double> scores =
      svm_scores(machine, Matrix<double>(distances(support, Eigen::seqN(0, 150))));
  Vector<double> alpha = Vector<double>::Zero(150);
  for (Index i = 0; i < std::ssize(support); ++i)
    alpha[support[machine.rows[i]]] = machine.coefficients.row(i).sum();
  CHECK(machine.coefficients.col(0).sum() == Approx(machine.coefficients.col(1).sum()));
  for (Index i = 0; i < 150; ++i) {
    const double margin = scores(i, blobs.labels[i]);
    CHECK((alpha[i] >= 0 && alpha[i] <= 3));
    if (alpha[i] < 3) CHECK(margin > 1 - 2e-3);
    if (alpha[i] > 0) CHECK(margin < 1 + 2e-3);
  }
}

TEST_CASE("every kernel learns several classes, one of them absent") {
  const auto kernel = GENERATE(HistogramKernel::chi_square, HistogramKernel::laplacian,
                               HistogramKernel::sub_linear, gaussian);
  Blobs training(120, 4, 4, 2);
  Blobs test(200, 4, 4, 3);
  for (Blobs* blobs : {&training, &test}) std::ranges::replace(blobs->labels, 1, 4);
  const auto [svm, search] = train_svm(training.histograms(), kernel, training.labels, {});
  CHECK(search.balanced_accuracy > 0.95);
  CHECK(search.balanced_accuracy == search.grid.maxCoeff());
  CHECK(tested(svm, test.histograms(), test.labels).balanced_accuracy() > 0.95);
  CHECK(svm_scores(svm, test.histograms()).col(1).maxCoeff() ==
        -std::numeric_limits<double>::infinity());
}

TEST_CASE("histograms and their distance matrix give one SVM, at any thread count") {
  const Blobs blobs(200, 3, 2, 4);
  const auto direct =
      with_threads(1, [&] { return train_svm(blobs.points, gaussian, blobs.labels, {}); });
  const auto precomputed = with_threads(
      3, [&] { return train_svm(histogram_distances(blobs.points, gaussian), blobs.labels, {}); });
  CHECK(direct.search.scores == precomputed.search.scores);
  CHECK(direct.model.machine.coefficients == precomputed.model.machine.coefficients);
  CHECK(with_threads(1, [&] { return svm_scores(direct.model, blobs.points); }) ==
        with_threads(3, [&] {
          return svm_scores(precomputed.model.machine,
                            histogram_distances(direct.model.vectors, blobs.points, gaussian));
        }));
}

TEST_CASE("grouped folds expose a classifier that only recognises neighbours") {
  Blobs blobs(240, 1, 0, 5);
  const Blobs places(60, 2, 0, 6);
  std::vector<int> groups;
  for (int i = 0; i < 240; ++i) {
    groups.push_back(i % 60);
    blobs.points.row(i) = places.points.row(i % 60) + 0.01 * blobs.points.row(i);
    blobs.labels[i] = places.labels[i % 60];
  }
  CHECK(train_svm(blobs.points, gaussian, blobs.labels, {}).search.balanced_accuracy > 0.95);
  CHECK(train_svm(blobs.points, gaussian, blobs.labels, groups).search.balanced_accuracy < 0.7);
}

TEST_CASE("ties go to the smoothest model") {
  const Blobs blobs(60, 2, 50, 7);
  const SvmSearch search = train_svm(blobs.points, gaussian, blobs.labels, {}).search;
  CHECK(search.grid.isOnes());
  CHECK(search.gamma == SvmOptions{}.gammas[0]);
  CHECK(search.cost == SvmOptions{}.costs[0]);
}

/// Points on a line, whose class changes after every `run` of them.
struct Stripes {
  std::vector<double> places;
  std::vector<int> labels;
  std::vector<int> groups;

  Stripes(int count, int run) {
    for (int i = 0; i < count; ++i) {
      places.push_back(double(i) / count);
      labels.push_back(i / run % 2);
      groups.push_back(i % 5);
    }
  }
  [[nodiscard]] SvmSearch search(double power, const SvmOptions& options = {}) const {
    return train_svm(Matrix<double>(pairwise(places, Gap{}).array().pow(power)), labels, groups,
                     options)
        .search;
  }
};

TEST_CASE("if every sample is a support vector, the training matrix scores as it is") {
  const Stripes stripes(12, 3);
  const Matrix<double> all = pairwise(stripes.places, Gap{});
  const auto [machine, support] =
      train_svm(all, stripes.labels, {}, {.gammas = {4}, .costs = {16}, .folds = 0}).model;
  REQUIRE(support.size() == 12);
  CHECK(best_classes(svm_scores(machine, all)) == stripes.labels);
}

TEST_CASE("outliers do not set the kernel's width") {
  Stripes stripes(120, 20);
  for (const int i : {7, 60, 119}) stripes.places[i] = 1e6 * i;
  CHECK(stripes.search(1, {.widen = false}).balanced_accuracy > 0.9);
}

TEST_CASE("the search goes beyond a grid that is too wide or too narrow") {
  for (const int run : {20, 8}) {
    const Stripes stripes(400, run);
    CHECK(stripes.search(2, {.widen = false}).balanced_accuracy < 0.7);
    const SvmSearch search = stripes.search(2);
    CHECK(search.balanced_accuracy > 0.85);
    CHECK(search.grid.rows() == std::ssize(search.gammas));
  }
  const Blobs blobs(200, 2, 2, 12);
  const SvmOptions narrow{.gammas = {16, 64}, .costs = {1}};
  const SvmSearch search = train_svm(blobs.points, gaussian, blobs.labels, {}, narrow).search;
  CHECK(search.gamma < 16);
  CHECK(search.costs == narrow.costs);
}

TEST_CASE("training leaves the program's own libsvm hook in place") {
  static std::atomic<int> calls = 0;
  svm_set_print_string_function([](const char* /*text*/) { ++calls; });
  CHECK(Stripes(12, 6).search(1).balanced_accuracy > 0.5);
  CHECK(calls > 0);
}

TEST_CASE("class weights move the boundary") {
  Blobs training(300, 10, 0, 8, 10);
  for (int i = 0; i < 300; ++i) {
    training.labels[i] = i % 10 == 0 ? 1 : 0;
    training.points(i, training.labels[i]) += 1;
  }
  const Blobs test(400, 2, 1, 9, 10);
  const auto rare_recall = [&](bool balanced, const std::vector<double>& weights) {
    const SvmOptions options{
        .gammas = {0.25}, .costs = {1}, .folds = 0, .balanced = balanced, .class_weights = weights};
    const auto svm = train_svm(training.points, gaussian, training.labels, {}, options).model;
    return tested(svm, test.points, test.labels).recalls()[1];
  };
  CHECK(rare_recall(false, {}) < 0.1);
  CHECK(rare_recall(true, {}) > 0.55);
  CHECK(rare_recall(false, {300.0 / 540, 300.0 / 60}) == rare_recall(true, {}));
}

TEST_CASE("many samples train on a bounded share, yet all get out-of-fold scores") {
  std::vector<double> items;
  std::vector<int> labels;
  Random random(10);
  for (int i = 0; i < 5000; ++i) {
    labels.push_back(i % 100 == 0 ? 1 : 0);
    items.push_back(random.normal() + 6 * labels.back());
  }
  std::atomic<Index> calls = 0;
  const auto counted = [&](double a, double b) { return ++calls, std::abs(a - b); };
  const auto [model, search] =
      train_svm(items, counted, labels, {}, {.search_samples = 100, .max_samples = 300});
  CHECK(calls < 5000 * 100 + 300 * 300);
  CHECK(search.scores.rows() == 5000);
  CHECK(search.balanced_accuracy > 0.97);
  const auto vectors = std::views::transform(model.support, [&](Index i) { return items[i]; });
  CHECK(best_classes(svm_scores(model.machine, vectors, std::vector{0.0, 6.0}, Gap{})) ==
        std::vector{0, 1});
}

TEST_CASE("training survives a class of one sample, equal samples and infinite distances") {
  const std::vector labels{0, 0, 0, 0, 1};
  const double last = GENERATE(1.0, 9.0, std::numeric_limits<double>::infinity());
  const auto [model, search] = train_svm(std::vector{1.0, 1.0, 1.0, 1.0, last}, Gap{}, labels, {});
  CHECK_NOTHROW(check_machine(model.machine, std::ssize(model.support)));
  CHECK(search.scores(4, 0) == 0);
  CHECK(search.scores(4, 1) == -std::numeric_limits<double>::infinity());
}

TEST_CASE("the SVM refuses bad input by name") {
  const Blobs blobs(10, 2, 3, 11);
  const auto train = [&](const std::vector<int>& labels, const SvmOptions& options = {}) {
    return train_svm(blobs.points, gaussian, labels, {}, options).model;
  };
  CHECK_THROWS_WITH(train(std::vector(10, 1)), says("at least 2 classes"));
  CHECK_THROWS_WITH(train(std::vector(10, -1)), says("sample 0 is -1"));
  CHECK_THROWS_WITH(train({0, 1}), says("2 labels for 10 samples"));
  CHECK_THROWS_WITH(train(blobs.labels, {.costs = {0}}), says("costs holds 0"));
  CHECK_THROWS_WITH(train(blobs.labels, {.folds = 0}), says("without folds"));
  CHECK_THROWS_WITH(train(blobs.labels, {.class_weights = {1}}), says("1 class weights for 2"));
  Svm<double> svm = train(blobs.labels);
  CHECK_THROWS_WITH(svm_scores(svm, RowMatrix<double>(1, 3)), says("3 bins"));
  --svm.machine.counts[0];
  CHECK_THROWS_WITH(svm_scores(svm, blobs.points), says("support vectors"));
}

}  // namespace svm_test
