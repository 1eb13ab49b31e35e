#include <dynsurf/core/random.hpp>
#include <dynsurf/learn/calibration.hpp>

#include "support/catch.hpp"

#include <limits>

namespace calibration_test {
using namespace dynsurf;

TEST_CASE("calibration recovers the scale that the labels were drawn with") {
  Random random(1);
  const double unit = GENERATE(1.0, 1e6);
  const Matrix<double> scores = unit * random.normal(6000, 3);
  const Matrix<double> chances = probabilities({2.5 / unit}, scores);
  std::vector<int> labels;
  for (Index i = 0; i < scores.rows(); ++i) {
    const double draw = random.uniform();
    labels.push_back(int(draw > chances(i, 0)) + int(draw > chances(i, 0) + chances(i, 1)));
  }
  const Calibration fitted = fit_calibration(scores, labels);
  CHECK(fitted.scale * unit == Approx(2.5).epsilon(0.06));
  const auto error = [&](const Calibration& calibration) {
    const Vector<double> confidence = probabilities(calibration, scores).rowwise().maxCoeff();
    return reliability(labels, best_classes(scores), {confidence.data(), labels.size()})
        .expected_error;
  };
  CHECK(error(fitted) < 0.02);
  CHECK(error({0.5 / unit}) > 0.2);
}

TEST_CASE("a flawless test gives Platt's bound, and an unseen class no chance") {
  constexpr double never = -std::numeric_limits<double>::infinity();
  Matrix<double> scores{
      {1, -1, never}, {1, -1, never}, {-1, 1, never}, {-1, 1, never}, {9, 0, never}};
  const Calibration fitted = fit_calibration(scores, std::vector{0, 0, 1, 1, 2});
  const Matrix<double> chances = probabilities(fitted, scores);
  CHECK(chances(0, 0) == Approx(0.75).epsilon(1e-4));
  CHECK(chances.col(2).isZero(0));
  scores(3, 0) = std::nan("");
  CHECK_THROWS_WITH(probabilities(fitted, scores), says("sample 3"));
}

TEST_CASE("reliability matches a worked example") {
  const Reliability result = reliability(std::vector{0, 0, 1, -1}, std::vector{0, 1, 1, 0},
                                         std::vector{1.0, 0.8, 0.6, 0.5}, 4);
  CHECK(result.bins[3].count == 2);
  CHECK(result.bins[3].confidence == Approx(0.9));
  CHECK(result.bins[3].accuracy == Approx(0.5));
  CHECK(result.expected_error == Approx((2 * 0.4 + 0.4) / 3));
  CHECK_THROWS_WITH(reliability(std::vector{0}, std::vector{0}, std::vector{1.5}), says("is 1.5"));
}

}  // namespace calibration_test
