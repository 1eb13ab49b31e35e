#include <dynsurf/learn/knn.hpp>
#include <dynsurf/learn/ridge.hpp>
#include <dynsurf/learn/svm_training.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/threads.hpp"

namespace ridge_test {
using namespace dynsurf;

TEST_CASE("ridge weights solve the normal equations, and leave one out exactly") {
  const Blobs blobs(30, 3, 2, 1, 50);
  const Features features = blobs.points.cast<float>();
  const auto [classifier, scores] = learn(RidgeLearner{.penalties = {0.5}}, features, blobs.labels);

  Matrix<double> z = Matrix<double>::Ones(30, 51);
  z.leftCols(50) = blobs.points.rowwise() - blobs.points.colwise().mean();
  for (Index k = 0; k < 50; ++k) z.col(k) *= std::sqrt(30.0 / 50) / z.col(k).norm();
  Matrix<double> targets = Matrix<double>::Zero(30, 3);
  for (Index i = 0; i < 30; ++i) targets(i, blobs.labels[i]) = 1;
  const auto predicted = [&](Index known) -> Matrix<double> {
    const Matrix<double> some = z.topRows(known);
    const Matrix<double> normal =
        some.transpose().lazyProduct(some) + 0.5 * Matrix<double>::Identity(51, 51);
    return z.lazyProduct(Matrix<double>(
        normal.llt().solve(Matrix<double>(some.transpose().lazyProduct(targets.topRows(known))))));
  };
  CHECK(classifier.scores(features).isApprox(predicted(30), 1e-4));
  CHECK(scores.row(29).isApprox(predicted(29).row(29), 1e-3));
}

TEST_CASE("the penalty is the one of least leave-one-out error") {
  // Noise wants the large one, and classes far apart in few dimensions the small one.
  for (const auto& [blobs, wanted] :
       {std::pair(Blobs(40, 2, 0, 3, 36), 10.0), std::pair(Blobs(40, 2, 30, 3, 2), 0.01)}) {
    const Features features = blobs.points.cast<float>();
    const auto weights = [&, &labels = blobs.labels](const std::vector<double>& penalties) {
      return learn(RidgeLearner{.penalties = penalties}, features, labels).classifier.weights;
    };
    CHECK(weights({0.01, 10}) == weights({wanted}));
  }
}

TEST_CASE("conjugate gradients reach the exact solution, at any thread count") {
  const Blobs blobs(400, 3, 2, 2, GENERATE(20, 600));
  const Features features = blobs.points.cast<float>();
  const auto solve = [&](Index exact) {
    return learn(RidgeLearner{.penalties = {0.1}, .exact_samples = exact}, features, blobs.labels);
  };
  const auto iterated = with_threads(1, [&] { return solve(100); });
  CHECK(
      iterated.classifier.scores(features).isApprox(solve(400).classifier.scores(features), 0.02));
  CHECK(iterated.scores.col(0).array().isFinite().count() == 40);
  CHECK(with_threads(3, [&] { return solve(100); }).classifier.weights ==
        iterated.classifier.weights);
}

TEST_CASE("ridge ignores units and constants, and names a value that is none") {
  const Blobs blobs(40, 2, 3, 3, 6);
  Features features = blobs.points.cast<float>();
  features.col(5).setConstant(7);
  const Matrix<double> before = learn(RidgeLearner{}, features, blobs.labels).scores;
  features.col(0) *= 1e-9F;
  features.col(1).array() += 100;
  CHECK(learn(RidgeLearner{}, features, blobs.labels).scores.isApprox(before, 1e-3));
  features(11, 2) = NAN;
  CHECK_THROWS_WITH(learn(RidgeLearner{}, features, blobs.labels), says("feature 2 of sample 11"));
}

TEST_CASE("every learner generalises, and its held-out scores respect groups") {
  using Any = std::variant<RidgeLearner, SvmLearner, KnnLearner>;
  const Any learner =
      GENERATE(as<Any>(), RidgeLearner{}, SvmLearner{}, KnnLearner{.neighbours = 3});
  Blobs known(90, 3, 5, 4);
  Blobs unseen(90, 3, 5, 5);
  for (Blobs* blobs : {&known, &unseen}) std::ranges::replace(blobs->labels, 1, 3);
  const auto right = [](const std::vector<int>& labels, const Matrix<double>& scores) {
    return confusion(labels, best_classes(scores), 4).accuracy();
  };
  const auto [classifier, scores] = learn(learner, known.points.cast<float>(), known.labels);
  CHECK(right(known.labels, scores) > 0.9);
  CHECK(right(unseen.labels, class_scores(classifier, unseen.points.cast<float>())) > 0.9);

  const Blobs places(40, 2, 0, 6, 60);  // Labels that mean nothing, each on four equal samples.
  Features copies(160, 60);
  std::vector<int> labels;
  std::vector<int> groups;
  for (int i = 0; i < 160; ++i) {
    copies.row(i) = places.points.row(i % 40).cast<float>();
    labels.push_back(places.labels[i % 40]);
    groups.push_back(i % 40);
  }
  CHECK(right(labels, learn(learner, copies, labels).scores) > 0.9);
  CHECK(right(labels, learn(learner, copies, labels, groups).scores) < 0.75);
}

}  // namespace ridge_test
