#include <dynsurf/bag/soft_weighting.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <limits>

namespace soft_weighting_test {
using namespace dynsurf;

const Codebook<double> codebook{{0, 4, 10}, 20};

TEST_CASE("soft_weights matches a worked example of Eq. 9") {
  // Item 1 is at 1, 3, 9 from the words, with α + βρ = 0.7 + 0.3 · 0.75 = 0.925.
  // Item 8 is at 8, 4, 2, with 0.775. Item 4 has a bag to itself.
  const std::vector<double> items{1, 4, 8};
  const Bags bags{3, {0, 2, 0}, {0.75, 1, 0.25}};
  const auto [histograms, novelty] =
      soft_weights(codebook, items, Gap{}, bags, {.nearest = 2, .normalise = false});
  RowMatrix<double> expected(3, 3);
  expected.row(0) << 0.925 * 0.95, 0.925 * 0.85 / 2 + 0.775 * 0.8 / 2, 0.775 * 0.9;
  expected.row(1) << 0, 0, 0;
  expected.row(2) << 0.8 / 2, 1, 0;
  CHECK(histograms.isApprox(expected));
  CHECK(novelty == Eigen::Vector3d(1, 0, 2));

  // With the paper's N₀ = 4, item 4 also reaches the third word, at a quarter of the weight.
  const RowMatrix<double> normalised = soft_weights(codebook, items, Gap{}, bags).histograms;
  CHECK(normalised.row(2).isApprox(Eigen::RowVector3d(0.4, 1, 0.175) / 1.575));
  CHECK(normalised.row(1).isZero());
}

TEST_CASE("without frequencies, the items of a bag share equally") {
  const std::vector<double> items{1, 4, 8};
  CHECK(soft_weights(codebook, items, Gap{}, {2, {0, 1, 0}}, {.normalise = false}).histograms ==
        soft_weights(codebook, items, Gap{}, {2, {0, 1, 0}, {0.5, 1, 0.5}}, {.normalise = false})
            .histograms);
}

TEST_CASE("items beyond max(D) still give a usable histogram") {
  const std::vector<double> items{1000, std::numeric_limits<double>::infinity()};
  const Codebook<double> scaled{codebook.words, GENERATE(20.0, 0.0)};
  const RowMatrix<double> histograms = soft_weights(scaled, items, Gap{}, {2, {0, 1}}).histograms;
  CHECK(histograms.row(0).isApprox(Eigen::RowVector3d(1, 2, 4) / 7));
  CHECK(histograms.row(1).sum() == Approx(1));
}

TEST_CASE("soft_weights refuses bad input by name") {
  const auto weigh = [](const Bags& bags, const SoftWeightingOptions& options = {}) {
    return soft_weights(codebook, std::vector<double>{1, 2}, Gap{}, bags, options);
  };
  CHECK_THROWS_WITH(weigh({1, {0}}), says("1 bag numbers for 2 items"));
  CHECK_THROWS_WITH(weigh({1, {0, 1}}), says("item 1 is in bag 1"));
  CHECK_THROWS_WITH(weigh({1, {0, 0}, {1, -1}}), says("frequency of item 1 is -1"));
  CHECK_THROWS_WITH(weigh({1, {0, 0}}, {.alpha = -1}), says("alpha is -1"));
}

}  // namespace soft_weighting_test
