#include <dynsurf/cluster/detail/swap_prices.hpp>

#include "support/catch.hpp"

#include <dynsurf/core/random.hpp>

namespace swap_prices_tests {

using namespace dynsurf;

TEST_CASE("swap prices are the plain sums, however many items have changed") {
  constexpr Index count = 2100;
  constexpr Index k = 5;
  Random random(1);
  const auto whole = [&](Index below) { return static_cast<float>(random.below(below)); };
  // Small whole numbers are exact in the sketch and in the sums.
  const Matrix<float> distances =
      Matrix<float>::NullaryExpr(count, count, [&] { return whole(100); });
  detail::DistanceSketch sketch(count);
  for (Index j = 0; j < count; ++j) sketch.set(j, distances.col(j).data());

  constexpr Index panel = 3;
  std::vector<detail::NearestTwo> nearest(count);
  detail::SwapPrices prices;
  for (const Index changes : {count, Index{0}, Index{1}, count / 4, count / 2, Index{30}}) {
    for (const Index i : random.sample(count, changes)) {
      nearest[i] = {whole(40), 40 + whole(40), static_cast<int>(random.below(k))};
    }
    prices.update(sketch, panel, nearest, k);
    for (Index c = 0; c < sketch.width(); ++c) {
      for (Index slot = 0; slot < k; ++slot) {
        float change = 0;
        for (Index i = 0; i < count; ++i) {
          const auto& [near, far, own, weight] = nearest[i];
          change +=
              std::min(distances(panel * sketch.width() + c, i), own == slot ? far : near) - near;
        }
        REQUIRE(prices(slot, c) == change);
      }
    }
  }
}

}  // namespace swap_prices_tests
