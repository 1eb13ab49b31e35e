#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/learn/knn.hpp>
#include <dynsurf/series/bag_of_systems.hpp>
#include <dynsurf/series/explain.hpp>
#include <dynsurf/series/segment.hpp>

#include "support/catch.hpp"
#include "support/threads.hpp"
#include "support/tones.hpp"

namespace series_classifier_test {
using namespace tones;

const SeriesOptions<> quick{.description = {.codebooks = 24}};

/// The accuracy on unseen pitches, once `change` has been applied to every signal.
double accuracy_after(const std::function<void(Matrix<double>&, Random&)>& change,
                      Index outputs = 1) {
  Pitches known(1, 30, 80, outputs);
  Pitches unseen(2, 30, 80, outputs);
  Random random(3);
  for (Pitches* set : {&known, &unseen}) {
    for (Matrix<double>& signal : set->signals) change(signal, random);
  }
  return unseen.share_right(
      classify(train(known.signals, known.labels, quick), unseen.signals).classes);
}

TEST_CASE("pitches are told apart, in float too, and alike at any thread count") {
  const Pitches known(1);
  const Pitches unseen(2);
  const auto run = [&] {
    return classify(train(known.signals, known.labels, quick), unseen.signals);
  };
  const SeriesClassification found = with_threads(1, run);
  CHECK(unseen.share_right(found.classes) >= 0.95);
  CHECK(with_threads(3, run).probabilities == found.probabilities);

  const auto narrow = std::views::transform(unseen.signals, [](const Matrix<double>& signal) {
    return Eigen::VectorXf(signal.cast<float>());
  });
  CHECK(classify(train(known.signals, known.labels, quick), narrow).classes == found.classes);
}

TEST_CASE("units, levels, constant outputs and wild values need no preparing") {
  CHECK(accuracy_after([](auto& signal, auto&) { signal *= 1e-15; }) >= 0.95);
  CHECK(accuracy_after(
            [](auto& signal, auto&) { signal.array() = 1e100 * (signal.array() + 1e9); }) >= 0.95);
  CHECK(accuracy_after([](auto& signal, auto&) { signal.leftCols(2).setConstant(0.1); }, 3) >=
        0.95);
  CHECK(accuracy_after([](auto& signal, auto& random) {
          signal(40) += random.below(10) == 0 ? 1e30 : 0;
        }) >= 0.9);
}

TEST_CASE("gaps are bridged or left out, and NaN at the ends is no part of a signal") {
  const double gap = std::nan("");
  CHECK(accuracy_after([&](auto& signal, auto& random) {
          for (Index t = 0; t < signal.rows(); ++t) signal(t) += random.below(10) == 0 ? gap : 0;
          signal.middleRows(random.below(40), 30).setConstant(gap);
        }) >= 0.9);

  const Pitches known(1);
  const auto model = train(known.signals, known.labels, quick);
  const Matrix<double>& whole = known.signals[0];
  Matrix<double> padded = Matrix<double>::Constant(whole.rows() + 500, 1, gap);
  padded.middleRows(200, whole.rows()) = whole;
  const Features both = describe(model.describer, std::vector{whole, padded});
  CHECK(both.row(0) == both.row(1));

  padded.bottomRows(whole.rows()) = whole;  // Two copies, a long gap apart.
  const auto local = WindowBags<>{.codebooks = 24, .reach = 0.1, .normalised = 0}.fit(
      known.signals, ArDistance{.time = 0});
  const Features bags =
      describe(local, std::vector<Matrix<double>>{
                          whole, padded, detail::bridged(padded).bottomRows(padded.rows() - 200)});
  const auto shares = [&](Index i) -> Matrix<float> {
    return Matrix<float>(bags.row(i).reshaped(64, 24)).topRows(32);
  };
  CHECK((shares(0) - shares(1)).norm() < 0.8 * (shares(0) - shares(2)).norm());
}

TEST_CASE("hundreds of outputs are projected, and lengths may differ a thousandfold") {
  const Matrix<double> mixing = Random(4).normal(2, 300);
  CHECK(accuracy_after(
            [&](auto& signal, auto& random) {
              signal =
                  (signal.lazyProduct(mixing) + 0.3 * random.normal(signal.rows(), 300)).eval();
            },
            2) >= 0.9);
  const Pitches known(1);
  Random random(5);
  const auto found = classify(
      train(known.signals, known.labels, quick),
      std::vector{tone(0.12, 20'000, random), tone(0.12, 10, random), tone(0.12, 2, random)});
  CHECK(found.classes[0] == 1);
  CHECK(found.probabilities.allFinite());
}

TEST_CASE("the order of events counts, by the time in the distance") {
  const auto set = [](std::uint64_t seed) {
    Pitches made(seed, 40);
    Random random(seed);
    for (int i = 0; i < 40; ++i) {
      made.labels[i] = i % 2;
      made.signals[i] = 0.1 * random.normal(400, 1);  // A burst, early or late.
      made.signals[i].middleRows(100 + 160 * (i % 2) + random.below(20), 20) +=
          tone(0.2, 20, random);
    }
    return made;
  };
  const auto accuracy = [known = set(1), unseen = set(2)](double time) {
    const SeriesOptions<> options{{.reach = 0.1}, {.time = time}};
    return unseen.share_right(
        classify(train(known.signals, known.labels, options), unseen.signals).classes);
  };
  CHECK(accuracy(ArDistance{}.time) >= 0.95);
  CHECK(accuracy(0) <= 0.7);
}

TEST_CASE("a class may have one member or none") {
  Pitches known(1);
  Random random(6);
  known.signals.push_back(tone(0.4, 120, random));
  known.labels.push_back(4);
  const auto model = train(known.signals, known.labels, quick);
  const SeriesClassification found = classify(model, std::vector{tone(0.4, 120, random)});
  CHECK(found.classes == std::vector{4});
  CHECK(found.probabilities(0, 3) == 0);
  CHECK(model.validation_accuracy.value_or(0) >= 0.9);
  CHECK_FALSE(train(std::span(known.signals).first(2), std::vector{0, 1}, quick)
                  .validation_accuracy.has_value());
}

TEST_CASE("confidence foretells accuracy where classes overlap") {
  Pitches known(1, 150, 20);
  Pitches unseen(2, 600, 20);
  Random random(7);
  for (Pitches* set : {&known, &unseen}) {
    for (Matrix<double>& signal : set->signals) signal += 1.2 * random.normal(signal.rows(), 1);
  }
  const SeriesClassification found =
      classify(train(known.signals, known.labels, quick), unseen.signals);
  CHECK(unseen.share_right(found.classes) < 0.9);
  CHECK(reliability(unseen.labels, found.classes, found.confidence, 3).expected_error < 0.07);
}

TEST_CASE("bad signals are refused by their number, and work can be cancelled") {
  const Pitches good(1, 600, 10);
  const auto with = [&](const Matrix<double>& signal) {
    std::vector<Matrix<double>> signals = good.signals;
    signals[555] = signal;
    return signals;
  };
  const auto model =
      train(std::span(good.signals).first(9), std::span(good.labels).first(9), quick);
  CHECK_THROWS_WITH(train(with(Matrix<double>::Zero(9, 2)), good.labels),
                    says("signal 555 has 2 outputs"));
  CHECK_THROWS_WITH(train(with(Matrix<double>::Zero(1, 9)), good.labels),
                    says("signal 555 has 1 frames"));
  CHECK_THROWS_WITH(classify(model, with(Matrix<double>::Constant(9, 1, INFINITY))),
                    says("signal 555 is inf at frame 0"));
  CHECK_THROWS_WITH(classify(model, with(Matrix<double>::Constant(9, 1, NAN))),
                    says("signal 555 is NaN throughout"));
  CHECK_THROWS_WITH(classify(model, Pitches(1, 1, 10, 2).signals),
                    says("2 outputs, but those in training had 1"));
  CHECK_THROWS_WITH(train(good.signals, std::vector{0, 1}), says("2 labels for 600"));
  CHECK_THROWS_WITH(train(good.signals, std::vector(600, 1)), says("at least 2 classes"));
  CHECK_THROWS_WITH(train(std::vector(2, Matrix<double>::Ones(9, 1).eval()), std::vector{0, 1}),
                    says("same constant"));
  CHECK_THROWS_AS(train(good.signals, good.labels, {.progress = [](auto...) { return false; }}),
                  Cancelled);
}

TEST_CASE("features keep within the memory budget") {
  const Pitches known(1);
  const auto describer =
      WindowBags<>{.memory_budget = sizeof(float) * 30 * 64 * 5}.fit(known.signals, ArDistance{});
  CHECK(describe(describer, known.signals).cols() == Index{64} * 5);
}

TEST_CASE("the source, the distance, the weighting and the learner can each be swapped") {
  const Pitches known(1, 30, 80, 2);
  const Pitches unseen(2, 30, 80, 2);
  const auto accuracy = [&](const auto& options) {
    return unseen.share_right(
        classify(train(known.signals, known.labels, options), unseen.signals).classes);
  };
  using Soft = WindowBags<SoftWeighting>;
  CHECK(accuracy(SeriesOptions<Soft, MartinDistance, KnnLearner>{
            Soft{.codebooks = 4, .windows = 16, .shapes = {{2, 16}}, .reach = 0.2}}) >= 0.9);

  const auto crossings = [](const Matrix<double>& signal) {
    const Eigen::ArrayXd x = signal.col(0);
    const auto count = (x.head(x.size() - 1) * x.tail(x.size() - 1) < 0).count();
    return SignalSystems<double>{{static_cast<double>(count) / static_cast<double>(x.size())}};
  };
  const auto gap = [](double a, double b) { return std::abs(a - b); };
  using Own = BagOfSystems<decltype(crossings), ShareAndMatch>;
  CHECK(accuracy(SeriesOptions<Own, decltype(gap)>{}) >= 0.9);
  CHECK(accuracy(SeriesOptions<Amplitudes>{}) < 0.7);  // It is the dynamics that tell them apart.
}

TEST_CASE("an explanation finds the stretch and the pitch that make the class") {
  Random random(8);
  const auto noise_with = [&](bool burst, Index at) {
    Matrix<double> signal = random.normal(400, 1);
    for (Index t = 0; burst && t < 60; ++t)
      signal(at + t) = 1.4 * std::sin(2 * std::numbers::pi * 0.15 * static_cast<double>(t)) +
                       0.2 * random.normal();
    return signal;
  };
  std::vector<Matrix<double>> signals;
  std::vector<int> labels;
  for (int i = 0; i < 40; ++i) {
    labels.push_back(i % 2);
    signals.push_back(noise_with(i % 2 == 1, random.below(340)));
  }
  const Explanation why = explain(train(signals, labels), noise_with(true, 250));
  CHECK(why.label == 1);
  REQUIRE_FALSE(why.stretches.empty());
  CHECK(why.stretches[0].begin == Approx(250).margin(20));
  CHECK(why.stretches[0].end == Approx(310).margin(20));
  REQUIRE(why.codewords.size() == 10);
  CHECK(std::ranges::count_if(why.codewords, [](const Codeword& word) {
          return std::abs(word.modes[0].frequency - 0.15) < 0.02;
        }) >= 6);
}

TEST_CASE("a long signal is divided where its dynamics change, and not otherwise") {
  Random random(9);
  Matrix<double> signal(3000, 1);
  signal << tone(0.05, 700, random), tone(0.15, 900, random), tone(0.05, 600, random),
      tone(0.3, 800, random);
  signal.middleRows(1000, 200).setConstant(NAN);
  for (const Index parts : {0, 3}) {
    const TimeSegmentation found = segment(signal, {.parts = parts});
    REQUIRE(found.intervals.size() == 4);
    for (std::size_t i = 0;
         const auto& [regime, end] : {std::pair{0, 700}, {1, 1600}, {0, 2200}, {2, 3000}}) {
      CHECK(found.intervals[i].mode == regime);
      CHECK(found.intervals[i++].end == Approx(end).margin(40));
    }
    CHECK(found.labels.size() == 3000);
  }
  CHECK(segment(random.normal(3000, 2)).parts == 1);
  CHECK(segment(tone(0.1, 3000, random)).parts == 1);
}

}  // namespace series_classifier_test
